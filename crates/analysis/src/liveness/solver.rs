//! Turns a list of reads and writes into a live range.
//!
//! A range is live at a point if a read lies ahead of it and a write behind it, with no write or undefining in
//! between. Where different values meet at the start of a block, or a value meets the lack of one, a merge value is
//! defined. The work is in proportion to the blocks that the range touches, where a whole stretch counts as one.
//!
//! Reads are served one at a time, in program order, and a search never reopens what an earlier one settled. That is
//! why the result is LLVM's even where LLVM is imprecise: a search that meets one value, and otherwise only blocks
//! already found to have none, takes that value for all the blocks that it crossed. A lane is then live in a block where
//! it is undefined, which is harmless.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use lanescope_mir::{BlockId, Function};

use super::range::{LiveRange, Segment};
use super::stretches::Stretches;
use crate::{Dominators, Slot, SlotIndexes};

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

/// What a block leaves behind. A value is named by its def until the values are numbered.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Exit {
    #[default]
    Unchanged,
    Undefined,
    Value(Slot),
}

#[derive(Clone, Copy, Debug, Default)]
struct BlockState {
    touched: bool,
    /// What the block's own events leave behind.
    own_exit: Exit,
    /// What its successors get, once a search has asked. It stays `Unchanged` if no value arrives to pass on.
    exit: Option<Exit>,
    /// Whether the current search has crossed it, and has yet to find that a write reaches it.
    unreached: bool,
    entry_value: Option<Slot>,
    /// The first block of the stretch that leads here, if a search has crossed that in one step.
    shortcut_from: PackedOption<BlockId>,
    /// The other end of such a step. This block then stands for its whole stretch.
    shortcut_to: PackedOption<BlockId>,
}

/// Holds its scratch space, which is clean between runs.
#[derive(Clone, Debug, Default)]
pub struct Solver {
    states: SecondaryMap<BlockId, BlockState>,
    /// Each with its start.
    touched: Vec<(Slot, BlockId)>,
    /// The start, end and def of each segment that has been drawn.
    pieces: Vec<Piece>,
    defs: Vec<Slot>,
    /// The blocks between the current read and the writes behind it. The read's own comes first.
    crossed: Vec<BlockId>,
}

type Piece = (Slot, Slot, Slot);

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub function: &'a Function,
    pub slots: &'a SlotIndexes,
    pub dominators: &'a Dominators,
    pub stretches: &'a Stretches,
}

impl Context<'_> {
    fn block_of(&self, (slot, action): Event) -> BlockId {
        if action == Action::Read { self.slots.block_before(slot) } else { self.slots.block_at(slot) }
    }
}

impl BlockState {
    /// The predecessors of `block`, whose state this is, once stretches are left out.
    fn arrivals<'a>(&self, block: BlockId, context: Context<'a>) -> impl Iterator<Item = BlockId> + use<'a> {
        let Context { function, slots, .. } = context;
        let (from, to, start) = (self.shortcut_from.expand(), self.shortcut_to.expand(), slots.start(block));
        let is_left_out = move |other: BlockId| {
            (from.is_some() && slots.start(other) < start)
                || to.is_some_and(|to| (start..slots.start(to)).contains(&slots.start(other)))
        };
        from.into_iter().chain(function[block].predecessors().iter().copied().filter(move |&other| !is_left_out(other)))
    }
}

/// What lies behind one read.
struct Search {
    /// Whether the search came round to the read's block again, which must then pass its value on.
    is_circular: bool,
    /// The value, if the search met just one and nothing else.
    only_value: Option<Slot>,
}

impl Solver {
    /// `events` must be sorted.
    pub fn solve(&mut self, context: Context, events: &[Event]) -> LiveRange {
        // Most ranges are written first and stay in their block, and need no search.
        if let (Some(&(def, Action::Write)), Some(&last)) = (events.first(), events.last())
            && context.slots.block_at(def) == context.block_of(last)
        {
            let open = self.draw(Some((def, def.dead(), def)), &events[1..]);
            open.inspect(|&piece| self.add_piece(piece));
            return self.finish();
        }
        let needing = self.scan(context, events);
        for &block in &needing {
            if self.states[block].entry_value.is_none() {
                self.serve(context, events, block);
            }
        }
        self.touched.sort_unstable_by_key(|&(start, _)| start);
        self.draw_blocks(context, events);
        self.touched.drain(..).for_each(|(_, block)| self.states[block] = BlockState::default());
        self.finish()
    }

