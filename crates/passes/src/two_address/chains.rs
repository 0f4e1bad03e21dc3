//! Links from register to register, which may end at a physical one.

use std::cell::RefCell;

use lanescope_mir::Reg;
use lanescope_target::PhysReg;
use rustc_hash::FxHashMap;

/// The end of a longer chain is remembered, since each of its links is about to ask for it.
const SHORT: usize = 16;

#[derive(Default)]
pub(super) struct Chains {
    links: FxHashMap<Reg, Reg>,
    /// If a register is here, so is the next in its chain.
    known_ends: RefCell<FxHashMap<Reg, Option<PhysReg>>>,
}

impl Chains {
    pub fn next(&self, reg: Reg) -> Option<Reg> {
        self.links.get(&reg).copied()
    }

    pub fn set(&mut self, reg: Reg, next: Option<Reg>) {
        let old = match next {
            Some(next) => self.links.insert(reg, next),
            None => self.links.remove(&reg),
        };
        if old != next && self.known_ends.get_mut().contains_key(&reg) {
            self.known_ends.take();
        }
    }

    pub fn set_unless_linked(&mut self, reg: Reg, next: Reg) {
        self.set(reg, self.next(reg).or(Some(next)));
    }

    pub fn end(&self, reg: Reg) -> Option<PhysReg> {
        let mut known_ends = self.known_ends.borrow_mut();
        // Outside SSA, links can form a cycle.
        let chain = std::iter::successors(Some(reg), |&reg| self.next(reg)).take(self.links.len() + 1);
        let mut length = 0;
        let end = chain.clone().find_map(|reg| {
            length += 1;
            reg.phys().map(Some).or_else(|| known_ends.get(&reg).copied())
        });
        if length > SHORT {
            known_ends.extend(chain.take(length).map(|reg| (reg, end.flatten())));
        }
        end.flatten()
    }
}
