//! The register file in banks, and who needs or holds a register of each, and when.
//!
//! A bank is the widest class of plain registers that the function draws on, such as `fpr128`. Other classes are
//! counted in its registers: a `qqq` takes three while all its lanes are live, and an `fpr32` takes one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use lanescope_analysis::{LiveRange, Liveness, Slot, UnitLiveness};
use lanescope_machine::Machine;
use lanescope_mir::{Function, Reg};
use lanescope_pass::Snapshot;
use lanescope_target::{Class, LaneMask, PhysReg, RegUnit};
use rustc_hash::FxHashMap;

use crate::tuples::{NARROWEST_ELEMENT_BITS, elements};

pub struct Banks {
    pub classes: Vec<Class>,
    pub claims: Vec<Claim>,
}

/// One register of a bank, for as long as some lanes of `holder` need it.
pub struct Claim {
    pub holder: Reg,
    pub bank: usize,
    /// Absent while the holder has yet to be assigned.
    pub register: Option<PhysReg>,
    /// Sorted and disjoint.
    pub spans: Vec<(Slot, Slot)>,
}

impl Banks {
    pub fn new(snapshot: &Snapshot, machine: &Machine, liveness: &Liveness, units: &UnitLiveness) -> Self {
        let (function, target) = (&snapshot.function, &snapshot.function.target);
        let mut classes = Vec::new();
        let mut members_by_unit: FxHashMap<RegUnit, (usize, PhysReg)> = FxHashMap::default();
        for class in candidates(function, machine) {
            let members = target.members(class).iter().filter(|&reg| !machine.is_reserved(reg));
            let units: Vec<_> = members.flat_map(|reg| target.units(reg).map(move |unit| (unit, reg))).collect();
            if !units.is_empty() && !units.iter().any(|(unit, _)| members_by_unit.contains_key(unit)) {
                members_by_unit.extend(units.into_iter().map(|(unit, reg)| (unit, (classes.len(), reg))));
                classes.push(class);
            }
        }

        let mut named: BTreeMap<(usize, PhysReg), Vec<&LiveRange>> = BTreeMap::new();
        for (unit, range) in units.iter() {
            members_by_unit.get(&unit).into_iter().for_each(|&member| named.entry(member).or_default().push(range));
        }
        let fixed = |((bank, reg), ranges): ((usize, PhysReg), Vec<_>)| Claim {
            holder: reg.into(),
            bank,
            register: Some(reg),
            spans: union(ranges),
        };
        let mut claims: Vec<_> = named.into_iter().map(fixed).collect();

        let mut members_taken = FxHashMap::default();
        for vreg in function.vregs().filter(|&vreg| !function.is_unused(vreg)) {
            let assigned = snapshot.allocation.assigned[vreg];
            // Any register of the class shows how many of the bank it takes.
            let typical = || machine.allocation_order(function[vreg].class()?).first().copied();
            let Some(reg) = assigned.or_else(typical) else { continue };
            let lanes_by_member = members_taken.entry(reg).or_insert_with(|| {
                let mut lanes_by_member: BTreeMap<(usize, PhysReg), LaneMask> = BTreeMap::new();
                for (member, lanes) in
                    target.unit_lanes(reg).iter().filter_map(|(unit, lanes)| Some((members_by_unit.get(unit)?, lanes)))
                {
                    *lanes_by_member.entry(*member).or_insert(LaneMask::NONE) |= *lanes;
                }
                lanes_by_member
            });
            claims.extend(lanes_by_member.iter().map(|(&(bank, member), &lanes)| {
                let ranges = liveness[vreg].by_lanes().filter(|(live, _)| live.overlaps(lanes));
                let spans = union(ranges.map(|(_, range)| range));
                Claim { holder: vreg.into(), bank, register: assigned.and(Some(member)), spans }
            }));
        }
        Self { classes, claims }
    }

