//! A [`Run`] with what the page keeps beside it, and the answers to what the page asks about it.

mod checking;
mod compare;
mod complaints;
mod inspect;
mod pairings;
mod reducing;
mod reports;
mod schedule;
mod showing;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use lanescope_driver::verdicts::Judgement;
use lanescope_driver::{Document, Moment, Needs, Recent, Request, Run, RunError};
use lanescope_reports::replay::Replayer;
use lanescope_target::Pack;

use crate::{Failure, Frame, Listing, Overview, Scene, StepOutcome, WarningView, count_changes};
pub use checking::{Fact, FindingView, VerdictKind, VerdictView};
pub use compare::{ComparedStep, Comparison, CostsView, OtherFinding};
use pairings::Pairings;
use reducing::Reduction;
pub use reducing::ReductionView;
pub use reports::Replay;
pub use schedule::Schedule;

pub struct Session {
    pub document: Document,
    pub run: Run,
    /// The second run of a comparison.
    pub other: Option<Box<Session>>,
    /// Where two logs are compared, the one that `other` is to be made from.
    old_log: Option<Document>,
    pairings: Pairings,
    /// By step, for those with findings.
    faults: BTreeMap<usize, Judgement>,
    reduction: Option<Reduction>,
    replayer: Option<Replayer>,
    scenes: Recent<Moment, Rc<Scene>>,
    listings: Recent<Frame, Rc<Listing>>,
}

impl Session {
    /// Opens the request's function. Without a session, the overview's problems say why.
    pub fn open(document: Document, pack: &Arc<Pack>) -> (Overview, Option<Self>) {
        if let Some([old, new]) = document.two_logs() {
            return Self::open_new_log(old, new, pack);
        }
        Self::open_for(document, pack, Needs::EVERYTHING)
    }

    fn open_for(document: Document, pack: &Arc<Pack>, needs: Needs) -> (Overview, Option<Self>) {
        let (remarks, run) = document.open(document.requested_function(), pack, needs);
        let overview = Overview::new(&document, pack, remarks, run.as_ref());
        let session = run.map(|run| {
            let (other, old_log, pairings, faults, reduction, replayer, scenes, listings) = Default::default();
            Self { document, run, other, old_log, pairings, faults, reduction, replayer, scenes, listings }
        });
        (overview, session)
    }

    fn open_new_log(old: Document, new: Document, pack: &Arc<Pack>) -> (Overview, Option<Self>) {
        let (mut overview, session) = Self::open(new, pack);
        let problems = overview.problems.iter_mut().map(|problem| &mut problem.place);
        for place in problems.chain(overview.notes.iter_mut().map(|note| &mut note.place)).flatten() {
            place.is_in_after = true;
        }
        if let Some(plan) = &mut overview.plan {
            plan.compares_logs = true;
        }
        (overview, session.map(|session| Self { old_log: Some(old), ..session }))
    }

    /// Reads the text and opens it, for a caller that knows its pack already.
    pub fn start(source: &str, request: &Request, pack: &Arc<Pack>) -> (Overview, Option<Self>) {
        Self::open(Document::read(source.to_owned(), request.clone(), &mut |_| {}), pack)
    }

    pub fn run_step(&mut self) -> Result<StepOutcome, RunError> {
        let step = self.run.advance()?;
        let mut outcome = StepOutcome::default();
        if let Some(record) = &self.run.stages[step].record {
            outcome.decisions = record.decisions.len();
            let warning = |message: &String| WarningView { message: message.clone(), instruction: None };
            outcome.warnings = record.warnings.iter().map(warning).collect();
            outcome.failure = self.run.failure(step).map(|failure| Failure {
                message: failure.message.clone(),
                instruction: failure.inst.map(|id| record.version.lineage.publish(id)),
            });
        }
        if step == 0 {
            outcome.warnings = self.warning_views(0, &self.run.input_warnings());
        }
        let before = self.run.version(step.saturating_sub(1));
        let after = match self.run.version(step) {
            Ok(after) => after,
            // A log goes on after a dump that cannot be read.
            Err(error @ RunError::Unreadable(_)) => {
                return Ok(StepOutcome {
                    failure: Some(Failure { message: error.to_string(), instruction: None }),
                    ..outcome
                });
            }
            Err(_) => return Ok(outcome),
        };
        let before = before.unwrap_or(after.clone());
        if !Arc::ptr_eq(&before, &after) {
            let (old, new) = (before.function(), after.function());
            let pairing = self.pairings.between((before.lineage, old), (after.lineage, new));
            outcome.changes = count_changes(old, new, pairing.as_deref());
        }
        if step == 0 || !Arc::ptr_eq(&before, &after) {
            outcome.complaints = complaints::complaints(&after);
        }
        Ok(outcome)
    }
}
