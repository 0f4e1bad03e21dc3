//! Makes one range of two, once the fate of each value is known.

use super::values::{Fate, Side, ValueMap};
use crate::editor::extend::Flow;
use crate::{LiveRange, Slot, ValueId};

impl ValueMap {
    /// Cuts off each value where another takes over, and the values that are copies of those. Returns the points
    /// that the joined range must be made to reach again.
    pub(super) fn prune(&mut self, flow: Flow, ranges: &mut [LiveRange; 2]) -> Vec<Slot> {
        let mut ends = Vec::new();
        for side in 0..2 {
            for value in 0..self.verdicts[side].len() {
                let fate = self.verdicts[side][value].fate;
                if fate == Fate::Stays {
                    continue;
                }
                let def = ranges[side].defs[value];
                match fate {
                    Fate::Replaces => {
                        flow.prune(&mut ranges[1 - side], def, &mut ends);
                        if !def.is_block() && !self.replaces_implicit_def(side, value) {
                            ends.push(def);
                        }
                    }
                    Fate::Erased | Fate::Shared if self.stems_from_replaced(side, value) => {
                        flow.prune(&mut ranges[side], def, &mut ends)
                    }
                    _ => {}
                }
            }
        }
        ends
    }

    pub(super) fn replaces_implicit_def(&self, side: Side, value: ValueId) -> bool {
        let replaced = self.verdicts[side][value].other.map(|other| self.verdicts[1 - side][other]);
        replaced.is_some_and(|replaced| replaced.is_erasable && replaced.fate == Fate::Stays)
    }

    fn stems_from_replaced(&mut self, side: Side, value: ValueId) -> bool {
        let (mut current_side, mut current) = (side, self.verdicts[side][value]);
        while let (false, Fate::Erased | Fate::Shared, Some(other)) = (current.is_replaced, current.fate, current.other)
        {
            current_side = 1 - current_side;
            current = self.verdicts[current_side][other];
        }
        self.verdicts[side][value].is_replaced = current.is_replaced;
        current.is_replaced
    }

    /// Whether both ranges bring a value of their own into some block. No def shows that clash: a lane that has no value
    /// on one path is live along it all the same, with the value that the other path brings.
    pub(super) fn has_rival_live_ins(&self, ranges: &[LiveRange; 2]) -> bool {
        let short = usize::from(ranges[1].segments.len() < ranges[0].segments.len());
        ranges[short].segments.iter().any(|own| {
            let number = self.verdicts[short][own.value].number;
            let mut met = ranges[1 - short].segments_from(own.start).iter().take_while(|other| other.start < own.end);
            met.any(|other| {
                own.start.max(other.start).is_block() && self.verdicts[1 - short][other.value].number != number
            })
        })
    }

    pub(super) fn merge(&self, flow: Flow, mut ranges: [LiveRange; 2], ends: &[Slot]) -> LiveRange {
        let defs = self.survivors.iter().map(|&(side, value)| ranges[side].defs[value]).collect();
        for (range, verdicts) in ranges.iter_mut().zip(&self.verdicts) {
            range.segments.iter_mut().for_each(|segment| segment.value = verdicts[segment.value].number);
        }
        let mut joined = LiveRange { segments: Vec::new(), defs };
        joined.set_to_union(&ranges[0].segments, &ranges[1].segments);
        if joined.defs.contains(&Slot::NOWHERE) {
            joined.segments.retain(|segment| joined.defs[segment.value] != Slot::NOWHERE);
        }
        ends.iter().for_each(|&end| flow.extend(&mut joined, end));
        joined
    }
}
