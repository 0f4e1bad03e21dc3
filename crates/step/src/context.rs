//! What a pass is given besides its snapshot, and where it reports.

use lanescope_analysis::Liveness;
use lanescope_hooks::{Machine, Round};
use lanescope_mir::{Function, InstId};

use crate::{Allocation, Decision, Halt, Progress, Reason, Snapshot};

pub struct Context<'a> {
    pub machine: &'a Machine,
    /// The registers that an allocator is to allocate.
    pub round: Round,
    pub decisions: Vec<Decision>,
    budget: usize,
    inherited: Legacy,
    bequeathed: Legacy,
}

/// The intervals of the snapshot that a pass has just made, if it kept them up to date. They only save the next pass
/// some time: it gives the same result without them.
#[derive(Default)]
pub struct Legacy(Option<Liveness>);

impl<'a> Context<'a> {
    pub fn new(machine: &'a Machine, round: Round, budget: Option<usize>) -> Self {
        let (decisions, inherited, bequeathed) = Default::default();
        Self { machine, round, decisions, budget: budget.unwrap_or(usize::MAX), inherited, bequeathed }
    }

    pub fn inheriting(self, inherited: Legacy) -> Self {
        Self { inherited, ..self }
    }

    pub fn take_legacy(&mut self) -> Legacy {
        std::mem::take(&mut self.bequeathed)
    }

    /// Records a decision that has been carried out. The function must be in a state fit to show.
    pub fn decide(&mut self, at: impl Into<Option<InstId>>, reason: impl Into<Reason>) -> Progress {
        self.decisions.push(Decision { at: at.into(), reason: reason.into() });
        if self.decisions.len() < self.budget { Ok(()) } else { Err(Halt::BudgetSpent) }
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
