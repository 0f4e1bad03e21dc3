//! The registers that are live at one end of what has been scheduled. Matches `RegPressureTracker`.

use fixedbitset::FixedBitSet;
use lanescope_target::scheduling::SchedulingTables;

use super::operands::{Operands, RegionOperands, RegisterId, Use};
use super::sets::sets_of;

pub struct Tracker<'a> {
    tables: &'a SchedulingTables,
    pub live: FixedBitSet,
    /// The registers that have been found to be live at the end from which the tracker started.
    pub live_at_start: FixedBitSet,
    /// By set.
    pub levels: Vec<Level>,
}

#[derive(Clone, Copy, Default)]
pub struct Level {
    pub current: i32,
    pub highest: i32,
}

impl<'a> Tracker<'a> {
    pub fn new(tables: &'a SchedulingTables, region: &RegionOperands, live: impl Iterator<Item = RegisterId>) -> Self {
        let none = || FixedBitSet::with_capacity(region.registers.len());
        let levels = vec![Level::default(); tables.pressure_sets.len()];
        let mut tracker = Self { tables, live: none(), live_at_start: none(), levels };
        live.for_each(|register| tracker.make_live(region, register));
        tracker.live_at_start.clone_from(&tracker.live);
        tracker
    }

    /// A tracker that starts where this one has got to.
    pub fn turned_around(mut self) -> Self {
        self.live_at_start.clone_from(&self.live);
        self.levels.iter_mut().for_each(|level| level.highest = level.current);
        self
    }

    /// Steps up over an instruction, and tells of each value that it is the last to read.
    pub fn recede(&mut self, region: &RegionOperands, operands: &Operands, mut becomes_live: impl FnMut(Use)) {
        self.count_dead_defs(region, operands);
        for &register in &operands.defs {
            if self.live.contains(register) {
                self.make_dead(region, register);
            } else {
                self.discover(region, register);
            }
        }
        for &own in &operands.uses {
            if !self.live.contains(own.register) {
                if region.values[own.value].is_live_out {
                    self.discover(region, own.register);
                }
                self.make_live(region, own.register);
                becomes_live(own);
            }
        }
    }

    /// Steps down over an instruction.
    pub fn advance(&mut self, region: &RegionOperands, operands: &Operands, is_last: impl Fn(&Use) -> bool) {
        for own in &operands.uses {
            if !self.live.contains(own.register) {
                self.discover(region, own.register);
                self.make_live(region, own.register);
            }
            if is_last(own) {
                self.make_dead(region, own.register);
            }
        }
        operands.defs.iter().for_each(|&register| self.make_live(region, register));
        self.count_dead_defs(region, operands);
    }

    /// The register has been live all the way from the start, and so also where the pressure was highest.
    fn discover(&mut self, region: &RegionOperands, register: RegisterId) {
        if !self.live_at_start.put(register) {
            let weight = region.registers[register].weight;
            sets_of(self.tables, weight)
                .iter()
                .for_each(|&set| self.levels[usize::from(set)].highest += i32::from(weight.units));
        }
    }

    fn count_dead_defs(&mut self, region: &RegionOperands, operands: &Operands) {
        for sign in [1, -1] {
            for &register in &operands.dead_defs {
                if !self.live.contains(register) {
                    self.count(region, register, sign);
                }
            }
        }
    }

    fn make_live(&mut self, region: &RegionOperands, register: RegisterId) {
        if !self.live.put(register) {
            self.count(region, register, 1);
        }
    }

    fn make_dead(&mut self, region: &RegionOperands, register: RegisterId) {
        self.live.remove(register);
        self.count(region, register, -1);
    }

    fn count(&mut self, region: &RegionOperands, register: RegisterId, sign: i32) {
        let weight = region.registers[register].weight;
        for &set in sets_of(self.tables, weight) {
            let level = &mut self.levels[usize::from(set)];
            level.current += sign * i32::from(weight.units);
            level.highest = level.highest.max(level.current);
        }
    }
}
