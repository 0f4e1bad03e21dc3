//! Physical registers, their parts and their units.

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};

use crate::table::Row;
use crate::{CallMask, GroupShare, LaneMask, Pack, PhysReg, RegUnit, SubReg};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RegisterInfo {
    /// Sorted by index.
    pub sub_regs: Vec<(SubReg, PhysReg)>,
    /// Sorted by unit.
    pub units: Vec<(RegUnit, LaneMask)>,
    encoding: u16,
    artificial: bool,
    constant: bool,
    #[serde(skip)]
    pub shares: OnceLock<Box<[GroupShare]>>,
}

/// What is asked about all registers at once. It is stored apart, since AMDGPU's tuples take long to read.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Outline {
    first_unit: RegUnit,
    last_unit: RegUnit,
    pub unit_count: u16,
    artificial: bool,
}

/// Registers in an order that matters, with a quick membership test.
#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RegisterSet {
    ordered: Vec<PhysReg>,
    #[serde(skip)]
    members: OnceLock<FixedBitSet>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Recoding {
    ToDifferences,
    FromDifferences,
}

/// Numbers are stored as differences from their like in the entry before. Neighbouring tuples differ by one throughout, so
/// this makes AMDGPU's pack a fifth of the size.
impl Recoding {
    /// Hands `change` each entry but the first, with the one before it while that holds its true value.
    fn apply<T>(self, entries: &mut [T], change: impl Fn(&mut T, &T)) {
        for step in 1..entries.len() {
            let position = if self == Self::ToDifferences { entries.len() - step } else { step };
            let (before, rest) = entries.split_at_mut(position);
            change(&mut rest[0], &before[position - 1]);
        }
    }

    fn combine(self, number: &mut u16, before: u16) {
        *number = if self == Self::ToDifferences { number.wrapping_sub(before) } else { number.wrapping_add(before) };
    }
}

impl Outline {
    /// The numbers from its first unit to its last.
    pub fn span(self) -> std::ops::RangeInclusive<usize> {
        self.first_unit.index()..=self.last_unit.index()
    }

    pub fn recode(outlines: &mut [Self], direction: Recoding) {
        direction.apply(outlines, |outline, before| {
            direction.combine(&mut outline.first_unit.0, before.first_unit.0);
            direction.combine(&mut outline.last_unit.0, before.last_unit.0);
        });
    }
}

impl RegisterInfo {
    fn recode(registers: &mut [Self], direction: Recoding) {
        direction.apply(registers, |register, before| {
            for ((index, part), (index_before, part_before)) in register.sub_regs.iter_mut().zip(&before.sub_regs) {
                direction.combine(&mut index.0, index_before.0);
                direction.combine(&mut part.0, part_before.0);
            }
            for ((unit, lanes), (unit_before, lanes_before)) in register.units.iter_mut().zip(&before.units) {
                direction.combine(&mut unit.0, unit_before.0);
                lanes.0 ^= lanes_before.0;
            }
        });
    }

    fn outline(&self) -> Outline {
        let unit = |found: Option<&(RegUnit, LaneMask)>| found.map(|&(unit, _)| unit).unwrap_or_default();
        Outline {
            first_unit: unit(self.units.first()),
            last_unit: unit(self.units.last()),
            unit_count: u16::try_from(self.units.len()).unwrap_or(u16::MAX),
            artificial: self.artificial,
        }
    }
}

impl Row for RegisterInfo {
    fn pack(rows: &mut [Self]) {
        Self::recode(rows, Recoding::ToDifferences);
    }

    fn unpack(rows: &mut [Self]) {
        Self::recode(rows, Recoding::FromDifferences);
    }
}

impl RegisterSet {
    #[inline]
    pub fn contains(&self, reg: PhysReg) -> bool {
        let collect = || {
            let mut members = FixedBitSet::with_capacity(self.iter().map(|reg| reg.index() + 1).max().unwrap_or(0));
            self.iter().for_each(|reg| members.insert(reg.index()));
            members
        };
        self.members.get_or_init(collect).contains(reg.index())
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = PhysReg> + '_ {
        self.ordered.iter().copied()
    }

    pub fn as_slice(&self) -> &[PhysReg] {
        &self.ordered
    }
}

impl Pack {
    pub(crate) fn recode_lists(&mut self, direction: Recoding) {
        for RegisterSet { ordered, .. } in &mut self.register_lists {
            direction.apply(ordered, |reg, before| direction.combine(&mut reg.0, before.0));
        }
    }

