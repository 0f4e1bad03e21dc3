//! One function of a text on its way through the steps, and the answers to what the page asks about it.
//!
//! Step 0 is the input. Each later step is one of our passes, a dump of a log, or the second function of a pair. Steps
//! run one at a time, so that the page can show the first while the last are still to come. A dump need not wait.

mod checking;
mod compare;
mod complaints;
mod document;
mod export;
mod filecheck;
mod handover;
mod inspect;
mod lit;
mod opening;
mod recent;
mod reducing;
mod showing;
mod stages;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use lanescope_mir::IrSection;
use lanescope_target::Pack;

use crate::{Changes, Frame, Listing, Moment, Overview, Request, Scene, StepOutcome, count_changes};
use checking::Evidence;
pub use checking::{Fact, FindingView, VerdictKind, VerdictView};
pub use compare::{ComparedStep, Comparison, CostsView};
pub use document::Document;
pub use export::Reproduction;
use recent::Recent;
use reducing::Reduction;
pub use reducing::ReductionView;
use stages::{Source, Stages, Version};

pub struct Session {
    pub stages: Stages,
    pub steps_run: usize,
    /// By step, for those with findings.
    evidence: BTreeMap<usize, Evidence>,
    /// The second run of a comparison.
    pub rival: Option<Box<Session>>,
    reduction: Option<Reduction>,
    text: Rc<String>,
    request: Request,
    ir: Option<IrSection>,
    /// The flags that describe the machine and the passes' behaviour in full, without the help of a `RUN` line.
    flags: Vec<String>,
    pack: Arc<Pack>,
    scenes: Recent<Moment, Rc<Scene>>,
    listings: Recent<Frame, Rc<Listing>>,
}

/// A request that makes no sense at this point.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SessionError {
    #[error("there is no step left to run")]
    Finished,
    #[error("step {0} has not run")]
    NotRun(usize),
    #[error("step {0} failed, so it has no result")]
    Failed(usize),
}

impl Session {
    /// Without a session, the overview's problems say why. Where the pack is not yet known, read a [`Document`] first.
    pub fn start(source: &str, request: &Request, pack: &Arc<Pack>) -> (Overview, Option<Self>) {
        Document::read(source.to_owned(), request.clone(), &mut |_| {}).open(pack)
    }

    fn new(
        stages: Stages,
        ir: Option<IrSection>,
        text: Rc<String>,
        request: Request,
        flags: Vec<String>,
        pack: &Arc<Pack>,
    ) -> Self {
        let (evidence, scenes, listings) = Default::default();
        Self {
            stages,
            steps_run: 0,
            evidence,
            rival: None,
            reduction: None,
            text,
            request,
            ir,
            flags,
            pack: pack.clone(),
            scenes,
            listings,
        }
    }

    pub fn can_show(&self, step: usize) -> bool {
        step < self.steps_run
            || self.stages.list.get(step).is_some_and(|stage| matches!(stage.source, Source::Dump(..)))
    }

    pub fn run_step(&mut self) -> Result<StepOutcome, SessionError> {
        let step = self.steps_run;
        let before = self.stages.version(step.saturating_sub(1));
        let mut outcome = StepOutcome::default();
        match (self.stages.list.get(step).map(|stage| &stage.source), &self.stages.dumps) {
            // A log goes on after a dump that cannot be read.
            (Some(&Source::Dump(dump, lineage)), Some(dumps)) => {
                outcome.failure =
                    dumps.load(dump, lineage).err().map(|message| crate::Failure { message, instruction: None });
            }
            _ if before.is_err() => return Err(SessionError::Failed(step - 1)),
            (None, _) => return Err(SessionError::Finished),
            _ => self.stages.run(step)?,
        }
        self.steps_run += 1;

        if let Some(record) = &self.stages.list[step].record {
            outcome.decisions = record.decisions.len();
            outcome.failure = record.failure.as_ref().map(|failure| crate::Failure {
                message: failure.message.clone(),
                instruction: failure.inst.map(|id| record.version.lineage.publish(id)),
            });
        }
        let Ok(after) = self.stages.version(step) else { return Ok(outcome) };
        let before = before.unwrap_or(after.clone());
        if !Rc::ptr_eq(&before, &after) {
            let (old, new) = (&before.snapshot.function, &after.snapshot.function);
            let pairing = self.stages.pairing((before.lineage, old), (after.lineage, new));
            outcome.changes = count_changes(old, new, pairing.as_deref());
            if let Some(record) = &mut self.stages.list[step].record {
                record.is_idle = outcome.changes == Changes::default()
                    && outcome.decisions == 0
                    && old.jump_tables == new.jump_tables;
            }
        }
        if step == 0 || !Rc::ptr_eq(&before, &after) {
            outcome.complaints = complaints::complaints(&after);
        }
        Ok(outcome)
    }

    pub fn version_at(&self, moment: Moment) -> Result<Rc<Version>, SessionError> {
        if self.can_show(moment.step) { self.stages.version_at(moment) } else { Err(SessionError::NotRun(moment.step)) }
    }
}
