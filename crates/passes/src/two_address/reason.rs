//! The decisions of `twoaddressinstruction`.

use lanescope_mir::{Function, InstId, Reg};
use lanescope_pass::Reason;
use lanescope_pass::words::counted;

#[derive(Clone, Debug, PartialEq)]
pub enum TwoAddress {
    Commuted {
        tied: Reg,
        other: Reg,
        because: CommuteReason,
    },
    MadeThreeAddress {
        source: Reg,
        replacement: InstId,
    },
    LoadUnfolded {
        source: Reg,
        load: InstId,
    },
    Rescheduled {
        source: Reg,
        last_reader: InstId,
    },
    TiedSourceCopied {
        source: Reg,
        result: Reg,
    },
    /// A `REG_SEQUENCE` or `INSERT_SUBREG` became so many copies.
    BuiltByCopies {
        result: Reg,
        copies: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommuteReason {
    OtherDiesHere,
    SuitsPhysicalRegisters,
    TiedIsReadEarlier,
    ClosesCopyCycle,
    OtherIsYounger,
    TargetPrefers,
}

impl Reason for TwoAddress {
    fn kind(&self) -> &'static str {
        match self {
            Self::Commuted { .. } => "commute",
            Self::MadeThreeAddress { .. } | Self::LoadUnfolded { .. } => "convert",
            Self::Rescheduled { .. } => "move",
            Self::TiedSourceCopied { .. } | Self::BuiltByCopies { .. } => "copy",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::Commuted { other, tied, .. } => vec![other, tied],
            Self::MadeThreeAddress { source, .. } | Self::LoadUnfolded { source, .. } => vec![source],
            Self::Rescheduled { source, .. } => vec![source],
            Self::TiedSourceCopied { result, source } => vec![result, source],
            Self::BuiltByCopies { result, .. } => vec![result],
        }
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let reg = |reg: Reg| function.reg_text(reg);
        match *self {
            Self::Commuted { tied, other, because } => {
                let (tied, other) = (reg(tied), reg(other));
                let cause = match because {
                    CommuteReason::OtherDiesHere => format!("{other} dies here and {tied} does not"),
                    CommuteReason::SuitsPhysicalRegisters => "that suits the physical registers around it".to_owned(),
                    CommuteReason::TiedIsReadEarlier => format!("{tied} has other readers just before"),
                    CommuteReason::ClosesCopyCycle => format!("the result is copied back into {other}"),
                    CommuteReason::TargetPrefers => "the target has a later use for that order".to_owned(),
                    CommuteReason::OtherIsYounger => format!("{other} is defined later"),
                };
                format!("{opcode} is commuted to overwrite {other} in place of {tied}: {cause}.")
            }
            Self::MadeThreeAddress { source, replacement } => {
                format!(
                    "{opcode} becomes {}, which does not overwrite {}.",
                    function.opcode_name(replacement),
                    reg(source)
                )
            }
            Self::LoadUnfolded { source, load } => format!(
                "{} lives on, so the load becomes a {} of its own, whose result {opcode} can overwrite.",
                reg(source),
                function.opcode_name(load)
            ),
            Self::Rescheduled { source, last_reader } => {
                format!(
                    "{opcode} now follows {}, so it is the last to read {} and may overwrite it.",
                    function.opcode_name(last_reader),
                    reg(source)
                )
            }
            Self::TiedSourceCopied { source, result } => {
                format!("A tied source is overwritten, so {} is first copied to {}.", reg(source), reg(result))
            }
            Self::BuiltByCopies { result, copies: 0 } => format!("Every part of {} is undefined.", reg(result)),
            Self::BuiltByCopies { result, copies } => {
                format!("{} is now built by {} to its parts.", reg(result), counted(copies, "copy", "copies"))
            }
        }
    }
}
