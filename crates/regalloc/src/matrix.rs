//! Who is in which register unit, and when: LLVM's `LiveRegMatrix`.
//!
//! A virtual register with subranges takes each unit only while that unit's lane is live. So two tuples can overlap
//! in the register file, provided that their live lanes never meet.
//!
//! The units of a group that are taken for the same time make one entry, which is listed under the first of them.

use cranelift_entity::SecondaryMap;
use lanescope_analysis::{LiveEditor, LiveInterval, LiveRange, Segment, Slot};
use lanescope_mir::VReg;
use lanescope_target::{GroupShare, GroupUnits, LaneMask, Pack, PhysReg, RegUnit};
use smallvec::SmallVec;

use crate::timeline::{Stay, Timeline};

/// Some units of one group.
#[derive(Clone, Copy)]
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
}

impl Matrix {
    pub fn holding(code: &LiveEditor, assigned: &SecondaryMap<VReg, Option<PhysReg>>) -> Self {
        let pack = &code.machine().target;
        let mut matrix = Self { groups: vec![SmallVec::new(); pack.unit_count()], entries: SecondaryMap::new() };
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
            }
        }
    }

    pub fn withdraw(&mut self, vreg: VReg) {
        for (Units { host, members }, end) in self.entries[vreg].drain(..) {
            self.groups[host.index()][members.trailing_zeros() as usize].remove(vreg, end);
        }
    }

    fn timelines(&self, units: Units) -> &[Timeline] {
        &self.groups[units.host.index()]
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

    /// The timelines that may have stays in `units`, each with the members to ask it about.
    pub fn timelines_of(&self, units: Units) -> impl Iterator<Item = (&Timeline, GroupUnits)> {
        self.timelines(units).iter().map(move |timeline| (timeline, units.members))
    }
}
