//! Splitting a range into pieces that are easier to place.
//!
//! A range that spans blocks is split around a region where one register is free (`region`), or else into one piece
//! for each block that uses it. A range within a block is split around its densest uses (`local`), or else around each
//! instruction that is choosy about registers. Each strategy only says where the value changes pieces; `editor` does it.

mod editor;
mod local;
mod placement;
mod region;
mod usage;

use lanescope_analysis::Slot;
use lanescope_mir::VReg;
use lanescope_pass::Halt;

use super::{Greedy, Stage};
use crate::SplitKind;
use crate::allocator::Candidates;
use editor::{REST, SplitPlan};
pub(super) use placement::Placement;
pub(super) use usage::{BlockExit, block_exits};
use usage::{Usage, UseBlock};

impl Greedy<'_, '_> {
    /// Says whether it found a split worth making.
    pub(super) fn split(&mut self, vreg: VReg, candidates: &Candidates) -> Result<bool, Halt> {
        let usage = self.usage(vreg);
        if self.liveness[vreg].main.is_local(&self.liveness.slots) {
            return Ok(self.split_locally(&usage, candidates)? || self.split_around_instructions(&usage)?);
        }
        Ok((self.stages[vreg] < Stage::SplitSmaller && self.split_around_best_region(&usage, candidates)?)
            || self.split_by_block(&usage)?)
    }

    fn split_by_block(&mut self, usage: &Usage) -> Result<bool, Halt> {
        let mut plan = SplitPlan::new(Stage::Spill);
        usage.blocks.iter().for_each(|uses| self.isolate(usage.vreg, uses, &mut plan));
        self.carry_out(usage, plan, SplitKind::ByBlock)
    }

    /// Gives the uses in one block a piece of their own, if that gains anything over spilling around them.
    fn isolate(&self, vreg: VReg, uses: &UseBlock, plan: &mut SplitPlan) {
        // One instruction is worth isolating only to free the rest from the class that it demands.
        let frees_the_rest = || {
            let is_copy = self.liveness.slots.inst_at(uses.first).is_some_and(|id| self.function[id].is_copy_like());
            let origin = self.origin_of(vreg).map_or(&self.liveness[vreg].main, |origin| &origin.range);
            let seen = origin.at(uses.first);
            let is_original_end = seen.killed || seen.defined.is_some();
            self.machine.is_constrained(self.function.class(vreg))
                && ((uses.live_in && uses.live_out) || (!is_copy && is_original_end))
        };
        if !uses.first.same_instruction(uses.last) || frees_the_rest() {
            let piece = plan.add_piece(Stage::Assign);
            plan.switch(uses.first.base().min(uses.last_split), piece);
            plan.leave_after_uses(uses, REST);
        }
    }

    /// This is like spilling to a register of a larger class, or, with lanes, to a register that is partly free.
    fn split_around_instructions(&mut self, usage: &Usage) -> Result<bool, Halt> {
        let (function, vreg, target) = (&*self.function, usage.vreg, &self.machine.target);
        let (class, interval) = (function.class(vreg), &self.liveness[vreg]);
        let choices = |class| self.machine.allocation_order(class).len();
        let largest = target.largest_legal_super_class(class);
        let is_choosy = |&slot: &Slot| {
            let Some(inst) =
                self.liveness.slots.inst_at(slot).map(|id| &function[id]).filter(|inst| !inst.is_full_copy())
            else {
                return false;
            };
            if self.machine.is_constrained(class) {
                return inst.narrow(target, vreg, largest).map(choices) != Some(choices(largest));
            }
            let reads = inst.regs().filter(|operand| operand.is(vreg) && operand.reads());
            let read: lanescope_target::LaneMask = reads
                .map(|operand| if operand.is_def() { !target.lanes(operand.sub) } else { target.lanes(operand.sub) })
                .collect();
            !inst.is_copy()
                && !interval.subranges.is_empty()
                && !interval.lanes_at(slot.base()).covers(read & function.all_lanes(vreg))
        };
        let mut plan = SplitPlan::new(Stage::Spill);
        for slot in usage.slots.iter().copied().filter(|slot| usage.slots.len() > 1 && is_choosy(slot)) {
            let piece = plan.add_piece(Stage::Spill);
            plan.switch(slot.base(), piece);
            plan.switch(slot.dead(), REST);
        }
        self.carry_out(usage, plan, SplitKind::ByInstruction)
    }
}
