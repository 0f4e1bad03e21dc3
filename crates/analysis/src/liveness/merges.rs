//! Carries into the pieces of a split register what only its interval knew: that a lane is undefined on some of the
//! edges into a merge. LLVM's `SplitEditor` keeps such a merge, and extends the lane along the other edges alone.
//!
//! It goes through the merges once, in the order of their numbers, and drops each that nothing has needed so far. If a
//! later one then needs the lane there, what the dropped one knew is lost. Matches `extendPHIKillRanges`.

use lanescope_mir::{Function, VReg};
use lanescope_target::LaneMask;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, Place};
use super::routes::{Flow, Searches};
use super::solver::{Action, Event};
use super::{LiveRange, Liveness, SubRange, Touch, partition, widen_to_subranges};
use crate::Slot;

impl Liveness {
    /// `piece` has a fresh interval, and `owns` says where it stands for `parent`. Returns the lanes that have changed,
    /// which may now be longer than they need be.
    pub(crate) fn inherit_merges(
        &mut self,
        function: &Function,
        piece: VReg,
        parent: VReg,
        subranges: &[LaneMask],
        owns: impl Fn(Slot) -> bool,
    ) -> LaneMask {
        let mut changed = LaneMask::NONE;
        for position in 0..self[parent].subranges.len() {
            let (main, SubRange { lanes, range }) = (&self[parent].main, &self[parent].subranges[position]);
            let is_inherited = |&top: &Slot| top.is_block() && owns(top) && main.at(top).defined.is_some();
            let merges = range.values().map(|(_, def)| def).filter(is_inherited);
            if merges.clone().all(|top| self.edges_into(top).all(|end| range.value_before(end).is_some())) {
                continue;
            }
            let (lanes, mut touches) = (*lanes, Vec::new());
            self.find_touches(function, piece, &mut touches);
            widen_to_subranges(&mut touches, subranges);
            touches.retain(|touch| !touch.main_only && touch.lanes.overlaps(lanes));
            let mut kept = self.kept_merges(range, merges.collect(), &touches);
            for &top in &kept {
                let reads = self.edges_into(top).filter(|&end| range.value_before(end).is_some());
                let events = reads.map(|end| (end, Action::Read)).chain([(top, Action::Write)]);
                touches.extend(events.map(|event| Touch { event, lanes, main_only: false }));
            }
            touches.sort_by_key(|touch| touch.event);
            kept.sort_unstable_by_key(|&top| main.value_at(top));
            self.solve_again(piece, lanes, &touches, &kept);
            changed |= lanes;
        }
        changed
    }

    fn place_at(&self, slot: Slot) -> Place {
        self.graph.place(self.slots.block_at(slot))
    }

    /// The ends of the predecessors of the block that starts at `top`.
    pub(super) fn edges_into(&self, top: Slot) -> impl Iterator<Item = Slot> {
        self.graph.predecessors(self.place_at(top)).iter().map(|&from| self.graph.start(from + 1))
    }

    /// Those of the `merges` of `parent` that are needed when their turn comes.
    fn kept_merges(&self, parent: &LiveRange, mut merges: Vec<Slot>, touches: &[Touch]) -> Vec<Slot> {
        let mut demand = Demand {
            graph: &self.graph,
            writes: touches.iter().map(|touch| touch.event).filter(|&(_, action)| action != Action::Read).collect(),
            is_needed: merges.iter().map(|&top| (self.place_at(top), false)).collect(),
            entered: FxHashSet::default(),
        };
        for (slot, _) in touches.iter().map(|touch| touch.event).filter(|&(_, action)| action == Action::Read) {
            demand.add(self.place_at(slot), slot);
        }
        merges.retain(|&top| {
            let block = self.place_at(top);
            if !demand.is_needed[&block] {
                demand.is_needed.remove(&block);
                return false;
            }
            for &from in self.graph.predecessors(block) {
                let end = self.graph.start(from + 1);
                if parent.value_before(end).is_some() {
                    demand.add(from, end);
                }
            }
            true
        });
        merges
    }

    /// Replaces the subranges of `lanes` by those that `touches` call for. The values at `first` are numbered first.
    fn solve_again(&mut self, vreg: VReg, lanes: LaneMask, touches: &[Touch], first: &[Slot]) {
        let subranges = &mut self.intervals[vreg].subranges;
        subranges.iter_mut().for_each(|subrange| subrange.lanes = subrange.lanes.without(lanes));
        subranges.retain(|subrange| subrange.lanes.any());
        let flow = Flow { graph: &self.graph, dominators: &self.dominators, stretches: &self.stretches };
        let named = touches.iter().filter(|touch| touch.event.1 != Action::Undefine);
        let sets = partition(named.map(|touch| touch.lanes));
        for set in sets.into_iter().filter(|set| set.overlaps(lanes)) {
            let events: Vec<_> =
                touches.iter().filter(|touch| touch.lanes.overlaps(set)).map(|touch| touch.event).collect();
            let mut range = self.solver.solve(flow, &self.slots, &events, Searches::Separate, LiveRange::default());
            let order: Vec<_> =
                first.iter().filter_map(|&top| range.value_at(top)).chain(0..range.defs.len()).collect();
            range.renumber(order);
            subranges.push(SubRange { lanes: set & lanes, range });
        }
    }
}

/// Which merges the reads of a lane have reached so far.
struct Demand<'a> {
    graph: &'a Graph,
    /// In order.
    writes: Vec<Event>,
    /// For each block whose merge has not been dropped.
    is_needed: FxHashMap<Place, bool>,
    entered: FxHashSet<Place>,
}

impl Demand<'_> {
    /// The lane is read in `block`, at `slot`.
    fn add(&mut self, block: Place, slot: Slot) {
        let mut pending = vec![(block, slot)];
        while let Some((block, slot)) = pending.pop() {
            let earlier = &self.writes[..self.writes.partition_point(|&(write, _)| write < slot)];
            if earlier.last().is_some_and(|&(write, _)| write > self.graph.start(block)) || !self.entered.insert(block)
            {
                continue;
            }
            match self.is_needed.get_mut(&block) {
                Some(is_needed) => *is_needed = true,
                None => pending
                    .extend(self.graph.predecessors(block).iter().map(|&from| (from, self.graph.start(from + 1)))),
            }
        }
    }
}
