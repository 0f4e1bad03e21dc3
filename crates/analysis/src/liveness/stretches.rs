//! Runs of blocks that a search for a value may cross in one step.
//!
//! A *stretch* is a run of neighbours in the layout that is entered only at its first block and left only for the block
//! after its last, and in which every block lies on a path between the two. A value that nothing in a stretch names is
//! live in all of it or in none. Most code is a chain of small stretches, one for each statement, so the cost of a
//! long range follows the number of its uses and not its length.

use std::ops::Range;

use super::graph::{Graph, Place};
use crate::Dominators;

/// Longer stretches are found only as chains of shorter ones, which keeps the search linear.
const MAX_BLOCKS: Place = 256;

#[derive(Clone, Debug, Default)]
pub struct Stretches {
    /// The first block of each stretch. Those of one chain are together, in order.
    firsts: Vec<Place>,
    /// For a block, the part of `firsts` from which a stretch reaches up to it.
    leading_to: Vec<Range<u32>>,
}

impl Stretches {
    pub fn new(graph: &Graph, dominators: &Dominators) -> Self {
        let can_end = blocks_with_a_way_out(graph);
        let neighbours: Vec<_> = (graph.places())
            .map(|place| Neighbours {
                before: extremes(graph.predecessors(place)),
                after: extremes(graph.successors(place)),
                is_on_the_way: dominators.is_reachable(graph.block(place)) && can_end[place as usize],
            })
            .collect();
        let mut exits = vec![None; neighbours.len()];
        for exit in graph.places() {
            let first = dominators.parent(graph.block(exit)).map(|gate| graph.place(gate));
            if let Some(first) = first.filter(|&first| is_stretch(&neighbours, first, exit)) {
                exits[first as usize] = Some(exit);
            }
        }

        let mut stretches = Self { firsts: Vec::new(), leading_to: vec![0..0; neighbours.len()] };
        for mut first in graph.places() {
            let chain = stretches.firsts.len() as u32;
            while let Some(exit) = exits[first as usize].take() {
                stretches.firsts.push(first);
                stretches.leading_to[exit as usize] = chain..stretches.firsts.len() as u32;
                // A branch back from further on is a second way in, so a new chain starts there.
                if exits[exit as usize].is_some_and(|next| neighbours[exit as usize].before.1 >= next) {
                    break;
                }
                first = exit;
            }
        }
        stretches
    }

    /// The first block of the longest stretch that reaches up to `block` and starts no earlier than `earliest` says.
    pub fn longest_before(&self, block: Place, earliest: impl FnOnce() -> Place) -> Option<Place> {
        let Range { start, end } = self.leading_to[block as usize];
        let firsts = Some(&self.firsts[start as usize..end as usize]).filter(|firsts| !firsts.is_empty())?;
        let earliest = earliest();
        // A stretch has at least one block, so those further back start too early.
        let near = &firsts[firsts.len().saturating_sub((block - earliest) as usize)..];
        near.get(near.partition_point(|&first| first < earliest)).copied()
    }

    /// The same, where `may_start` holds of every block from the earliest on.
    pub fn longest_before_from(&self, block: Place, may_start: impl Fn(Place) -> bool) -> Option<Place> {
        let Range { start, end } = self.leading_to[block as usize];
        let firsts = &self.firsts[start as usize..end as usize];
        if !may_start(*firsts.last()?) {
            return None;
        }
        Some(firsts[firsts.partition_point(|&first| !may_start(first))])
    }
}

/// The lowest and the highest among a block's predecessors, and among its successors.
struct Neighbours {
    before: (Place, Place),
    after: (Place, Place),
    /// Whether a run from the entry to an end can pass through it.
    is_on_the_way: bool,
}

fn extremes(places: &[Place]) -> (Place, Place) {
    places.iter().fold((Place::MAX, 0), |(lowest, highest), &place| (lowest.min(place), highest.max(place)))
}

fn is_stretch(neighbours: &[Neighbours], first: Place, exit: Place) -> bool {
    let is_left_properly = |place: Place| {
        let Neighbours { after: (lowest, highest), is_on_the_way, .. } = neighbours[place as usize];
        is_on_the_way && (first..=exit).contains(&lowest) && highest <= exit
    };
    let is_entered_properly = |place: Place| {
        let (lowest, highest) = neighbours[place as usize].before;
        first <= lowest && (highest < exit || place == exit)
    };
    (first + 1..=first + MAX_BLOCKS).contains(&exit)
        && (first..exit).all(|place| is_left_properly(place) && is_entered_properly(place + 1))
}

/// Says of each block whether the function can end from there.
fn blocks_with_a_way_out(graph: &Graph) -> Vec<bool> {
    let mut pending: Vec<_> = graph.places().filter(|&place| graph.successors(place).is_empty()).collect();
    let mut found = vec![false; graph.places().len()];
    while let Some(place) = pending.pop() {
        if !std::mem::replace(&mut found[place as usize], true) {
            pending.extend(graph.predecessors(place));
        }
    }
    found
}
