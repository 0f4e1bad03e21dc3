//! Turns a list of reads and writes into a live range.
//!
//! A range is live at a point if a read lies ahead of it and a write behind it, with no write or undefining in
//! between. This file looks inside blocks, and leaves what happens between them to [`Router`].

use super::graph::Graph;
use super::range::{LiveRange, Segment};
use super::routes::{Effect, Exit, Flow, Passage, Router, Searches, Source};
use crate::{Slot, SlotIndexes};

/// Events at one slot happen in the order of these variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    /// At a block boundary, this is a PHI's read at the end of the block before.
    Read,
    /// An `undef` write to other lanes.
    Undefine,
    Write,
}

pub type Event = (Slot, Action);

/// Holds scratch space.
#[derive(Clone, Debug, Default)]
pub struct Solver {
    router: Router,
    effects: Vec<Effect>,
    /// For each effect that leaves a value, its def.
    last_writes: Vec<Slot>,
    drawing: Drawing,
}

impl Solver {
    /// `events` must be sorted. The result is written over `spare`, to reuse its memory.
    pub fn solve(
        &mut self,
        flow: Flow,
        slots: &SlotIndexes,
        mut events: &[Event],
        searches: Searches,
        spare: LiveRange,
    ) -> LiveRange {
        // Most ranges are written first and stay in their block, and need no search.
        if let (Some(&(def, Action::Write)), Some(&last)) = (events.first(), events.last())
            && is_before(last, slots.end(slots.block_at(def)))
        {
            let open = self.drawing.draw(None, events);
            open.inspect(|&piece| self.drawing.add_piece(piece));
            return self.drawing.finish(spare);
        }
        self.summarize(flow.graph, slots, events);
        for &Passage { first, end, entry_value, is_live_out } in self.router.route(flow, &self.effects, searches) {
            let (start, end) = (flow.graph.start(first), flow.graph.start(end));
            let entering = entry_value.map(|value| match value {
                Source::Write(effect) => (start, start, self.last_writes[effect as usize]),
                Source::Merge(block) => (start, start, flow.graph.start(block)),
            });
            if let Some((start, last_read, def)) = self.drawing.draw(entering, take_before(&mut events, end)) {
                self.drawing.add_piece((start, if is_live_out { end } else { last_read }, def));
            }
        }
        self.drawing.finish(spare)
    }

    fn summarize(&mut self, graph: &Graph, slots: &SlotIndexes, mut events: &[Event]) {
        self.effects.clear();
        self.last_writes.clear();
        while let Some(&(slot, action)) = events.first() {
            let reads_first = action == Action::Read;
            let block = graph.place(if reads_first { slots.block_before(slot) } else { slots.block_at(slot) });
            let written = Exit::Value(Source::Write(self.effects.len() as u32));
            let (mut leaves, mut last_write) = (Exit::Unchanged, Slot::default());
            for &(slot, action) in take_before(&mut events, graph.start(block + 1)) {
                match action {
                    Action::Read => {}
                    _ if leaves == written && last_write.same_instruction(slot) => {}
                    Action::Write => (leaves, last_write) = (written, slot),
                    Action::Undefine => leaves = Exit::Undefined,
                }
            }
            self.effects.push(Effect { block, reads_first, leaves });
            self.last_writes.push(last_write);
        }
    }
}

fn is_before(event: Event, end_of_block: Slot) -> bool {
    event <= (end_of_block, Action::Read)
}

fn take_before<'a>(events: &mut &'a [Event], end_of_block: Slot) -> &'a [Event] {
    let count = events.iter().take_while(|&&event| is_before(event, end_of_block)).count();
    events.split_off(..count).expect("there are that many")
}

/// The start, the end and the def of a segment. A value is named by its def until the values are numbered.
type Piece = (Slot, Slot, Slot);

#[derive(Clone, Debug, Default)]
struct Drawing {
    pieces: Vec<Piece>,
    defs: Vec<Slot>,
}

impl Drawing {
    /// Draws the events of one block. `open` is the segment that comes in, and the result is the one that is left.
    #[inline]
    fn draw(&mut self, mut open: Option<Piece>, events: &[Event]) -> Option<Piece> {
        for &(slot, action) in events {
            match (action, &mut open) {
                (Action::Read, Some((_, end, _))) => *end = slot.max(*end),
                (Action::Read, None) => {}
                (_, Some((start, ..))) if start.same_instruction(slot) => {}
                (Action::Write, _) => _ = open.replace((slot, slot.dead(), slot)).inspect(|&done| self.add_piece(done)),
                (Action::Undefine, _) => _ = open.take().inspect(|&done| self.add_piece(done)),
            }
        }
        open
    }

    #[inline]
    fn add_piece(&mut self, (start, end, def): Piece) {
        self.defs.extend(Some(def).filter(|&def| def == start));
        match self.pieces.last_mut() {
            Some((_, last_end, last_def)) if (*last_end, *last_def) == (start, def) => *last_end = end,
            _ => self.pieces.push((start, end, def)),
        }
    }

    /// Numbers the values of the pieces.
    fn finish(&mut self, LiveRange { mut segments, mut defs }: LiveRange) -> LiveRange {
        defs.clear();
        segments.clear();
        // Most ranges have one segment, and a list that grew by itself would have room for four.
        defs.reserve_exact(self.defs.len());
        segments.reserve_exact(self.pieces.len());
        defs.append(&mut self.defs);
        let mut value = 0;
        segments.extend(self.pieces.drain(..).map(|(start, end, def)| {
            let next = (value..defs.len()).take(2).find(|&near| defs[near] == def);
            value = next.or_else(|| defs.binary_search(&def).ok()).expect("a value is live at its def");
            Segment { start, end, value }
        }));
        LiveRange { segments, defs }
    }
}
