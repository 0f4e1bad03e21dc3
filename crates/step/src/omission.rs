//! What a pass leaves undone under `-replay-bug`, and its sentences.

use lanescope_analysis::LaneUse;
use lanescope_hooks::Bug;
use lanescope_mir::{BlockId, Function, Reg, VReg};
use lanescope_target::{PhysReg, SubReg};

use crate::Reason;
use crate::explain::counted;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Omission {
    SuperRegDef { written: PhysReg, widest: PhysReg },
    InitUndef { source: VReg, lanes: LaneUse },
    ImplicitDef { block: BlockId, reg: PhysReg },
    WalkPastExtract { extract: (VReg, SubReg) },
    Freeze { arm: VReg },
    Renumbering { gaps: usize },
}

impl From<Omission> for Reason {
    fn from(omission: Omission) -> Self {
        Self::Omitted(omission)
    }
}

impl Omission {
    pub fn bug(self) -> Bug {
        match self {
            Self::SuperRegDef { .. } => Bug::NoSuperregDefs,
            Self::InitUndef { .. } => Bug::NoInitUndef,
            Self::ImplicitDef { .. } => Bug::NoTailMergeImplicitDefs,
            Self::WalkPastExtract { .. } => Bug::StopAtSubregExtract,
            Self::Freeze { .. } => Bug::SelectWithoutFreeze,
            Self::Renumbering { .. } => Bug::KeepErasedSlots,
        }
    }

    pub(crate) fn regs(self) -> Vec<Reg> {
        match self {
            Self::SuperRegDef { written: reg, .. } | Self::ImplicitDef { reg, .. } => vec![reg.into()],
            Self::InitUndef { source: vreg, .. }
            | Self::WalkPastExtract { extract: (vreg, _) }
            | Self::Freeze { arm: vreg } => vec![vreg.into()],
            Self::Renumbering { .. } => vec![],
        }
    }

    pub(crate) fn sentence(self, function: &Function, opcode: &str) -> String {
        let undone = match self {
            Self::SuperRegDef { written, widest } => format!(
                "nothing says that the write to {} zeroes the rest of {}",
                function.reg_text(written),
                function.reg_text(widest)
            ),
            Self::InitUndef { source, lanes } => format!(
                "{} keeps {} undefined, and the early-clobber result of {opcode} may be put there",
                function.reg_text(source),
                function.target.describe_lanes(function.class(source), lanes.used.without(lanes.defined))
            ),
            Self::ImplicitDef { block, reg } => format!(
                "bb.{} gets no IMPLICIT_DEF of {}, which the merged tail reads",
                function[block].number,
                function.reg_text(reg)
            ),
            Self::WalkPastExtract { extract: (vreg, part) } => {
                format!("the walk gives up at the extract of {}", function.part_text(vreg, part))
            }
            Self::Freeze { arm } => format!("{} is not frozen, although it may be poison", function.reg_text(arm)),
            Self::Renumbering { gaps } => {
                format!("{} in the numbering", counted(gaps, "erased instruction stays", "erased instructions stay"))
            }
        };
        format!("Under {}, {undone}.", self.bug().info().name)
    }
}
