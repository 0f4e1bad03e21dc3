//! What a pass is given besides its snapshot, and where it reports.

use std::sync::Arc;

use lanescope_analysis::Liveness;
use lanescope_machine::Machine;
use lanescope_mir::{Function, InstId};

use crate::{Allocation, Decision, Reason, Round, Snapshot};

pub struct Context<'a> {
    pub machine: &'a Machine,
    /// The registers that an allocator is to allocate.
    pub round: Round,
    pub(crate) decisions: Vec<Decision>,
    pub(crate) warnings: Vec<String>,
    listen: Listen,
    count: usize,
    inherited: Legacy,
    bequeathed: Legacy,
}

/// Which decisions are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listen {
    No,
    All,
    /// The pass stops after so many.
    UpTo(usize),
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

/// The intervals of the snapshot that a pass has just made, if it kept them up to date. They only save the next pass
/// some time: it gives the same result without them.
#[derive(Default)]
pub struct Legacy(Option<Liveness>);

impl<'a> Context<'a> {
    pub fn new(machine: &'a Machine, round: Round, listen: Listen) -> Self {
        let (decisions, warnings, inherited, bequeathed) = Default::default();
        Self { machine, round, decisions, warnings, listen, count: 0, inherited, bequeathed }
    }

    pub fn inheriting(self, inherited: Legacy) -> Self {
        Self { inherited, ..self }
    }

    pub fn take_legacy(&mut self) -> Legacy {
        std::mem::take(&mut self.bequeathed)
    }

    /// Whether reasons are wanted, for a pass that must gather the facts for one before it acts.
    pub fn is_heard(&self) -> bool {
        self.listen != Listen::No
    }

    /// Records a decision that has been carried out. The function must be in a state fit to show.
    pub fn decide<R: Reason>(&mut self, at: impl Into<Option<InstId>>, reason: impl FnOnce() -> R) -> Progress {
        self.count += 1;
        if !self.is_heard() {
            return Ok(());
        }
        self.decisions.push(Decision { at: at.into(), reason: Arc::new(reason()) });
        if self.listen == Listen::UpTo(self.count) { Err(Halt::BudgetSpent) } else { Ok(()) }
    }

    /// How many decisions the pass has made, heard or not.
    pub fn decision_count(&self) -> usize {
        self.count
    }

    /// Says what the pass has had to leave undone, whether or not anyone listens to decisions.
    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    /// [`Snapshot::with_liveness`] as the whole of a pass. `work` must recompute each register that it changes, or
    /// else the pass must drop the legacy.
    pub fn with_liveness(
        &mut self,
        snapshot: &mut Snapshot,
        work: impl FnOnce(&mut Function, &mut Liveness, &mut Allocation, &mut Self) -> Progress,
    ) -> Progress {
        let mut liveness = snapshot.prepare_liveness(self.machine, self.inherited.0.take());
        let progress = work(&mut snapshot.function, &mut liveness, &mut snapshot.allocation, self);
        snapshot.slots = Some(std::mem::take(&mut liveness.slots));
        self.bequeathed = Legacy(progress.is_ok().then_some(liveness));
        progress
    }
}
