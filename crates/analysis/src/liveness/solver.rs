//! Turns a list of reads and writes into a live range.
//!
//! A range is live at a point if a read lies ahead of it and a write behind it, with no write or undefining in
//! between. Where different values meet at the start of a block, or a value meets the lack of one, a merge value is
//! defined. The work is in proportion to the blocks that the range touches.

use cranelift_entity::SecondaryMap;
use lanescope_mir::{BlockId, Function};

use super::range::{LiveRange, Segment};
use crate::{Dominators, Slot, SlotIndexes};

/// Events at one slot happen in the order of these variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
    exit: Exit,
    needed_in: bool,
    needed_out: bool,
    live_in: bool,
    entry_value: Option<Slot>,
}

/// Holds its scratch space, which is clean between runs.
#[derive(Clone, Debug, Default)]
pub struct Solver {
    states: SecondaryMap<BlockId, BlockState>,
    touched: Vec<BlockId>,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub function: &'a Function,
    pub slots: &'a SlotIndexes,
    pub dominators: &'a Dominators,
}

impl Context<'_> {
    fn block_of(&self, (slot, action): Event) -> BlockId {
        if action == Action::Read { self.slots.block_before(slot) } else { self.slots.block_at(slot) }
    }
}

impl Solver {
    /// `events` must be sorted.
    pub fn solve(&mut self, context: Context, events: &[Event]) -> LiveRange {
        let needing = self.scan(context, events);
        if !needing.is_empty() {
            self.spread_need(context, needing);
            let live_in = self.spread_definedness(context);
            self.name_entry_values(context, live_in);
            self.touched.sort_unstable_by_key(|&block| context.slots.start(block));
        }
        let range = self.build(context, events);
        self.touched.drain(..).for_each(|block| self.states[block] = BlockState::default());
        range
    }

    fn touch(&mut self, block: BlockId) -> &mut BlockState {
        let state = &mut self.states[block];
        if !std::mem::replace(&mut state.touched, true) {
            self.touched.push(block);
        }
        state
    }

    /// Notes what each block leaves behind, and returns those that read before they write.
    fn scan(&mut self, context: Context, events: &[Event]) -> Vec<BlockId> {
        let mut needing = Vec::new();
        for &(slot, action) in events {
            let block = context.block_of((slot, action));
            let state = self.touch(block);
            match (action, state.exit) {
                (Action::Read, Exit::Unchanged) if !state.needed_in => {
                    state.needed_in = true;
                    needing.push(block);
                }
                (Action::Read, _) => {}
                (Action::Write | Action::Undefine, Exit::Value(def)) if def.same_instruction(slot) => {}
                (Action::Write, _) => state.exit = Exit::Value(slot),
                (Action::Undefine, _) => state.exit = Exit::Undefined,
            }
        }
        needing
    }

    fn spread_need(&mut self, context: Context, mut pending: Vec<BlockId>) {
        while let Some(block) = pending.pop() {
            for &from in context.function[block].predecessors() {
                let state = self.touch(from);
                state.needed_out = true;
                if state.exit == Exit::Unchanged && !std::mem::replace(&mut state.needed_in, true) {
                    pending.push(from);
                }
            }
        }
    }

    /// Of the blocks that need a value, those that some write reaches.
    fn spread_definedness(&mut self, context: Context) -> Vec<BlockId> {
        let mut pending: Vec<_> =
            self.touched.iter().copied().filter(|&block| matches!(self.states[block].exit, Exit::Value(_))).collect();
        let mut live_in = Vec::new();
        while let Some(block) = pending.pop() {
            for to in context.function[block].successors() {
                let state = &mut self.states[to];
                if state.needed_in && !std::mem::replace(&mut state.live_in, true) {
                    live_in.push(to);
                    pending.extend(Some(to).filter(|_| state.exit == Exit::Unchanged));
                }
            }
        }
        live_in
    }

    fn leaving(&self, block: BlockId) -> Exit {
        match self.states[block] {
            BlockState { exit: Exit::Unchanged, entry_value: Some(value), .. } => Exit::Value(value),
            state => state.exit,
        }
    }

    /// A block gets the value that leaves its immediate dominator, unless something else can arise on the way from
    /// there. Then it gets a merge, which may in turn be that something else for other blocks.
    fn name_entry_values(&mut self, context: Context, mut blocks: Vec<BlockId>) {
        let Context { function, slots, dominators } = context;
        blocks.sort_unstable_by_key(|&block| dominators.rank(block));
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &blocks {
                let merge = slots.start(block);
                if self.states[block].entry_value == Some(merge) {
                    continue;
                }
                let gate = dominators.parent(block).filter(|&gate| self.states[gate].needed_out);
                let inherited = gate.map(|gate| (gate, self.leaving(gate))).filter(|&(gate, inherited)| {
                    function[block].predecessors().iter().all(|&from| match self.leaving(from) {
                        arriving if arriving == inherited => true,
                        Exit::Unchanged => true,
                        Exit::Undefined => false,
                        // A value from above the dominator is one that has yet to be replaced by the inherited one.
                        Exit::Value(def) => !dominators.dominates(gate, slots.block_at(def)),
                    })
                });
                let value = match inherited {
                    None => merge,
                    Some((_, Exit::Value(value))) => value,
                    Some(_) => continue,
                };
                changed |= self.states[block].entry_value.replace(value) != Some(value);
            }
        }
    }

    fn build(&self, context: Context, events: &[Event]) -> LiveRange {
        let mut pieces: Vec<(Slot, Slot, Slot)> = Vec::new();
        let mut events = events.iter().copied().peekable();
        for &block in &self.touched {
            let state = self.states[block];
            let start = context.slots.start(block);
            // The start, end and def of the segment being drawn.
            let mut open = state.entry_value.map(|value| (start, start, value));
            while let Some((slot, action)) = events.next_if(|&event| context.block_of(event) == block) {
                match (action, &mut open) {
                    (Action::Read, Some((_, end, _))) => *end = slot.max(*end),
                    (Action::Read, None) => {}
                    (_, Some((.., def))) if def.same_instruction(slot) => {}
                    (Action::Write, _) => pieces.extend(open.replace((slot, slot.dead(), slot))),
                    (Action::Undefine, _) => pieces.extend(open.take()),
                }
            }
            pieces.extend(
                open.map(|(start, end, def)| {
                    (start, if state.needed_out { context.slots.end(block) } else { end }, def)
                }),
            );
        }

        let defs: Vec<_> = pieces.iter().filter(|(start, _, def)| start == def).map(|&(.., def)| def).collect();
        let mut segments: Vec<Segment> = Vec::with_capacity(defs.len());
        for (start, end, def) in pieces {
            let value = defs.binary_search(&def).expect("a value is live at its def");
            match segments.last_mut() {
                Some(last) if (last.end, last.value) == (start, value) => last.end = end,
                _ => segments.push(Segment { start, end, value }),
            }
        }
        LiveRange { segments, defs }
    }
}
