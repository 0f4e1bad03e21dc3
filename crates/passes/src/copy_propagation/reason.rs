//! The decisions of `machine-cp`, and their sentences.

use lanescope_mir::{Function, Reg};
use lanescope_pass::Reason;
use lanescope_target::{Opcode, PhysReg};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CopyPropagation {
    /// A read of `copy` became a read of `original`. The reader may go on to change its opcode.
    Forwarded {
        reader: Opcode,
        copy: PhysReg,
        original: PhysReg,
    },
    /// The target has a simpler instruction for these operands.
    Simplified {
        from: Opcode,
    },
    /// An earlier copy made the two registers equal, and they still are.
    Redundant {
        to: PhysReg,
        from: PhysReg,
    },
    /// The move would be redundant, but `wider` is read, whose upper bits it clears.
    KeptForZeroing {
        to: PhysReg,
        wider: PhysReg,
    },
    Unread {
        to: PhysReg,
        end: ValueEnd,
    },
    /// The instruction that wrote `from` now writes `to`, and so many readers in between follow it.
    WrittenDirectly {
        to: PhysReg,
        from: PhysReg,
        readers: usize,
    },
}

/// Where it became certain that nothing reads a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueEnd {
    Call,
    BlockEnd,
}

impl Reason for CopyPropagation {
    fn kind(&self) -> &'static str {
        match *self {
            Self::Forwarded { .. } => "forward",
            Self::Simplified { .. } => "convert",
            Self::Redundant { .. } | Self::Unread { .. } => "erase",
            Self::KeptForZeroing { .. } => "refuse",
            Self::WrittenDirectly { .. } => "rename",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::Simplified { .. } => vec![],
            Self::Unread { to, .. } => vec![to.into()],
            Self::Forwarded { copy: to, original: other, .. }
            | Self::Redundant { to, from: other }
            | Self::KeptForZeroing { to, wider: other }
            | Self::WrittenDirectly { to, from: other, .. } => vec![to.into(), other.into()],
        }
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let reg = |reg: PhysReg| function.reg_text(reg);
        match *self {
            Self::Forwarded { reader, copy, original } => format!(
                "{} reads {} in place of its copy {}: neither has changed since the copy.",
                &function.target.opcode_names[reader],
                reg(original),
                reg(copy)
            ),
            Self::Simplified { from } => {
                format!("With these operands, {} has a simpler form as {opcode}.", &function.target.opcode_names[from])
            }
            Self::Redundant { to, from } => {
                format!("An earlier copy left {} equal to {}, so this one goes.", reg(to), reg(from))
            }
            Self::KeptForZeroing { to, wider } => format!(
                "{} already holds this value, but {opcode} stays: it also clears the rest of {}, which is read.",
                reg(to),
                reg(wider)
            ),
            Self::Unread { to, end: ValueEnd::Call } => {
                format!("Nothing reads {} before a call clobbers it, so the copy goes.", reg(to))
            }
            Self::Unread { to, end: ValueEnd::BlockEnd } => {
                format!("Nothing reads this value of {}, here or in a successor, so the copy goes.", reg(to))
            }
            Self::WrittenDirectly { to, from, readers } => {
                let followers = match readers {
                    0 => String::new(),
                    1 => " The one reader in between follows it.".to_owned(),
                    _ => format!(" The {readers} readers in between follow it."),
                };
                let (to, from) = (reg(to), reg(from));
                format!("{from} died in a copy to {to}, so {opcode} writes {to} itself and the copy goes.{followers}")
            }
        }
    }
}
