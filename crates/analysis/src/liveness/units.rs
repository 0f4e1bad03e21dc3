//! The liveness of physical registers, unit by unit, and the points at which calls clobber them.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use fixedbitset::FixedBitSet;
use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, RegMask};
use lanescope_target::{Opcode, OpcodeFlags, Pack, PhysReg, RegUnit};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::routes::{Flow, Searches};
use super::solver::{Action, Event, Solver};
use super::{LiveRange, Liveness, is_read_early};
use crate::Slot;

#[derive(Clone, Debug, Default)]
pub struct UnitLiveness {
    /// The first is empty. The units of one register mostly have the same range, and then they share it.
    ranges: Vec<LiveRange>,
    range_of_unit: Vec<u32>,
    /// The units that have been given a range of their own.
    unshared: FixedBitSet,
    /// Sorted.
    masks: Vec<(Slot, RegMask)>,
    different_masks: usize,
    pub has_statepoints: bool,
    masks_of_block: SecondaryMap<BlockId, Range<usize>>,
}

impl UnitLiveness {
    /// A reserved unit is always in use, so its range shows only where it is written.
    pub fn new(function: &Function, machine: &Machine, liveness: &Liveness) -> Self {
        let (target, slots) = (&function.target, &liveness.slots);
        let mut events: Vec<Vec<Event>> = vec![Vec::new(); target.unit_count()];
        let (mut masks, mut masks_of_block, mut has_statepoints) = (Vec::new(), SecondaryMap::new(), false);
        for (position, &block) in function.blocks().iter().enumerate() {
            let first_mask = masks.len();
            // Elsewhere a live-in follows from the reads and writes around it.
            if position == 0 || function[block].is_landing_pad() {
                let units = function[block].live_ins.iter().flat_map(|&(reg, _)| target.units(reg));
                units.for_each(|unit| events[unit.index()].push((slots.start(block), Action::Write)));
            }
            if function[block].has_attribute("ehfunclet-entry") {
                masks.push((slots.start(block), RegMask::Custom(Default::default())));
            }
            if function[block].is_landing_pad() {
                masks
                    .extend(machine.hooks.unwinder_mask(target).map(|mask| (slots.start(block), RegMask::Named(mask))));
            }
            for id in function.insts(block).filter(|&id| !function[id].is_debug()) {
                let (inst, slot) = (&function[id], slots.of(id));
                has_statepoints |= inst.opcode() == Opcode::STATEPOINT;
                inst.masks().for_each(|mask| masks.push((slot.register(), mask.clone())));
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
            // A return that has a successor leaves a funclet, which preserves nothing.
            if let Some(id) = function.last_inst(block)
                && function[id].has(OpcodeFlags::RETURN)
                && !function[block].edges().is_empty()
            {
                masks.push((slots.of(id).register(), RegMask::Custom(Default::default())));
            }
            masks_of_block[block] = first_mask..masks.len();
        }
        let mut solver = Solver::default();
        let flow = Flow { graph: &liveness.graph, dominators: &liveness.dominators, stretches: &liveness.stretches };
        let mut solve = |mut events: Vec<Event>| {
            // Without live-in lists to go by, whatever is read may have come from the caller.
            if !function.properties.tracks_liveness && events.iter().any(|&(_, action)| action == Action::Read) {
                events.push((Slot::default(), Action::Write));
            }
            events.sort_unstable();
            solver.solve(flow, slots, &events, Searches::Shared, LiveRange::default())
        };
        let (mut ranges, mut known) = (vec![LiveRange::default()], FxHashMap::default());
        let range_of_unit = events.into_iter().map(|events| match events.is_empty() {
            true => 0,
            false => *known.entry(events).or_insert_with_key(|events| {
                ranges.push(solve(events.clone()));
                ranges.len() as u32 - 1
            }),
        });
        let different_masks = masks.iter().map(|(_, mask)| mask).collect::<FxHashSet<_>>().len();
        Self {
            range_of_unit: range_of_unit.collect(),
            ranges,
            unshared: FixedBitSet::new(),
            masks,
            different_masks,
            has_statepoints,
            masks_of_block,
        }
    }

    pub fn range(&self, unit: RegUnit) -> &LiveRange {
        &self.ranges[self.range_of_unit[unit.index()] as usize]
    }

    /// The different ranges in which the code names a unit of `reg`.
    pub fn ranges_of(&self, pack: &Pack, reg: PhysReg) -> SmallVec<[&LiveRange; 4]> {
        let mut ranges = SmallVec::<[&LiveRange; 4]>::new();
        for number in pack.units(reg).map(|unit| self.range_of_unit[unit.index()]).filter(|&number| number != 0) {
            let range = &self.ranges[number as usize];
            if !range.is_empty() && !ranges.iter().any(|&known| std::ptr::eq(known, range)) {
                ranges.push(range);
            }
        }
        ranges
    }

    /// Changes the range of `unit` alone.
    pub(crate) fn edit(&mut self, unit: RegUnit, change: impl FnOnce(&mut LiveRange)) {
        if !self.unshared.contains(unit.index()) {
            self.unshared.grow_and_insert(unit.index());
            self.ranges.push(self.range(unit).clone());
            self.range_of_unit[unit.index()] = self.ranges.len() as u32 - 1;
        }
        change(&mut self.ranges[self.range_of_unit[unit.index()] as usize]);
    }

    /// The units that are live anywhere.
    pub fn iter(&self) -> impl Iterator<Item = (RegUnit, &LiveRange)> {
        let units = (0..self.range_of_unit.len()).map(RegUnit::from);
        units.map(|unit| (unit, self.range(unit))).filter(|(_, range)| !range.is_empty())
    }

    pub fn masks(&self) -> &[(Slot, RegMask)] {
        &self.masks
    }

    pub fn different_masks(&self) -> usize {
        self.different_masks
    }

    /// The calls that `range` is live across.
    pub fn masks_within<'a>(&'a self, range: &'a LiveRange) -> impl Iterator<Item = &'a (Slot, RegMask)> {
        range.segments.iter().flat_map(|segment| self.masks_between(segment.start, segment.end))
    }

    pub fn masks_in(&self, block: BlockId) -> &[(Slot, RegMask)] {
        &self.masks[self.masks_of_block[block].clone()]
    }

    pub fn masks_between(&self, start: Slot, end: Slot) -> &[(Slot, RegMask)] {
        let later = &self.masks[self.masks.partition_point(|&(slot, _)| slot < start)..];
        match later.first() {
            Some(&(first, _)) if first < end => &later[..later.partition_point(|&(slot, _)| slot < end)],
            _ => &[],
        }
    }
}
