//! Modes in which vectors have another length.

use lanescope_mir::{Function, Inst};
use lanescope_target::{PhysReg, Target};

pub trait Modes {
    fn mode_change(&self, _target: &Target, _inst: &Inst) -> Option<ModeChange> {
        None
    }

    /// Whether the function changes the mode, by its own account or by its code.
    fn changes_mode(&self, _function: &Function) -> bool {
        false
    }

    /// Whether the result of `inst` depends on the mode, whatever its implicit operands say.
    fn depends_on_mode(&self, _function: &Function, _inst: &Inst) -> bool {
        false
    }

    /// The register that stands for the mode: a change writes it, and what depends on the mode reads it.
    fn mode_register(&self, _target: &Target) -> Option<PhysReg> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModeChange {
    Start,
    Stop,
    /// Such as inline assembly that clobbers the mode's register.
    Unknown,
}
