//! The decisions of `expand-condsets`.

use lanescope_mir::{Function, Reg, VReg};
use lanescope_pass::Reason;

#[derive(Debug)]
pub enum Expansion {
    Joined { result: VReg, source: VReg },
    Copy { result: Reg, source: Reg },
    Split { result: Reg, predicate: Reg },
    Folded { result: Reg, source: Reg },
    NotFolded { source: Reg, obstacle: Obstacle },
    NeedlessTransfer { reg: Reg },
    KeepsOldValue { vreg: VReg },
}

/// Why the def of a transfer's source is not predicated.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    UntrackedLanes,
    NoDefInBlock,
    NoPredicatedForm,
    PhysicalRegister,
    OtherUse,
    NeitherCanMove,
}

impl Reason for Expansion {
    fn kind(&self) -> &'static str {
        match self {
            Self::Joined { .. } => "join",
            Self::Copy { .. } | Self::Split { .. } => "expand",
            Self::Folded { .. } => "fold",
            Self::NotFolded { .. } | Self::KeepsOldValue { .. } => "keep",
            Self::NeedlessTransfer { .. } => "erase",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::Joined { result, source } => vec![result.into(), source.into()],
            Self::Copy { result, source } | Self::Folded { result, source } => vec![result, source],
            Self::Split { result, predicate } => vec![result, predicate],
            Self::NotFolded { source: reg, .. } | Self::NeedlessTransfer { reg } => vec![reg],
            Self::KeepsOldValue { vreg } => vec![vreg.into()],
        }
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let names: Vec<_> = self.regs().into_iter().map(|reg| function.reg_text(reg)).collect();
        let (first, second) = (&names[0], &names[names.len() - 1]);
        match self {
            Self::Joined { .. } => {
                format!("{second} and {first} are never live together, so the source of {opcode} becomes {first} too.")
            }
            Self::Copy { .. } => format!("Both sources are {second}, so {first} is a copy of it."),
            Self::Split { .. } => {
                format!("{first} gets one transfer for when {second} is true, and one for when it is false.")
            }
            Self::Folded { .. } => {
                format!("Only a transfer read {second}, so {opcode} writes {first} under its predicate.")
            }
            Self::NotFolded { obstacle, .. } => format!("The def of {first} is not predicated: {}.", obstacle.text()),
            Self::NeedlessTransfer { .. } => format!("The transfer from {first} to itself goes."),
            Self::KeepsOldValue { .. } => {
                format!("{opcode} may not run, so it reads the value that {first} had before.")
            }
        }
    }

    fn lineage(&self) -> Option<(VReg, &[VReg])> {
        let Self::Joined { result, source } = self else { return None };
        Some((*source, std::slice::from_ref(result)))
    }
}

impl Obstacle {
    fn text(self) -> &'static str {
        match self {
            Self::UntrackedLanes => "it would write a part of a register whose lanes are not tracked",
            Self::NoDefInBlock => "no instruction of this block writes just that value",
            Self::NoPredicatedForm => "it has no predicated form, or is a volatile or atomic load",
            Self::PhysicalRegister => "an instruction on the way to the transfer names a register that is not virtual",
            Self::OtherUse => "another instruction on the way to the transfer needs it",
            Self::NeitherCanMove => "it cannot move down to the transfer, nor the transfer up to it",
        }
    }
}
