//! Cuts one range back to the reads that remain. The values stay what they were.
//!
//! The coalescer does this after many of its joins, so the cost must follow the range's reads and segments, and not its
//! length. Reads come in order, and a stretch of blocks that lies within one segment is crossed in one step.

use std::ops::Range;

use super::graph::Place;
use super::place_set::PlaceSet;
use super::routes::Flow;
use super::{LiveRange, Segment, ValueId};
use crate::Slot;

/// The instruction of a read, and its block.
pub(crate) type Read = (Slot, Place);

/// Holds scratch space.
#[derive(Clone, Debug, Default)]
pub(super) struct Shrinker {
    /// For each block, the last walk that has been through its start and through its end.
    walks: Vec<[u32; 2]>,
    walk: u32,
    /// For each value, how far it is needed from its def on.
    reach: Vec<Slot>,
    /// The blocks into which a value is needed, each with that value and how far it is needed.
    entered: PlaceSet,
    entries: Vec<(ValueId, Slot)>,
    /// The pieces that do not start at a def, in order at the end.
    entering: Vec<Segment>,
    /// The blocks whose predecessors are still to be visited, each with the segment that enters it.
    pending: Vec<(Place, Segment)>,
    kept: Vec<Segment>,
}

impl Shrinker {
    /// Says whether a merge has gone.
    pub fn shrink(&mut self, flow: Flow, range: &mut LiveRange, reads: impl Iterator<Item = Read>) -> bool {
        self.walks.resize(flow.graph.places().len(), [0; 2]);
        self.walk += 1;
        self.entered.make_room(self.walks.len());
        self.entries.resize(self.walks.len(), Default::default());
        self.reach.clear();
        self.reach.extend(range.defs.iter().map(|def| def.dead()));
        self.entering.clear();

        let mut sweep = range.sweep();
        for (slot, block) in reads {
            let [segment, later @ ..] = sweep.segments_from(slot) else { break };
            if segment.start <= slot {
                self.need(flow, range, block, *segment, end_of_read(slot, later.first(), &range.defs));
            }
        }
        while let Some((block, segment)) = self.pending.pop() {
            self.visit_predecessors(flow, range, block, segment);
        }
        self.entered.take_each(|block| {
            let (value, end) = self.entries[block as usize];
            self.entering.push(Segment { start: flow.graph.start(block), end, value });
        });
        self.keep_what_is_needed(range)
    }

    /// The value of `segment` is needed in `block`, up to `end`.
    #[inline(always)]
    fn need(&mut self, flow: Flow, range: &LiveRange, block: Place, segment: Segment, end: Slot) {
        let (top, value) = (flow.graph.start(block), segment.value);
        let def = range.defs[value];
        if top <= def && def < end {
            self.reach[value] = self.reach[value].max(end);
            if top < def {
                return;
            }
        } else {
            let entry = &mut self.entries[block as usize];
            if self.entered.insert(block) {
                *entry = (value, end);
            } else if entry.0 == value {
                entry.1 = entry.1.max(end);
            } else {
                self.entering.push(Segment { start: top, end, value });
            }
        }
        if self.is_first_visit(block, false) {
            self.pending.push((block, segment));
        }
    }

    fn visit_predecessors(&mut self, flow: Flow, range: &LiveRange, block: Place, segment: Segment) {
        let graph = flow.graph;
        let first = flow.stretches.longest_before_from(block, |first| graph.start(first) >= segment.start);
        if let Some(first) = first {
            self.need(flow, range, first, segment, graph.start(block));
        }
        let crossed = first.unwrap_or(block)..block;
        for &from in graph.predecessors(block) {
            if crossed.contains(&from) || !self.is_first_visit(from, true) {
                continue;
            }
            let end = graph.start(from + 1);
            let is_same = segment.start < end && end <= segment.end;
            if let Some(leaving) = if is_same { Some(segment) } else { range.segment_before(end).copied() } {
                self.need(flow, range, from, leaving, end);
            }
        }
    }

    fn is_first_visit(&mut self, block: Place, is_end: bool) -> bool {
        std::mem::replace(&mut self.walks[block as usize][usize::from(is_end)], self.walk) != self.walk
    }

    fn keep_what_is_needed(&mut self, range: &mut LiveRange) -> bool {
        let LiveRange { segments, defs } = range;
        let mut has_lost_a_merge = false;
        let mut from_def = |value: ValueId, def: &mut Slot| {
            let end = std::mem::replace(&mut self.reach[value], Slot::NOWHERE);
            if def.is_block() && end == def.dead() {
                (*def, has_lost_a_merge) = (Slot::NOWHERE, true);
                return None;
            }
            (end != Slot::NOWHERE).then_some(Segment { start: *def, end, value })
        };
        self.kept.clear();
        for segment in segments.iter() {
            if segment.start == defs[segment.value] {
                self.kept.extend(from_def(segment.value, &mut defs[segment.value]));
            }
        }
        // A join can leave a value without a segment at its def.
        if self.kept.len() < defs.len() {
            self.entering.extend(defs.iter_mut().enumerate().filter_map(|(value, def)| from_def(value, def)));
        }
        // They are nearly in order already.
        self.entering.sort_unstable_by_key(|segment| segment.start);
        range.set_to_union(&self.kept, &self.entering);
        has_lost_a_merge
    }
}

/// Shrinks the segments that end in one block, given the reads in it. It fails, and changes nothing, if a value enters
/// that the block does not read, since that may no longer be needed in other blocks either.
pub(super) fn shrink_within(range: &mut LiveRange, block: &Range<Slot>, reads: impl Iterator<Item = Slot>) -> bool {
    let (LiveRange { segments, defs }, mut reads) = (range, reads.peekable());
    let mut position = segments.partition_point(|segment| segment.end <= block.start);
    while let Some(&Segment { start, end, .. }) = segments.get(position).filter(|segment| segment.start < block.end) {
        let last_read = std::iter::from_fn(|| reads.next_if(|&slot| slot < end)).last().filter(|&slot| start <= slot);
        if last_read.is_none() && start <= block.start {
            return false;
        }
        if end < block.end {
            let needed = last_read.map(|slot| end_of_read(slot, segments.get(position + 1), defs));
            segments[position].end = needed.unwrap_or(start.dead().min(end));
        }
        position += 1;
    }
    true
}

/// A read that an early clobber replaces ends where that starts. `next` is the segment after the one that is read.
#[inline]
fn end_of_read(slot: Slot, next: Option<&Segment>, defs: &[Slot]) -> Slot {
    next.filter(|next| next.start <= slot.dead()).map_or(slot.register(), |next| defs[next.value])
}
