//! Live intervals: LLVM's `LiveIntervals`.
//!
//! This module computes an interval from the operands of its register. From then on [`crate::LiveEditor`] patches it.

mod graph;
mod merges;
mod place_set;
mod print;
mod range;
mod range_edit;
mod reorder;
mod routes;
mod shrinker;
mod solver;
mod stretches;
mod units;

use std::ops::Index;

use cranelift_entity::SecondaryMap;
use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, Inst, InstId, RegOperand, VReg};
use lanescope_target::LaneMask;
pub use range::{AtInstruction, LiveInterval, LiveRange, Segment, SubRange, ValueId};
use smallvec::SmallVec;
pub use units::UnitLiveness;

use crate::{Dominators, Respacing, Slot, SlotIndexes};
use graph::Graph;
use routes::{Flow, Searches};
pub(crate) use shrinker::Read;
use shrinker::{Shrinker, shrink_within};
use solver::{Action, Event, Solver};
use stretches::Stretches;

/// The intervals of all virtual registers. It is void once the control flow changes.
#[derive(Clone, Debug)]
pub struct Liveness {
    pub slots: SlotIndexes,
    pub dominators: Dominators,
    graph: Graph,
    stretches: Stretches,
    sub_reg_liveness: bool,
    pub(crate) intervals: SecondaryMap<VReg, LiveInterval>,
    /// Whether no edit has been made since the intervals were computed.
    pub(crate) is_fresh: bool,
    solver: Solver,
    shrinker: Shrinker,
    scratch: Scratch,
}

impl Index<VReg> for Liveness {
    type Output = LiveInterval;
    fn index(&self, vreg: VReg) -> &LiveInterval {
        &self.intervals[vreg]
    }
}

/// What an interval has beyond what its operands call for.
#[derive(Clone, Default)]
pub struct Surplus {
    /// The starts of blocks that define a value, although the same one comes in on each edge.
    pub merges: Vec<Slot>,
    /// It is live up to these, although nothing reads it there.
    pub ends: Vec<Slot>,
    /// The lanes of each subrange of the register that it stems from.
    pub subranges: SmallVec<[LaneMask; 8]>,
}

impl Surplus {
    pub(crate) fn has_events(&self) -> bool {
        !self.merges.is_empty() || !self.ends.is_empty()
    }
}

/// Lists that every register needs for a moment.
#[derive(Clone, Debug, Default)]
struct Scratch {
    touches: Vec<Touch>,
    whole: Vec<Event>,
    events: Vec<Event>,
    /// The old subranges, for their memory.
    spares: Vec<LiveRange>,
}

/// One operand's effect on its register.
#[derive(Clone, Debug)]
struct Touch {
    event: Event,
    lanes: LaneMask,
    /// A partial def keeps the other lanes, which only the main range counts as a read.
    main_only: bool,
}

impl Liveness {
    /// Computes the intervals and leaves the function as it is. Passes use [`crate::LiveEditor`].
    pub fn new(function: &Function, machine: &Machine, slots: SlotIndexes) -> Self {
        Self::compute(function, slots, machine.sub_reg_liveness, function.vregs())
    }

    /// Main ranges only, for a pass that does not look at lanes.
    pub fn without_lanes(function: &Function, slots: SlotIndexes) -> Self {
        Self::compute(function, slots, false, function.vregs())
    }

    pub(crate) fn compute(
        function: &Function,
        slots: SlotIndexes,
        sub_reg_liveness: bool,
        vregs: impl Iterator<Item = VReg>,
    ) -> Self {
        let (dominators, graph) = (Dominators::new(function), Graph::new(function, &slots));
        let mut intervals = SecondaryMap::with_capacity(2 * function.vregs().len());
        intervals.resize(function.vregs().len());
        let mut liveness = Self {
            stretches: Stretches::new(&graph, &dominators),
            graph,
            slots,
            dominators,
            sub_reg_liveness,
            intervals,
            is_fresh: false,
            solver: Solver::default(),
            shrinker: Shrinker::default(),
            scratch: Scratch::default(),
        };
        vregs.filter(|&vreg| !function.mentions(vreg).is_empty()).for_each(|vreg| liveness.recompute(function, vreg));
        liveness
    }

    /// Puts back the slots that were taken out.
    pub fn with_slots(self, slots: SlotIndexes) -> Self {
        Self { slots, ..self }
    }

