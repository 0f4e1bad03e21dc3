//! Runs of blocks that a search for a value may cross in one step.
//!
//! A *stretch* is a run of neighbours in the layout that is entered only at its first block and left only for the block
//! after its last, and in which every block lies on a path between the two. A value that nothing in a stretch names is
//! live in all of it or in none. Most code is a chain of small stretches, one for each statement, so the cost of a
//! long range follows the number of its uses and not its length.

use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};
use lanescope_mir::{BlockId, Function};

use crate::{Dominators, Slot, SlotIndexes};

/// Longer stretches are found only as chains of shorter ones, which keeps the search linear.
const MAX_BLOCKS: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Stretches {
    /// The first block of each stretch, with its start. Those of one chain are together, in order.
    firsts: Vec<(Slot, BlockId)>,
    /// For a block, the part of `firsts` from which a stretch reaches up to it.
    leading_to: SecondaryMap<BlockId, Range<u32>>,
}

impl Stretches {
    pub fn new(function: &Function, slots: &SlotIndexes, dominators: &Dominators) -> Self {
        let order = function.blocks();
        let mut positions = SecondaryMap::<BlockId, usize>::with_capacity(order.len());
        order.iter().enumerate().for_each(|(position, &block)| positions[block] = position);
        let can_end = blocks_with_a_way_out(function);
        let neighbours: Vec<_> = (order.iter())
            .map(|&block| Neighbours {
                before: extremes(function[block].predecessors().iter().map(|&from| positions[from])),
                after: extremes(function[block].successors().map(|to| positions[to])),
                is_on_the_way: dominators.is_reachable(block) && can_end.contains(block),
            })
            .collect();
        let mut exits = vec![None; order.len()];
        for (exit, &block) in order.iter().enumerate() {
            let first = dominators.parent(block).map(|gate| positions[gate]);
            if let Some(first) = first.filter(|&first| is_stretch(&neighbours, first, exit)) {
                exits[first] = Some(exit);
            }
        }

        let mut stretches = Self::default();
        for mut first in 0..order.len() {
            let chain = stretches.firsts.len() as u32;
            while let Some(exit) = exits[first].take() {
                stretches.firsts.push((slots.start(order[first]), order[first]));
                stretches.leading_to[order[exit]] = chain..stretches.firsts.len() as u32;
                // A branch back from further on is a second way in, so a new chain starts there.
                if exits[exit].is_some_and(|next| neighbours[exit].before.1 >= next) {
                    break;
                }
                first = exit;
            }
        }
        stretches
    }

    /// The first block of the longest stretch that reaches up to `block` and starts no earlier than `earliest` says.
    pub fn longest_before(&self, block: BlockId, earliest: impl FnOnce() -> Slot) -> Option<BlockId> {
        let Range { start, end } = self.leading_to[block];
        let firsts = Some(&self.firsts[start as usize..end as usize]).filter(|firsts| !firsts.is_empty())?;
        let earliest = earliest();
        firsts.get(firsts.partition_point(|&(start, _)| start < earliest)).map(|&(_, first)| first)
    }
}

/// The lowest and the highest position among a block's predecessors, and among its successors.
struct Neighbours {
    before: (usize, usize),
    after: (usize, usize),
    /// Whether a run from the entry to an end can pass through it.
    is_on_the_way: bool,
}

fn extremes(positions: impl Iterator<Item = usize>) -> (usize, usize) {
    positions.fold((usize::MAX, 0), |(lowest, highest), position| (lowest.min(position), highest.max(position)))
}

fn is_stretch(neighbours: &[Neighbours], first: usize, exit: usize) -> bool {
    let is_left_properly = |position: usize| {
        let Neighbours { after: (lowest, highest), is_on_the_way, .. } = neighbours[position];
        is_on_the_way && (first..=exit).contains(&lowest) && highest <= exit
    };
    let is_entered_properly = |position: usize| {
        let (lowest, highest) = neighbours[position].before;
        first <= lowest && (highest < exit || position == exit)
    };
    (first + 1..=first + MAX_BLOCKS).contains(&exit)
        && (first..exit).all(|position| is_left_properly(position) && is_entered_properly(position + 1))
}

/// The blocks from which the function can end.
fn blocks_with_a_way_out(function: &Function) -> EntitySet<BlockId> {
    let mut pending: Vec<_> =
        function.blocks().iter().copied().filter(|&block| function[block].edges().is_empty()).collect();
    let mut found = EntitySet::new();
    while let Some(block) = pending.pop() {
        if found.insert(block) {
            pending.extend(function[block].predecessors());
        }
    }
    found
}
