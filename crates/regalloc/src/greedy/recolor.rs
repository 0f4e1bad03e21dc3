//! Moving ranges that already have a register to another one.

use lanescope_mir::{Reg, VReg};
use lanescope_pass::Progress;
use lanescope_target::PhysReg;

use super::Greedy;
use crate::allocator::Candidates;
use crate::{AllocationReason, Choice};

/// The search for a last chance is exponential, so it is cut off by depth, by width, and by effort in all.
const MAX_DEPTH: usize = 5;
const MAX_IN_THE_WAY: usize = 8;
const MAX_ATTEMPTS: usize = 2000;

/// The changes made while searching, each with the register that the range had before.
#[derive(Default)]
struct Search {
    undo: Vec<(VReg, Option<PhysReg>)>,
    /// Ranges that the current line of the search has placed, and will not move again.
    pinned: Vec<VReg>,
    attempts: usize,
}

impl Greedy<'_, '_> {
    /// For a range that can be neither split nor spilled: shuffles the others until it fits.
    pub(super) fn last_chance(&mut self, vreg: VReg, candidates: &Candidates) -> Progress {
        let mut search = Search::default();
        if self.fit_by_shuffling(vreg, &mut search, 0) {
            let mut reported = vec![vreg];
            for (moved, from) in search.undo {
                if let Some((from, to)) =
                    from.zip(self.allocation.assigned[moved]).filter(|_| !reported.contains(&moved))
                {
                    reported.push(moved);
                    self.decide_about(
                        moved,
                        AllocationReason::Recolored { vreg: moved, from, to, making_room_for: Some(vreg) },
                    )?;
                }
            }
            let reg = self.allocation.assigned[vreg].expect("the search placed it");
            self.unassign(vreg);
            return self.assign(vreg, reg, Choice::Cleared);
        }

        // Eviction has rules that make it end, and those may have spared ranges which could simply go to memory.
        let is_spillable = |other: VReg| self.worth[other].is_spillable();
        let options = candidates.regs.iter().filter(|&&reg| !self.is_barred(vreg, reg, candidates));
        let options = options.filter_map(|&reg| Some((reg, self.occupants(vreg, reg, is_spillable)?)));
        let Some((reg, victims)) = options.min_by_key(|(_, victims)| victims.len()) else {
            return Err(self.out_of_registers(vreg));
        };
        let spilled: Vec<_> = victims.iter().map(|victim| victim.vreg).collect();
        self.evict_for(vreg, super::evict::Eviction { reg, victims }, Choice::Cleared)?;
        spilled.into_iter().try_for_each(|victim| self.spill_for_good(victim))
    }

    fn fit_by_shuffling(&mut self, vreg: VReg, search: &mut Search, depth: usize) -> bool {
        let candidates = self.candidates(vreg);
        let free = candidates.regs.iter().copied().find(|&reg| self.is_free(vreg, reg, &candidates));
        search.pinned.push(vreg);
        if free.is_some() {
            self.move_to(vreg, free, search);
            return true;
        }
        let (changes, pinned) = (search.undo.len(), search.pinned.len());
        for &reg in candidates.regs.iter().filter(|_| depth < MAX_DEPTH) {
            let movable = self.occupants(vreg, reg, |other| !search.pinned.contains(&other));
            let Some(in_the_way) =
                movable.filter(|found| found.len() <= MAX_IN_THE_WAY && !self.is_barred(vreg, reg, &candidates))
            else {
                continue;
            };
            search.attempts += 1;
            if search.attempts > MAX_ATTEMPTS {
                break;
            }
            in_the_way.iter().for_each(|other| self.move_to(other.vreg, None, search));
            self.move_to(vreg, Some(reg), search);
            if in_the_way.iter().all(|other| self.fit_by_shuffling(other.vreg, search, depth + 1)) {
                return true;
            }
            search.pinned.truncate(pinned);
            search.undo.drain(changes..).rev().for_each(|(moved, before)| self.reassign(moved, before));
        }
        false
    }

    fn move_to(&mut self, vreg: VReg, reg: Option<PhysReg>, search: &mut Search) {
        search.undo.push((vreg, self.allocation.assigned[vreg]));
        self.reassign(vreg, reg);
    }

    /// The other end of each whole copy of `vreg`, and how often that copy runs.
    pub(super) fn copy_partners(&self, vreg: VReg) -> impl Iterator<Item = (lanescope_mir::InstId, Reg, f64)> {
        self.function.users(vreg).filter(|&id| self.function[id].is_full_copy()).filter_map(move |id| {
            let other = [0, 1].into_iter().map(|end| self.function[id].reg(end).reg).find(|&end| end != vreg.into())?;
            Some((id, other, self.frequencies.of(self.function.block_of(id))))
        })
    }

    /// Where a range missed its hint, evictions since may have freed its register for the ranges that it is copied
    /// to and from. Each of those moves if that leaves no more copying than before.
    pub(super) fn mend_broken_hints(&mut self) -> Progress {
        for start in std::mem::take(&mut self.broken_hints) {
            let Some(to) = self.allocation.assigned[start] else { continue };
            let (mut seen, mut pending) = (vec![start], vec![start]);
            while let Some(vreg) = pending.pop() {
                let Some(from) = self.allocation.assigned[vreg] else { continue };
                if from != to {
                    let copying = |reg| {
                        self.copy_partners(vreg)
                            .filter(|&(_, other, _)| self.register_of(other) != Some(reg))
                            .map(|(.., frequency)| frequency)
                            .sum::<f64>()
                    };
                    let candidates = self.candidates(vreg);
                    if !candidates.regs.contains(&to)
                        || !self.is_free(vreg, to, &candidates)
                        || copying(from) < copying(to)
                    {
                        continue;
                    }
                    self.reassign(vreg, Some(to));
                    self.decide_about(vreg, AllocationReason::Recolored { vreg, from, to, making_room_for: None })?;
                }
                for partner in self.copy_partners(vreg).filter_map(|(_, other, _)| other.virt()) {
                    if !seen.contains(&partner) {
                        seen.push(partner);
                        pending.push(partner);
                    }
                }
            }
        }
        Ok(())
    }
}
