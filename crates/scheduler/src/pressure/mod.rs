//! Register pressure while a region is scheduled, and what each candidate would do to it.
//!
//! As in LLVM, a register that is live through the region without being named there is not counted.

mod operands;
mod sets;
mod tracker;

use std::cell::Cell;

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use lanescope_analysis::LiveEditor;
use lanescope_mir::{Function, Inst, VReg};
use lanescope_target::RegUnit;
use lanescope_target::scheduling::{PressureWeight, SchedulingTables};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::graph::{Graph, NodeId};
use crate::{End, Subtarget};
use operands::{OperandCollector, RegionOperands, RegisterKind, Use};
pub use sets::Change;
use sets::{Changes, limit_of, sets_of};
use tracker::{Level, Tracker};

/// What lasts from one region of a function to the next.
pub struct FunctionPressure {
    collector: OperandCollector,
    /// By set. A limit is worked out when a region first has a register in the set.
    limits: Vec<Option<i32>>,
    /// The units for which LLVM would have a live range by now. From the top, only these are seen to die.
    units_with_ranges: FixedBitSet,
    /// The steps of the instructions whose operands have these weights and effects.
    known_steps: IndexMap<Effects, Vec<Step>, FxBuildHasher>,
}

type Effects = SmallVec<[(u16, u16, Effect); 6]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Effect {
    Dies,
    BecomesLive,
    DeadDef,
}

/// What an instruction does to one set: how much stays, and how much it needs for a moment.
#[derive(Clone, Copy)]
struct Step {
    set: u16,
    net: i16,
    peak: i16,
}

/// For each of three limits, the first set in which a candidate would move the pressure beyond it, or back.
#[derive(Clone, Copy)]
pub struct PressureDelta {
    /// The registers that there are.
    pub excess: Change,
    /// The most that has been scheduled so far, in a set that the input overfills.
    pub critical: Change,
    /// The most that the input needs.
    pub maximum: Change,
}

impl PressureDelta {
    pub const NONE: Self = Self { excess: Change::NONE, critical: Change::NONE, maximum: Change::NONE };
}

pub struct RegionPressure<'a> {
    tables: &'a SchedulingTables,
    operands: RegionOperands,
    top: Tracker<'a>,
    bottom: Tracker<'a>,
    limits: Vec<SetLimits>,
    has_critical_sets: bool,
    /// By node.
    changes: Vec<Changes>,
    /// By node, the position in `known_steps` of what it would do at the top, until it becomes some value's last reader.
    top_steps: Vec<Cell<Option<u32>>>,
    /// By value, how many of its readers have not been scheduled at the top.
    readers_left: Vec<usize>,
    is_scheduled: FixedBitSet,
}

#[derive(Clone, Copy, Default)]
struct SetLimits {
    /// The registers that there are, plus those that the region cannot free.
    excess: i32,
    critical: Option<i32>,
    of_input: i32,
}

impl FunctionPressure {
    pub fn new(function: &Function, subtarget: &Subtarget) -> Self {
        let entered =
            function.blocks().iter().enumerate().filter(|&(at, &block)| at == 0 || function[block].is_landing_pad());
        let live_ins = entered.flat_map(|(_, &block)| &function[block].live_ins);
        let mut units_with_ranges = FixedBitSet::with_capacity(function.target.unit_count());
        units_with_ranges.extend(live_ins.flat_map(|&(reg, _)| function.target.units(reg)).map(usize::from));
        Self {
            collector: OperandCollector::new(function),
            limits: vec![None; subtarget.tables.pressure_sets.len()],
            units_with_ranges,
            known_steps: IndexMap::default(),
        }
    }

    pub fn has_range(&self, unit: RegUnit) -> bool {
        self.units_with_ranges.contains(unit.index())
    }

    pub fn note_move(&mut self, function: &Function, inst: &Inst) {
        let regs = inst.regs().filter(|operand| operand.is_def() || operand.reads()).filter_map(|own| own.reg.phys());
        self.units_with_ranges.extend(regs.flat_map(|reg| function.target.units(reg)).map(usize::from));
    }
}

