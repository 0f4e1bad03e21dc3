//! What spill code and copies cost, by how often their blocks run.

use lanescope_mir::{Function, Inst, MemoryOperand};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Overhead {
    Reload,
    Store,
    Recomputation,
    Copy,
}

impl Overhead {
    /// What the instruction is, going by itself. One that changes a spill slot in place is a reload and a store.
    pub fn of(function: &Function, inst: &Inst) -> impl Iterator<Item = Self> + use<> {
        let is_in_slot = |access: &&MemoryOperand| {
            access
                .stack_object()
                .and_then(|object| function.frame.get(object))
                .is_some_and(|object| object.is_spill_slot())
        };
        let mut accesses = inst.memory.iter().filter(is_in_slot);
        let found = [
            (Self::Reload, accesses.clone().any(MemoryOperand::loads)),
            (Self::Store, accesses.any(MemoryOperand::stores)),
            (Self::Copy, inst.is_copy()),
        ];
        found.into_iter().filter(|&(_, is_it)| is_it).map(|(kind, _)| kind)
    }

    /// The weights of LLVM's `RegAllocScore`, which takes a recomputation for an expensive one.
    pub fn weight(self) -> f64 {
        match self {
            Self::Reload => 4.0,
            Self::Store | Self::Recomputation => 1.0,
            Self::Copy => 0.2,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Counts {
    pub stores: usize,
    pub reloads: usize,
    pub copies: usize,
    pub recomputations: usize,
    /// Their weights, each times the frequency of its block. The entry block's is 1.
    pub cost: f64,
}

impl Counts {
    pub fn has_spill_code(&self) -> bool {
        self.stores + self.reloads + self.recomputations > 0
    }

    pub fn add(&mut self, kind: Overhead, frequency: f64) {
        *match kind {
            Overhead::Reload => &mut self.reloads,
            Overhead::Store => &mut self.stores,
            Overhead::Recomputation => &mut self.recomputations,
            Overhead::Copy => &mut self.copies,
        } += 1;
        self.cost += kind.weight() * frequency;
    }
}
