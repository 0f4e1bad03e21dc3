//! What each block of a range means for one register: whether the value can pass through in it.

use std::ops::Range;

use lanescope_analysis::Slot;
use lanescope_mir::{BlockId, RegMask};
use lanescope_target::PhysReg;

use super::bundles::BlockEnds;
use super::placement::BorderConstraint::{self, MustBeOnStack, PrefersStack};
use crate::allocator::Allocator;
use crate::interference::{Holders, Taken};
use crate::split::{Usage, UseBlock};
use crate::taken_blocks::{WORD, Word, words_of};

/// The passages through some blocks, as they were for an earlier register.
#[derive(Clone, Default)]
pub(super) struct Record(Vec<(usize, u64, Word)>);

impl Record {
    /// False for a block that is not among those.
    pub fn is_free(&self, ends: BlockEnds) -> bool {
        let place = ends.place as usize;
        let found = self.0.binary_search_by_key(&(place / WORD), |&(number, ..)| number).map(|at| self.0[at]);
        found.is_ok_and(|(_, blocks, word)| (blocks & !word.anywhere) >> (place % WORD) & 1 == 1)
    }
}

pub(super) struct Passages {
    /// The blocks with a call, for each different mask.
    calls: Vec<(RegMask, Vec<Word>)>,
    /// The blocks in which copies may not be able to stand at the very top and bottom.
    irregular: Vec<BlockId>,

    /// The blocks between the ends of the current range.
    window: Range<usize>,
    /// Those that it passes through and whose top takes no copy.
    prologues: Vec<u64>,
    /// Those that it passes through and that it must leave early, with the last place for a copy.
    early_exits: Vec<(BlockId, Slot)>,

    /// For the current register. Only the words of `window` mean anything.
    words: Vec<Word>,
}

impl Passages {
    pub fn new(allocator: &Allocator) -> Self {
        let (code, function, places) = (&allocator.code, allocator.code.function(), allocator.places());
        let (everything, empty) = (0..function.blocks().len(), vec![Word::default(); places.word_count()]);
        let mut calls = Vec::<(RegMask, Vec<Word>)>::new();
        for (slot, mask) in code.units().masks() {
            let position = calls.iter().position(|(known, _)| known == mask).unwrap_or_else(|| {
                calls.push((mask.clone(), empty.clone()));
                calls.len() - 1
            });
            places.mark(&mut calls[position].1, &everything, code.slots(), *slot, slot.dead());
        }
        let is_irregular = |&block: &BlockId| places.may_have_prologue(block) || places.has_early_exit(block);
        Self {
            calls,
            irregular: function.blocks().iter().copied().filter(is_irregular).collect(),
            window: 0..0,
            prologues: vec![0; places.word_count()],
            early_exits: Vec::new(),
            words: empty,
        }
    }

    pub fn turn_to_range(&mut self, allocator: &Allocator, usage: &Usage) {
        let (code, places) = (&allocator.code, allocator.places());
        let extent = code[usage.vreg].main.extent();
        self.window = extent.map_or(0..0, |(start, end)| places.reached(code.slots(), start, end));
        self.prologues[words_of(&self.window)].fill(0);
        self.early_exits.clear();
        let first = self.irregular.partition_point(|&block| places.of(block) < self.window.start);
        for &block in self.irregular[first..].iter().take_while(|&&block| places.of(block) < self.window.end) {
            if !usage.passes_through(block) {
                continue;
            }
            let place = places.of(block);
            self.prologues[place / WORD] |= u64::from(usage.starts_with_prologue(code, block)) << (place % WORD);
            if places.has_early_exit(block) {
                self.early_exits.push((block, usage.last_split_point(allocator, block)));
            }
        }
    }

