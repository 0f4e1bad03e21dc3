//! The slot indexes of a dump, with those that erased instructions have left.

use std::collections::BTreeSet;

use lanescope_analysis::SlotIndexes;
use lanescope_check::pair_instructions;
use lanescope_driver::Version;
use lanescope_mir::{BlockId, Function, InstId};
use rustc_hash::FxHashMap;

const SPACING: u32 = 16;

#[derive(Clone, PartialEq, Eq)]
pub struct Numbering {
    /// The number of each of the function's [`points`].
    pub points: Vec<u32>,
    /// Sorted.
    erased: Vec<u32>,
}

/// What has a slot index: the start of each block, and then its instructions.
fn points(function: &Function) -> impl Iterator<Item = (BlockId, Option<InstId>)> {
    function.blocks().iter().flat_map(move |&block| {
        let numbered =
            function.insts(block).filter(|&id| !function[id].is_debug() && !function[id].is_bundled_with_previous());
        [None].into_iter().chain(numbered.map(Some)).map(move |inst| (block, inst))
    })
}

impl Numbering {
    /// Without the erased ones. Nothing if the version has no slot indexes.
    pub fn of(version: &Version) -> Option<Self> {
        let slots = version.snapshot.slots.as_ref()?;
        let number = |(block, inst): (BlockId, Option<InstId>)| {
            Some(slots.number(inst.map_or(Some(slots.start(block)), |id| slots.find(id))?))
        };
        Some(Self { points: points(version.function()).map(number).collect::<Option<_>>()?, erased: Vec::new() })
    }

    /// Those of `numbers` that nothing has any more are erased ones.
    pub fn with_erased(self, numbers: &BTreeSet<u32>) -> Self {
        let is_erased = |number: &u32| *number > self.points[0] && self.points.binary_search(number).is_err();
        Self { erased: numbers.iter().copied().filter(is_erased).collect(), ..self }
    }

    /// The place of each point among all entries, erased ones included.
    fn places(&self) -> impl Iterator<Item = u32> {
        let place =
            |(index, &number): (usize, &u32)| (index + self.erased.partition_point(|&erased| erased < number)) as u32;
        self.points.iter().enumerate().map(place)
    }

    pub fn has_gaps_of(&self, other: &Self) -> bool {
        self.places().eq(other.places())
    }

    /// `function` has the instructions of the one that this was taken from.
    pub fn slots(&self, function: &Function) -> SlotIndexes {
        let (mut entries, mut erased) =
            (Vec::<(Option<BlockId>, Option<InstId>, u32)>::new(), self.erased.iter().peekable());
        for ((block, inst), &number) in points(function).zip(&self.points) {
            while let Some(&gap) = erased.next_if(|&&gap| gap < number) {
                entries.push((entries.last().and_then(|entry| entry.0), None, gap));
            }
            entries.push((Some(block), inst, number));
        }
        let last_block = function.blocks().last().copied();
        entries.extend(erased.map(|&gap| (last_block, None, gap)));
        let end = entries.last().map_or(0, |entry| entry.2 + SPACING);
        SlotIndexes::from_entries(function, entries.into_iter().chain([(None, None, end)]))
    }

    /// This numbering of `before` as greedy packed it, going by the numbers that its instructions have `after`.
    ///
    /// Packing gave the entry at each place that many times 16. Where an insertion then found no room, the entries that
    /// followed were pushed up to lie 8 apart, erased ones included. So a place is at most a sixteenth of its number, and
    /// at most the place before it plus the entries that fit in between.
    pub fn packed_as_in(&self, before: &Function, after: &Version) -> Option<Self> {
        let numbers = Self::of(after)?.points;
        if before.blocks().len() != after.function().blocks().len() {
            return None;
        }
        let index_of: FxHashMap<_, _> = points(before).zip(0_usize..).collect();
        let earlier: FxHashMap<_, _> =
            pair_instructions(before, after.function()).insts.into_iter().map(|(old, new)| (new, old)).collect();
        let estimates: Vec<_> = self.places().collect();

        let (mut places, mut unseen) = (vec![0_u32], 0);
        for ((block, inst), pair) in points(after.function()).skip(1).zip(numbers.windows(2)) {
            unseen += ((pair[1] - pair[0]) / (SPACING / 2)).saturating_sub(1);
            let block = before.blocks()[after.function().block_position(block)];
            let point = match inst {
                Some(id) => earlier.get(&id).map(|&old| (block, Some(old))),
                None => Some((block, None)),
            };
            let Some(&index) = point.and_then(|point| index_of.get(&point)).filter(|&&index| index >= places.len())
            else {
                continue;
            };
            let (known, place) = (places.len() - 1, places[places.len() - 1]);
            // An instruction that the allocator removed keeps the gaps that earlier dumps suggest.
            places.extend((known + 1..index).map(|removed| place + estimates[removed] - estimates[known]));
            places.push((place + 1 + unseen).max(place + (index - known) as u32).min(pair[1] / SPACING));
            unseen = 0;
        }
        let (known, place) = (places.len() - 1, places[places.len() - 1]);
        places.extend((known + 1..self.points.len()).map(|removed| place + estimates[removed] - estimates[known]));
        for index in (1..places.len()).rev() {
            places[index - 1] = places[index - 1].min(places[index].checked_sub(1)?);
        }

        let erased = places.windows(2).flat_map(|pair| pair[0] + 1..pair[1]).map(|place| place * SPACING).collect();
        Some(Self { points: places.into_iter().map(|place| place * SPACING).collect(), erased })
    }
}
