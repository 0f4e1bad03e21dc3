//! The slot indexes of a dump, with those that erased instructions have left.

use lanescope_analysis::{Slot, SlotIndexes};
use lanescope_check::pair_instructions;
use lanescope_driver::Version;
use lanescope_mir::{BlockId, Function, InstId};
use lanescope_target::OpcodeFlags;
use rustc_hash::FxHashMap;

use crate::difference::key;

pub const SPACING: u32 = 16;

#[derive(Clone, PartialEq, Eq)]
pub struct Numbering {
    /// The number of each of the function's [`points`].
    pub points: Vec<u32>,
    /// Sorted.
    pub erased: Vec<u32>,
}

/// What has a slot index: the start of each block, and then its instructions.
pub fn points(function: &Function) -> impl Iterator<Item = (BlockId, Option<InstId>)> {
    function.blocks().iter().flat_map(move |&block| {
        let numbered =
            function.insts(block).filter(|&id| !function[id].is_debug() && !function[id].is_bundled_with_previous());
        [None].into_iter().chain(numbered.map(Some)).map(move |inst| (block, inst))
    })
}

impl Numbering {
    /// Nothing if the version has no slot indexes. One that was read from a dump has no erased ones.
    pub fn of(version: &Version) -> Option<Self> {
        let slots = version.snapshot.slots.as_ref()?;
        let slot =
            |(block, inst): (BlockId, Option<InstId>)| inst.map_or(Some(slots.start(block)), |id| slots.find(id));
        let in_use: Vec<_> = points(version.function()).map(slot).collect::<Option<_>>()?;
        let next = |&slot: &Slot| Some(slots.next_entry(slot)).filter(|&next| next < slots.function_end());
        let erased =
            std::iter::successors(in_use.first().copied(), next).filter(|slot| in_use.binary_search(slot).is_err());
        Some(Self {
            erased: erased.map(|slot| slots.number(slot)).collect(),
            points: in_use.into_iter().map(|slot| slots.number(slot)).collect(),
        })
    }

    /// All entries 16 apart, as greedy leaves them before it starts.
    pub fn packed(&self) -> Self {
        Self::at_places(self.places().collect())
    }

    fn at_places(places: Vec<u32>) -> Self {
        let erased = places.windows(2).flat_map(|pair| pair[0] + 1..pair[1]).map(|place| place * SPACING).collect();
        Self { points: places.into_iter().map(|place| place * SPACING).collect(), erased }
    }

