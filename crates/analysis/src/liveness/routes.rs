//! Finds the value that enters each block, given what each block does to a range.
//!
//! Where different values meet at the start of a block, or a value meets the lack of one, a merge value is defined. The
//! work is in proportion to the blocks that the range touches, where a whole stretch counts as one.
//!
//! Reads are served one at a time, in program order, and a search never reopens what an earlier one settled. That is
//! why the result is LLVM's even where LLVM is imprecise: a search that meets one value, and otherwise only blocks
//! already found to have none, takes that value for all the blocks that it crossed. A lane is then live in a block where
//! it is undefined, which is harmless. LLVM's splitter starts each search anew, and so is precise there.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::graph::{Graph, Place};
use super::place_set::PlaceSet;
use super::stretches::Stretches;
use crate::Dominators;

/// The lanes of a register often have the same effects, and so has a register before and after an edit within a block.
/// So this many answers are kept, unless they are very long.
const REMEMBERED: usize = 1024;
const LONGEST_REMEMBERED: usize = 1024;

/// What the code of one block does to a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Effect {
    pub block: Place,
    pub reads_first: bool,
    pub leaves: Exit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Exit {
    #[default]
    Unchanged,
    Undefined,
    Value(Source),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// The last write in the block of the effect with this index.
    Write(u32),
    Merge(Place),
}

/// A block that has an effect or that a value enters, or neighbouring blocks that one value passes through.
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    pub first: Place,
    /// The block after its last.
    pub end: Place,
    pub entry_value: Option<Source>,
    pub is_live_out: bool,
}

/// Whether a search overlooks the blocks in which an earlier one found no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Searches {
    Shared,
    Separate,
}

#[derive(Clone, Copy)]
pub struct Flow<'a> {
    pub graph: &'a Graph,
    pub dominators: &'a Dominators,
    pub stretches: &'a Stretches,
}

/// It serves one [`Flow`]. Its scratch space is clean between runs.
#[derive(Clone, Debug, Default)]
pub struct Router {
    answers: Vec<(Vec<Effect>, Vec<Passage>)>,
    latest: Vec<Passage>,
    states: Vec<BlockState>,
    touched: PlaceSet,
    /// The blocks between the current read and the writes behind it. The read's own comes first.
    crossed: Vec<Place>,
    pending: Vec<Place>,
    /// Whether the latest answer depends on [`Searches`].
    has_met_valueless_block: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct BlockState {
    has_effect: bool,
    own_exit: Exit,
    /// What its successors get, once a search has asked. It stays `Unchanged` if no value arrives to pass on.
    exit: Option<Exit>,
    /// Whether the current search has crossed it, and has yet to find that a write reaches it.
    unreached: bool,
    /// Whether an earlier search has found that none does.
    is_valueless: bool,
    entry_value: Option<Source>,
    /// The first block of the stretch that leads here, if a search has crossed that in one step.
    shortcut_from: Option<Place>,
    /// The other end of such a step. This block then stands for its whole stretch.
    shortcut_to: Option<Place>,
}

/// What lies behind one read.
struct Search {
    /// Whether the search came round to the read's block again, which must then pass its value on.
    is_circular: bool,
    /// The value, if the search met just one and nothing else.
    only_value: Option<Source>,
}

impl Router {
    /// Both lists are in the order of the layout.
    pub fn route(&mut self, flow: Flow, effects: &[Effect], searches: Searches) -> &[Passage] {
        self.answers.resize_with(REMEMBERED.min(4 * flow.graph.places().len()), Default::default);
        let position = (FxBuildHasher.hash_one(effects) % self.answers.len() as u64) as usize;
        if self.answers[position].0 != effects {
            self.route_afresh(flow, effects, searches);
            if self.has_met_valueless_block || self.latest.len() > LONGEST_REMEMBERED {
                return &self.latest;
            }
            let (question, answer) = &mut self.answers[position];
            effects.clone_into(question);
            answer.clone_from(&self.latest);
        }
        &self.answers[position].1
    }

