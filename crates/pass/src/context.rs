//! What a pass is given besides its snapshot, and where it reports.

use std::sync::Arc;

use lanescope_machine::Machine;
use lanescope_mir::InstId;

use crate::{Decision, Reason, Round};

pub struct Context<'a> {
    pub machine: &'a Machine,
    /// The registers that an allocator is to allocate.
    pub round: Round,
    pub(crate) decisions: Vec<Decision>,
    pub(crate) warnings: Vec<String>,
    listen: Listen,
    count: usize,
}

/// Which decisions are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listen {
    No,
    All,
    /// The pass stops after so many, and only the last of them is wanted.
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

impl<'a> Context<'a> {
    pub fn new(machine: &'a Machine, round: Round, listen: Listen) -> Self {
        Self { machine, round, decisions: Vec::new(), warnings: Vec::new(), listen, count: 0 }
    }

    /// Whether the next decision's reason is wanted, for a pass that must gather the facts for one before it acts.
    pub fn is_heard(&self) -> bool {
        self.listen == Listen::All || self.listen == Listen::UpTo(self.count + 1)
    }

    /// Records a decision that has been carried out. The function must be in a state fit to show.
    pub fn decide<R: Reason>(&mut self, at: impl Into<Option<InstId>>, reason: impl FnOnce() -> R) -> Progress {
        if !self.is_heard() {
            return self.decide_unheard();
        }
        self.count += 1;
        self.decisions.push(Decision { at: at.into(), reason: Arc::new(reason()) });
        if self.listen == Listen::UpTo(self.count) { Err(Halt::BudgetSpent) } else { Ok(()) }
    }

    /// Counts a decision when nobody listens, for a pass that would need its context to build the reason.
    pub fn decide_unheard(&mut self) -> Progress {
        self.count += 1;
        Ok(())
    }

    /// How many decisions the pass has made, heard or not.
    pub fn decision_count(&self) -> usize {
        self.count
    }

    /// Says what the pass has had to leave undone, whether or not anyone listens to decisions.
    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }
}
