//! The little that the allocator knows about a register beyond the block that it is working on.

use cranelift_entity::{EntitySet, SecondaryMap};
use lanescope_mir::{BlockId, Function, InstId, VReg};

/// A register with so many readers or writers is taken to cross blocks, without looking further.
const TOO_MANY: usize = 8;

#[derive(Default)]
pub(super) struct Survey {
    /// The registers that some block reads before writing them, and those that have been taken to cross blocks.
    crosses_blocks: EntitySet<VReg>,
    /// The registers whose last def in the current block has been stored, since control last could leave it.
    pub stored_for_later_blocks: Vec<VReg>,
}

impl Survey {
    pub fn new(function: &Function) -> Self {
        let mut survey = Self::default();
        let mut written_in = SecondaryMap::<VReg, Option<BlockId>>::new();
        for id in function.all_insts().filter(|&id| !function[id].is_debug()) {
            let (inst, block) = (&function[id], Some(function.block_of(id)));
            let read = inst.regs().filter(|operand| operand.reads()).filter_map(|operand| operand.reg.virt());
            survey.crosses_blocks.extend(read.filter(|&vreg| written_in[vreg] != block));
            inst.defs().filter_map(|def| def.reg.virt()).for_each(|vreg| written_in[vreg] = block);
        }
        survey
    }

    /// Takes in that `at` reads `vreg`, before that read is rewritten and so lost from sight.
    pub fn note_read(&mut self, function: &Function, at: InstId, vreg: VReg) {
        let writers = function.users(vreg).filter(|&id| id != at && function[id].access(vreg).writes);
        if !self.crosses_blocks.contains(vreg) && !are_few_and_local(function, at, writers) {
            self.crosses_blocks.insert(vreg);
        }
    }

    /// Whether a block after that of `at` may read `vreg`. Matches `RegAllocFast`'s `mayLiveOut`.
    pub fn may_live_out(&mut self, function: &Function, at: InstId, vreg: VReg) -> bool {
        let block = function.block_of(at);
        if !self.crosses_blocks.contains(vreg) {
            let readers = function.users(vreg).filter(|&id| function[id].uses().any(|operand| operand.is(vreg)));
            let is_written_elsewhere = || function.defs_of(vreg).any(|(id, ..)| function.block_of(id) != block);
            if !are_few_and_local(function, at, readers)
                || (function[block].has_successor(block) && is_written_elsewhere())
            {
                self.crosses_blocks.insert(vreg);
            }
        }
        self.crosses_blocks.contains(vreg) && function[block].successors().len() > 0
    }
}

fn are_few_and_local(function: &Function, at: InstId, insts: impl Iterator<Item = InstId>) -> bool {
    let block = function.block_of(at);
    insts.zip(1..).all(|(id, count)| function.block_of(id) == block && count < TOO_MANY)
}
