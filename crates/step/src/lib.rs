//! What every pass has in common.
//!
//! A pass changes a [`Snapshot`], deterministically, and tells its [`Context`] of each [`Decision`] once it has acted
//! on it. The context may answer that the budget is spent, and the pass then stops where it is. So the state after
//! decision *k* is just the pass run again with a budget of *k*.

mod allocation;
mod branch_folding;
mod combining;
mod context;
mod copy_propagation;
mod decision;
mod explain;
mod fast;
mod omission;
mod snapshot;
mod tidying;

use lanescope_mir::InstId;

pub use allocation::{AllocationReason, Choice, Interference, Obstacle, SplitKind};
pub use branch_folding::{BranchFolding, FixedBlocks, MergeGain, Placement, Reversal};
pub use combining::{Combine, Logic};
pub use context::{Context, Legacy};
pub use copy_propagation::{CopyPropagation, ValueEnd};
pub use decision::{CommuteReason, Decision, JoinObstacle, LaneReport, Reason};
pub use fast::{FastChoice, ReloadCause};
pub use omission::Omission;
pub use snapshot::{Allocation, Snapshot};
pub use tidying::{NeedlessCopy, Tidying};

pub struct Pass {
    /// As `llc` spells it.
    pub name: &'static str,
    /// What it does, in a sentence.
    pub summary: &'static str,
    pub needs: Form,
    pub run: fn(&mut Snapshot, &mut Context) -> Progress,
}

impl Pass {
    /// Whether `llc-22` has a pass of this name.
    pub fn is_in_llc(&self) -> bool {
        !matches!(self.name, "generic-combiner" | "renumber-slot-indexes" | "aarch64-srlt-define-superregs")
    }
}

/// What a pass assumes of its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Any function that verifies, generic MIR included.
    Any,
    /// Every virtual register has a class.
    Selected,
    /// Selected, and in SSA form.
    Ssa,
    /// Selected, and without PHIs.
    NoPhis,
    /// Without PHIs, and each tied source is its result's register.
    TwoAddress,
}

pub type Progress = Result<(), Halt>;

/// Why a pass stopped early.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    BudgetSpent,
    Failed(Failure),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub inst: Option<InstId>,
    pub message: String,
}

impl Halt {
    pub fn failed(inst: Option<InstId>, message: String) -> Self {
        Self::Failed(Failure { inst, message })
    }
}
