//! In which blocks a register is taken, as bit sets over the blocks in the order of the code.
//!
//! A region split asks this of every register for every block of a range. LLVM's `InterferenceCache` answers a block at a
//! time; here a word answers for 64.

use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};
use lanescope_analysis::{LiveEditor, Slot, SlotIndexes};
use lanescope_mir::{BlockId, RegMask};

use crate::insert_points::has_early_exit;

pub(crate) const WORD: usize = u64::BITS as usize;

/// A bit for each of 64 blocks.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Word {
    pub anywhere: u64,
    pub at_top: u64,
    /// At the last place for a copy, or after it.
    pub at_bottom: u64,
}

impl Word {
    #[inline]
    pub fn add(&mut self, other: &Self) {
        self.anywhere |= other.anywhere;
        self.at_top |= other.at_top;
        self.at_bottom |= other.at_bottom;
    }

    #[inline]
    pub fn within(&self, blocks: u64) -> Self {
        Self { anywhere: self.anywhere & blocks, at_top: self.at_top & blocks, at_bottom: self.at_bottom & blocks }
    }
}

/// The place of each block in the code. It is void once the slots are respaced.
pub(crate) struct Places {
    of_block: SecondaryMap<BlockId, u32>,
    /// For each place, the block's start and the slot of its terminators. The end of the function comes last.
    bounds: Vec<(Slot, Slot)>,
    early_exits: EntitySet<BlockId>,
    prologues: EntitySet<BlockId>,
    /// The blocks with a call, for each different mask.
    pub calls: Vec<(RegMask, TakenBlocks)>,
}

impl Places {
    pub fn new(code: &LiveEditor) -> Self {
        let (function, blocks, slots) = (code.function(), code.function().blocks(), code.slots());
        let terminators = |block| function.before_terminators(block).next.map_or(slots.end(block), |id| slots.of(id));
        let bounds = blocks.iter().map(|&block| (slots.start(block), terminators(block)));
        let mut early_exits = EntitySet::new();
        early_exits.extend(blocks.iter().copied().filter(|&block| has_early_exit(function, block)));
        let may_have_prologue = |&block: &BlockId| {
            let first = function.insts(block).find(|&id| !function[id].is_debug());
            code.machine().hooks.has_block_prologues() || first.is_some_and(|id| function[id].is_position())
        };
        let mut prologues = EntitySet::new();
        prologues.extend(blocks.iter().copied().filter(may_have_prologue));
        let places = Self {
            calls: Vec::new(),
            early_exits,
            prologues,
            of_block: blocks.iter().copied().zip(0..).collect(),
            bounds: bounds.chain([(slots.function_end(), slots.function_end())]).collect(),
        };
        Self { calls: places.find_calls(code), ..places }
    }

    fn find_calls(&self, code: &LiveEditor) -> Vec<(RegMask, TakenBlocks)> {
        let (mut calls, everything) = (Vec::<(RegMask, TakenBlocks)>::new(), 0..code.function().blocks().len());
        for (slot, mask) in code.units().masks() {
            let position = calls.iter().position(|(known, _)| known == mask).unwrap_or_else(|| {
                calls.push((mask.clone(), TakenBlocks::new(self)));
                calls.len() - 1
            });
            calls[position].1.mark(self, &everything, code.slots(), *slot, slot.dead());
        }
        calls
    }

    #[inline]
    pub fn of(&self, block: BlockId) -> usize {
        self.of_block[block] as usize
    }

    /// The slot of the block's first terminator, or else its end.
    pub fn terminators(&self, block: BlockId) -> Slot {
        self.bounds[self.of(block)].1
    }

    pub fn has_early_exit(&self, block: BlockId) -> bool {
        self.early_exits.contains(block)
    }

    /// False if a copy can stand at the very top of the block.
    pub fn may_have_prologue(&self, block: BlockId) -> bool {
        self.prologues.contains(block)
    }

    pub fn word_count(&self) -> usize {
        self.bounds.len().div_ceil(WORD)
    }

    /// The places of the blocks that a span of slots reaches into.
    #[inline]
    pub fn reached(&self, slots: &SlotIndexes, start: Slot, end: Slot) -> Range<usize> {
        self.of(slots.block_at(start))..self.of(slots.block_before(end)) + 1
    }

    pub fn span(&self, places: &Range<usize>) -> (Slot, Slot) {
        (self.bounds[places.start].0, self.bounds[places.end].0)
    }
}

/// From the first moment to the last at which a register is taken in a block.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub first: Slot,
    pub last: Slot,
}

impl Default for Extent {
    fn default() -> Self {
        Self { first: Slot::NOWHERE, last: Slot::default() }
    }
}

impl Extent {
    #[inline]
    pub fn add(&mut self, other: Self) {
        *self = Self { first: self.first.min(other.first), last: self.last.max(other.last) };
    }
}

pub(crate) struct TakenBlocks {
    pub words: Vec<Word>,
    /// By place. A span counts only in the blocks in which it starts and ends, since the bits tell the rest.
    /// The list is empty until the first span comes, since many registers are never taken.
    pub extents: Vec<Extent>,
}

impl TakenBlocks {
    pub fn new(places: &Places) -> Self {
        Self { words: vec![Word::default(); places.word_count()], extents: Vec::new() }
    }

    pub fn clear(&mut self, window: &Range<usize>) {
        words_of(window).for_each(|number| self.words[number] = self.words[number].within(!bits(window, number)));
        self.extents.iter_mut().take(window.end).skip(window.start).for_each(|extent| *extent = Extent::default());
    }

    /// Enters a span during which a register is taken, as far as it lies in the blocks `window`.
    #[inline]
    pub fn mark(&mut self, places: &Places, window: &Range<usize>, slots: &SlotIndexes, start: Slot, end: Slot) {
        let all = places.reached(slots, start, end);
        let tops = all.start + usize::from(start > places.bounds[all.start].0)..all.end;
        let bottoms = all.start..all.end - usize::from(end < places.bounds[all.end - 1].1);
        let inside = all.start.max(window.start)..all.end.min(window.end);
        for number in words_of(&inside) {
            let (anywhere, at_top, at_bottom) = (bits(&all, number), bits(&tops, number), bits(&bottoms, number));
            self.words[number].add(&Word { anywhere, at_top, at_bottom });
        }
        if self.extents.is_empty() {
            self.extents = vec![Extent::default(); places.bounds.len()];
        }
        for place in [inside.start, inside.end - 1] {
            self.extents[place].add(Extent { first: start, last: end });
        }
    }
}

/// The numbers of the words that have any of `places`.
#[inline]
pub(crate) fn words_of(places: &Range<usize>) -> Range<usize> {
    places.start / WORD..places.end.div_ceil(WORD)
}

/// The bits of `places` in the word with this number.
#[inline]
pub(crate) fn bits(places: &Range<usize>, number: usize) -> u64 {
    let from = |place: usize| u64::MAX.unbounded_shl(place.saturating_sub(number * WORD).min(WORD) as u32);
    from(places.start) & !from(places.end)
}