impl<'a> RegionPressure<'a> {
    pub fn new(code: &LiveEditor, graph: &Graph, subtarget: &Subtarget<'a>, shared: &mut FunctionPressure) -> Self {
        let (tables, operands) = (subtarget.tables, shared.collector.collect(code, graph, subtarget));
        let mut input = Tracker::new(tables, &operands, std::iter::empty());
        let mut is_born_here = FixedBitSet::with_capacity(operands.registers.len());
        let mut changes = vec![Changes::default(); operands.nodes.len()];
        for (own, changes) in operands.nodes.iter().zip(&mut changes).rev() {
            input.recede(&operands, own, |_| {});
            is_born_here.extend(own.defs.iter().copied().filter(|&register| !input.live.contains(register)));
            own.defs.iter().for_each(|&register| changes.add(tables, operands.registers[register].weight, -1));
            own.uses.iter().for_each(|own| changes.add(tables, operands.registers[own.register].weight, 1));
        }

        let (mut limits, mut has_critical_sets) = (vec![SetLimits::default(); input.levels.len()], false);
        for (set, of_input) in input.levels.iter().map(|level| level.highest).enumerate().filter(|own| own.1 > 0) {
            let limit = *shared.limits[set].get_or_insert_with(|| limit_of(&tables.pressure_sets[set], subtarget));
            limits[set] = SetLimits { excess: limit, critical: (of_input > limit).then_some(0), of_input };
            has_critical_sets |= of_input > limit;
        }
        for register in input.live_at_start.difference(&is_born_here).map(|register| &operands.registers[register]) {
            if let RegisterKind::Virtual(_) = register.kind {
                let (sets, units) = (sets_of(tables, register.weight), i32::from(register.weight.units));
                sets.iter().for_each(|&set| limits[usize::from(set)].excess += units);
            }
        }

        let mut pressure = Self {
            tables,
            bottom: Tracker::new(tables, &operands, input.live_at_start.ones()),
            top: input.turned_around(),
            readers_left: operands.values.iter().map(|value| value.readers.len()).collect(),
            is_scheduled: FixedBitSet::with_capacity(operands.nodes.len()),
            top_steps: vec![Cell::new(None); operands.nodes.len()],
            operands,
            limits,
            has_critical_sets,
            changes,
        };
        for value in 0..pressure.operands.values.len() {
            if pressure.operands.values[value].is_live_out {
                pressure.discount(value);
            }
        }
        let newly_live = pressure.recede(graph.exit());
        newly_live.into_iter().for_each(|own| pressure.discount(own.value));
        pressure
    }

    /// The value has become live, so its other reads no longer add to the pressure.
    fn discount(&mut self, value: usize) {
        let value = &self.operands.values[value];
        let register = &self.operands.registers[value.register];
        if let RegisterKind::Virtual(_) = register.kind {
            for &reader in &value.readers {
                self.changes[reader as usize].add(self.tables, register.weight, -1);
            }
        }
    }

    fn recede(&mut self, node: NodeId) -> SmallVec<[Use; 3]> {
        let mut newly_live = SmallVec::new();
        self.bottom.recede(&self.operands, &self.operands.nodes[node], |own| newly_live.push(own));
        newly_live
    }

    /// The virtual registers that are live after the region and named in it.
    pub fn live_outs(&self) -> impl Iterator<Item = VReg> {
        self.bottom.live_at_start.ones().filter_map(|register| match self.operands.registers[register].kind {
            RegisterKind::Virtual(vreg) => Some(vreg),
            RegisterKind::Unit(_) => None,
        })
    }

    pub fn schedule(&mut self, node: NodeId, end: End, shared: &FunctionPressure) {
        self.is_scheduled.insert(node);
        let mut newly_live = SmallVec::new();
        if end == End::Top {
            let (own, region, readers_left) = (&self.operands.nodes[node], &self.operands, &self.readers_left);
            self.top.advance(region, own, |own| is_last_read(own, region, readers_left, shared));
            for own in &own.uses {
                self.readers_left[own.value] -= 1;
                if self.readers_left[own.value] == 1 {
                    region.values[own.value].readers.iter().for_each(|&node| self.top_steps[node as usize].set(None));
                }
            }
        } else {
            newly_live = self.recede(node);
        }
        let levels = if end == End::Top { &self.top.levels } else { &self.bottom.levels };
        let changes = if self.has_critical_sets { &self.changes[node].0[..] } else { &[] };
        for set in changes.iter().map(|change| usize::from(change.set)) {
            if let Some(critical) = &mut self.limits[set].critical {
                *critical = levels[set].highest.max(*critical);
            }
        }
        newly_live.into_iter().for_each(|own| self.discount(own.value));
    }

