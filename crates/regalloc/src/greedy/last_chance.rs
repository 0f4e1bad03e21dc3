//! Finds a register for a range that can neither be split nor spilled, by finding others for those in its way, and so on
//! down a few levels. It matches LLVM's `tryLastChanceRecoloring`.

use lanescope_mir::VReg;
use lanescope_pass::{Halt, Progress};
use lanescope_target::PhysReg;

use super::{Greedy, Selection, Turn};
use crate::allocator::Allocator;
use crate::candidates::Candidates;
use crate::interference::Occupants;
use crate::queue::Stage;
use crate::{AllocationReason, Choice, EvictionBar};

const MAX_DEPTH: usize = 5;
const MAX_OCCUPANTS: usize = 8;

#[derive(Default)]
pub(super) struct Recoloring {
    /// The ranges that have been given their register in this attempt, and may not lose it again.
    fixed: Vec<VReg>,
    /// The ranges that have been moved, with the registers to give back if the attempt fails.
    moved: Vec<(VReg, PhysReg)>,
    depth: usize,
}

impl Recoloring {
    /// Whether what is being chosen now may yet be undone.
    pub fn is_trial(&self) -> bool {
        self.depth > 0
    }

    pub fn is_fixed(&self, vreg: VReg) -> bool {
        self.fixed.contains(&vreg)
    }
}

impl Greedy {
    pub(super) fn recolor_as_last_chance(
        &mut self,
        allocator: &mut Allocator,
        vreg: VReg,
        candidates: &Candidates,
        turn: &mut Turn,
    ) -> Result<Selection, Halt> {
        if turn.recoloring.depth >= MAX_DEPTH {
            return Ok(Selection::Impossible);
        }
        turn.recoloring.fixed.push(vreg);
        let (fixed, moved) = (turn.recoloring.fixed.len(), turn.recoloring.moved.len());
        for reg in candidates.iter() {
            if allocator.is_barred(vreg, reg, candidates) {
                continue;
            }
            let Some(occupants) = movable_occupants(allocator, vreg, reg, turn.recoloring) else { continue };
            let mut waiting = Vec::new();
            for &other in &occupants {
                waiting.push((allocator.queue_key(other), other));
                turn.recoloring.moved.extend(allocator.allocation.assigned[other].map(|held| (other, held)));
                allocator.reassign(other, None);
            }
            waiting.sort_unstable();
            allocator.reassign(vreg, Some(reg));

            let mut new = Vec::new();
            turn.recoloring.depth += 1;
            let succeeded =
                self.recolor_each(allocator, waiting, &mut Turn { new: &mut new, recoloring: turn.recoloring })?;
            turn.recoloring.depth -= 1;
            if succeeded {
                turn.new.extend(new);
                if turn.recoloring.depth == 0 {
                    report_moves(allocator, vreg, &turn.recoloring.moved)?;
                }
                // Code that went on the way may have sent the range back to the queue.
                if allocator.allocation.assigned[vreg].is_none() {
                    turn.recoloring.fixed.retain(|&other| other != vreg);
                    return Ok(Selection::Deferred);
                }
                allocator.reassign(vreg, None);
                return Ok(Selection::Register(reg, Choice::Cleared));
            }

            turn.recoloring.fixed.truncate(fixed);
            allocator.reassign(vreg, None);
            turn.new.extend(new.into_iter().filter(|other| !occupants.contains(other)));
            let undone = turn.recoloring.moved.split_off(moved);
            undone.iter().for_each(|&(other, _)| allocator.reassign(other, None));
            for (other, held) in undone {
                if allocator.is_waiting(other) && !allocator.code[other].main.is_empty() {
                    allocator.reassign(other, Some(held));
                }
            }
        }
        Ok(Selection::Impossible)
    }

    /// `waiting` has the next range last.
    fn recolor_each(
        &mut self,
        allocator: &mut Allocator,
        mut waiting: Vec<(u64, VReg)>,
        turn: &mut Turn,
    ) -> Result<bool, Halt> {
        while let Some((_, vreg)) = waiting.pop() {
            match self.select(allocator, vreg, turn)? {
                Selection::Register(reg, _) => {
                    allocator.reassign(vreg, Some(reg));
                    turn.recoloring.fixed.push(vreg);
                }
                Selection::Deferred if allocator.code[vreg].main.is_empty() => {}
                Selection::Deferred | Selection::Impossible => return Ok(false),
            }
        }
        Ok(true)
    }
}

fn movable_occupants(allocator: &Allocator, vreg: VReg, reg: PhysReg, recoloring: &Recoloring) -> Option<Occupants> {
    let function = allocator.code.function();
    let has_tied_def = |vreg| function.defs_of(vreg).any(|(_, _, def)| def.tied.is_some());
    let occupants = allocator.occupants(vreg, reg, MAX_OCCUPANTS, |other, _| {
        // A spill product of the same class in the same register is in just the same plight.
        let is_alike = allocator.queue.stage(other) == Stage::Done
            && function.class(other) == function.class(vreg)
            && allocator.allocation.assigned[other] == Some(reg)
            && (has_tied_def(other) || !has_tied_def(vreg));
        if is_alike || recoloring.is_fixed(other) { Err(EvictionBar::CannotSpill) } else { Ok(()) }
    });
    occupants.ok()
}

fn report_moves(allocator: &mut Allocator, needy: VReg, moved: &[(VReg, PhysReg)]) -> Progress {
    for &(vreg, from) in moved {
        if let Some(to) = allocator.allocation.assigned[vreg].filter(|&to| to != from) {
            allocator.decide(vreg, |_| AllocationReason::Recolored { vreg, from, to, making_room_for: Some(needy) })?;
        }
    }
    Ok(())
}
