//! Questions about the layout and the ends of blocks, and the edits that several folds share.

use lanescope_analysis::LiveRegisters;
use lanescope_machine::BlockExit;
use lanescope_mir::{BlockId, Function, InstId, Position, Probability};
use lanescope_target::OpcodeFlags;

use super::Folder;

pub const CERTAIN: Probability = 1 << 31;

/// The instructions of a block that become code, each bundle by its first.
pub fn code(function: &Function, block: BlockId) -> impl DoubleEndedIterator<Item = InstId> + '_ {
    function.insts(block).filter(|&id| !function[id].is_debug() && !function[id].is_bundled_with_previous())
}

/// Whether the block's last instruction or bundle has any of these properties.
pub fn ends_with(function: &Function, block: BlockId, properties: OpcodeFlags) -> bool {
    code(function, block).next_back().is_some_and(|last| function.bundle(last).any(|id| function[id].has(properties)))
}

/// `first` and everything after it in its block.
pub fn from_here(function: &Function, first: Option<InstId>) -> Vec<InstId> {
    std::iter::successors(first, |&id| function.next(id)).collect()
}

impl Folder<'_, '_> {
    pub fn exit(&self, block: BlockId) -> Option<BlockExit> {
        self.machine.block_exit_with_loop_ends(self.function, block)
    }

    /// Where `block` stands in the layout. Its rank is where it stood, which makes the search short.
    fn position(&self, block: BlockId) -> usize {
        let (blocks, guess) = (self.function.blocks(), self.rank[block].min(self.function.blocks().len() - 1));
        let nearby = (0..blocks.len()).flat_map(|distance| [guess.wrapping_sub(distance), guess + distance]);
        nearby.into_iter().find(|&index| blocks.get(index) == Some(&block)).expect("the block is in the function")
    }

    pub fn next(&self, block: BlockId) -> Option<BlockId> {
        self.function.blocks().get(self.position(block) + 1).copied()
    }

    pub fn previous(&self, block: BlockId) -> Option<BlockId> {
        Some(self.function.blocks()[self.position(block).checked_sub(1)?])
    }

    pub fn is_entry(&self, block: BlockId) -> bool {
        self.function.blocks()[0] == block
    }

    /// Where control goes from `block` when none of its tests branches.
    pub fn otherwise(&self, block: BlockId, exit: &BlockExit) -> Option<BlockId> {
        let fallen_into = || self.next(block).filter(|&next| self.function[block].has_successor(next));
        exit.jump.map(|(_, to)| to).or_else(fallen_into)
    }

    /// Whether `block` leads to the next block, even if for now it takes a branch to get there.
    pub fn can_fall_through(&self, block: BlockId) -> bool {
        let Some(next) = self.next(block).filter(|&next| self.function[block].has_successor(next)) else {
            return false;
        };
        match self.exit(block) {
            Some(exit) => exit.taken == Some(next) || exit.jump.is_none_or(|(_, to)| to == next),
            None => !ends_with(self.function, block, OpcodeFlags::BARRIER) || self.ends_conditionally(block),
        }
    }

    /// A predicated return is marked as a barrier and is none.
    fn ends_conditionally(&self, block: BlockId) -> bool {
        let last = self.function.insts(block).rev().find(|&id| !self.function[id].is_debug());
        last.is_some_and(|last| self.machine.hooks.is_predicated(&self.machine.target, &self.function[last]))
    }

    /// Moves the instructions from `first` on, and all the edges, of `from` to `to`, which has no edges.
    pub fn hand_over(&mut self, from: BlockId, first: Option<InstId>, to: BlockId) {
        from_here(self.function, first).into_iter().for_each(|id| self.function.move_to(id, Position::end_of(to)));
        for edge in self.function[from].edges().to_vec() {
            self.function.remove_edge(from, edge.block);
            self.function.add_edge(to, edge.block, edge.probability);
        }
    }

    pub fn recompute_live_ins(&mut self, block: BlockId) {
        if self.function.properties.tracks_liveness {
            self.function[block].live_ins = LiveRegisters::live_ins(self.function, self.machine, block);
        }
    }
}