    #[inline]
    pub fn delta(&self, node: NodeId, end: End, shared: &mut FunctionPressure) -> PressureDelta {
        if end == End::Bottom {
            let steps = self.changes[node].0.iter().map(|&Change { set, units }| Step { set, net: units, peak: units });
            return self.delta_of(&self.bottom, steps);
        }
        let position = self.top_steps[node].get().unwrap_or_else(|| self.find_top_steps(node, shared));
        self.delta_of(&self.top, shared.known_steps[position as usize].iter().copied())
    }

    #[inline(never)]
    fn find_top_steps(&self, node: NodeId, shared: &mut FunctionPressure) -> u32 {
        let (own, mut effects) = (&self.operands.nodes[node], Effects::new());
        let mut add = |register: usize, effect| {
            let weight = self.operands.registers[register].weight;
            // A result that replaces a live value counts for nothing, although that value counts as freed.
            if self.top.live.contains(register) == (effect == Effect::Dies) {
                effects.push((weight.sets, weight.units, effect));
            }
        };
        let dying = own.uses.iter().filter(|own| is_last_read(own, &self.operands, &self.readers_left, shared));
        dying.filter(|own| !self.seems_read_earlier(own, node)).for_each(|own| add(own.register, Effect::Dies));
        own.defs.iter().for_each(|&register| add(register, Effect::BecomesLive));
        own.dead_defs.iter().for_each(|&register| add(register, Effect::DeadDef));
        let entry = shared.known_steps.entry(effects);
        let position = entry.index() as u32;
        entry.or_insert_with_key(|effects| steps_of(self.tables, effects));
        // Any move may give a unit a range, and any reader may bring a register to life.
        let is_settled = |own: &Use| {
            matches!(self.operands.registers[own.register].kind, RegisterKind::Virtual(_))
                && self.top.live.contains(own.register)
        };
        self.top_steps[node].set(own.uses.iter().all(is_settled).then_some(position));
        position
    }

    /// When LLVM's `findUseBetween` looks for an earlier reader of a unit, it takes the unit's number for a register's.
    fn seems_read_earlier(&self, own: &Use, node: NodeId) -> bool {
        let RegisterKind::Unit(unit) = self.operands.registers[own.register].kind else { return false };
        let reads = &self.operands.physical_reads;
        let [first, end] = [0, node].map(|node| reads.partition_point(|&read| read < (unit.index(), node)));
        reads[first..end].iter().any(|&(_, reader)| !self.is_scheduled.contains(reader))
    }

    #[inline]
    fn delta_of(&self, tracker: &Tracker, steps: impl Iterator<Item = Step>) -> PressureDelta {
        let mut delta = PressureDelta::NONE;
        for Step { set, net, peak } in steps {
            let index = usize::from(set);
            let (limits, Level { current, highest }) = (self.limits[index], tracker.levels[index]);
            // Most steps stay below every limit.
            if current + i32::from(peak) <= highest && current + i32::from(net.max(0)) <= limits.excess {
                continue;
            }
            let note = |first: &mut Change, units: i32| {
                if first.units == 0 && units != 0 {
                    *first = Change { set, units: units as i16 };
                }
            };
            note(&mut delta.excess, (current + i32::from(net)).max(limits.excess) - current.max(limits.excess));
            let peak = current + i32::from(peak);
            if peak > highest {
                note(&mut delta.critical, limits.critical.map_or(0, |critical| (peak - critical).max(0)));
                if peak > limits.of_input {
                    note(&mut delta.maximum, peak - highest);
                }
            }
        }
        delta
    }
}

fn is_last_read(own: &Use, region: &RegionOperands, readers_left: &[usize], shared: &FunctionPressure) -> bool {
    let has_range = match region.registers[own.register].kind {
        RegisterKind::Virtual(_) => true,
        RegisterKind::Unit(unit) => shared.has_range(unit),
    };
    has_range && readers_left[own.value] == 1 && !region.values[own.value].is_live_out && !own.is_read_early
}

fn steps_of(tables: &SchedulingTables, effects: &Effects) -> Vec<Step> {
    let mut steps = std::collections::BTreeMap::new();
    for &(sets, units, effect) in effects {
        let signed = if effect == Effect::Dies { -units.cast_signed() } else { units.cast_signed() };
        for &set in sets_of(tables, PressureWeight { sets, units }) {
            let step = steps.entry(set).or_insert(Step { set, net: 0, peak: 0 });
            step.peak += signed;
            if effect != Effect::DeadDef {
                step.net += signed;
            }
        }
    }
    steps.into_values().filter(|step| (step.net, step.peak) != (0, 0)).collect()
}
