//! The liveness of physical registers, unit by unit, and the points at which calls clobber them.

use lanescope_hooks::Machine;
use lanescope_mir::{Function, RegMask};
use lanescope_target::RegUnit;

use super::solver::{Action, Context, Event, Solver};
use super::{LiveRange, Liveness, is_read_early};
use crate::Slot;

#[derive(Clone, Debug, Default)]
pub struct UnitLiveness {
    ranges: Vec<LiveRange>,
    /// Sorted.
    masks: Vec<(Slot, RegMask)>,
}

impl UnitLiveness {
    /// A reserved unit is always in use, so its range shows only where it is written.
    pub fn new(function: &Function, machine: &Machine, liveness: &Liveness) -> Self {
        let (target, slots) = (&function.target, &liveness.slots);
        let mut events: Vec<Vec<Event>> = vec![Vec::new(); target.unit_count()];
        let mut masks = Vec::new();
        for (position, &block) in function.blocks().iter().enumerate() {
            // Elsewhere a live-in follows from the reads and writes around it.
            if position == 0 || function[block].is_landing_pad() {
                let units = function[block].live_ins.iter().flat_map(|&(reg, _)| target.units(reg));
                units.for_each(|unit| events[unit.index()].push((slots.start(block), Action::Write)));
            }
            if function[block].has_attribute("ehfunclet-entry") {
                masks.push((slots.start(block), RegMask::Custom(Default::default())));
            }
            for id in function.insts(block).filter(|&id| !function[id].is_debug()) {
                let (inst, slot) = (&function[id], slots.of(id));
                masks.extend(inst.masks().map(|mask| (slot.register(), mask.clone())));
                for (operand, reg) in inst.regs().filter_map(|operand| Some((operand, operand.reg.phys()?))) {
                    let event = (
                        slot.def(is_read_early(inst, operand)),
                        if operand.is_def() { Action::Write } else { Action::Read },
                    );
                    let counts =
                        |&unit: &RegUnit| operand.is_def() || (operand.reads() && !machine.is_reserved_unit(unit));
                    target.units(reg).filter(counts).for_each(|unit| events[unit.index()].push(event));
                }
            }
        }
        let mut solver = Solver::default();
        let context = Context { function, slots, dominators: &liveness.dominators };
        let solve = |mut events: Vec<Event>| {
            // Without live-in lists to go by, whatever is read may have come from the caller.
            if !function.properties.tracks_liveness && events.iter().any(|&(_, action)| action == Action::Read) {
                events.push((Slot::default(), Action::Write));
            }
            events.sort_unstable();
            solver.solve(context, &events)
        };
        Self { ranges: events.into_iter().map(solve).collect(), masks }
    }

    pub fn range(&self, unit: RegUnit) -> &LiveRange {
        &self.ranges[unit.index()]
    }

    /// The units that are live anywhere.
    pub fn iter(&self) -> impl Iterator<Item = (RegUnit, &LiveRange)> {
        self.ranges.iter().enumerate().filter(|(_, range)| !range.is_empty()).map(|(unit, range)| (unit.into(), range))
    }

    pub fn masks(&self) -> &[(Slot, RegMask)] {
        &self.masks
    }

    /// The calls that `range` is live across.
    pub fn masks_within<'a>(&'a self, range: &'a LiveRange) -> impl Iterator<Item = &'a (Slot, RegMask)> {
        range.segments.iter().flat_map(|segment| self.masks_between(segment.start, segment.end))
    }

    pub fn masks_between(&self, start: Slot, end: Slot) -> &[(Slot, RegMask)] {
        let later = &self.masks[self.masks.partition_point(|&(slot, _)| slot < start)..];
        match later.first() {
            Some(&(first, _)) if first < end => &later[..later.partition_point(|&(slot, _)| slot < end)],
            _ => &[],
        }
    }
}
