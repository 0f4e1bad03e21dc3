//! The decisions of `riscv-insert-vsetvli`.

use std::fmt;

use lanescope_mir::{BlockId, Function, InstId, Reg};
use lanescope_pass::Reason;
use lanescope_pass::words::label;

use super::config::VectorType;

#[derive(Clone, Debug, PartialEq)]
pub enum Configuring {
    /// `old` is the type in force before, if that is known.
    Set {
        ty: VectorType,
        old: Option<VectorType>,
        user: InstId,
    },
    Hoisted {
        ty: VectorType,
        block: BlockId,
    },
    Overwritten,
    Merged,
    LengthRead {
        reg: Reg,
        load: InstId,
    },
}

/// As the assembler spells it.
impl fmt::Display for VectorType {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let policy = |is_agnostic| if is_agnostic { 'a' } else { 'u' };
        let format = if self.alternative_format { "alt" } else { "" };
        let fraction = if self.group < 0 { "f" } else { "" };
        write!(out, "e{}{format}, m{fraction}{}, ", 1 << self.width, 1 << self.group.abs())?;
        write!(out, "t{}, m{}", policy(self.tail_agnostic), policy(self.mask_agnostic))
    }
}

impl Reason for Configuring {
    fn kind(&self) -> &'static str {
        match self {
            Self::Set { .. } | Self::LengthRead { .. } => "define",
            Self::Hoisted { .. } => "hoist",
            Self::Overwritten => "erase",
            Self::Merged => "merge",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        if let Self::LengthRead { reg, .. } = *self { vec![reg] } else { Vec::new() }
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        match *self {
            Self::Set { ty, old, user } => {
                let cause = match old {
                    None => "nothing is known of the configuration here".to_owned(),
                    Some(old) if old == ty => "the length in force may be another".to_owned(),
                    Some(old) => format!("{old} is in force"),
                };
                format!("{} gets a vsetvli for {ty}, since {cause}.", function.opcode_name(user))
            }
            Self::Hoisted { ty, block } => {
                format!(
                    "Every other way into {} has set {ty}, so this one sets it too, and the block need not.",
                    label(function, block)
                )
            }
            Self::Overwritten => "Nothing depends on this vsetvli before the next, so it goes.".to_owned(),
            Self::Merged => {
                "Nothing between this vsetvli and the next can tell them apart, so it does the work of both.".to_owned()
            }
            Self::LengthRead { reg, load } => format!(
                "{} leaves the length that it reached in $vl, from where {} is read.",
                function.opcode_name(load),
                function.reg_text(reg)
            ),
        }
    }
}
