//! The slot indexes in the margin of a dump.

use std::collections::BTreeMap;

use lanescope_analysis::SlotIndexes;
use lanescope_mir::{BlockId, Function, InstId};
use lanescope_paste::Margins;

const SPACING: u32 = 16;

/// What each number stands for: the start of a block, an instruction, or the gap that an erased one has left.
pub(crate) struct Numbering {
    entries: BTreeMap<u32, (BlockId, Option<InstId>)>,
    end: u32,
}

impl Numbering {
    /// Nothing unless everything that needs a number has one, and they ascend.
    pub fn new(function: &Function, margins: &Margins) -> Option<Self> {
        let mut entries = Vec::new();
        // Blocks and instructions that were read have ids in the order of the text.
        for &block in function.blocks() {
            entries.push(((*margins.blocks.get(block.as_u32() as usize)?)?, (block, None)));
            for id in
                function.insts(block).filter(|&id| !function[id].is_debug() && !function[id].is_bundled_with_previous())
            {
                entries.push(((*margins.insts.get(id.as_u32() as usize)?)?, (block, Some(id))));
            }
        }
        let end = entries.last()?.0.checked_add(SPACING).filter(|&end| end <= i32::MAX as u32)?;
        entries.is_sorted_by(|a, b| a.0 < b.0).then(|| Self { entries: entries.into_iter().collect(), end })
    }

    /// Makes room for a number that an interval mentions, though no line has it.
    pub fn admit(&mut self, number: u32) {
        if let Some((_, &(block, _))) = self.entries.range(..=number).next_back() {
            self.entries.entry(number).or_insert((block, None));
            self.end = self.end.max(number.saturating_add(1));
        }
    }

    /// An interval that is live out of the last block tells where the function ends.
    pub fn end_at(&mut self, number: u32) {
        if self.entries.last_key_value().is_some_and(|(&last, _)| last < number) {
            self.end = number;
        } else {
            self.admit(number);
        }
    }

    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        self.entries.keys().copied().chain([self.end])
    }

    pub fn inst_at(&self, number: u32) -> Option<InstId> {
        self.entries.get(&number)?.1
    }

    pub fn slots(&self, function: &Function) -> SlotIndexes {
        let entries = self.entries.iter().map(|(&number, &(block, inst))| (Some(block), inst, number));
        SlotIndexes::from_entries(function, entries.chain([(None, None, self.end)]))
    }
}
