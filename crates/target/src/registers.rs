//! Physical registers, their parts and their units.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};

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

impl Recoding {
    /// All positions but the first, in an order in which the entry before always holds its true value.
    fn positions(self, length: usize) -> impl Iterator<Item = usize> {
        (1..length).map(move |step| if self == Self::ToDifferences { length - step } else { step })
    }
}

impl RegisterSet {
    pub fn contains(&self, reg: PhysReg) -> bool {
        self.members.get_or_init(|| self.iter().map(PhysReg::index).collect()).contains(reg.index())
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = PhysReg> + '_ {
        self.ordered.iter().copied()
    }

    pub fn as_slice(&self) -> &[PhysReg] {
        &self.ordered
    }
}

impl Pack {
    /// Stores numbers as differences from their like in the entry before, or undoes that. Neighbouring tuples differ by
    /// one throughout, so this makes AMDGPU's pack a fifth of the size.
    pub(crate) fn recode_registers(&mut self, direction: Recoding) {
        let combine =
            |a: u16, b| if direction == Recoding::ToDifferences { a.wrapping_sub(b) } else { a.wrapping_add(b) };
        for position in direction.positions(self.registers.len()) {
            let [previous, register] = &mut self.registers[position - 1..=position] else { unreachable!() };
            for ((index, part), (index_before, part_before)) in register.sub_regs.iter_mut().zip(&previous.sub_regs) {
                (index.0, part.0) = (combine(index.0, index_before.0), combine(part.0, part_before.0));
            }
            for ((unit, lanes), (unit_before, lanes_before)) in register.units.iter_mut().zip(&previous.units) {
                (unit.0, lanes.0) = (combine(unit.0, unit_before.0), lanes.0 ^ lanes_before.0);
            }
        }
        for RegisterSet { ordered, .. } in &mut self.register_lists {
            for position in direction.positions(ordered.len()) {
                ordered[position].0 = combine(ordered[position].0, ordered[position - 1].0);
            }
        }
    }

    /// One more than the highest register number. Number 0 is no register.
    pub fn register_count(&self) -> usize {
        self.registers.len()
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
        self.registers[reg.index()].artificial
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
