//! The decisions of the small passes on either side of allocation, and their sentences.

use lanescope_mir::{Function, Reg, StackRef, VReg};
use lanescope_target::{PhysReg, SubReg};

use crate::explain::counted;

#[derive(Clone, Debug, PartialEq)]
pub enum Tidying {
    // peephole-opt
    SourceRewritten {
        old: (VReg, SubReg),
        new: (VReg, SubReg),
    },
    /// A target's move between register files became a `COPY`, with the help of so many new PHIs.
    MoveBecameCopy {
        result: VReg,
        source: (VReg, SubReg),
        phis: usize,
    },
    CopyRepeated {
        result: VReg,
        earlier: VReg,
    },

    // dead-mi-elimination
    NeverRead {
        result: Option<Reg>,
    },

    // stack-slot-coloring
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
    SlotNotFollowed {
        slot: StackRef,
    },

    // postrapseudos
    CopyExpanded {
        to: PhysReg,
        from: PhysReg,
        moves: usize,
    },
    CopyBecameKill {
        to: PhysReg,
        because: NeedlessCopy,
    },
    CopyLeft {
        to: PhysReg,
        from: PhysReg,
    },
}

/// Why a copy takes no instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NeedlessCopy {
    ResultIsDead,
    SourceIsUndefined,
    AlreadyInPlace,
}

impl Tidying {
    pub(crate) fn kind(&self) -> &'static str {
        use Tidying::*;
        match self {
            SourceRewritten { .. } => "rewrite",
            MoveBecameCopy { .. } | CopyExpanded { .. } => "convert",
            CopyRepeated { .. } | NeverRead { .. } | CopyBecameKill { .. } => "erase",
            SlotShared { .. } => "join",
            SlotKept { .. } => "assign",
            SlotNotFollowed { .. } | CopyLeft { .. } => "refuse",
        }
    }

    pub(crate) fn regs(&self) -> Vec<Reg> {
        use Tidying::*;
        match *self {
            SourceRewritten { new: (a, _), old: (b, _) }
            | MoveBecameCopy { result: a, source: (b, _), .. }
            | CopyRepeated { earlier: a, result: b } => vec![a.into(), b.into()],
            NeverRead { result } => result.into_iter().collect(),
            SlotShared { .. } | SlotKept { .. } | SlotNotFollowed { .. } => vec![],
            CopyExpanded { to, from, .. } | CopyLeft { to, from } => vec![to.into(), from.into()],
            CopyBecameKill { to, .. } => vec![to.into()],
        }
    }

    /// `opcode` is that of the instruction that the decision is about, as the pass left it.
    pub(crate) fn sentence(&self, function: &Function, opcode: &str) -> String {
        let part = |(vreg, sub): (VReg, SubReg)| function.part_text(vreg, sub);
        let virt = |vreg: VReg| function.reg_text(vreg);
        let phys = |reg: PhysReg| function.reg_text(reg);

        match *self {
            Self::SourceRewritten { old, new } => format!(
                "{} only passes on the value of {}, which suits the result's class, so {opcode} reads that.",
                part(old),
                part(new)
            ),
            Self::MoveBecameCopy { result, source, phis: 0 } => format!(
                "The value moved into {} is already in its register file, as {}, so a COPY will do.",
                virt(result),
                part(source)
            ),
            Self::MoveBecameCopy { result, source, phis } => format!(
                "On every path, the value moved into {} starts in its register file. With {} it stays there, as {}.",
                virt(result),
                counted(phis, "new PHI", "new PHIs"),
                part(source)
            ),
            Self::CopyRepeated { result, earlier } => {
                format!("{} repeats the copy that made {}, which takes its place.", virt(result), virt(earlier))
            }

            Self::NeverRead { result: Some(result) } => {
                format!("Nothing reads {}, and {opcode} has no other effect, so it goes.", function.reg_text(result))
            }
            Self::NeverRead { result: None } => {
                format!("{opcode} has no result and no effect on the code, so it goes.")
            }

            Self::SlotShared { slot, with, size } => {
                format!("{slot} is never live together with what {with} holds, so they share its {size} bytes.")
            }
            Self::SlotKept { slot, in_the_way: None } => format!("{slot} is the busiest slot on its stack, and stays."),
            Self::SlotKept { slot, in_the_way: Some(other) } => {
                format!("{slot} stays: every busier slot holds something while it is live, starting with {other}.")
            }
            Self::SlotNotFollowed { slot } => {
                format!("{slot} is not shared: {opcode} does more with it than an ordinary load or store would.")
            }

            Self::CopyExpanded { to, from, moves: 1 } => {
                format!("The copy from {} to {} is done by {opcode}.", phys(from), phys(to))
            }
            Self::CopyExpanded { to, from, moves } => format!(
                "The copy from {} to {} takes {moves} instructions{}.",
                phys(from),
                phys(to),
                if function.target.overlap(to, from) {
                    ", ordered so that each part is read before it is overwritten"
                } else {
                    ""
                }
            ),
            Self::CopyBecameKill { to, because } => format!(
                "The copy to {} becomes a KILL, which takes no instruction: {}.",
                phys(to),
                match because {
                    NeedlessCopy::ResultIsDead => "nothing reads its result",
                    NeedlessCopy::SourceIsUndefined => "its source is undefined",
                    NeedlessCopy::AlreadyInPlace => "the value is already there",
                }
            ),
            Self::CopyLeft { to, from } => {
                format!("Lanescope knows no instruction that copies {} to {}, so {opcode} stays.", phys(from), phys(to))
            }
        }
    }
}
