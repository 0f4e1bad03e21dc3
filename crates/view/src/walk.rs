//! Finds the nearest instruction of some kind, by a breadth-first walk of the CFG.

use std::collections::VecDeque;

use lanescope_mir::{BlockId, Function, InstId};
use rustc_hash::FxHashSet;

/// An instruction, and the blocks between it and the start, in the order that they run.
pub type Found = (InstId, Vec<BlockId>);

/// After `start`, on a path that no `is_barrier` cuts. For a PHI, `is_goal` is also told the block that the path is from.
pub fn forward(
    function: &Function,
    start: InstId,
    is_goal: &dyn Fn(InstId, Option<BlockId>) -> bool,
    is_barrier: &dyn Fn(InstId) -> bool,
) -> Option<Found> {
    let mut walk = Walk::from(function.block_of(start));
    'blocks: while let Some((visit, block)) = walk.pending.pop_front() {
        let first = if visit == 0 { function.next(start) } else { function.first_inst(block) };
        for id in std::iter::successors(first, |&id| function.next(id)).filter(|&id| !function[id].is_debug()) {
            if !function[id].is_phi() && is_goal(id, None) {
                return Some((id, walk.path(visit).into_iter().rev().collect()));
            }
            if is_barrier(id) {
                continue 'blocks;
            }
        }
        for next in function[block].successors() {
            if let Some(phi) = function.phis(next).find(|&phi| is_goal(phi, Some(block))) {
                return Some((phi, walk.path(visit).into_iter().rev().chain([next]).collect()));
            }
            walk.reach(next, visit);
        }
    }
    None
}

/// At `start` or before it.
pub fn backward(function: &Function, start: InstId, is_goal: &dyn Fn(InstId) -> bool) -> Option<Found> {
    let mut walk = Walk::from(function.block_of(start));
    while let Some((visit, block)) = walk.pending.pop_front() {
        let last = if visit == 0 { Some(start) } else { function.last_inst(block) };
        let mut earlier = std::iter::successors(last, |&id| function.previous(id));
        if let Some(id) = earlier.find(|&id| !function[id].is_debug() && is_goal(id)) {
            return Some((id, walk.path(visit)));
        }
        function[block].predecessors().iter().for_each(|&previous| walk.reach(previous, visit));
    }
    None
}

/// Visit 0 is the part of a block next to the starting instruction. A loop may lead to the whole of that block later.
struct Walk {
    /// Each with the visit that led to it.
    visits: Vec<(BlockId, Option<usize>)>,
    pending: VecDeque<(usize, BlockId)>,
    reached: FxHashSet<BlockId>,
}

impl Walk {
    fn from(block: BlockId) -> Self {
        Self { visits: vec![(block, None)], pending: [(0, block)].into(), reached: FxHashSet::default() }
    }

    fn reach(&mut self, block: BlockId, from: usize) {
        if self.reached.insert(block) {
            self.pending.push_back((self.visits.len(), block));
            self.visits.push((block, Some(from)));
        }
    }

    /// From `visit` back to the start.
    fn path(&self, visit: usize) -> Vec<BlockId> {
        std::iter::successors(Some(visit), |&visit| self.visits[visit].1).map(|visit| self.visits[visit].0).collect()
    }
}
