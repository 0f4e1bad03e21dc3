//! What each block of a range means for one register: whether the value can pass through in it.

use std::ops::Range;

use lanescope_analysis::Slot;
use lanescope_mir::BlockId;
use lanescope_target::PhysReg;

use super::bundles::BlockEnds;
use super::placement::BorderConstraint::{self, MustBeOnStack, PrefersStack};
use crate::allocator::Allocator;
use crate::interference::Taken;
use crate::split::Usage;
use crate::taken_blocks::{Extent, TakenBlocks, WORD, Word, words_of};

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
    /// The blocks in which copies may not be able to stand at the very top and bottom.
    irregular: Vec<BlockId>,

    /// The blocks between the ends of the current range.
    window: Range<usize>,
    /// Those that it passes through and whose top takes no copy.
    prologues: Vec<u64>,
    /// The places of its blocks with uses, and then of those that it passes through and must leave early.
    watched: Vec<usize>,
    /// For each of the latter, the last place for a copy.
    early_exits: Vec<Slot>,

    /// For the current register. Only the words of `window` mean anything.
    words: Vec<Word>,
    /// For each watched block.
    extents: Vec<Extent>,
    /// Where the code itself names the current register.
    named: TakenBlocks,
}

impl Passages {
    pub fn new(allocator: &Allocator) -> Self {
        let (function, places) = (allocator.code.function(), allocator.places());
        let is_irregular = |&block: &BlockId| places.may_have_prologue(block) || places.has_early_exit(block);
        Self {
            irregular: function.blocks().iter().copied().filter(is_irregular).collect(),
            window: 0..0,
            prologues: vec![0; places.word_count()],
            watched: Vec::new(),
            early_exits: Vec::new(),
            words: vec![Word::default(); places.word_count()],
            extents: Vec::new(),
            named: TakenBlocks::new(places),
        }
    }

    pub fn turn_to_range(&mut self, allocator: &Allocator, usage: &Usage) {
        let (code, places) = (&allocator.code, allocator.places());
        let extent = code[usage.vreg].main.extent();
        self.window = extent.map_or(0..0, |(start, end)| places.reached(code.slots(), start, end));
        self.prologues[words_of(&self.window)].fill(0);
        self.watched.clear();
        self.watched.extend(usage.blocks.iter().map(|found| places.of(found.block)));
        self.early_exits.clear();
        let first = self.irregular.partition_point(|&block| places.of(block) < self.window.start);
        for &block in self.irregular[first..].iter().take_while(|&&block| places.of(block) < self.window.end) {
            if !usage.passes_through(block) {
                continue;
            }
            let place = places.of(block);
            self.prologues[place / WORD] |= u64::from(usage.starts_with_prologue(code, block)) << (place % WORD);
            if places.has_early_exit(block) {
                self.watched.push(place);
                self.early_exits.push(usage.last_split_point(allocator, block));
            }
        }
    }

    pub fn turn_to_register(&mut self, allocator: &Allocator, reg: PhysReg) {
        let Self { window, watched, words, extents, named, .. } = self;
        let (target, slots, places) = (&allocator.machine.target, allocator.code.slots(), allocator.places());
        let words = &mut words[words_of(window)];
        words.fill(Word::default());
        extents.clear();
        extents.resize(watched.len(), Extent::default());
        let mut add = |taken: &TakenBlocks| {
            words.iter_mut().zip(&taken.words[words_of(window)]).for_each(|(word, more)| word.add(more));
            for (extent, &place) in extents.iter_mut().zip(&*watched) {
                let (own, all) = (&taken.words[place / WORD], &words[place / WORD - window.start / WORD]);
                if (own.anywhere & !(all.at_top & all.at_bottom)) >> (place % WORD) & 1 == 1 {
                    extent.add(taken.extents[place]);
                }
            }
        };
        for share in target.group_shares(reg) {
            add(&allocator.matrix.taken_blocks(share.into(), window, places, slots));
        }
        places.calls.iter().filter(|(mask, _)| mask.clobbers(target, reg)).for_each(|(_, calls)| add(calls));
        let (top, bottom) = places.span(window);
        for range in allocator.named_ranges(reg).into_iter().filter(|range| range.overlaps_span(top, bottom)) {
            named.clear(window);
            let mut later = range.segments_from(top);
            while let Some(first) = later.first().filter(|first| first.start < bottom) {
                // Of the segments in one block, which may be thousands, only the first and the last count.
                let end_of_block = slots.end(slots.block_before(first.end));
                let count = later.partition_point(|segment| segment.start < end_of_block);
                named.mark(places, window, slots, first.start, later[count - 1].end);
                later = &later[count..];
            }
            add(named);
        }
        for ((place, extent), &split_point) in watched.iter().zip(&*extents).rev().zip(self.early_exits.iter().rev()) {
            self.words[place / WORD].at_bottom |= u64::from(extent.last >= split_point) << (place % WORD);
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

    /// When the register is taken in the block with uses that has this position among them.
    #[inline]
    pub fn taken_at_borders(&self, position: usize) -> Taken {
        let (place, Extent { first, last }) = (self.watched[position], self.extents[position]);
        let (word, bit) = (&self.words[place / WORD], 1 << (place % WORD));
        let first = if word.at_top & bit == 0 { first } else { Slot::default() };
        let last = if word.at_bottom & bit == 0 { last } else { Slot::NOWHERE };
        (word.anywhere & bit != 0).then_some((first, last))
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