    /// How many registers of the bank are needed from each slot on, where that changes.
    pub fn levels(&self, bank: usize) -> Vec<(Slot, usize)> {
        let spans = self.claims.iter().filter(|claim| claim.bank == bank).flat_map(|claim| &claim.spans);
        let mut changes: Vec<_> = spans.flat_map(|&(start, end)| [(start, 1), (end, -1)]).collect();
        changes.sort_unstable();
        let mut live = 0_isize;
        let level = |at_slot: &[(Slot, isize)]| {
            live += at_slot.iter().map(|&(_, change)| change).sum::<isize>();
            (at_slot[0].0, live as usize)
        };
        changes.chunk_by(|a, b| a.0 == b.0).map(level).collect()
    }
}

/// The classes that could be banks, those that cover most of the register file first.
fn candidates(function: &Function, machine: &Machine) -> Vec<Class> {
    let target = &function.target;
    let size = |class| machine.allocation_order(class).len();
    let mut used = BTreeSet::new();
    used.extend(function.vregs().filter(|&vreg| !function.is_unused(vreg)).filter_map(|vreg| function[vreg].class()));
    let physical = function.all_insts().flat_map(|id| function[id].regs()).filter_map(|operand| operand.reg.phys());
    let physical: BTreeSet<_> = physical.filter(|&reg| !machine.is_reserved(reg)).collect();
    used.extend(physical.into_iter().filter_map(|reg| target.minimal_class(reg)));
    let plain = used.into_iter().filter_map(|class| {
        let element = elements(target, class).first().map_or(Some(class), |&index| target.class_of_part(class, index));
        target.allocatable_sub_class(element?)
    });

    let free_members = |class| target.members(class).iter().filter(|&reg| !machine.is_reserved(reg));
    let is_disjoint = |class| {
        let mut seen = BTreeSet::new();
        free_members(class).flat_map(|reg| target.units(reg)).all(|unit| seen.insert(unit))
    };
    let widen = |class: Class| {
        let wider = target.all_classes().filter(|&other| {
            target.is_sub_class(class, other)
                && target.bits(other) == target.bits(class)
                && target.allocatable_sub_class(other) == Some(other)
                && is_disjoint(other)
        });
        // Of classes that differ only in reserved registers, the plainest: `gpr64` for `gpr64common` or `gpr64all`.
        let plainness =
            |class| Reverse((target.members(class).iter().len().next_power_of_two(), target.class_names[class].len()));
        let wider: Vec<_> = wider.collect();
        let extent = |class| (free_members(class).count(), size(class));
        let widest = wider.iter().copied().max_by_key(|&other| (extent(other), plainness(other)))?;
        // And `gr64` for `gr64_norex2_nosp`, although it has far more registers that are reserved.
        let is_stem = |&other: &Class| {
            extent(other) == extent(widest) && target.class_names[widest].starts_with(&target.class_names[other])
        };
        wider.into_iter().filter(is_stem).min_by_key(|&other| target.class_names[other].len())
    };
    let mut classes: Vec<_> = plain.filter_map(widen).collect();
    classes.sort_unstable();
    classes.dedup();
    // Not every tuple is tiled by its elements: an HVX pair has a third, artificial lane.
    let is_tuple_of = |class, plain| {
        let parts =
            |reg| target.sub_regs(reg).iter().filter(|&&(_, part)| target.members(plain).contains(part)).count();
        target.bits(plain) >= NARROWEST_ELEMENT_BITS && free_members(class).all(|reg| parts(reg) > 1)
    };
    let all = classes.clone();
    classes.retain(|&class| !all.iter().any(|&plain| is_tuple_of(class, plain)));
    let coverage = |class| free_members(class).flat_map(|reg| target.units(reg)).count();
    classes.sort_by_cached_key(|&class| (Reverse((coverage(class), target.bits(class))), class));
    classes
}

fn union<'a>(ranges: impl IntoIterator<Item = &'a LiveRange>) -> Vec<(Slot, Slot)> {
    let segments = ranges.into_iter().flat_map(|range| &range.segments);
    merged(segments.map(|segment| (segment.start, segment.end)).collect())
}

/// Sorted and disjoint.
pub fn merged(mut spans: Vec<(Slot, Slot)>) -> Vec<(Slot, Slot)> {
    spans.sort_unstable();
    spans.dedup_by(|later, earlier| {
        let touches = later.0 <= earlier.1;
        earlier.1 = if touches { earlier.1.max(later.1) } else { earlier.1 };
        touches
    });
    spans
}
