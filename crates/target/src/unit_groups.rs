//! Register units that are nearly always taken together.
//!
//! AArch64's `$q0` has five units: that of `$b0`, and four artificial ones for the bits by which `$h0`, `$s0`, `$d0` and
//! `$q0` each exceed the last. An allocator that keeps one list for the five has a fifth of the work.

use crate::{LaneMask, Pack, PhysReg, RegUnit};

/// A set of the units of one group. Bit 0 is its host.
pub type GroupUnits = u8;

/// What one register has of one group.
#[derive(Debug)]
pub struct GroupShare {
    /// The real unit that the others widen. It names the group.
    pub host: RegUnit,
    pub units: GroupUnits,
    /// The lanes of the register that they hold.
    pub lanes: LaneMask,
    /// The same, unit by unit.
    pub parts: Vec<(GroupUnits, LaneMask)>,
}

/// Where a unit stands in its group.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UnitPlace {
    host: RegUnit,
    bit: GroupUnits,
    /// For a unit that has joined a group, the register that has both it and the host.
    shared_register: Option<PhysReg>,
}

impl Pack {
    fn unit_place(&self, unit: RegUnit) -> UnitPlace {
        self.unit_places.get_or_init(|| self.group_units())[unit.index()]
    }

    /// The smallest real register that has an artificial unit, if that is in a group.
    pub fn smallest_real_holder(&self, unit: RegUnit) -> Option<PhysReg> {
        self.unit_place(unit).shared_register
    }

    /// The units of `reg`, by group.
    #[inline]
    pub fn group_shares(&self, reg: PhysReg) -> &[GroupShare] {
        self.registers[reg.index()].shares.get_or_init(|| {
            let place = |unit| (self.unit_place(unit).host, self.unit_place(unit).bit);
            let mut parts: Vec<_> = self.unit_lanes(reg).iter().map(|&(unit, lanes)| (place(unit), lanes)).collect();
            parts.sort_unstable_by_key(|&(place, _)| place);
            let shares = parts.chunk_by(|((a, _), _), ((b, _), _)| a == b).map(|parts| GroupShare {
                host: parts[0].0.0,
                units: parts.iter().map(|&((_, unit), _)| unit).sum(),
                lanes: parts.iter().map(|&(_, lanes)| lanes).collect(),
                parts: parts.iter().map(|&((_, unit), lanes)| (unit, lanes)).collect(),
            });
            shares.collect()
        })
    }

    /// An artificial unit joins the first real one of the smallest register that has both.
    fn group_units(&self) -> Vec<UnitPlace> {
        let units = || (0..self.unit_count()).map(RegUnit::from);
        let is_real: Vec<_> = units().map(|unit| !self.is_artificial(self.unit_roots(unit)[0])).collect();
        let mut places: Vec<_> = units().map(|host| UnitPlace { host, bit: 1, shared_register: None }).collect();
        let mut members = vec![1; self.unit_count()];
        let outline = |reg: PhysReg| self.outlines()[reg.index()];
        let fits_a_group = |&reg: &PhysReg| (2..=GroupUnits::BITS).contains(&outline(reg).unit_count.into());
        let mut registers: Vec<_> = self.all_registers().filter(fits_a_group).collect();
        registers.sort_by_key(|&reg| outline(reg).unit_count);
        for reg in registers {
            // The outline spares reading most tuples, whose units have been placed by then.
            if outline(reg).span().all(|unit| is_real[unit] || places[unit].host.index() != unit) {
                continue;
            }
            let Some(host) = self.units(reg).find(|unit| is_real[unit.index()]) else { continue };
            for unit in self.units(reg).filter(|unit| !is_real[unit.index()]) {
                if places[unit.index()].host == unit && members[host.index()] < GroupUnits::BITS {
                    places[unit.index()] =
                        UnitPlace { host, bit: 1 << members[host.index()], shared_register: Some(reg) };
                    members[host.index()] += 1;
                }
            }
        }
        places
    }
}
