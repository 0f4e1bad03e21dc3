//! Moving a block to where it lets a jump become a fall-through.

use lanescope_machine::BlockExit;
use lanescope_mir::BlockId;
use lanescope_target::OpcodeFlags;

use super::Folder;
use super::flow::{code, ends_with};
use super::reason::{BranchFolding, Placement};
use super::simplify::{Visit, Visited};

/// Each move is a local gain that a later one may undo, so only a limit makes sure that the pass ends.
const MOVES_PER_BLOCK: u8 = 64;

impl Folder<'_, '_> {
    /// A test that skips over a block which leaves the function is reversed, and the block goes to the end: staying
    /// is taken to be the likelier way.
    pub fn postpone_exit(&mut self, previous: BlockId, block: BlockId) -> Visited {
        if self.function[block].successors().len() == 0
            && self.may_move(block)
            && let Some(exit) = self.exit(previous).filter(|exit| exit.jump.is_none())
            && let Some(next) = self.next(block).filter(|&next| exit.taken == Some(next))
            && self.function[previous].has_successor(block)
            && (next != self.last() || self.is_better_fall_through(next, block))
            && self.reverse(previous, &exit, block, None)
        {
            self.relocate(block, self.last(), Placement::OutOfTheWay { from: previous, to: next })?;
            return Ok(Visit::Done);
        }
        Ok(Visit::Unchanged)
    }

    /// Of the last two blocks, one that leads to the other goes first, and one that ends in a call, as to `abort`, last.
    fn is_better_fall_through(&self, block: BlockId, rival: BlockId) -> bool {
        let calls = |block| ends_with(self.function, block, OpcodeFlags::CALL);
        code(self.function, block).next().is_some()
            && (self.function[block].has_successor(rival) || calls(rival) && !calls(block))
    }

    /// For a block that nothing falls into.
    pub fn find_better_place(&mut self, previous: BlockId, block: BlockId) -> Visited {
        if self.can_fall_through(previous) || !self.may_move(block) {
            return Ok(Visit::Unchanged);
        }
        let (exit, falls) = (self.exit(block), self.can_fall_through(block));
        // Leaving its own fall-through costs the block a jump, so it does that only to go up, and only if it can.
        let can_jump = exit.as_ref().is_some_and(|exit| exit.jump.is_none());
        let welcomes = |&from: &BlockId| {
            from != block
                && (!falls || can_jump && self.rank[block] >= self.rank[from])
                && !self.can_fall_through(from)
                && self.exit(from).is_some_and(|exit| exit.destinations().any(|to| to == block))
        };
        if let Some(from) = self.function[block].predecessors().iter().copied().find(welcomes) {
            if falls && let Some(next) = self.next(block) {
                self.machine.append_jump(self.function, block, next);
            }
            return self.relocate(block, from, Placement::AfterPredecessor(from));
        }
        if falls {
            return Ok(Visit::Unchanged);
        }

        let gap_before = |to: BlockId| {
            let before = self.previous(to).filter(|&before| to != block && before != block)?;
            (!self.can_fall_through(before)).then_some((before, to))
        };
        if let Some((before, to)) = exit.iter().flat_map(BlockExit::destinations).find_map(gap_before) {
            return self.relocate(block, before, Placement::BeforeSuccessor(to));
        }
        if let Some(next) = self.next(block).filter(|&next| !self.function[next].is_landing_pad())
            && self.function[previous].has_successor(next)
            && self.exit(previous).is_some()
        {
            self.relocate(block, self.last(), Placement::OutOfTheWay { from: previous, to: next })?;
            return Ok(Visit::Done);
        }
        Ok(Visit::Unchanged)
    }

    fn last(&self) -> BlockId {
        *self.function.blocks().last().expect("the block at hand is in the function")
    }

    fn may_move(&self, block: BlockId) -> bool {
        self.times_moved[block] < MOVES_PER_BLOCK
    }

    fn relocate(&mut self, block: BlockId, after: BlockId, place: Placement) -> Visited {
        self.times_moved[block] += 1;
        self.function.move_block_after(block, after);
        self.again(self.function.first_inst(block), BranchFolding::Moved { block, place })
    }
}
