//! Opens an instruction into its four slots, and says what happens to its registers' lanes at each.

use lanescope_analysis::Slot;
use lanescope_mir::InstId;
use serde::Serialize;

use super::Scene;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Instant {
    /// `48B`, `48e`, `48r` or `48d`.
    pub slot: String,
    /// The lanes that are live on arrival. Only the `B` slot has any.
    pub arriving: Vec<String>,
    pub ending: Vec<String>,
    pub starting: Vec<String>,
}

impl Scene {
    pub fn instants(&self, id: InstId) -> Vec<Instant> {
        let Some(base) = self.liveness.slots.find(id) else { return Vec::new() };
        let mut lane_ranges: Vec<_> =
            self.function[id].regs().flat_map(|operand| self.lane_ranges(operand.reg)).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        lane_ranges.retain(|lane_range| seen.insert(lane_range.text(&self.function)));

        let instant = |slot: Slot| {
            let lanes_with = |test: &dyn Fn(Slot, Slot) -> bool| {
                let matching = lane_ranges.iter().filter(|lane_range| {
                    let near = lane_range.range.segments_from(base).iter().take_while(|segment| segment.start <= slot);
                    near.into_iter().any(|segment| test(segment.start, segment.end))
                });
                matching.map(|lane_range| lane_range.text(&self.function)).collect()
            };
            Instant {
                slot: self.liveness.slots.text(slot),
                arriving: lanes_with(&|_, _| slot == base),
                ending: lanes_with(&|_, end| end == slot),
                starting: lanes_with(&|start, _| start == slot),
            }
        };
        [base, base.early(), base.register(), base.dead()].map(instant).into()
    }
}
