//! Who is in which register unit, and when: LLVM's `LiveRegMatrix`.
//!
//! A virtual register with subranges takes each unit only while that unit's lane is live. So two tuples can overlap
//! in the register file, provided that their live lanes never meet.
//!
//! The units of a group that are taken for the same time make one entry, which is listed under the first of them.

use std::cell::{RefCell, RefMut};
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use lanescope_analysis::{LiveEditor, LiveInterval, LiveRange, Segment, Slot, SlotIndexes};
use lanescope_mir::VReg;
use lanescope_target::{GroupShare, GroupUnits, LaneMask, Pack, PhysReg, RegUnit};
use smallvec::SmallVec;

use crate::taken_blocks::{Places, TakenBlocks, WORD, bits, words_of};
use crate::timeline::{Stay, Timeline};

/// In instructions.
const NEAR: usize = 8;

/// Some units of one group.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Units {
    host: RegUnit,
    members: GroupUnits,
}

impl From<&GroupShare> for Units {
    fn from(share: &GroupShare) -> Self {
        Self { host: share.host, members: share.units }
    }
}

/// Units that a virtual register would take, and the range for which it would.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    share: &'a GroupShare,
    pub units: Units,
    pub range: &'a LiveRange,
}

impl<'a> Claim<'a> {
    /// All the units of `share`, for as long as any lane of `interval` is live.
    pub fn whole(share: &'a GroupShare, interval: &'a LiveInterval) -> Self {
        Self { share, units: share.into(), range: &interval.main }
    }

    pub fn units_shared_with(&self, stay: &Stay) -> GroupUnits {
        self.units.members & stay.units
    }

    /// The lanes of the claimant that are in the same units as `stay`.
    pub fn lanes_shared_with(&self, stay: &Stay) -> LaneMask {
        let shared = self.units_shared_with(stay);
        self.share.parts.iter().filter(|&&(unit, _)| unit & shared != 0).map(|&(_, lanes)| lanes).collect()
    }
}

/// When a unit that holds `lanes` is taken by `interval`, if ever.
pub(crate) fn range_of_unit(interval: &LiveInterval, lanes: LaneMask) -> Option<&LiveRange> {
    let mut ranges = interval.by_lanes().filter(|(live, _)| live.overlaps(lanes)).map(|(_, range)| range);
    let first = ranges.next()?;
    Some(if ranges.next().is_none() { first } else { &interval.main })
}

/// What `interval` would take in `reg`.
pub(crate) fn footprint<'a>(pack: &'a Pack, interval: &'a LiveInterval, reg: PhysReg) -> Footprint<'a> {
    Footprint { interval, shares: pack.group_shares(reg), next_part: 0 }
}

pub(crate) struct Footprint<'a> {
    interval: &'a LiveInterval,
    shares: &'a [GroupShare],
    /// Within the first share, if its lanes are live at different times.
    next_part: usize,
}

impl<'a> Iterator for Footprint<'a> {
    type Item = Claim<'a>;

    #[inline]
    fn next(&mut self) -> Option<Claim<'a>> {
        loop {
            let (share, later) = self.shares.split_first()?;
            if let Some((_, range)) = self.interval.by_lanes().find(|(live, _)| live.covers(share.lanes)) {
                self.shares = later;
                return Some(Claim { share, units: share.into(), range });
            }
            let Some(&(members, lanes)) = share.parts.get(self.next_part) else {
                (self.shares, self.next_part) = (later, 0);
                continue;
            };
            self.next_part += 1;
            if let Some(range) = range_of_unit(self.interval, lanes) {
                return Some(Claim { share, units: Units { host: share.host, members }, range });
            }
        }
    }
}

/// Some units, and the end of a stay in them.
type Entry = (Units, Slot);

pub(crate) struct Matrix {
    /// For each host, the timelines of its group's units, as far as any has been needed.
    groups: Vec<SmallVec<[Timeline; 1]>>,
    /// What each register has entered, so that it can be withdrawn even after its interval has changed.
    entries: SecondaryMap<VReg, SmallVec<[Entry; 1]>>,
    /// For each host, what a region split has asked about its units.
    summaries: RefCell<Vec<Vec<Summary>>>,
}

/// The blocks in which some units of a group are taken.
struct Summary {
    members: GroupUnits,
    taken: TakenBlocks,
    /// Where stays have come or gone since the last question.
    changes: Vec<(Slot, Slot)>,
    /// A bit for each block that has had a change and has not been asked about since.
    stale: Vec<u64>,
}

impl Matrix {
    pub fn holding(code: &LiveEditor, assigned: &SecondaryMap<VReg, Option<PhysReg>>) -> Self {
        let pack = &code.machine().target;
        let (entries, summaries) = (SecondaryMap::with_capacity(2 * code.function().vregs().len()), RefCell::default());
        let mut matrix = Self { groups: vec![SmallVec::new(); pack.unit_count()], entries, summaries };
        for (vreg, reg) in assigned.iter().filter_map(|(vreg, &reg)| Some((vreg, reg?))) {
            matrix.enter(pack, vreg, &code[vreg], reg);
        }
        matrix
    }