    /// The same in less memory, for intervals that are kept only to be looked at.
    pub fn compacted(self) -> Self {
        // A clone's lists have no room to spare.
        let (solver, shrinker, scratch) = Default::default();
        Self { intervals: self.intervals.clone(), solver, shrinker, scratch, ..self }
    }

    /// Gives the slots new keys, with room between them.
    pub(crate) fn respace(&mut self, function: &Function) -> Respacing {
        let respacing = self.slots.respace(function);
        self.graph = Graph::new(function, &self.slots);
        for interval in self.intervals.values_mut() {
            interval.ranges_mut().for_each(|range| range.move_slots(&|slot| respacing.moved(slot)));
        }
        respacing
    }

    pub fn tracks_lanes(&self, function: &Function, vreg: VReg) -> bool {
        self.sub_reg_liveness
            && function[vreg].class().is_some_and(|class| function.target.class(class).has_disjoint_sub_regs)
    }

    pub(crate) fn recompute(&mut self, function: &Function, vreg: VReg) {
        self.recompute_with(function, vreg, None);
    }

    /// Only a piece of a split register has a `surplus`, if an empty one.
    pub(crate) fn recompute_with(&mut self, function: &Function, vreg: VReg, surplus: Option<&Surplus>) {
        if function.mentions(vreg).is_empty() {
            self.intervals[vreg] = LiveInterval::default();
            return;
        }
        let mut scratch = std::mem::take(&mut self.scratch);
        let Scratch { touches, whole, events, spares } = &mut scratch;
        let names_parts = self.find_touches(function, vreg, touches);
        let searches = if surplus.is_some() { Searches::Separate } else { Searches::Shared };
        if let Some(surplus) = surplus.filter(|surplus| surplus.has_events()) {
            let ends = surplus.merges.iter().flat_map(|&top| self.edges_into(top)).chain(surplus.ends.iter().copied());
            let events =
                ends.map(|end| (end, Action::Read)).chain(surplus.merges.iter().map(|&top| (top, Action::Write)));
            touches.extend(events.map(|event| Touch { event, lanes: function.all_lanes(vreg), main_only: false }));
            touches.sort_by_key(|touch| touch.event);
        }
        let flow = Flow { graph: &self.graph, dominators: &self.dominators, stretches: &self.stretches };
        whole.clear();
        whole.extend(touches.iter().map(|touch| touch.event).filter(|&(_, action)| action != Action::Undefine));
        let LiveInterval { main, mut subranges } = std::mem::take(&mut self.intervals[vreg]);
        let main = self.solver.solve(flow, &self.slots, whole, searches, main);

        spares.extend(subranges.drain(..).rev().map(|subrange| subrange.range));
        if names_parts && self.tracks_lanes(function, vreg) {
            touches.retain(|touch| !touch.main_only);
            if let Some(surplus) = surplus {
                widen_to_subranges(touches, &surplus.subranges);
            }
            let named = touches.iter().filter(|touch| touch.event.1 != Action::Undefine);
            for lanes in partition(named.map(|touch| touch.lanes)) {
                events.clear();
                events.extend(touches.iter().filter(|touch| touch.lanes.overlaps(lanes)).map(|touch| touch.event));
                let mut range = spares.pop().unwrap_or_default();
                if events == whole {
                    range.segments.clone_from(&main.segments);
                    range.defs.clone_from(&main.defs);
                } else {
                    range = self.solver.solve(flow, &self.slots, events, searches, range);
                }
                subranges.extend((!range.is_empty()).then_some(SubRange { lanes, range }));
            }
        }
        spares.clear();
        self.intervals[vreg] = LiveInterval { main, subranges };
        self.scratch = scratch;
    }

    pub(crate) fn read_by(&self, id: InstId) -> Read {
        let slot = self.slots.of(id);
        (slot, self.graph.place(self.slots.block_at(slot)))
    }

    /// Cuts the subranges that have any of `lanes` back to `reads`. Those are in order, each with the lanes that it uses.
    pub(crate) fn shrink_lanes(&mut self, vreg: VReg, lanes: LaneMask, reads: &[(Read, LaneMask)]) {
        let flow = Flow { graph: &self.graph, dominators: &self.dominators, stretches: &self.stretches };
        let interval = &mut self.intervals[vreg];
        for subrange in interval.subranges.iter_mut().filter(|subrange| subrange.lanes.overlaps(lanes)) {
            let own = reads.iter().filter(|(_, used)| used.overlaps(subrange.lanes));
            self.shrinker.shrink(flow, &mut subrange.range, own.map(|&(read, _)| read));
        }
        interval.drop_empty_subranges();
    }