    fn touch(&mut self, context: Context, block: BlockId) -> &mut BlockState {
        let state = &mut self.states[block];
        if !std::mem::replace(&mut state.touched, true) {
            self.touched.push((context.slots.start(block), block));
        }
        state
    }

    /// Notes what each block leaves behind, and returns those that read before they write.
    fn scan(&mut self, context: Context, events: &[Event]) -> Vec<BlockId> {
        let mut needing = Vec::new();
        for &(slot, action) in events {
            let block = context.block_of((slot, action));
            let state = self.touch(context, block);
            match (action, state.own_exit) {
                (Action::Read, Exit::Unchanged) if needing.last() != Some(&block) => needing.push(block),
                (Action::Read, _) => {}
                (Action::Write | Action::Undefine, Exit::Value(def)) if def.same_instruction(slot) => {}
                (Action::Write, _) => state.own_exit = Exit::Value(slot),
                (Action::Undefine, _) => state.own_exit = Exit::Undefined,
            }
        }
        needing
    }

    /// Finds the value at the start of `reader`, and of every block on the way there.
    fn serve(&mut self, context: Context, events: &[Event], reader: BlockId) {
        let Search { is_circular, only_value } = self.search(context, events, reader);
        let crossed = std::mem::take(&mut self.crossed);
        let end_of_the_line = Some(reader).filter(|_| !is_circular);
        match only_value {
            Some(value) => crossed.iter().for_each(|&block| self.set_entry_value(block, value, end_of_the_line)),
            None => {
                let reached = self.reached_by_a_write(context, &crossed);
                self.name_entry_values(context, reached, end_of_the_line);
            }
        }
        self.crossed = crossed;
    }

    fn set_entry_value(&mut self, block: BlockId, value: Slot, end_of_the_line: Option<BlockId>) {
        self.states[block].entry_value = Some(value);
        if Some(block) != end_of_the_line {
            self.states[block].exit = Some(Exit::Value(value));
        }
    }

    fn search(&mut self, context: Context, events: &[Event], reader: BlockId) -> Search {
        let mut search = Search { is_circular: false, only_value: None };
        let (mut next, mut is_mixed) = (0, false);
        self.crossed.clear();
        self.crossed.push(reader);
        while let Some(&block) = self.crossed.get(next) {
            next += 1;
            is_mixed |= context.function[block].predecessors().is_empty();
            self.take_shortcut(context, events, block);
            for from in self.states[block].arrivals(block, context) {
                let state = self.touch(context, from);
                let is_new = state.exit.is_none();
                let found = if state.own_exit == Exit::Unchanged { state.entry_value.map(Exit::Value) } else { None };
                match *state.exit.get_or_insert(found.unwrap_or(state.own_exit)) {
                    Exit::Value(value) => is_mixed |= *search.only_value.get_or_insert(value) != value,
                    Exit::Undefined => is_mixed = true,
                    Exit::Unchanged if is_new && from == reader => search.is_circular = true,
                    Exit::Unchanged => self.crossed.extend(is_new.then_some(from)),
                }
            }
        }
        search.only_value.take_if(|_| is_mixed);
        search
    }

    fn take_shortcut(&mut self, context: Context, events: &[Event], block: BlockId) {
        let after_last_event = || {
            let earlier =
                &events[..events.partition_point(|&event| event <= (context.slots.start(block), Action::Read))];
            earlier.last().map_or(Slot::default(), |&event| context.slots.end(context.block_of(event)))
        };
        if let Some(first) = context.stretches.longest_before(block, after_last_event) {
            self.states[block].shortcut_from = first.into();
            self.touch(context, first).shortcut_to = block.into();
        }
    }

