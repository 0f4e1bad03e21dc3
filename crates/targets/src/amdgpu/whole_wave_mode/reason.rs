//! The decisions of `si-wqm`.

use lanescope_mir::{Function, InstId, Reg, VReg};
use lanescope_pass::Reason;

#[derive(Debug)]
pub enum ModeChange {
    Lowered { was: String, result: Reg },
    Entered { saved: VReg, cause: Option<InstId> },
    Left { saved: VReg, cause: Option<InstId> },
}

impl Reason for ModeChange {
    fn kind(&self) -> &'static str {
        if matches!(self, Self::Lowered { .. }) { "expand" } else { "insert" }
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::Lowered { result, .. } => vec![result],
            Self::Entered { saved, .. } | Self::Left { saved, .. } => vec![saved.into()],
        }
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let reg = function.reg_text(self.regs()[0]);
        let name = |cause: Option<InstId>| cause.map_or("the next block", |id| function.opcode_name(id));
        match *self {
            Self::Lowered { ref was, .. } => {
                format!("Only the active lanes of {reg} matter, so {was} becomes {opcode}.")
            }
            Self::Entered { cause, .. } => {
                format!("{} must run in every lane, so all are switched on, and {reg} keeps the mask.", name(cause))
            }
            Self::Left { cause, .. } => {
                format!("Only the active lanes may run {}, so the mask comes back from {reg}.", name(cause))
            }
        }
    }
}
