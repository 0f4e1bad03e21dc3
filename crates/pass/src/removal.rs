//! The reasons for removing an instruction that several passes share.

use lanescope_mir::{Function, Reg};

use crate::Reason;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Removal {
    DeadCode { reg: Reg },
    IdentityCopy { reg: Reg, kept_as_kill: bool },
}

impl Reason for Removal {
    fn kind(&self) -> &'static str {
        "erase"
    }

    fn regs(&self) -> Vec<Reg> {
        let (Self::DeadCode { reg } | Self::IdentityCopy { reg, .. }) = *self;
        vec![reg]
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let reg = function.reg_text(self.regs()[0]);
        match self {
            Self::DeadCode { .. } => format!("Nothing reads this value of {reg} any more, so {opcode} goes."),
            Self::IdentityCopy { kept_as_kill: false, .. } => format!("The copy from {reg} to itself goes."),
            Self::IdentityCopy { kept_as_kill: true, .. } => {
                format!("The copy from {reg} to itself becomes a KILL, which keeps what it says about liveness.")
            }
        }
    }
}
