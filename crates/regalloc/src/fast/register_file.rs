//! What is in each register at one point of a block, as the code below that point expects it.

use lanescope_mir::VReg;
use lanescope_target::{Pack, PhysReg};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Nothing,
    /// A value that the code keeps in this very register, so that it cannot be moved out of the way.
    Fixed,
    Virtual(VReg),
}

/// What the code below has done with a virtual register.
#[derive(Clone, Copy, Default)]
pub(super) struct Value {
    pub home: Option<PhysReg>,
    /// A later block may read it, so the next def on the way up stores it.
    pub is_live_out: bool,
    /// It is loaded further down, so the next def on the way up stores it.
    pub is_reloaded: bool,
    /// It is read since its last store, so the next store cannot kill it.
    pub is_read: bool,
}

pub(super) struct RegisterFile<'a> {
    pack: &'a Pack,
    units: Vec<Content>,
    /// In the order in which they were met, which is the order of loads at one place.
    values: Vec<(VReg, Value)>,
    positions: FxHashMap<VReg, usize>,
}

impl<'a> RegisterFile<'a> {
    pub fn new(pack: &'a Pack) -> Self {
        let units = vec![Content::Nothing; pack.unit_count()];
        Self { pack, units, values: Vec::new(), positions: FxHashMap::default() }
    }

    pub fn clear(&mut self) {
        self.units.fill(Content::Nothing);
        self.values.clear();
        self.positions.clear();
    }

    /// Nothing if the code below does not mention `vreg`.
    pub fn value(&self, vreg: VReg) -> Option<Value> {
        Some(self.values[*self.positions.get(&vreg)?].1)
    }

    pub fn value_mut(&mut self, vreg: VReg) -> &mut Value {
        let position = *self.positions.entry(vreg).or_insert_with(|| {
            self.values.push((vreg, Value::default()));
            self.values.len() - 1
        });
        &mut self.values[position].1
    }

    pub fn home_of(&self, vreg: VReg) -> Option<PhysReg> {
        self.value(vreg)?.home
    }

    /// The values that are in registers, in the order in which they were met.
    pub fn residents(&self) -> Vec<(VReg, PhysReg)> {
        let occupant =
            |content: &Content| if let Content::Virtual(vreg) = content { Some(self.positions[vreg]) } else { None };
        let mut positions: Vec<_> = self.units.iter().filter_map(occupant).collect();
        positions.sort_unstable();
        positions.dedup();
        positions.into_iter().filter_map(|at| Some((self.values[at].0, self.values[at].1.home?))).collect()
    }

    /// What is in the first unit of `reg` that is not empty.
    pub fn content(&self, reg: PhysReg) -> Content {
        self.contents(reg).find(|&content| content != Content::Nothing).unwrap_or(Content::Nothing)
    }

    pub fn contents(&self, reg: PhysReg) -> impl Iterator<Item = Content> {
        self.pack.units(reg).map(|unit| self.units[unit.index()])
    }

    /// `reg` must be empty.
    pub fn enter(&mut self, vreg: VReg, reg: PhysReg) {
        self.fill(reg, Content::Virtual(vreg));
        self.value_mut(vreg).home = Some(reg);
    }

    pub fn leave(&mut self, vreg: VReg) {
        if let Some(reg) = self.value_mut(vreg).home.take() {
            self.fill(reg, Content::Nothing);
        }
    }

    /// No virtual register may be in `reg`.
    pub fn fix(&mut self, reg: PhysReg) {
        self.fill(reg, Content::Fixed);
    }

    /// Empties `reg`, and all of the register of a value that is partly in it.
    pub fn free(&mut self, reg: PhysReg) {
        for unit in self.pack.units(reg) {
            match self.units[unit.index()] {
                Content::Virtual(vreg) => self.leave(vreg),
                _ => self.units[unit.index()] = Content::Nothing,
            }
        }
    }

    fn fill(&mut self, reg: PhysReg, content: Content) {
        self.pack.units(reg).for_each(|unit| self.units[unit.index()] = content);
    }
}
