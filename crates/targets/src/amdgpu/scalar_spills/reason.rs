//! The decisions of `si-lower-sgpr-spills`.

use lanescope_mir::{Function, Reg, StackRef};
use lanescope_pass::Reason;
use lanescope_pass::words::counted;
use lanescope_target::PhysReg;

use super::lanes::Lane;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScalarSpill {
    Saved { reg: PhysReg, lane: Lane },
    InLanes { reg: PhysReg, slot: StackRef, first: Lane, count: usize, is_load: bool },
}

impl Reason for ScalarSpill {
    fn kind(&self) -> &'static str {
        "spill"
    }

    fn regs(&self) -> Vec<Reg> {
        let (Self::Saved { reg, lane } | Self::InLanes { reg, first: lane, .. }) = *self;
        vec![lane.holder, reg.into()]
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        let (Self::Saved { reg, lane } | Self::InLanes { reg, first: lane, .. }) = *self;
        let (reg, place) =
            (function.reg_text(reg), format!("lane {} of {}", lane.number, function.reg_text(lane.holder)));
        match *self {
            Self::Saved { .. } => format!("The caller's {reg} is kept in {place} until the function returns."),
            Self::InLanes { slot, count, is_load, .. } => format!(
                "{reg} is {} {}, starting at {place}, in place of {slot}.",
                if is_load { "read from" } else { "written to" },
                counted(count, "lane", "lanes")
            ),
        }
    }
}
