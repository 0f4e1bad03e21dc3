//! Who is in which register unit, and when: LLVM's `LiveRegMatrix`.
//!
//! A virtual register with subranges takes each unit only while that unit's lane is live. So two tuples can overlap
//! in the register file, provided that their live lanes never meet.

use std::collections::BTreeMap;
use std::ops::Bound;

use cranelift_entity::SecondaryMap;
use lanescope_analysis::{LiveInterval, LiveRange, Slot};
use lanescope_mir::VReg;
use lanescope_target::{LaneMask, Pack, PhysReg, RegUnit};

/// The segments in a unit, which are disjoint: from each one's end to its start and its owner.
type Occupancy = BTreeMap<Slot, (Slot, VReg)>;

pub(crate) struct Matrix {
    units: Vec<Occupancy>,
    /// What each register has entered, so that it can be withdrawn even after its interval has changed.
    entries: SecondaryMap<VReg, Vec<(RegUnit, Slot)>>,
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
        Self { units: vec![Occupancy::new(); pack.unit_count()], entries: SecondaryMap::new() }
    }

    pub fn enter(&mut self, pack: &Pack, vreg: VReg, interval: &LiveInterval, reg: PhysReg) {
        for (unit, _, range) in footprint(pack, interval, reg) {
            self.units[unit.index()].extend(range.segments.iter().map(|segment| (segment.end, (segment.start, vreg))));
            self.entries[vreg].extend(range.segments.iter().map(|segment| (unit, segment.end)));
        }
    }

    pub fn withdraw(&mut self, vreg: VReg) {
        for (unit, end) in self.entries[vreg].drain(..) {
            self.units[unit.index()].remove(&end);
        }
    }

    /// The segments in `unit` that end after `slot`, in order: start, end and owner.
    pub fn segments_from(&self, unit: RegUnit, slot: Slot) -> impl Iterator<Item = (Slot, Slot, VReg)> + '_ {
        self.units[unit.index()]
            .range((Bound::Excluded(slot), Bound::Unbounded))
            .map(|(&end, &(start, vreg))| (start, end, vreg))
    }

    pub fn is_empty(&self, unit: RegUnit) -> bool {
        self.units[unit.index()].is_empty()
    }

    /// From the start of the first segment that reaches between two slots to the end of the last.
    pub fn span(&self, unit: RegUnit, start: Slot, end: Slot) -> Option<(Slot, Slot)> {
        let (first, first_end, _) = self.segments_from(unit, start).next().filter(|&(first, ..)| first < end)?;
        if first_end >= end {
            return Some((first, first_end));
        }
        let straddling = self.segments_from(unit, end).next().filter(|&(from, ..)| from < end).map(|(_, to, _)| to);
        Some((first, straddling.or_else(|| Some(*self.units[unit.index()].range(..=end).next_back()?.0))?))
    }

    /// The registers that are in `unit` during `range`, once for each segment that is in the way.
    pub fn occupants<'a>(&'a self, unit: RegUnit, range: &'a LiveRange) -> impl Iterator<Item = VReg> + 'a {
        let segments = if self.is_empty(unit) { &[] } else { &*range.segments };
        segments.iter().flat_map(move |segment| {
            self.segments_from(unit, segment.start)
                .take_while(|&(start, ..)| start < segment.end)
                .map(|(.., vreg)| vreg)
        })
    }
}
