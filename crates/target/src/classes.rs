//! Register classes and the relations between them.
//!
//! Classes are numbered so that every class comes before its subclasses. Hence the first class that passes a test
//! is a largest one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::memo::Memo;
use crate::pack::ListId;
use crate::{Class, LaneMask, Pack, PhysReg, RegisterSet, SpillRecipe, SubReg, Target};

#[derive(Debug, Serialize, Deserialize)]
pub struct ClassInfo {
    pub(crate) members: ListId,
    /// Sorted, and includes the class itself.
    pub(crate) sub_classes: Vec<Class>,
    pub lanes: LaneMask,
    pub allocatable: bool,
    /// Whether there are parts that can be live independently, so that tracking lanes can pay.
    pub has_disjoint_sub_regs: bool,
    /// Whether the parts add up to the whole register.
    pub covered_by_sub_regs: bool,
    pub allocation_priority: u8,
    pub global_priority: bool,
    pub expensive_to_copy: bool,
    /// How much one register adds to the pressure on the register file, and how much the whole class can bear.
    pub pressure: u32,
    pub pressure_limit: u32,
    pub target_flags: u8,
}

/// The facts about a class that depend on the subtarget.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ClassVariant {
    bits: u32,
    pub order: ListId,
    pub largest_legal_super_class: Class,
    spill_weight_scale: f32,
    pub spill: Option<usize>,
    pub realigned_spill: Option<usize>,
}

/// What becomes of a class under a subregister index.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Projection {
    pub index: SubReg,
    pub sub_class_having_it: Class,
    pub class_of_part: Option<Class>,
}

/// Full tables would dwarf the rest of AMDGPU's pack, so each answer is worked out when it is first needed.
#[derive(Debug, Default)]
pub(crate) struct ProjectionAnswers {
    covering_lanes: std::sync::OnceLock<LaneMask>,
    /// Whether a class's parts at an index all lie in another class.
    projects: Memo<(Class, SubReg, Class), bool>,
    places: Memo<(Tables, Class), Arc<[Place]>>,
    shared: Memo<(Tables, [Place; 2]), Option<SharedClass>>,
}

/// A part of the registers of a class.
type Place = (Class, SubReg);

/// The class table and the projection table of a variant.
type Tables = (usize, usize);

/// A class that can hold two values at once, and where each of them sits in it.
pub type SharedClass = (Class, SubReg, SubReg);

impl Pack {
    pub fn class(&self, class: Class) -> &ClassInfo {
        &self.classes[class.index()]
    }

    pub fn all_classes(&self) -> impl ExactSizeIterator<Item = Class> + use<> {
        (0..self.classes.len()).map(Class::from)
    }

    /// The lanes that only ever lie in registers whose parts add up to the whole: LLVM's `getCoveringLanes`.
    pub fn covering_lanes(&self) -> LaneMask {
        *self.projection_answers.covering_lanes.get_or_init(|| self.find_covering_lanes())
    }

    fn find_covering_lanes(&self) -> LaneMask {
        let is_covered = |reg| {
            self.all_classes().any(|class| self.class(class).covered_by_sub_regs && self.members(class).contains(reg))
        };
        let classes = self.all_classes().filter(|&class| !self.class(class).covered_by_sub_regs);
        let samples = classes.filter_map(|class| self.members(class).iter().next()).filter(|&reg| !is_covered(reg));
        !samples.flat_map(|reg| self.sub_regs(reg)).fold(LaneMask::NONE, |lanes, &(index, _)| lanes | self.lanes(index))
    }

    pub fn members(&self, class: Class) -> &RegisterSet {
        &self.register_lists[self.class(class).members]
    }

    /// Whether `class` is `ancestor` or one of its subclasses.
    pub fn is_sub_class(&self, class: Class, ancestor: Class) -> bool {
        self.class(ancestor).sub_classes.binary_search(&class).is_ok()
    }

    pub fn common_sub_class(&self, a: Class, b: Class) -> Option<Class> {
        self.class(a).sub_classes.iter().copied().find(|&class| self.is_sub_class(class, b))
    }

