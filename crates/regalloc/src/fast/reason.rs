//! The decisions of `regallocfast`, and their sentences.

use lanescope_mir::{Function, Reg, StackRef, VReg};
use lanescope_pass::Reason;
use lanescope_target::PhysReg;

#[derive(Clone, Debug, PartialEq)]
pub enum FastChoice {
    /// The allocator works upwards, so this holds from here up to the def, or to where the register is lost.
    Placed {
        vreg: VReg,
        reg: PhysReg,
        hinted: bool,
    },
    /// The instruction cannot write `to`, where the code below expects the value.
    Moved {
        vreg: VReg,
        reg: PhysReg,
        to: PhysReg,
    },
    Reloaded {
        vreg: VReg,
        reg: PhysReg,
        slot: StackRef,
        because: ReloadCause,
    },
    Stored {
        vreg: VReg,
        reg: PhysReg,
        slot: StackRef,
        crosses_blocks: bool,
    },
}

/// Why a value cannot come down to its next reader in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReloadCause {
    BlockStarts,
    CallClobbers,
    /// The instruction needs the register, or a part of it, for this one.
    NeededFor(Reg),
}

impl Reason for FastChoice {
    fn kind(&self) -> &'static str {
        match self {
            Self::Placed { .. } => "assign",
            Self::Moved { .. } => "copy",
            Self::Reloaded { because: ReloadCause::BlockStarts, .. } | Self::Stored { .. } => "spill",
            Self::Reloaded { .. } => "evict",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        let (Self::Placed { vreg, reg, .. }
        | Self::Moved { vreg, reg, .. }
        | Self::Reloaded { vreg, reg, .. }
        | Self::Stored { vreg, reg, .. }) = *self;
        vec![vreg.into(), reg.into()]
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let (Self::Placed { vreg, reg, .. }
        | Self::Moved { vreg, reg, .. }
        | Self::Reloaded { vreg, reg, .. }
        | Self::Stored { vreg, reg, .. }) = *self;
        let (vreg, reg) = (function.reg_text(vreg), function.reg_text(reg));
        match *self {
            Self::Placed { hinted, .. } => format!(
                "From {opcode} upwards, {vreg} is in {reg}, {}.",
                if hinted { "which a copy hints at" } else { "the first register that costs least to take" }
            ),
            Self::Moved { to, .. } => format!(
                "{vreg} is written to {reg} and then copied, since the instruction needs {} for something else.",
                function.reg_text(to)
            ),
            Self::Reloaded { slot, because, .. } => format!(
                "{vreg} is loaded from {slot} into {reg}: {}.",
                match because {
                    ReloadCause::BlockStarts => "no value stays in a register from one block to the next".to_owned(),
                    ReloadCause::CallClobbers => "the call above does not preserve that register".to_owned(),
                    ReloadCause::NeededFor(other) =>
                        format!("the instruction above needs the room for {}", function.reg_text(other)),
                }
            ),
            Self::Stored { slot, crosses_blocks, .. } => format!(
                "{vreg} is stored from {reg} to {slot} as soon as it is written, because {}.",
                if crosses_blocks { "it may be read after this block ends" } else { "it is loaded from there below" }
            ),
        }
    }
}
