//! What spill code and copies cost, by how often their blocks run.

use lanescope_driver::{Run, Stage};
use lanescope_mir::{Function, Inst, InstId, MemoryOperand};
use lanescope_target::OpcodeFlags;
use rustc_hash::FxHashMap;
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

/// The step before the first allocator.
pub(crate) fn step_before_allocation(run: &Run) -> Option<usize> {
    run.stages.iter().position(Stage::is_allocator)?.checked_sub(1)
}

/// The instructions that can be recomputed, as far as a block has more of their opcode than it had before allocation.
pub(crate) fn recomputations(before: &Function, after: &Function) -> Vec<InstId> {
    let key = |function: &Function, id| (function[function.block_of(id)].number, function[id].opcode());
    let mut had: FxHashMap<_, usize> = FxHashMap::default();
    before.all_insts().for_each(|id| *had.entry(key(before, id)).or_default() += 1);
    let is_added = |&id: &InstId| {
        let inst = &after[id];
        if !inst.has(OpcodeFlags::REMATERIALIZABLE)
            || inst.is_implicit_def()
            || Overhead::of(after, inst).next().is_some()
        {
            return false;
        }
        let left = had.entry(key(after, id)).or_default();
        std::mem::replace(left, left.saturating_sub(1)) == 0
    };
    after.all_insts().filter(is_added).collect()
}
