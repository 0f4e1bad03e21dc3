//! What the copies so far in a block have left in each register unit.

use std::ops::{Index, IndexMut};

use lanescope_machine::Move;
use lanescope_mir::{InstId, RegMask};
use lanescope_target::{Pack, PhysReg, RegUnit};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// A copy's place in the order of the block.
#[derive(Clone, Copy, PartialEq)]
pub struct CopyNumber(usize);

pub struct TrackedCopy {
    pub id: InstId,
    pub copy: Move,
    /// Whether its two registers are still equal.
    pub holds: bool,
    /// Whether it may go, as far as the code so far shows.
    pub is_idle: bool,
    /// Debug instructions that name its destination, and whether the copy still held at each.
    pub debug_readers: Vec<(InstId, bool)>,
}

pub struct Tracker<'a> {
    pack: &'a Pack,
    copies: Vec<TrackedCopy>,
    /// The copy that last wrote each unit, unless something else has since.
    writer: FxHashMap<RegUnit, CopyNumber>,
    /// The units whose copy LLVM no longer uses, although it may hold.
    forgotten: FxHashSet<RegUnit>,
    /// The copies that stop holding when each unit is written.
    dependents: FxHashMap<RegUnit, SmallVec<[CopyNumber; 2]>>,
    /// The copies that a call might still affect.
    open: Vec<CopyNumber>,
}

impl<'a> Tracker<'a> {
    pub fn new(pack: &'a Pack) -> Self {
        Self {
            pack,
            copies: Vec::new(),
            writer: FxHashMap::default(),
            forgotten: FxHashSet::default(),
            dependents: FxHashMap::default(),
            open: Vec::new(),
        }
    }

    /// `also_defined` are wider registers that count as defined from this copy on.
    pub fn add(&mut self, id: InstId, copy: Move, is_idle: bool, also_defined: impl Iterator<Item = PhysReg>) {
        let (pack, number) = (self.pack, CopyNumber(self.copies.len()));
        self.copies.push(TrackedCopy { id, copy, holds: true, is_idle, debug_readers: Vec::new() });
        self.open.push(number);
        self.writer.extend(also_defined.chain([copy.to]).flat_map(|reg| pack.units(reg)).map(|unit| (unit, number)));
        pack.units(copy.to).for_each(|unit| _ = self.forgotten.remove(&unit));
        for unit in pack.units(copy.to).chain(pack.units(copy.from)) {
            self.dependents.entry(unit).or_default().push(number);
        }
    }

    pub fn writer_of(&self, reg: PhysReg) -> Option<CopyNumber> {
        self.writer.get(&self.pack.units(reg).next()?).copied()
    }

    /// The copy that all of `reg` came from, if its source is still the same, and the part of that source.
    pub fn origin(&self, reg: PhysReg) -> Option<(CopyNumber, PhysReg)> {
        let number = self.writer_of(reg).filter(|&number| self[number].holds)?;
        if self.forgotten.contains(&self.pack.units(reg).next()?) {
            return None;
        }
        let Move { to, from, .. } = self[number].copy;
        Some((number, self.pack.sub_reg(from, self.pack.index_of_part(to, reg)?)?))
    }

    pub fn read(&mut self, units: impl Iterator<Item = RegUnit>) {
        for number in units.filter_map(|unit| self.writer.get(&unit)) {
            self.copies[number.0].is_idle = false;
        }
    }

    pub fn write(&mut self, reg: PhysReg) {
        for unit in self.pack.units(reg) {
            // LLVM gives up all units of the old copy's destination, even those that a newer copy has written.
            if let Some(old) = self.writer.remove(&unit).map(|number| self[number].copy.to)
                && self.pack.units(old).any(|own| own == unit)
            {
                self.forgotten.extend(self.pack.units(old));
            }
            for number in self.dependents.remove(&unit).unwrap_or_default() {
                self[number].holds = false;
            }
        }
    }

    /// Applies a call's mask, and gives the idle copies of which nothing survives it.
    pub fn clobber(&mut self, mask: &RegMask) -> Vec<CopyNumber> {
        let (pack, mut lost) = (self.pack, Vec::new());
        for number in std::mem::take(&mut self.open) {
            let Move { to, from, .. } = self[number].copy;
            // A mask may preserve part of a register, like `$d8` of AArch64's `$q8`.
            let survives =
                |&(_, part): &(_, PhysReg)| !mask.clobbers(pack, part) && self.writer_of(part) == Some(number);
            let is_lost = mask.clobbers(pack, to) && !pack.sub_regs(to).iter().any(survives);
            let tracked = &mut self[number];
            tracked.holds &= !mask.clobbers(pack, to) && !mask.clobbers(pack, from);
            if is_lost && std::mem::take(&mut tracked.is_idle) {
                lost.push(number);
            } else if tracked.holds || tracked.is_idle {
                self.open.push(number);
            }
        }
        lost
    }

    pub fn idle(&self) -> Vec<CopyNumber> {
        self.open.iter().copied().filter(|&number| self[number].is_idle).collect()
    }
}

impl Index<CopyNumber> for Tracker<'_> {
    type Output = TrackedCopy;
    fn index(&self, number: CopyNumber) -> &TrackedCopy {
        &self.copies[number.0]
    }
}

impl IndexMut<CopyNumber> for Tracker<'_> {
    fn index_mut(&mut self, number: CopyNumber) -> &mut TrackedCopy {
        &mut self.copies[number.0]
    }
}
