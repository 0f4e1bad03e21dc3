//! The decisions of `stack-slot-coloring`.

use lanescope_mir::{Function, Reg, StackRef};
use lanescope_pass::Reason;

#[derive(Clone, Debug, PartialEq)]
pub enum Coloring {
    SlotShared {
        slot: StackRef,
        with: StackRef,
        size: u64,
    },
    /// `in_the_way` is an earlier slot on its stack that is live at the same time.
    SlotKept {
        slot: StackRef,
        in_the_way: Option<StackRef>,
    },
    Renumbered {
        count: usize,
    },
    RoundTripRemoved {
        slot: StackRef,
        load_goes: bool,
    },
    SelfCopyRemoved {
        slot: StackRef,
    },
    SlotNotFollowed {
        slot: StackRef,
    },
}

impl Reason for Coloring {
    fn kind(&self) -> &'static str {
        match self {
            Self::SlotShared { .. } => "join",
            Self::SlotKept { .. } => "assign",
            Self::SlotNotFollowed { .. } => "refuse",
            Self::Renumbered { .. } => "renumber",
            Self::RoundTripRemoved { .. } | Self::SelfCopyRemoved { .. } => "erase",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        vec![]
    }

    fn sentence(&self, _: &Function, opcode: &str) -> String {
        match *self {
            Self::SlotShared { slot, with, size } => {
                format!("{slot} is never live together with what {with} holds, so they share its {size} bytes.")
            }
            Self::SlotKept { slot, in_the_way: None } => format!("{slot} is the busiest slot on its stack, and stays."),
            Self::SlotKept { slot, in_the_way: Some(other) } => {
                format!("{slot} stays: every busier slot holds something while it is live, starting with {other}.")
            }
            Self::Renumbered { count } => {
                format!("The busiest slots take the lowest numbers, which moves {count} of them.")
            }
            Self::RoundTripRemoved { slot, load_goes } => format!(
                "{opcode} puts back what was just loaded from {slot}, so it goes{}.",
                if load_goes { ", and the load too" } else { "" }
            ),
            Self::SelfCopyRemoved { slot } => format!("{opcode} now copies {slot} to itself, so it goes."),
            Self::SlotNotFollowed { slot } => {
                format!("{slot} is not shared: {opcode} does more with it than an ordinary load or store would.")
            }
        }
    }
}