    fn reached_by_a_write(&mut self, context: Context, crossed: &[BlockId]) -> Vec<BlockId> {
        let gets_a_value = |&block: &BlockId| {
            self.states[block]
                .arrivals(block, context)
                .any(|from| matches!(self.states[from].exit, Some(Exit::Value(_))))
        };
        let mut pending: Vec<_> = crossed.iter().copied().filter(gets_a_value).collect();
        crossed.iter().for_each(|&block| self.states[block].unreached = true);
        let mut reached = Vec::new();
        while let Some(block) = pending.pop() {
            if std::mem::take(&mut self.states[block].unreached) {
                reached.push(block);
                match (self.states[block].own_exit, self.states[block].shortcut_to.expand()) {
                    (Exit::Unchanged, None) => pending.extend(context.function[block].successors()),
                    (_, beyond) => pending.extend(beyond),
                }
            }
        }
        crossed.iter().for_each(|&block| self.states[block].unreached = false);
        reached
    }

    /// A block gets the value that leaves its immediate dominator, unless something else can arise on the way from
    /// there. Then it gets a merge, which may in turn be that something else for other blocks.
    fn name_entry_values(&mut self, context: Context, mut blocks: Vec<BlockId>, end_of_the_line: Option<BlockId>) {
        let Context { slots, dominators, .. } = context;
        blocks.sort_unstable_by_key(|&block| dominators.rank(block));
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &blocks {
                let merge = slots.start(block);
                if self.states[block].entry_value == Some(merge) {
                    continue;
                }
                let gate = self.states[block].shortcut_from.expand().or_else(|| dominators.parent(block));
                let inherited = gate.and_then(|gate| Some((gate, self.states[gate].exit?)));
                let unrivalled = inherited.filter(|&(gate, inherited)| {
                    self.states[block].arrivals(block, context).all(|from| {
                        match self.states[from].exit.unwrap_or_default() {
                            arriving if arriving == inherited => true,
                            Exit::Unchanged => true,
                            Exit::Undefined => false,
                            // A value from above the dominator is one that has yet to be replaced by the inherited one.
                            Exit::Value(def) => !dominators.dominates(gate, slots.block_at(def)),
                        }
                    })
                });
                let value = match unrivalled {
                    None => merge,
                    Some((_, Exit::Value(value))) => value,
                    Some(_) => continue,
                };
                changed |= self.states[block].entry_value != Some(value);
                self.set_entry_value(block, value, end_of_the_line);
            }
        }
    }

    fn draw_blocks(&mut self, context: Context, mut events: &[Event]) {
        for position in 0..self.touched.len() {
            let (start, block) = self.touched[position];
            let state = self.states[block];
            let end = state.shortcut_to.map(|beyond| context.slots.start(beyond)).unwrap_or(context.slots.end(block));
            let (own, later) =
                events.split_at(events.iter().take_while(|&&event| event <= (end, Action::Read)).count());
            events = later;
            if let Some((start, last_read, def)) = self.draw(state.entry_value.map(|value| (start, start, value)), own)
            {
                self.add_piece((start, if matches!(state.exit, Some(Exit::Value(_))) { end } else { last_read }, def));
            }
        }
    }

    /// Draws the events of one block. `open` is the segment that comes in, and the result is the one that is left.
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

    fn add_piece(&mut self, (start, end, def): Piece) {
        self.defs.extend(Some(def).filter(|&def| def == start));
        match self.pieces.last_mut() {
            Some((_, last_end, last_def)) if (*last_end, *last_def) == (start, def) => *last_end = end,
            _ => self.pieces.push((start, end, def)),
        }
    }

    /// Numbers the values of the pieces.
    fn finish(&mut self) -> LiveRange {
        let defs: Vec<_> = self.defs.drain(..).collect();
        let value = |def| defs.binary_search(&def).expect("a value is live at its def");
        let segments =
            self.pieces.drain(..).map(|(start, end, def)| Segment { start, end, value: value(def) }).collect();
        LiveRange { segments, defs }
    }
}
