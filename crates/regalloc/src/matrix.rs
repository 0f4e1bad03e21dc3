//! Who is in which register unit, and when: LLVM's `LiveRegMatrix`.
//!
//! A virtual register with subranges takes each unit only while that unit's lane is live. So two tuples can overlap
//! in the register file, provided that their live lanes never meet.

use std::ops::RangeInclusive;

use cranelift_entity::SecondaryMap;
use lanescope_analysis::{LiveInterval, LiveRange, Segment, Slot};
use lanescope_mir::VReg;
use lanescope_target::{LaneMask, Pack, PhysReg, RegUnit};

/// The function is cut into pages of so many instructions, so that a query goes straight to a short list.
const PAGE_LENGTH: usize = 64;

/// A segment of the register that is in a unit.
#[derive(Clone, Copy)]
pub(crate) struct Stay {
    pub start: Slot,
    pub end: Slot,
    pub vreg: VReg,
}

#[derive(Clone, Default)]
struct Occupancy {
    /// Each has the stays that reach into it, sorted and disjoint. A long stay is on several.
    pages: Vec<Vec<Stay>>,
    stays: usize,
}

pub(crate) struct Matrix {
    units: Vec<Occupancy>,
    /// What each register has entered, so that it can be withdrawn even after its interval has changed.
    entries: SecondaryMap<VReg, Vec<(RegUnit, Slot, Slot)>>,
}

fn pages(start: Slot, end: Slot) -> RangeInclusive<usize> {
    start.rough_position() / PAGE_LENGTH..=end.rough_position() / PAGE_LENGTH
}

/// The units that `interval` would take in `reg`, each with its lanes and the range for which it is taken.
pub(crate) fn footprint<'a>(
    pack: &'a Pack,
    interval: &'a LiveInterval,
    reg: PhysReg,
) -> impl Iterator<Item = (RegUnit, LaneMask, &'a LiveRange)> {
    pack.unit_lanes(reg).iter().filter_map(move |&(unit, lanes)| {
        let mut ranges = interval.by_lanes().filter(|(live, _)| live.overlaps(lanes)).map(|(_, range)| range);
        let first = ranges.next()?;
        Some((unit, lanes, if ranges.next().is_none() { first } else { &interval.main }))
    })
}

impl Matrix {
    pub fn new(pack: &Pack) -> Self {
        Self { units: vec![Occupancy::default(); pack.unit_count()], entries: SecondaryMap::new() }
    }

    pub fn enter(&mut self, pack: &Pack, vreg: VReg, interval: &LiveInterval, reg: PhysReg) {
        for (unit, _, range) in footprint(pack, interval, reg) {
            let occupancy = &mut self.units[unit.index()];
            for &Segment { start, end, .. } in &range.segments {
                let touched = pages(start, end);
                occupancy.pages.resize_with(occupancy.pages.len().max(touched.end() + 1), Vec::new);
                for page in &mut occupancy.pages[touched] {
                    page.insert(page.partition_point(|stay| stay.end < end), Stay { start, end, vreg });
                }
                occupancy.stays += 1;
                self.entries[vreg].push((unit, start, end));
            }
        }
    }

    pub fn withdraw(&mut self, vreg: VReg) {
        for (unit, start, end) in self.entries[vreg].drain(..) {
            let occupancy = &mut self.units[unit.index()];
            occupancy.pages[pages(start, end)].iter_mut().for_each(|page| page.retain(|stay| stay.vreg != vreg));
            occupancy.stays -= 1;
        }
    }

    pub fn is_empty(&self, unit: RegUnit) -> bool {
        self.units[unit.index()].stays == 0
    }

    fn pages_between(&self, unit: RegUnit, start: Slot, end: Slot) -> &[Vec<Stay>] {
        let (all, wanted) = (&self.units[unit.index()].pages, pages(start, end));
        all.get(*wanted.start()..all.len().min(wanted.end() + 1)).unwrap_or_default()
    }

    /// The stays in `unit` that reach between two slots, in order.
    pub fn between(&self, unit: RegUnit, start: Slot, end: Slot) -> impl Iterator<Item = Stay> + '_ {
        let (mut pages, mut passed) = (self.pages_between(unit, start, end), start);
        std::iter::from_fn(move || {
            loop {
                let (page, later) = pages.split_first()?;
                if let Some(&stay) = page.get(page.partition_point(|stay| stay.end <= passed)) {
                    passed = stay.end;
                    return (stay.start < end).then_some(stay);
                }
                pages = later;
            }
        })
    }

    /// From the start of the first stay that reaches between two slots to the end of the last.
    pub fn span(&self, unit: RegUnit, start: Slot, end: Slot) -> Option<(Slot, Slot)> {
        let first = self.between(unit, start, end).next()?;
        if first.end >= end {
            return Some((first.start, first.end));
        }
        let mut pages = self.pages_between(unit, start, end).iter().rev();
        let last = pages.find_map(|page| page[..page.partition_point(|stay| stay.start < end)].last())?;
        Some((first.start, last.end))
    }

    /// The registers that are in `unit` during `range`, once for each segment that is in the way.
    pub fn occupants<'a>(&'a self, unit: RegUnit, range: &'a LiveRange) -> impl Iterator<Item = VReg> + 'a {
        let segments = if self.is_empty(unit) { &[] } else { &*range.segments };
        segments.iter().flat_map(move |segment| self.between(unit, segment.start, segment.end)).map(|stay| stay.vreg)
    }
}