    /// The place of each point among all entries, erased ones included.
    fn places(&self) -> impl Iterator<Item = u32> {
        let place =
            |(index, &number): (usize, &u32)| (index + self.erased.partition_point(|&erased| erased < number)) as u32;
        self.points.iter().enumerate().map(place)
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
    pub fn packed_as_in(&self, before: &Function, after: &Version) -> Option<Self> {
        let estimates: Vec<_> = self.places().collect();
        let survivors = survivors(before, after)?;
        let mut places = vec![0];
        for (survivor, place) in survivors.iter().zip(likeliest_places(&survivors, &estimates)?) {
            fill_in(&mut places, survivor.index, &estimates);
            places.push(place);
        }
        fill_in(&mut places, estimates.len(), &estimates);
        for index in (1..places.len()).rev() {
            places[index - 1] = places[index - 1].min(places[index].checked_sub(1)?);
        }
        Some(Self::at_places(places))
    }
}

/// The instructions before `end` that the allocator removed keep the gaps that earlier dumps suggest.
fn fill_in(places: &mut Vec<u32>, end: usize, estimates: &[u32]) {
    let (known, place) = (places.len() - 1, places[places.len() - 1]);
    places.extend((known + 1..end).map(|removed| place + estimates[removed] - estimates[known]));
}

/// A point of the allocator's input that its output still has.
struct Survivor {
    /// Among the input's points.
    index: usize,
    /// In the output.
    number: u32,
    /// Since the survivor before it: the instructions that the allocator added, and how many more entries there are if
    /// all of them lie 8 apart.
    added: u32,
    room: u32,
}

/// All but the start of the function.
fn survivors(before: &Function, after: &Version) -> Option<Vec<Survivor>> {
    let (numbers, after) = (Numbering::of(after)?.points, after.function());
    if before.blocks().len() != after.blocks().len() {
        return None;
    }
    let index_of: FxHashMap<_, _> = points(before).zip(0_usize..).collect();
    let earlier: FxHashMap<_, _> =
        pair_instructions(before, after).insts.into_iter().map(|(old, new)| (new, old)).collect();
    // The allocator makes copies and recomputations that look like those that were there, but for their registers.
    let is_surely_kept = |old: InstId, new: InstId| {
        !(after[new].is_copy() || after[new].has(OpcodeFlags::REMATERIALIZABLE)) || key(before, old) == key(after, new)
    };
    let (mut survivors, mut added, mut room) = (Vec::<Survivor>::new(), 0, 0);
    for ((block, inst), pair) in points(after).skip(1).zip(numbers.windows(2)) {
        room += ((pair[1] - pair[0]) / (SPACING / 2)).saturating_sub(1);
        let block = before.blocks()[after.block_position(block)];
        let point = match inst {
            Some(id) => earlier.get(&id).filter(|&&old| is_surely_kept(old, id)).map(|&old| (block, Some(old))),
            None => Some((block, None)),
        };
        let latest = survivors.last().map_or(0, |survivor| survivor.index);
        match point.and_then(|point| index_of.get(&point)) {
            Some(&index) if index > latest => {
                // Those in between that are still there have been counted as added.
                let kept = added.min((index - latest - 1) as u32);
                survivors.push(Survivor { index, number: pair[1], added: added - kept, room: room + kept });
                (added, room) = (0, 0);
            }
            _ => added += 1,
        }
    }
    Some(survivors)
}

/// One way to place the survivors so far.
struct Guess {
    place: u32,
    is_pushed: bool,
    /// How much has to be explained away.
    cost: u32,
    /// The guess about the survivor before.
    parent: usize,
}

/// Packing gave each entry 16 times its place as a number. Where an insertion then found no room, the entries after it
/// were pushed up to lie 8 apart, erased ones included, until that caught up with the old numbers. So a number tells
/// the place unless it was pushed, and the `estimates` from earlier dumps are right unless the same happened there. This
/// is a beam search for the places that contradict the two least.
fn likeliest_places(survivors: &[Survivor], estimates: &[u32]) -> Option<Vec<u32>> {
    const BEAM: usize = 12;
    const PER_ENTRY_OFF_THE_ESTIMATE: u32 = 5;
    /// An estimate that is wrong at all may be far off, since a scheduler can move an instruction many times.
    const FAR_OFF: u32 = 2;
    const PER_ENTRY_ADDED_AND_ERASED: u32 = 3;
    const PUSH_WITHOUT_INSERTION: u32 = 12;

    let mut layers = vec![vec![Guess { place: 0, is_pushed: false, cost: 0, parent: 0 }]];
    let mut previous = 0;
    for &Survivor { index, number, added, room } in survivors {
        let (least, estimate) = ((index - previous) as u32, estimates[index] - estimates[previous]);
        let mut layer = Vec::new();
        for (parent, guess) in layers[layers.len() - 1].iter().enumerate() {
            let unpushed = (number / SPACING).saturating_sub(guess.place);
            let steps = (estimate.saturating_sub(2)..=estimate + 2).chain([least, room + 1, unpushed]);
            for step in steps.filter(|step| (least..=unpushed).contains(step)) {
                let is_pushed = (guess.place + step) * SPACING < number;
                let mut cost = guess.cost + PER_ENTRY_OFF_THE_ESTIMATE * step.abs_diff(estimate).min(FAR_OFF);
                if is_pushed {
                    cost += PER_ENTRY_ADDED_AND_ERASED * step.abs_diff(room + 1);
                    if !guess.is_pushed && added == 0 {
                        cost += PUSH_WITHOUT_INSERTION;
                    }
                }
                layer.push(Guess { place: guess.place + step, is_pushed, cost, parent });
            }
        }
        // A new copy that was taken for an old one leaves no place for it. The lowest guess then goes on regardless.
        if layer.is_empty() {
            let (parent, guess) = layers[layers.len() - 1].iter().enumerate().min_by_key(|(_, guess)| guess.place)?;
            layer.push(Guess { place: guess.place + least, is_pushed: true, cost: guess.cost, parent });
        }
        layer.sort_by_key(|guess| (guess.place, guess.cost));
        layer.dedup_by_key(|guess| guess.place);
        layer.sort_by_key(|guess| guess.cost);
        layer.truncate(BEAM);
        layers.push(layer);
        previous = index;
    }
    let (mut places, mut chosen) = (Vec::new(), 0);
    for layer in layers[1..].iter().rev() {
        places.push(layer[chosen].place);
        chosen = layer[chosen].parent;
    }
    places.reverse();
    Some(places)
}