    /// Shrinks an interval that is too long in one block at most. Returns the lanes for which that block does not settle
    /// it, and whether the main range is among those.
    pub(crate) fn shrink_in_block(
        &mut self,
        vreg: VReg,
        block: BlockId,
        reads: &[(Read, LaneMask)],
    ) -> (LaneMask, bool) {
        let (span, interval) = (self.slots.start(block)..self.slots.end(block), &mut self.intervals[vreg]);
        let mut unsettled = LaneMask::NONE;
        for SubRange { lanes, range } in &mut interval.subranges {
            let own = reads.iter().filter(|(_, used)| used.overlaps(*lanes));
            if !shrink_within(range, &span, own.map(|&((slot, _), _)| slot)) {
                unsettled |= *lanes;
            }
        }
        (unsettled, !shrink_within(&mut interval.main, &span, reads.iter().map(|&((slot, _), _)| slot)))
    }

    /// Says whether the main range has lost a merge.
    pub(crate) fn shrink_main(&mut self, vreg: VReg, reads: &[(Read, LaneMask)]) -> bool {
        let flow = Flow { graph: &self.graph, dominators: &self.dominators, stretches: &self.stretches };
        self.shrinker.shrink(flow, &mut self.intervals[vreg].main, reads.iter().map(|&(read, _)| read))
    }

    /// Lists what the operands of `vreg` do, in program order, and says whether any of those names a part.
    fn find_touches(&self, function: &Function, vreg: VReg, touches: &mut Vec<Touch>) -> bool {
        let mut names_parts = false;
        touches.clear();
        function.operands_of(vreg).for_each(|(id, index, operand)| {
            let lanes = function.lanes_of(vreg, operand.sub);
            let mut add =
                |slot, action, lanes, main_only| touches.push(Touch { event: (slot, action), lanes, main_only });
            names_parts |= operand.sub.is_part() && (operand.is_def() || operand.reads());
            if operand.reads() {
                add(self.read_slot(&function[id], id, index), Action::Read, lanes, operand.is_def());
            }
            if operand.is_def() {
                add(self.slots.of(id).def(operand.is_early_clobber()), Action::Write, lanes, false);
                if operand.is_undef() && operand.sub.is_part() {
                    add(self.slots.of(id).register(), Action::Undefine, !lanes, false);
                }
            }
        });
        // A joined register's operands are a few sorted runs, of which this sort makes use.
        touches.sort_by_key(|touch| touch.event);
        names_parts
    }

    pub(crate) fn read_slot(&self, inst: &Inst, id: InstId, index: usize) -> Slot {
        match inst.is_phi().then(|| inst.operands[index + 1].block()).flatten() {
            Some(from) => self.slots.end(from),
            None => self.slots.of(id).def(is_read_early(inst, inst.reg(index))),
        }
    }

    /// The instruction that defines a value of `range`, unless it is a merge.
    pub fn defining_inst(&self, range: &LiveRange, value: ValueId) -> Option<InstId> {
        self.slots.inst_at(range.defs[value])
    }
}

/// An input that an early-clobber result replaces must be read before that result is written.
fn is_read_early(inst: &Inst, operand: &RegOperand) -> bool {
    if operand.is_def() {
        operand.is_early_clobber()
    } else {
        inst.tied_to(operand).is_some_and(RegOperand::is_early_clobber)
    }
}

/// A split never cuts a subrange in two, so a read of some of its lanes keeps them all alive.
fn widen_to_subranges(touches: &mut [Touch], subranges: &[LaneMask]) {
    for touch in touches.iter_mut().filter(|touch| touch.event.1 != Action::Undefine) {
        touch.lanes |= subranges.iter().copied().filter(|lanes| lanes.overlaps(touch.lanes)).collect();
    }
}

/// The coarsest sets of lanes that none of `masks` tells apart, lowest first.
fn partition(masks: impl Iterator<Item = LaneMask>) -> SmallVec<[LaneMask; 8]> {
    let mut sets = SmallVec::<[LaneMask; 8]>::new();
    for lanes in masks {
        let mut fresh = lanes;
        for position in 0..sets.len() {
            let (inside, outside) = (sets[position] & lanes, sets[position].without(lanes));
            if inside.any() && outside.any() {
                sets[position] = inside;
                sets.push(outside);
            }
            fresh = fresh.without(inside);
        }
        sets.extend(Some(fresh).filter(|fresh| fresh.any()));
    }
    sets.sort_unstable_by_key(|lanes| lanes.0.trailing_zeros());
    sets
}
