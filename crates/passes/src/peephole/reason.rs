//! The decisions of `peephole-opt`.

use lanescope_machine::Bug;
use lanescope_mir::{Function, Reg, VReg};
use lanescope_pass::Reason;
use lanescope_pass::words::{counted, under};
use lanescope_target::SubReg;

#[derive(Clone, Debug, PartialEq)]
pub enum Rewrite {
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
    /// What `-replay-bug` has left undone.
    StoppedAtExtract {
        extract: (VReg, SubReg),
    },
}

impl Reason for Rewrite {
    fn kind(&self) -> &'static str {
        match self {
            Self::SourceRewritten { .. } => "rewrite",
            Self::MoveBecameCopy { .. } => "convert",
            Self::CopyRepeated { .. } => "erase",
            Self::StoppedAtExtract { .. } => "bug",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::SourceRewritten { new, old } => vec![new.0.into(), old.0.into()],
            Self::MoveBecameCopy { result, source, .. } => vec![result.into(), source.0.into()],
            Self::CopyRepeated { earlier, result } => vec![earlier.into(), result.into()],
            Self::StoppedAtExtract { extract } => vec![extract.0.into()],
        }
    }

    fn sentence(&self, function: &Function, opcode: &str) -> String {
        let virt = |vreg: VReg| function.reg_text(vreg);
        let part = |(vreg, sub): (VReg, SubReg)| function.part_text(vreg, sub);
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
            Self::StoppedAtExtract { extract } => {
                under(Bug::StopAtSubregExtract, format!("the walk gives up at the extract of {}", part(extract)))
            }
        }
    }
}
