//! Holds patched intervals against those that the operands call for.

use lanescope_mir::{Function, InstId, RegOperand, VReg};

use crate::{LiveInterval, LiveRange, Liveness, Slot};

impl Liveness {
    /// Describes the first interval that an edit has left wrong. A patched interval may be longer than it need be.
    /// A lane may be shorter than a fresh one, which takes an old value to last through where the lane is undefined.
    pub fn audit(&self, function: &Function) -> Result<(), String> {
        let fresh = Self::without_lanes(function, self.slots.clone());
        for vreg in function.vregs().filter(|&vreg| !function.is_unused(vreg)) {
            if let Some(fault) = self.find_fault(function, vreg, &fresh[vreg].main) {
                let (patched, fresh) = (self.interval_text(function, vreg), fresh.interval_text(function, vreg));
                return Err(format!("in {}, {fault}: it is {patched}, and afresh {fresh}", function.name()));
            }
        }
        Ok(())
    }

    pub(crate) fn find_fault(&self, function: &Function, vreg: VReg, fresh: &LiveRange) -> Option<&'static str> {
        let LiveInterval { main, subranges } = &self[vreg];
        let writes = |range: &LiveRange| {
            let mut defs: Vec<_> =
                range.values().map(|(_, def)| def.base()).filter(|&def| self.slots.inst_at(def).is_some()).collect();
            defs.sort_unstable();
            defs
        };
        let has_defs =
            |range: &LiveRange| range.values().all(|(_, def)| def.is_block() || self.slots.inst_at(def).is_some());
        let lacks_lane_def = |(id, _, def): (InstId, _, &RegOperand)| {
            let mut written =
                subranges.iter().filter(|subrange| subrange.lanes.overlaps(function.lanes_of(vreg, def.sub)));
            !function[id].is_implicit_def()
                && !function[id].is_copy()
                && written.any(|subrange| subrange.range.at(self.slots.of(id)).defined.is_none())
        };
        let mut ranges = std::iter::once(main).chain(subranges.iter().map(|subrange| &subrange.range));
        if !ranges.all(|range| is_well_formed(range) && has_defs(range)) {
            Some("a range is malformed")
        } else if subranges
            .iter()
            .enumerate()
            .any(|(at, own)| subranges[..at].iter().any(|other| other.lanes.overlaps(own.lanes)))
        {
            Some("two subranges share a lane")
        } else if writes(main) != writes(fresh) {
            Some("an interval's values are not its register's defs")
        } else if !covers(main, fresh) {
            Some("an interval does not reach a read")
        } else if function.defs_of(vreg).any(lacks_lane_def) {
            Some("a subrange lacks a def")
        } else {
            None
        }
    }
}

fn is_well_formed(range: &LiveRange) -> bool {
    range.segments.iter().all(|segment| segment.start < segment.end && range.defs[segment.value] != Slot::NOWHERE)
        && range.segments.is_sorted_by(|a, b| a.end <= b.start)
        && range.values().all(|(value, def)| range.value_at(def) == Some(value))
}

fn covers(range: &LiveRange, other: &LiveRange) -> bool {
    other.segments.iter().all(|needed| {
        let mut reached = needed.start;
        for segment in range.segments_from(needed.start) {
            if segment.start > reached || reached >= needed.end {
                break;
            }
            reached = segment.end;
        }
        reached >= needed.end
    })
}