    pub fn turn_to_register(&mut self, allocator: &Allocator, reg: PhysReg, holders: &Holders) {
        let (window, words, places) = (&self.window, &mut self.words, allocator.places());
        let (target, slots, numbers) = (&allocator.machine.target, allocator.code.slots(), words_of(window));
        words[numbers.clone()].fill(Word::default());
        for share in target.group_shares(reg) {
            allocator.matrix.mark_taken(share.into(), words, window, places, slots);
        }
        let (top, bottom) = places.span(window);
        for range in &holders.named {
            let mut later = range.segments_from(top);
            while let Some(first) = later.first().filter(|first| first.start < bottom) {
                // Of the segments in one block, which may be thousands, only the first and the last count.
                let end_of_block = slots.end(slots.block_before(first.end));
                let count = later.partition_point(|segment| segment.start < end_of_block);
                places.mark(words, window, slots, first.start, later[count - 1].end);
                later = &later[count..];
            }
        }
        for (_, calls) in self.calls.iter().filter(|(mask, _)| mask.clobbers(target, reg)) {
            numbers.clone().for_each(|number| words[number].add(&calls[number]));
        }
        for &(block, split_point) in &self.early_exits {
            let (word, bit) = (&mut words[places.of(block) / WORD], 1 << (places.of(block) % WORD));
            if word.anywhere & !word.at_bottom & bit != 0
                && holders.last_taken(block, split_point).is_some_and(|last| last >= split_point)
            {
                word.at_bottom |= bit;
            }
        }
    }

    #[inline]
    pub fn is_taken(&self, ends: BlockEnds) -> bool {
        let place = ends.place as usize;
        self.words[place / WORD].anywhere >> (place % WORD) & 1 == 1
    }

    /// Whether no copy can go at the top of a block that the range passes through.
    #[inline]
    pub fn has_prologue(&self, ends: BlockEnds) -> bool {
        let place = ends.place as usize;
        self.prologues[place / WORD] >> (place % WORD) & 1 == 1
    }

    /// What a block without uses, in which the register is taken, wants at its two ends.
    #[inline]
    pub fn constraints_of_taken(&self, ends: BlockEnds) -> [BorderConstraint; 2] {
        let place = ends.place as usize;
        let on_stack = |taken: u64| if taken >> (place % WORD) & 1 == 1 { MustBeOnStack } else { PrefersStack };
        [on_stack(self.words[place / WORD].at_top), on_stack(self.words[place / WORD].at_bottom)]
    }

    /// When the register is taken in a block with uses. It is only as exact as the block's constraints need.
    #[inline]
    pub fn taken_at_borders(&self, allocator: &Allocator, holders: &Holders, found: &UseBlock) -> Taken {
        let (place, slots) = (allocator.places().of(found.block), allocator.code.slots());
        let (word, bit) = (&self.words[place / WORD], 1 << (place % WORD));
        if word.anywhere & bit == 0 {
            return None;
        }
        let (mut first, mut last) = (slots.start(found.block), slots.end(found.block));
        if found.is_live_in && word.at_top & bit == 0 {
            first = holders.first_taken(found.block, found.first)?;
        }
        if found.is_live_out && word.at_bottom & bit == 0 {
            // Unless the block can be left early, the bit has ruled out anything from the last split point on.
            let enough = if allocator.places().has_early_exit(found.block) { last } else { found.last };
            last = holders.last_taken(found.block, enough)?;
        }
        Some((first, last))
    }

    pub fn record(&self, blocks: impl Iterator<Item = BlockEnds>) -> Record {
        let numbers = words_of(&self.window);
        let mut record: Vec<_> = numbers.clone().map(|number| (number, 0, self.words[number])).collect();
        for place in blocks.map(|ends| ends.place as usize) {
            record[place / WORD - numbers.start].1 |= 1 << (place % WORD);
        }
        record.retain(|&(_, blocks, _)| blocks != 0);
        Record(record)
    }

    pub fn are_as_in(&self, Record(record): &Record) -> bool {
        record.iter().all(|&(number, blocks, word)| self.words[number].within(blocks) == word.within(blocks))
    }
}
