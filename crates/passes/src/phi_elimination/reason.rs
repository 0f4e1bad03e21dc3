//! The decisions of `phi-node-elimination`.

use lanescope_mir::{BlockId, Function, Reg, VReg};
use lanescope_pass::Reason;
use lanescope_pass::words::label;

#[derive(Clone, Debug, PartialEq)]
pub enum PhiElimination {
    EdgeSplit {
        from: BlockId,
        to: BlockId,
        between: BlockId,
        vreg: VReg,
        leaves_loop: bool,
    },
    /// `carrier` is nothing when every input is undefined.
    PhiLowered {
        result: VReg,
        carrier: Option<VReg>,
        shared: bool,
    },
}

impl Reason for PhiElimination {
    fn kind(&self) -> &'static str {
        match self {
            Self::EdgeSplit { .. } => "split",
            Self::PhiLowered { .. } => "copy",
        }
    }

    fn regs(&self) -> Vec<Reg> {
        match *self {
            Self::EdgeSplit { vreg, .. } => vec![vreg.into()],
            Self::PhiLowered { result, carrier, .. } => [result].into_iter().chain(carrier).map(Reg::from).collect(),
        }
    }

    fn sentence(&self, function: &Function, _: &str) -> String {
        let virt = |vreg: VReg| function.reg_text(vreg);
        match *self {
            Self::EdgeSplit { from, to, between, vreg, leaves_loop } => format!(
                "The edge from {} to {} gets the block {}: a copy of {} before the branch would {}.",
                label(function, from),
                label(function, to),
                label(function, between),
                virt(vreg),
                if leaves_loop { "run on every trip of the loop" } else { "overlap it on the other path" }
            ),
            Self::PhiLowered { result, carrier: None, .. } => {
                format!("Every input of the PHI for {} is undefined.", virt(result))
            }
            Self::PhiLowered { result, carrier: Some(carrier), shared: true } => {
                format!(
                    "The PHI for {} has the inputs of an earlier one, and shares its register {}.",
                    virt(result),
                    virt(carrier)
                )
            }
            Self::PhiLowered { result, carrier: Some(carrier), .. } => {
                format!(
                    "Each predecessor copies its input to {}, and {} is copied from that.",
                    virt(carrier),
                    virt(result)
                )
            }
        }
    }
}