    pub fn allocatable_sub_class(&self, class: Class) -> Option<Class> {
        self.class(class).sub_classes.iter().copied().find(|&class| self.class(class).allocatable)
    }

    pub fn classes_holding(&self, reg: PhysReg) -> impl Iterator<Item = Class> + '_ {
        self.all_classes().filter(move |&class| self.members(class).contains(reg))
    }

    /// The most constrained class that holds `reg`.
    pub fn minimal_class(&self, reg: PhysReg) -> Option<Class> {
        self.classes_holding(reg).reduce(|best, class| if self.is_sub_class(class, best) { class } else { best })
    }

    /// The register of `class` whose part `index` is `part`.
    pub fn matching_super_reg(&self, part: PhysReg, index: SubReg, class: Class) -> Option<PhysReg> {
        self.members(class).iter().find(|&reg| self.sub_reg(reg, index) == Some(part))
    }

    /// Like [`Pack::projects_into`], going by the first register alone.
    fn may_project_into(&self, class: Class, index: SubReg, part_class: Class) -> bool {
        if index.is_whole() {
            return self.is_sub_class(class, part_class);
        }
        let part = self.members(class).iter().next().and_then(|reg| self.sub_reg(reg, index));
        part.is_some_and(|part| self.members(part_class).contains(part))
    }

    fn projects_into(&self, class: Class, index: SubReg, part_class: Class) -> bool {
        let all_do = || {
            // Neighbouring tuples mostly list their parts alike, which saves a search among hundreds.
            let (wanted, mut position) = (self.members(part_class), 0);
            self.members(class).iter().all(|reg| {
                let parts = self.sub_regs(reg);
                if parts.get(position).is_none_or(|&(own, _)| own != index) {
                    position = parts.partition_point(|&(own, _)| own < index);
                }
                parts.get(position).is_some_and(|&(own, part)| own == index && wanted.contains(part))
            })
        };
        self.may_project_into(class, index, part_class)
            && (index.is_whole() || self.projection_answers.projects.get((class, index, part_class), all_do))
    }
}

impl Target {
    fn class_variant(&self, class: Class) -> &ClassVariant {
        &self.class_tables[self.variant().class_table][class.index()]
    }

    pub(crate) fn projections(&self, class: Class) -> &[Projection] {
        &self.projection_tables[self.variant().projection_table][class.index()]
    }

    fn projection(&self, class: Class, index: SubReg) -> Option<&Projection> {
        let projections = self.projections(class);
        projections.binary_search_by_key(&index, |found| found.index).ok().map(|position| &projections[position])
    }

    /// The size of a register; for a scalable one, its least size.
    pub fn bits(&self, class: Class) -> u32 {
        self.class_variant(class).bits
    }

    /// The order in which to try registers, reserved ones included.
    pub fn raw_allocation_order(&self, class: Class) -> &[PhysReg] {
        self.register_lists[self.class_variant(class).order].as_slice()
    }

    /// The widest choice of registers that a value of `class` may be given if its instructions allow.
    pub fn largest_legal_super_class(&self, class: Class) -> Class {
        self.class_variant(class).largest_legal_super_class
    }

    pub fn spill_weight_scale(&self, class: Class) -> f32 {
        self.class_variant(class).spill_weight_scale
    }

    /// A function that can realign its stack may get better aligned slots and other opcodes.
    pub fn spill_recipe(&self, class: Class, can_realign_stack: bool) -> Option<&SpillRecipe> {
        let facts = self.class_variant(class);
        let recipe = if can_realign_stack { facts.realigned_spill } else { facts.spill };
        Some(&self.spill_recipes[recipe?])
    }

    /// The largest subclass in which every register has the part `index`.
    pub fn sub_class_with(&self, class: Class, index: SubReg) -> Option<Class> {
        if index.is_whole() { Some(class) } else { Some(self.projection(class, index)?.sub_class_having_it) }
    }

    /// The class of the part `index` of the registers of `class`.
    pub fn class_of_part(&self, class: Class, index: SubReg) -> Option<Class> {
        if index.is_whole() { Some(class) } else { self.projection(class, index)?.class_of_part }
    }