    fn route_afresh(&mut self, flow: Flow, effects: &[Effect], searches: Searches) {
        self.has_met_valueless_block = false;
        self.states.resize(flow.graph.places().len(), BlockState::default());
        self.touched.make_room(self.states.len());
        for effect in effects {
            let state = self.touch(effect.block);
            (state.has_effect, state.own_exit) = (true, effect.leaves);
        }
        for effect in effects {
            if effect.reads_first && self.state(effect.block).entry_value.is_none() {
                self.serve(flow, effects, effect.block, searches);
            }
        }
        self.latest.clear();
        let mut last_passes_on = false;
        self.touched.take_each(|first| {
            let BlockState { has_effect, exit, entry_value, shortcut_to, .. } =
                std::mem::take(&mut self.states[first as usize]);
            if !has_effect && entry_value.is_none() {
                return;
            }
            let (end, is_live_out) = (shortcut_to.unwrap_or(first + 1), matches!(exit, Some(Exit::Value(_))));
            let only_passes_on = is_live_out && !has_effect;
            // A merge is found where its passage starts, even if the block before it in the layout has the same value.
            let continues = last_passes_on && only_passes_on && entry_value != Some(Source::Merge(first));
            match self.latest.last_mut() {
                Some(last) if continues && (last.end, last.entry_value) == (first, entry_value) => last.end = end,
                _ => self.latest.push(Passage { first, end, entry_value, is_live_out }),
            }
            last_passes_on = only_passes_on;
        });
    }

    fn state(&self, block: Place) -> &BlockState {
        &self.states[block as usize]
    }

    fn touch(&mut self, block: Place) -> &mut BlockState {
        self.touched.insert(block);
        &mut self.states[block as usize]
    }