    pub fn enter(&mut self, pack: &Pack, vreg: VReg, interval: &LiveInterval, reg: PhysReg) {
        for Claim { units, range, .. } in footprint(pack, interval, reg) {
            let (group, first) = (&mut self.groups[units.host.index()], units.members.trailing_zeros() as usize);
            group.resize_with(group.len().max(first + 1), Timeline::default);
            for &Segment { start, end, .. } in &range.segments {
                group[first].insert(Stay { start, end, vreg, units: units.members });
                self.entries[vreg].push((units, end));
                note_change(self.summaries.get_mut(), units, start, end);
            }
        }
    }

    pub fn withdraw(&mut self, vreg: VReg) {
        for (units, end) in self.entries[vreg].drain(..) {
            let stay = self.groups[units.host.index()][units.members.trailing_zeros() as usize].remove(vreg, end);
            note_change(self.summaries.get_mut(), units, stay.start, end);
        }
    }

    /// The blocks in which any of `units` is taken. Only those of `window` are brought up to date.
    pub fn taken_blocks(
        &self,
        units: Units,
        window: &Range<usize>,
        places: &Places,
        slots: &SlotIndexes,
    ) -> RefMut<'_, TakenBlocks> {
        RefMut::map(self.summaries.borrow_mut(), |summaries| {
            summaries.resize_with(self.groups.len(), Vec::new);
            let known = &mut summaries[units.host.index()];
            let position = known.iter().position(|summary| summary.members == units.members).unwrap_or_else(|| {
                let (taken, stale) = (TakenBlocks::new(places), vec![u64::MAX; places.word_count()]);
                known.push(Summary { members: units.members, taken, changes: Vec::new(), stale });
                known.len() - 1
            });
            let Summary { taken, changes, stale, .. } = &mut known[position];
            for changed in changes.drain(..).map(|(start, end)| places.reached(slots, start, end)) {
                words_of(&changed).for_each(|number| stale[number] |= bits(&changed, number));
            }
            for number in words_of(window) {
                let mut due = stale[number] & bits(window, number);
                stale[number] &= !due;
                while due != 0 {
                    let first = number * WORD + due.trailing_zeros() as usize;
                    let run = first..first + (due >> due.trailing_zeros()).trailing_ones() as usize;
                    self.summarize(units, taken, &run, places, slots);
                    due &= !bits(&run, number);
                }
            }
            taken
        })
    }

    fn summarize(
        &self,
        units: Units,
        taken: &mut TakenBlocks,
        window: &Range<usize>,
        places: &Places,
        slots: &SlotIndexes,
    ) {
        taken.clear(window);
        let (top, bottom) = places.span(window);
        if window.len() > 1 {
            self.find_between(units, top, bottom, |stay| {
                taken.mark(places, window, slots, stay.start, stay.end);
                None::<()>
            });
        } else if let Some(first) = self.first_start(units, top, bottom) {
            taken.mark(places, window, slots, first, self.last_end(units, top, bottom).expect("there is a stay"));
        }
    }

    fn timelines(&self, units: Units) -> &[Timeline] {
        &self.groups[units.host.index()]
    }

    /// The start of the first stay in `units` that reaches between two slots.
    #[inline]
    pub fn first_start(&self, units: Units, start: Slot, end: Slot) -> Option<Slot> {
        let mut first = end;
        for timeline in self.timelines(units) {
            first = timeline
                .find_between(units.members, start, end, |stay| Some(stay.start))
                .map_or(first, |own| own.min(first));
        }
        (first < end).then_some(first)
    }

    /// The end of the last.
    #[inline]
    pub fn last_end(&self, units: Units, start: Slot, end: Slot) -> Option<Slot> {
        self.timelines(units).iter().filter_map(|timeline| timeline.last_end(units.members, start, end)).max()
    }

    pub fn is_empty(&self, units: Units) -> bool {
        self.timelines(units).iter().all(|timeline| timeline.is_empty(units.members))
    }

    /// Shows `visit` the stays in `units` that reach between two slots, until it has an answer.
    #[inline]
    pub fn find_between<T>(
        &self,
        units: Units,
        start: Slot,
        end: Slot,
        mut visit: impl FnMut(&Stay) -> Option<T>,
    ) -> Option<T> {
        self.timelines(units).iter().find_map(|timeline| timeline.find_between(units.members, start, end, &mut visit))
    }

    /// Shows `visit` the stays that are in the way of `claim`, once for each of its segments, until it has an answer.
    #[inline]
    pub fn find_in_the_way<T>(&self, claim: &Claim, mut visit: impl FnMut(&Stay) -> Option<T>) -> Option<T> {
        self.timelines(claim.units).iter().find_map(|timeline| {
            let mut segments = claim.range.segments.iter();
            segments.find_map(|own| timeline.find_between(claim.units.members, own.start, own.end, &mut visit))
        })
    }
}

fn note_change(summaries: &mut [Vec<Summary>], units: Units, start: Slot, end: Slot) {
    for summary in summaries.get_mut(units.host.index()).into_iter().flatten() {
        match summary.changes.last_mut() {
            // A change is worked in by whole blocks, so near ones are best taken together.
            Some(last) if last.0 <= start && start.rough_position() <= last.1.rough_position() + NEAR => {
                last.1 = last.1.max(end);
            }
            _ => summary.changes.push((start, end)),
        }
    }
}
