//! Where a range is used, block by block.

use cranelift_entity::{EntityRef, SecondaryMap};
use fixedbitset::FixedBitSet;
use lanescope_analysis::{LiveRange, Slot};
use lanescope_mir::{BlockId, Function, InstId, VReg};
use lanescope_target::Opcode;

use crate::greedy::Greedy;

pub(in crate::greedy) struct Usage {
    pub vreg: VReg,
    /// The `r` slot of each instruction that reads or writes it, or the `e` slot of an early clobber. Sorted.
    pub slots: Vec<Slot>,
    /// In the order of the code. A block in which the range dies and starts again is listed once for each end.
    pub blocks: Vec<UseBlock>,
    /// The blocks that it is live across without being used.
    pub through: Vec<BlockId>,
    pub through_set: FixedBitSet,
    /// Whether it is a loop's counter: used in two blocks, one of which updates it on the way round.
    pub is_loop_counter: bool,
}

#[derive(Clone, Copy)]
pub(in crate::greedy) struct UseBlock {
    pub block: BlockId,
    pub first: Slot,
    pub last: Slot,
    pub is_written: bool,
    pub live_in: bool,
    pub live_out: bool,
    /// See [`Greedy::last_split_point`].
    pub last_split: Slot,
    /// See [`Greedy::prologue_reaches`].
    pub starts_in_prologue: bool,
    /// Whether the last is an `IMPLICIT_DEF`.
    pub ends_undefined: bool,
}

/// How a block is left, which allocation does not change.
#[derive(Clone, Copy, Default)]
pub(in crate::greedy) struct BlockExit {
    first_terminator: Option<InstId>,
    leads_to_handler: bool,
}

fn is_handler(function: &Function, block: BlockId) -> bool {
    function[block].is_landing_pad() || function[block].is_asm_goto_target()
}

pub(in crate::greedy) fn block_exits(function: &Function) -> SecondaryMap<BlockId, BlockExit> {
    let exit = |block| BlockExit {
        first_terminator: function.before_terminators(block).next,
        leads_to_handler: function[block].successors().any(|to| is_handler(function, to)),
    };
    function.blocks().iter().map(|&block| (block, exit(block))).collect()
}

impl Greedy<'_, '_> {
    /// The blocks that `range` touches, in order.
    pub(super) fn live_blocks(&self, range: &LiveRange) -> Vec<BlockId> {
        let slots = &self.liveness.slots;
        let mut blocks = Vec::new();
        for segment in &range.segments {
            let next = |&block: &BlockId| {
                Some(slots.end(block)).filter(|&end| end < segment.end).map(|end| slots.block_at(end))
            };
            blocks.extend(std::iter::successors(Some(slots.block_at(segment.start)), next));
        }
        blocks.dedup();
        blocks
    }

    pub(in crate::greedy) fn usage(&self, vreg: VReg) -> Usage {
        let (slots, range) = (&self.liveness.slots, &self.liveness[vreg].main);
        let operands = self.function.operands_of(vreg).filter(|(.., operand)| operand.is_def() || !operand.is_undef());
        let mut used: Vec<_> = operands.map(|(id, _, operand)| slots.of(id).def(operand.is_early_clobber())).collect();
        used.sort_unstable();
        used.dedup_by_key(|slot| slot.base());

        let (mut blocks, mut through, mut remaining) = (Vec::new(), Vec::new(), &*used);
        let mut through_set = FixedBitSet::with_capacity(self.function.block_capacity());
        for block in self.live_blocks(range) {
            let (start, end) = (slots.start(block), slots.end(block));
            let here =
                remaining.split_off(..remaining.iter().take_while(|&&slot| slot < end).count()).unwrap_or_default();
            let here = &here[here.partition_point(|&slot| slot < start)..];
            if here.is_empty() {
                through.push(block);
                through_set.insert(block.index());
                continue;
            }
            let (live_in, live_out, last_split) =
                (range.is_live_at(start), range.value_before(end).is_some(), self.last_split_point(vreg, block));
            // Nothing is live between two uses if the second is a def that does not read.
            let stretches = here.chunk_by(|_, &later| range.value_before(later).is_some());
            let count = stretches.clone().count();
            blocks.extend(stretches.enumerate().map(|(position, stretch)| UseBlock {
                block,
                first: stretch[0],
                last: stretch[stretch.len() - 1],
                is_written: stretch.iter().any(|&slot| range.at(slot).defined.is_some()),
                live_in: live_in && position == 0,
                live_out: live_out && position + 1 == count,
                last_split,
                starts_in_prologue: live_in && self.prologue_reaches(vreg, block, stretch[0]),
                ends_undefined:
                    (slots.inst_at(stretch[stretch.len() - 1])).is_some_and(|id| self.function[id].is_implicit_def()),
            }));
        }
        let closes_loop = |block: BlockId| {
            self.loops.innermost(block).is_some_and(|id| self.function[block].has_successor(self.loops.get(id).header))
        };
        let is_loop_counter = blocks.len() == 2
            && blocks.iter().any(|uses| uses.live_in && uses.live_out && uses.is_written && closes_loop(uses.block));
        Usage { vreg, slots: used, blocks, through, through_set, is_loop_counter }
    }

    /// What spilling it everywhere would cost: a load or a store in each block that uses it, or both.
    pub(in crate::greedy) fn spill_cost(&self, usage: &Usage) -> f64 {
        let accesses = |uses: &UseBlock| if uses.live_in && uses.live_out && uses.is_written { 2.0 } else { 1.0 };
        usage.blocks.iter().map(|uses| accesses(uses) * self.frequencies.of(uses.block)).sum()
    }

    /// The last point in `block` at which a copy runs on every way out: before the branches, and before a call or an
    /// `asm goto` from which `vreg` is live into a handler. It lies within the block, even if that has no branch.
    pub(super) fn last_split_point(&self, vreg: VReg, block: BlockId) -> Slot {
        let (function, slots) = (&*self.function, &self.liveness.slots);
        let BlockExit { first_terminator, leads_to_handler } = self.exits[block];
        let is_needed_by =
            |to: BlockId| is_handler(function, to) && self.liveness[vreg].main.is_live_at(slots.start(to));
        let may_leave = |&id: &InstId| function[id].is_call() || function[id].opcode() == Opcode::INLINEASM_BR;
        let leaves_early = leads_to_handler && function[block].successors().any(is_needed_by);
        let early_exit = leaves_early.then(|| function.insts(block).rfind(may_leave)).flatten();
        early_exit.or(first_terminator).map_or_else(|| slots.last_in(block), |id| slots.of(id))
    }

    /// Whether the block's prologue names `vreg`, or otherwise stands where a copy at its start would have to be.
    pub(super) fn prologue_reaches(&self, vreg: VReg, block: BlockId, slot: Slot) -> bool {
        let first_gap = self.machine.block_start(self.function, block, vreg.into());
        first_gap.next.and_then(|id| self.liveness.slots.find(id)).is_none_or(|gap| slot.base() < gap)
    }
}
