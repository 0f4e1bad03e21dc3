//! The decisions that passes report. Each pass has its own type of reason.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use lanescope_analysis::LaneUse;
use lanescope_mir::{Function, InstId, Reg, VReg};
use lanescope_target::LaneMask;

#[derive(Clone, Debug)]
pub struct Decision {
    /// The instruction that it is about. The decision may have removed it.
    pub at: Option<InstId>,
    pub reason: Arc<dyn Reason>,
}

/// What the views ask of any decision.
pub trait Reason: Any + Debug + Send + Sync {
    /// One word for the kind of decision. It is `bug` for what `-replay-bug` has left undone or done wrong.
    fn kind(&self) -> &'static str;

    /// The registers that it is about, the main one first.
    fn regs(&self) -> Vec<Reg>;

    /// `function` is the function after the pass, and `opcode` is that of the instruction that the decision is about.
    fn sentence(&self, function: &Function, opcode: &str) -> String;

    /// The register whose value the decision hands on, and those that take it.
    fn lineage(&self) -> Option<(VReg, &[VReg])> {
        None
    }

    /// The lanes that the decision worked from, if they are to be drawn.
    fn lane_report(&self) -> Option<LaneReport> {
        None
    }
}

impl Decision {
    /// `function` is the function after the pass, which still knows every register and instruction that it has had.
    pub fn sentence(&self, function: &Function) -> String {
        self.reason.sentence(function, self.at.map_or("the instruction", |id| function.opcode_name(id)))
    }

    /// The reason, for a caller that knows one pass's type.
    pub fn reason_as<T: Reason>(&self) -> Option<&T> {
        (&*self.reason as &dyn Any).downcast_ref()
    }
}

/// The lanes of one source of an instruction. A mask may have bits that the class lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaneReport {
    pub vreg: VReg,
    pub used: LaneMask,
    pub defined: LaneMask,
    pub missing: LaneMask,
}

impl LaneReport {
    pub fn new(vreg: VReg, LaneUse { used, defined }: LaneUse) -> Self {
        Self { vreg, used, defined, missing: used.without(defined) }
    }
}