    /// The largest subclass of `class` whose parts `index` are all in `part_class`.
    pub fn matching_super_class(&self, class: Class, index: SubReg, part_class: Class) -> Option<Class> {
        let candidates = self.class(self.sub_class_with(class, index)?).sub_classes.iter().copied();
        candidates.into_iter().find(|&candidate| self.projects_into(candidate, index, part_class))
    }

    /// The narrowest class with room for a register of class `a` and one of class `b`, placed so that part
    /// `a_part` of the first is part `b_part` of the second.
    pub fn shared_class(&self, a: Class, a_part: SubReg, b: Class, b_part: SubReg) -> Option<SharedClass> {
        match (a_part, b_part) {
            (SubReg::WHOLE, SubReg::WHOLE) => Some((self.common_sub_class(a, b)?, a_part, b_part)),
            (_, SubReg::WHOLE) => Some((self.matching_super_class(a, a_part, b)?, SubReg::WHOLE, a_part)),
            (SubReg::WHOLE, _) => Some((self.matching_super_class(b, b_part, a)?, b_part, SubReg::WHOLE)),
            _ => {
                let question = (self.tables(), [(a, a_part), (b, b_part)]);
                self.projection_answers.shared.get(question, || self.class_around_parts(a, a_part, b, b_part))
            }
        }
    }

    fn tables(&self) -> Tables {
        (self.variant().class_table, self.variant().projection_table)
    }

    /// Each class with an index at which its registers may have a part in `inner`, the narrowest classes first.
    fn places_of(&self, inner: Class) -> Arc<[Place]> {
        self.projection_answers.places.get((self.tables(), inner), || {
            let (members, bits, mut places) = (self.members(inner), self.bits(inner), Vec::new());
            for class in self.all_classes().filter(|&class| self.bits(class) >= bits) {
                let Some(first) = self.members(class).iter().next() else { continue };
                for &(at, part) in self.sub_regs(first) {
                    if members.contains(part) && self.sub_class_with(class, at) == Some(class) {
                        places.push((class, at));
                    }
                }
            }
            places.sort_by_key(|&(class, at)| (self.bits(class), at));
            places.into()
        })
    }

    fn class_around_parts(&self, a: Class, a_part: SubReg, b: Class, b_part: SubReg) -> Option<SharedClass> {
        if self.bits(a) < self.bits(b) {
            return self.class_around_parts(b, b_part, a, a_part).map(|(class, b_at, a_at)| (class, a_at, b_at));
        }
        // One side is nearly always the whole of the shared class, and that is the narrowest possible.
        let places_for_b = |a_at: SubReg| -> Vec<SubReg> {
            let (shared, indices) = (self.compose(a_at, a_part), 0..self.pack.sub_reg_indices.len());
            indices.map(SubReg::from).filter(|&at| self.compose(at, b_part) == shared).collect()
        };
        let place_b = |class: Class, a_at: SubReg, places: &[SubReg]| {
            let fits =
                |&&at: &&SubReg| self.sub_class_with(class, at) == Some(class) && self.projects_into(class, at, b);
            Some((class, a_at, *places.iter().find(fits)?))
        };
        let for_b = places_for_b(SubReg::WHOLE);
        let within_a = self.class(a).sub_classes.iter().find_map(|&class| place_b(class, SubReg::WHOLE, &for_b));
        within_a.or_else(|| {
            let (places, of_b) = (self.places_of(a), self.places_of(b));
            let mut equals = places.chunk_by(|&(x, x_at), &(y, y_at)| (self.bits(x), x_at) == (self.bits(y), y_at));
            equals.find_map(|places| {
                let (bits, mut for_b) = (self.bits(places[0].0), places_for_b(places[0].1));
                // Most indices hold no register of `b` in any class of this size.
                let order = |&(class, at): &Place| (self.bits(class), at);
                for_b.retain(|&at| at.is_whole() || of_b.binary_search_by_key(&(bits, at), order).is_ok());
                let found = places.iter().filter_map(|&(class, a_at)| place_b(class, a_at, &for_b));
                found.filter(|&(class, a_at, _)| self.projects_into(class, a_at, a)).min_by_key(|&(.., b_at)| b_at)
            })
        })
    }
}
