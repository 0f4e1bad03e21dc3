//! The tables that a pack of format 1 lacks. Every question has a cautious answer where its table is empty.

use serde::{Deserialize, Serialize};

use crate::folds::Folds;
use crate::pack::{Feature, ListId};
use crate::{Class, Opcode, Pack, PhysReg, Target, TargetSpec};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Supplement {
    /// The names of the classes with their capitals.
    pub class_spellings: Vec<String>,
    pub copy_costs: Vec<u8>,
    /// By processor, the features that tuning for it switches on.
    pub tunings: Vec<Vec<Feature>>,
    /// Where a triple's first part stands for features, as `thumbv7m` does: those of each such part.
    pub architectures: Vec<(String, Vec<Feature>)>,
    /// By name, the orders that some functions have in place of their variant's.
    pub alternative_orders: Vec<(String, Vec<(Class, ListId)>)>,
    pub narrowing: Option<Narrowing>,
    /// Sorted. For a signature and the position of an operand, its table in `comments`.
    pub commented_operands: Vec<((u32, u32), usize)>,
    /// The comment on each value of an immediate.
    pub comments: Vec<Vec<Option<String>>>,
    /// Sorted by opcode.
    pub slot_accesses: Vec<SlotAccess>,
    pub folds: Folds,
}

/// A feature that adds registers which some opcodes cannot encode, as APX does.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Narrowing {
    pub feature: String,
    /// Sorted.
    pub opcodes: Vec<Opcode>,
    /// What each class becomes as an operand of those opcodes.
    pub classes: Vec<(Class, Class)>,
}

/// An opcode that `isLoadFromStackSlot` or `isStoreToStackSlot` knows.
#[derive(Debug, Serialize, Deserialize)]
pub struct SlotAccess {
    pub(crate) opcode: Opcode,
    pub stores: bool,
    /// The positions of the register and of the slot.
    pub value: usize,
    pub slot: usize,
    /// The positions of operands that must be this immediate, or else `$noreg`.
    pub required: Vec<(usize, Option<i64>)>,
    /// Whether the register may have a subregister index.
    pub takes_parts: bool,
}

impl Pack {
    /// As in `GR32`.
    pub fn class_spelling(&self, class: Class) -> &str {
        self.supplement.class_spellings.get(class.index()).map_or(&self.class_names[class], String::as_str)
    }

    /// `TargetRegisterClass::getCopyCost`. It is 255 where a copy is very costly or impossible.
    pub fn copy_cost(&self, class: Class) -> u32 {
        self.supplement.copy_costs.get(class.index()).map_or(1, |&cost| cost.into())
    }

    /// What MIR says after this value of an immediate operand, such as `CC::al`.
    pub fn operand_comment(&self, opcode: Opcode, operand: usize, value: i64) -> Option<&str> {
        let Supplement { commented_operands, comments, .. } = &self.supplement;
        let key = (*self.opcodes.get(opcode.index())?, operand as u32);
        let found = commented_operands.binary_search_by_key(&key, |&(own, _)| own).ok()?;
        comments.get(commented_operands[found].1)?.get(usize::try_from(value).ok()?)?.as_deref()
    }

    /// Nothing if the class has its usual order in that case.
    pub fn alternative_order(&self, name: &str, class: Class) -> Option<&[PhysReg]> {
        let (_, orders) = self.supplement.alternative_orders.iter().find(|(own, _)| own == name)?;
        let &(_, list) = orders.iter().find(|&&(own, _)| own == class)?;
        Some(self.register_lists[list].as_slice())
    }

    /// The features that the triple stands for. A CPU takes the place of the architecture's version.
    pub(crate) fn architecture_features(&self, spec: &TargetSpec) -> Option<&[Feature]> {
        // The byte order comes before the version or after it, and makes no difference here.
        let name = spec.triple.split('-').next()?.replace("eb", "");
        let fitting = self.supplement.architectures.iter().filter(|(own, _)| name.starts_with(own));
        let (_, features) = match &*spec.cpu {
            "" | "generic" => fitting.max_by_key(|(own, _)| own.len()),
            _ => fitting.min_by_key(|(own, _)| own.len()),
        }?;
        Some(features)
    }

    pub fn slot_access(&self, opcode: Opcode) -> Option<&SlotAccess> {
        let accesses = &self.supplement.slot_accesses;
        accesses.binary_search_by_key(&opcode, |access| access.opcode).ok().map(|found| &accesses[found])
    }
}

impl Target {
    /// The class that an operand of `opcode` must have, where its descriptor says `class`.
    pub(crate) fn narrowed(&self, opcode: Opcode, class: Class) -> Class {
        match &self.supplement.narrowing {
            Some(narrowing) if self.narrows_operands && narrowing.opcodes.binary_search(&opcode).is_ok() => {
                narrowing.classes.iter().find(|&&(own, _)| own == class).map_or(class, |&(_, narrower)| narrower)
            }
            _ => class,
        }
    }

    /// Whether a feature is on in a function that has this `"tune-cpu"`. Without one, code is tuned for its CPU.
    pub fn is_tuned_with(&self, tune_cpu: Option<&str>, feature: &str) -> bool {
        let tuned = || {
            let processor = self.processor_names.find(tune_cpu.unwrap_or(&self.spec.cpu))?;
            Some(self.implies(self.supplement.tunings.get(processor)?, self.feature_names.find(feature)?))
        };
        self.stated_feature(feature).or_else(tuned).unwrap_or_else(|| self.has_feature(feature))
    }
}
