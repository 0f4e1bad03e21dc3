//! Carries into the pieces of a split register what only its interval knew: that a lane is undefined on some of the
//! edges into a merge. LLVM's `SplitEditor` keeps such a merge, and extends the lane along the other edges alone.

use lanescope_mir::{Function, VReg};
use lanescope_target::LaneMask;

use super::routes::Flow;
use super::solver::{Action, Event};
use super::{LiveRange, Liveness, SubRange, Touch, partition};
use crate::Slot;

impl Liveness {
    /// `piece` has a fresh interval, and `owns` says where it stands for `parent`. Returns the lanes that have changed,
    /// which may now be longer than they need be.
    pub(crate) fn inherit_merges(
        &mut self,
        function: &Function,
        piece: VReg,
        parent: VReg,
        owns: impl Fn(Slot) -> bool,
    ) -> LaneMask {
        let mut changed = LaneMask::NONE;
        for position in 0..self[parent].subranges.len() {
            let merges = self.incomplete_merges(function, parent, position, &owns);
            if !merges.is_empty() {
                let lanes = self[parent].subranges[position].lanes;
                self.solve_with(function, piece, lanes, &merges);
                changed |= lanes;
            }
        }
        changed
    }

    /// Each as a write at the top of its block, with a read on each edge that brings a value.
    fn incomplete_merges(
        &self,
        function: &Function,
        parent: VReg,
        position: usize,
        owns: impl Fn(Slot) -> bool,
    ) -> Vec<Event> {
        let (main, range) = (&self[parent].main, &self[parent].subranges[position].range);
        let mut events = Vec::new();
        for (_, top) in range.values().filter(|&(_, def)| def.is_block() && owns(def)) {
            let edges = function[self.slots.block_at(top)].predecessors().iter().map(|&from| self.slots.end(from));
            let has_value = |&end: &Slot| range.value_before(end).is_some();
            if main.at(top).defined.is_some() && !edges.clone().all(|end| has_value(&end)) {
                events.push((top, Action::Write));
                events.extend(edges.filter(has_value).map(|end| (end, Action::Read)));
            }
        }
        events
    }

    /// Replaces the subranges of `lanes` by those that the operands and `extra` call for.
    fn solve_with(&mut self, function: &Function, vreg: VReg, lanes: LaneMask, extra: &[Event]) {
        let mut touches = Vec::new();
        self.find_touches(function, vreg, &mut touches);
        touches.retain(|touch| !touch.main_only && touch.lanes.overlaps(lanes));
        touches.extend(extra.iter().map(|&event| Touch { event, lanes, main_only: false }));
        touches.sort_by_key(|touch| touch.event);

        let subranges = &mut self.intervals[vreg].subranges;
        subranges.iter_mut().for_each(|subrange| subrange.lanes = subrange.lanes.without(lanes));
        subranges.retain(|subrange| subrange.lanes.any());
        let flow = Flow { graph: &self.graph, dominators: &self.dominators, stretches: &self.stretches };
        let sets = partition(touches.iter().filter(|touch| touch.event.1 != Action::Undefine));
        for set in sets.into_iter().filter(|set| set.overlaps(lanes)) {
            let events: Vec<_> =
                touches.iter().filter(|touch| touch.lanes.overlaps(set)).map(|touch| touch.event).collect();
            let range = self.solver.solve(flow, &self.slots, &events, LiveRange::default());
            subranges.push(SubRange { lanes: set, range });
        }
    }
}
