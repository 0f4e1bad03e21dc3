//! The instructions that copy registers.

use lanescope_mir::{Function, Inst, VReg};
use lanescope_target::{PhysReg, Target};

use crate::{MoveForm, PhysicalCopy};

pub trait Copies {
    /// If a write to `reg` zeroes bits above it, the widest register that it thereby writes in full.
    fn widest_written(&self, _function: &Function, _reg: PhysReg) -> Option<PhysReg> {
        None
    }

    /// The name of the class that a register in a memory operand of inline assembly must be in.
    fn pointer_class(&self, _target: &Target) -> Option<&'static str> {
        None
    }

    /// For a move that is like a `REG_SEQUENCE`, `INSERT_SUBREG` or `EXTRACT_SUBREG`, the one that would give `result`.
    fn generic_form(&self, _target: &Target, _inst: &Inst, _result: VReg) -> Option<Inst> {
        None
    }

    /// The instructions that carry out a copy between two different registers. There is at least one.
    fn expand_copy(&self, _function: &Function, _copy: PhysicalCopy) -> Option<Vec<Inst>> {
        None
    }

    /// How `inst` copies one register to another, if it does.
    fn move_form(&self, _target: &Target, _inst: &Inst) -> Option<MoveForm> {
        None
    }

    /// Whether the physical registers of `inst`, each of its own class, can also stand in one instruction.
    fn can_encode(&self, _target: &Target, _inst: &Inst) -> bool {
        true
    }

    /// A simpler instruction that does the same with these physical registers.
    fn simplified(&self, _target: &Target, _inst: &Inst) -> Option<Inst> {
        None
    }
}