    pub(crate) fn outlines(&self) -> &[Outline] {
        self.outlines.get_or_init(|| self.registers.iter().map(RegisterInfo::outline).collect())
    }

    /// One more than the highest register number. Number 0 is no register.
    pub fn register_count(&self) -> usize {
        self.outlines().len()
    }

    pub fn all_registers(&self) -> impl Iterator<Item = PhysReg> + use<> {
        (1..self.register_count()).map(PhysReg::from)
    }

    pub fn unit_count(&self) -> usize {
        self.unit_roots.len()
    }

    /// The part of `reg` that `index` names, if it has one.
    pub fn sub_reg(&self, reg: PhysReg, index: SubReg) -> Option<PhysReg> {
        if index.is_whole() {
            return Some(reg);
        }
        let parts = self.sub_regs(reg);
        parts.binary_search_by_key(&index, |&(index, _)| index).ok().map(|position| parts[position].1)
    }

    /// Every proper part of `reg`, at any depth.
    pub fn sub_regs(&self, reg: PhysReg) -> &[(SubReg, PhysReg)] {
        &self.registers[reg.index()].sub_regs
    }

    /// The index that names `part` within `reg`; [`SubReg::WHOLE`] if they are the same.
    pub fn index_of_part(&self, reg: PhysReg, part: PhysReg) -> Option<SubReg> {
        if reg == part {
            return Some(SubReg::WHOLE);
        }
        self.sub_regs(reg).iter().find(|&&(_, candidate)| candidate == part).map(|&(index, _)| index)
    }

    /// Whether `part` is `reg` or lies within it.
    pub fn includes(&self, reg: PhysReg, part: PhysReg) -> bool {
        self.index_of_part(reg, part).is_some()
    }

    /// The units of `reg`, each with the lanes of `reg` that it holds.
    pub fn unit_lanes(&self, reg: PhysReg) -> &[(RegUnit, LaneMask)] {
        &self.registers[reg.index()].units
    }

    pub fn units(&self, reg: PhysReg) -> impl Iterator<Item = RegUnit> + '_ {
        self.unit_lanes(reg).iter().map(|&(unit, _)| unit)
    }

    pub fn last_unit(&self, reg: PhysReg) -> RegUnit {
        self.outlines()[reg.index()].last_unit
    }

    /// Every register that has one of `units`, which are sorted.
    pub fn holders<'a>(&'a self, units: &'a [RegUnit]) -> impl Iterator<Item = PhysReg> + 'a {
        let outlines = self.outlines();
        self.all_registers().filter(move |&reg| {
            let Outline { first_unit, last_unit, unit_count, .. } = outlines[reg.index()];
            let is_consecutive = last_unit.0.wrapping_sub(first_unit.0).wrapping_add(1) == unit_count;
            let spans_one =
                units.get(units.partition_point(|&unit| unit < first_unit)).is_some_and(|&unit| unit <= last_unit);
            spans_one && (is_consecutive || self.units(reg).any(|unit| units.binary_search(&unit).is_ok()))
        })
    }

    pub fn holders_of(&self, unit: RegUnit) -> Arc<[PhysReg]> {
        self.unit_holders.get(unit, || self.holders(&[unit]).collect())
    }

    /// The smallest registers that hold `unit`: one, or two for a unit that stands for an ad hoc alias.
    pub fn unit_roots(&self, unit: RegUnit) -> &[PhysReg] {
        &self.unit_roots[unit.index()]
    }

    pub fn overlap(&self, a: PhysReg, b: PhysReg) -> bool {
        a == b || self.units(a).any(|unit| self.units(b).any(|other| other == unit))
    }

    /// The number of `reg` in machine code.
    pub fn encoding(&self, reg: PhysReg) -> u16 {
        self.registers[reg.index()].encoding
    }

    /// Whether `reg` exists only to name bits that no instruction can, like the top half of `$x0`.
    pub fn is_artificial(&self, reg: PhysReg) -> bool {
        self.outlines()[reg.index()].artificial
    }

    /// Whether `reg` always reads the same, like `$xzr`.
    pub fn is_constant(&self, reg: PhysReg) -> bool {
        self.registers[reg.index()].constant
    }

    /// The registers that survive a call with this mask.
    pub fn preserved(&self, mask: CallMask) -> &RegisterSet {
        &self.register_lists[self.masks[mask.index()]]
    }
}
