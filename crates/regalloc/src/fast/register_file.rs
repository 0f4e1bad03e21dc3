//! What is in each register at one point of a block, as the code below that point expects it.

use std::collections::BTreeMap;

use lanescope_mir::{RegMask, VReg};
use lanescope_target::{Pack, PhysReg};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Nothing,
    /// A value that the code keeps in this very register, so that it cannot be moved out of the way.
    Fixed,
    Virtual(VReg),
}

pub(super) struct RegisterFile<'a> {
    pack: &'a Pack,
    units: Vec<Content>,
    homes: BTreeMap<VReg, PhysReg>,
}

impl<'a> RegisterFile<'a> {
    pub fn new(pack: &'a Pack) -> Self {
        Self { pack, units: vec![Content::Nothing; pack.unit_count()], homes: BTreeMap::new() }
    }

    fn fill(&mut self, reg: PhysReg, content: Content) {
        self.pack.units(reg).for_each(|unit| self.units[unit.index()] = content);
    }

    pub fn home_of(&self, vreg: VReg) -> Option<PhysReg> {
        self.homes.get(&vreg).copied()
    }

    pub fn residents(&self) -> impl Iterator<Item = (VReg, PhysReg)> + '_ {
        self.homes.iter().map(|(&vreg, &reg)| (vreg, reg))
    }

    /// The virtual register in each unit of `reg` that has one.
    pub fn occupants(&self, reg: PhysReg) -> impl Iterator<Item = VReg> + '_ {
        self.pack.units(reg).filter_map(|unit| match self.units[unit.index()] {
            Content::Virtual(vreg) => Some(vreg),
            _ => None,
        })
    }

    pub fn is_fixed(&self, unit: usize) -> bool {
        self.units[unit] == Content::Fixed
    }

    /// `reg` must be empty, or be `vreg`'s already.
    pub fn enter(&mut self, vreg: VReg, reg: PhysReg) {
        self.fill(reg, Content::Virtual(vreg));
        self.homes.insert(vreg, reg);
    }

    pub fn leave(&mut self, vreg: VReg) -> Option<PhysReg> {
        self.homes.remove(&vreg).inspect(|&reg| self.fill(reg, Content::Nothing))
    }

    /// No virtual register may be in `reg`.
    pub fn set_fixed(&mut self, reg: PhysReg, fixed: bool) {
        self.fill(reg, if fixed { Content::Fixed } else { Content::Nothing });
    }

    /// No fixed value comes down through a call that clobbers it.
    pub fn release_clobbered(&mut self, mask: &RegMask) {
        for (unit, content) in self.units.iter_mut().enumerate().filter(|(_, content)| **content == Content::Fixed) {
            if self.pack.unit_roots(unit.into()).iter().all(|&root| mask.clobbers(self.pack, root)) {
                *content = Content::Nothing;
            }
        }
    }
}