    /// The predecessors of `block`, once stretches are left out.
    #[inline]
    fn arrivals<'a>(&self, graph: &'a Graph, block: Place) -> impl Iterator<Item = Place> + use<'a> {
        let BlockState { shortcut_from, shortcut_to, .. } = *self.state(block);
        let left_out = shortcut_from.map_or(block, |_| 0)..shortcut_to.unwrap_or(block);
        shortcut_from
            .into_iter()
            .chain(graph.predecessors(block).iter().copied().filter(move |from| !left_out.contains(from)))
    }

    /// Finds the value at the start of `reader`, and of every block on the way there.
    fn serve(&mut self, flow: Flow, effects: &[Effect], reader: Place, searches: Searches) {
        let Search { is_circular, only_value } = self.search(flow, effects, reader, searches);
        let mut crossed = std::mem::take(&mut self.crossed);
        let last_block = if is_circular { None } else { Some(reader) };
        match only_value {
            Some(value) => crossed.iter().for_each(|&block| self.set_entry_value(block, value, last_block)),
            None => {
                self.keep_those_reached_by_a_write(flow.graph, &mut crossed);
                crossed.sort_unstable_by_key(|&block| flow.dominators.rank(flow.graph.block(block)));
                self.name_entry_values(flow, effects, &crossed, last_block);
            }
        }
        self.crossed = crossed;
    }

    fn set_entry_value(&mut self, block: Place, value: Source, last_block: Option<Place>) {
        let state = &mut self.states[block as usize];
        state.entry_value = Some(value);
        if Some(block) != last_block {
            state.exit = Some(Exit::Value(value));
        }
    }

    fn search(&mut self, flow: Flow, effects: &[Effect], reader: Place, searches: Searches) -> Search {
        let mut search = Search { is_circular: false, only_value: None };
        let (mut next, mut is_mixed) = (0, false);
        self.crossed.clear();
        self.crossed.push(reader);
        while let Some(&block) = self.crossed.get(next) {
            next += 1;
            is_mixed |= flow.graph.predecessors(block).is_empty();
            self.take_shortcut(flow.stretches, effects, block);
            self.arrivals(flow.graph, block).for_each(|from| {
                let state = self.touch(from);
                let is_new = state.exit.is_none();
                let found = if state.own_exit == Exit::Unchanged { state.entry_value.map(Exit::Value) } else { None };
                match *state.exit.get_or_insert(found.unwrap_or(state.own_exit)) {
                    Exit::Value(value) => is_mixed |= *search.only_value.get_or_insert(value) != value,
                    Exit::Undefined => is_mixed = true,
                    Exit::Unchanged if is_new && from == reader => search.is_circular = true,
                    Exit::Unchanged if is_new => self.crossed.push(from),
                    Exit::Unchanged if state.is_valueless => {
                        self.has_met_valueless_block = true;
                        is_mixed |= searches == Searches::Separate;
                    }
                    Exit::Unchanged => {}
                }
            });
        }
        search.only_value.take_if(|_| is_mixed);
        search
    }

    fn take_shortcut(&mut self, stretches: &Stretches, effects: &[Effect], block: Place) {
        let earlier = || &effects[..effects.partition_point(|effect| effect.block < block)];
        if let Some(first) = stretches.longest_before(block, || earlier().last().map_or(0, |last| last.block + 1)) {
            self.states[block as usize].shortcut_from = Some(first);
            self.touch(first).shortcut_to = Some(block);
        }
    }

    fn keep_those_reached_by_a_write(&mut self, graph: &Graph, crossed: &mut Vec<Place>) {
        for &block in &*crossed {
            self.states[block as usize].unreached = true;
            if self.arrivals(graph, block).any(|from| matches!(self.state(from).exit, Some(Exit::Value(_)))) {
                self.pending.push(block);
            }
        }
        while let Some(block) = self.pending.pop() {
            let state = &mut self.states[block as usize];
            match (std::mem::take(&mut state.unreached), state.own_exit, state.shortcut_to) {
                (false, ..) => {}
                (true, Exit::Unchanged, None) => self.pending.extend(graph.successors(block)),
                (true, _, beyond) => self.pending.extend(beyond),
            }
        }
        crossed.retain(|&block| {
            let state = &mut self.states[block as usize];
            state.is_valueless = std::mem::take(&mut state.unreached);
            !state.is_valueless
        });
    }

    /// A block gets the value that leaves its immediate dominator, unless something else can arise on the way from
    /// there. Then it gets a merge, which may in turn be that something else for other blocks.
    fn name_entry_values(&mut self, flow: Flow, effects: &[Effect], blocks: &[Place], last_block: Option<Place>) {
        let Flow { graph, dominators, .. } = flow;
        let home = |value| match value {
            Source::Write(effect) => graph.block(effects[effect as usize].block),
            Source::Merge(block) => graph.block(block),
        };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in blocks {
                let BlockState { entry_value, shortcut_from, .. } = *self.state(block);
                if entry_value == Some(Source::Merge(block)) {
                    continue;
                }
                let gate = shortcut_from.or_else(|| Some(graph.place(dominators.parent(graph.block(block))?)));
                let inherited = gate.and_then(|gate| Some((gate, self.state(gate).exit?)));
                let unrivalled = inherited.filter(|&(gate, inherited)| {
                    self.arrivals(graph, block).all(|from| match self.state(from).exit.unwrap_or_default() {
                        arriving if arriving == inherited => true,
                        Exit::Unchanged => true,
                        Exit::Undefined => false,
                        // A value from above the dominator is one that has yet to be replaced by the inherited one.
                        Exit::Value(value) => !dominators.dominates(graph.block(gate), home(value)),
                    })
                });
                let value = match unrivalled {
                    None => Source::Merge(block),
                    Some((_, Exit::Value(value))) => value,
                    Some(_) => continue,
                };
                changed |= entry_value != Some(value);
                self.set_entry_value(block, value, last_block);
            }
        }
    }
}
