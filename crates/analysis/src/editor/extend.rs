//! Takes a value out of a range from some point on, and makes a range reach a point again. These match LLVM's
//! `pruneValue` and `LiveRangeCalc::extend`.

use lanescope_mir::{BlockId, Function};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Dominators, LiveRange, Segment, Slot, SlotIndexes, ValueId};

#[derive(Clone, Copy)]
pub(super) struct Flow<'a> {
    pub function: &'a Function,
    pub slots: &'a SlotIndexes,
    pub dominators: &'a Dominators,
}

/// The blocks between a point and the values behind it.
struct Search {
    /// The point's own block comes first.
    crossed: Vec<BlockId>,
    /// What leaves each predecessor of those, as far as is known.
    leaving: FxHashMap<BlockId, Option<ValueId>>,
    /// Where the range is to end in the first block.
    end: Slot,
}

impl Flow<'_> {
    /// Removes what is reached from `from` of the value that leaves there, and lists where the removed pieces ended.
    pub fn prune(self, range: &mut LiveRange, from: Slot, ends: &mut Vec<Slot>) {
        let seen = range.at(from);
        let (Some(value), Some(end)) = (seen.outgoing_or_dead(), seen.end) else { return };
        if end < self.slots.end(self.slots.block_at(from)) {
            range.cut(from, end);
            return ends.push(end);
        }
        let (mut pending, mut visited) = (vec![(self.slots.block_at(from), from, end)], FxHashSet::default());
        while let Some((block, start, end)) = pending.pop() {
            let bottom = self.slots.end(block);
            range.cut(start, end.min(bottom));
            ends.push(end.min(bottom));
            if end < bottom {
                continue;
            }
            for next in self.function[block].successors().filter(|&next| visited.insert(next)) {
                let top = self.slots.start(next);
                let entering =
                    range.segment_at(top).filter(|segment| segment.value == value && range.defs[value] != top);
                pending.extend(entering.map(|segment| (next, top, segment.end)));
            }
        }
    }

    /// Makes `range` live up to `point`, with merges wherever different values meet on the way.
    pub fn extend(self, range: &mut LiveRange, point: Slot) {
        let block = self.slots.block_before(point);
        if self.extend_in_block(range, block, point).is_some() {
            return;
        }
        let search = self.search(range, block, point);
        let mut found = search.leaving.values().flatten();
        let Some(&first) = found.next() else { return };
        let values = if found.all(|&value| value == first) {
            vec![Some(first); search.crossed.len()]
        } else {
            self.place_merges(range, &search)
        };
        let pieces = search.crossed.iter().zip(values).filter_map(|(&crossed, value)| {
            let end = if crossed == block { search.end } else { self.slots.end(crossed) };
            Some(Segment { start: self.slots.start(crossed), end, value: value? })
        });
        range.add_all(pieces);
    }

    /// Lengthens the last segment that `block` has before `point`, if there is one.
    fn extend_in_block(self, range: &mut LiveRange, block: BlockId, point: Slot) -> Option<ValueId> {
        let last = *range.segments[..range.segments.partition_point(|segment| segment.start < point)].last()?;
        if last.end <= self.slots.start(block) {
            return None;
        }
        if last.end < point {
            range.add(Segment { end: point, ..last });
        }
        Some(last.value)
    }

    fn search(self, range: &mut LiveRange, block: BlockId, point: Slot) -> Search {
        let mut search = Search { crossed: vec![block], leaving: FxHashMap::default(), end: point };
        let mut next = 0;
        while let Some(&crossed) = search.crossed.get(next) {
            next += 1;
            for &from in self.function[crossed].predecessors() {
                if search.leaving.contains_key(&from) {
                    continue;
                }
                let value = self.extend_in_block(range, from, self.slots.end(from));
                search.leaving.insert(from, value);
                match value {
                    None if from == block => search.end = self.slots.end(block),
                    None => search.crossed.push(from),
                    Some(_) => {}
                }
            }
        }
        search
    }

    /// The value that enters each crossed block: that of its dominator, unless another arises on the way from there.
    fn place_merges(self, range: &mut LiveRange, search: &Search) -> Vec<Option<ValueId>> {
        let mut leaving = search.leaving.clone();
        let mut entering = vec![None; search.crossed.len()];
        let mut order: Vec<_> = search.crossed.iter().copied().enumerate().collect();
        order.sort_unstable_by_key(|&(_, block)| self.dominators.rank(block));
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &(position, block) in &order {
                let (top, predecessors) = (self.slots.start(block), self.function[block].predecessors());
                if predecessors.is_empty() || entering[position].is_some_and(|value| range.defs[value] == top) {
                    continue;
                }
                let inherited = self.dominators.parent(block).and_then(|gate| {
                    let inherited = *leaving.get(&gate)?;
                    let arises_below = |value: ValueId| {
                        Some(value) != inherited
                            && self.dominators.dominates(gate, self.slots.block_at(range.defs[value]))
                    };
                    let has_rival = predecessors.iter().filter_map(|from| leaving[from]).any(arises_below);
                    if has_rival { None } else { Some(inherited) }
                });
                let value = inherited.unwrap_or_else(|| Some(range.new_value(top)));
                changed |= std::mem::replace(&mut entering[position], value) != value;
                if position > 0 || search.end == self.slots.end(block) {
                    leaving.insert(block, value);
                }
            }
        }
        entering
    }
}
