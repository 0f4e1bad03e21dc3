//! Branches, and where code may stand in a block.

use lanescope_mir::{BlockId, Function, Inst, Reg, RegFlags, RegOperand};
use lanescope_target::Target;

pub trait Branches {
    /// An unconditional branch. Without one, edges cannot be split.
    fn jump(&self, _target: &Target, _to: BlockId) -> Option<Inst> {
        None
    }

    /// The branch that is taken when the conditional `branch` is not.
    fn reversed(&self, _target: &Target, _branch: &Inst) -> Option<Inst> {
        None
    }

    /// Whether a direct branch does nothing but branch, so that it may be rewritten or dropped.
    fn is_plain_branch(&self, _target: &Target, branch: &Inst) -> bool {
        branch.defs().all(RegOperand::is_implicit)
    }

    /// Whether a branch closes a hardware loop. It may stay as it is while the branches around it change.
    fn ends_hardware_loop(&self, _target: &Target, _branch: &Inst) -> bool {
        false
    }

    /// Whether `inst` starts the kind of hardware loop that `end` closes.
    fn starts_hardware_loop(&self, _target: &Target, _inst: &Inst, _end: &Inst) -> bool {
        false
    }

    /// Whether `llc` leaves the branches of `block` alone, whatever they are.
    fn keeps_branches(&self, _function: &Function, _block: BlockId) -> bool {
        false
    }

    /// The flags that `llc` drops from the registers of a branch when it rewrites the end of a block.
    fn flags_lost_by_branches(&self) -> RegFlags {
        RegFlags::empty()
    }

    /// Whether `inst` runs only if a condition holds.
    fn is_predicated(&self, _target: &Target, _inst: &Inst) -> bool {
        false
    }

    /// Whether a block may be split just before `inst`.
    fn may_start_block(&self, _target: &Target, _inst: &Inst) -> bool {
        true
    }

    /// The names of the pseudos that open and close a call's frame, less any prefix or suffix.
    fn call_frame_pseudos(&self) -> [&'static str; 2] {
        ["ADJCALLSTACKDOWN", "ADJCALLSTACKUP"]
    }

    /// Whether a terminator is ordinary code that merely has to stay at the end of its block.
    fn is_pinned_move(&self, _target: &Target, _inst: &Inst) -> bool {
        false
    }

    /// Whether `inst` must run before any code for `reg` that is added at the start of its block.
    fn is_block_prologue(&self, _function: &Function, _inst: &Inst, _reg: Reg) -> bool {
        false
    }

    /// Whether any instruction can be such a prologue.
    fn has_block_prologues(&self) -> bool {
        false
    }

    /// Whether the copy that replaces a block's last PHI goes just before its first reader, and not at the top.
    fn sinks_last_phi_copy(&self) -> bool {
        false
    }

    /// The jump table through which `branch` jumps, if the target can tell.
    fn jump_table_of(&self, _function: &Function, _branch: &Inst) -> Option<u32> {
        None
    }

    /// The copy of a PHI's source that the terminator `definition` writes, which must be a terminator too.
    fn copy_among_terminators(&self, _function: &Function, _to: RegOperand, _from: RegOperand) -> Option<Inst> {
        None
    }
}
