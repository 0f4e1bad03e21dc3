//! One function of a text on its way through the steps, and the answers to what the page asks about it.
//!
//! Step 0 is the input, and step `n` is the plan's `n`th pass. Steps run one at a time, so that the page can show the
//! first while the last are still to come.

use std::rc::Rc;
use std::sync::Arc;

use lanescope_hooks::Machine;
use lanescope_mir::{InstId, IrSection, PrintOptions, print_file};
use lanescope_step::{Decision, Snapshot};
use lanescope_target::Pack;

use crate::view::{
    self, CodeWindow, DecisionView, IntervalView, Layout, Listing, ListingKey, Location, Overview, Problem, Scene,
    Settings, StepOutcome, count_changes,
};
use crate::{Input, LoadedFunction, Outcome, Plan, Step};

/// Enough for a step and the one before it, and to step once either way without computing both again.
const SCENES_KEPT: usize = 3;

pub struct Session {
    ir: Option<IrSection>,
    machine: Machine,
    start: Snapshot,
    steps: Vec<Step>,
    /// One for each step that has run.
    outcomes: Vec<Outcome>,
    /// By step, the most recently used last.
    scenes: Vec<(usize, Rc<Scene>)>,
    listing: Option<(ListingKey, Listing)>,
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
    /// Reads the function called `name`, or else the first. Without a session, the overview's problems say why.
    pub fn open(source: &str, settings: &Settings, pack: &Arc<Pack>, name: Option<&str>) -> (Overview, Option<Self>) {
        let input = Input::read(source, &settings.options());
        let functions = &input.file.functions;
        let chosen = functions.iter().find(|function| Some(&*function.header.name) == name).or(functions.first());
        let mut overview = Overview {
            triple: input.triple().unwrap_or_default(),
            functions: functions.iter().map(|function| function.header.name.clone()).collect(),
            function_name: chosen.map(|function| function.header.name.clone()),
            problems: Problem::errors(&input.file.diagnostics, source),
            plan: None,
        };
        overview.problems.extend(input.warnings(pack).into_iter().map(Problem::warning));
        let Some(chosen) = chosen else { return (overview, None) };

        let planned = input.load(chosen, pack).map_err(|diagnostics| Problem::errors(&diagnostics, source)).and_then(
            |LoadedFunction { function, machine, .. }| match Plan::new(function, &machine, &input.options) {
                Ok(plan) => Ok((plan, machine)),
                Err(message) => Err(vec![Problem::error(message)]),
            },
        );
        match planned {
            Ok((plan, machine)) => {
                overview.plan = Some(view::Plan::of(&plan, &machine));
                let (ir, Plan { start, steps, .. }) = (input.file.ir, plan);
                (overview, Some(Self { ir, machine, start, steps, outcomes: vec![], scenes: vec![], listing: None }))
            }
            Err(problems) => {
                overview.problems.extend(problems);
                (overview, None)
            }
        }
    }

    pub fn run_step(&mut self) -> Result<StepOutcome, SessionError> {
        let (before, outcome) = match self.outcomes.len().checked_sub(1) {
            None => (&self.start, Outcome { snapshot: self.start.clone(), decisions: Vec::new(), failure: None }),
            Some(last) => {
                let before = self.result(last)?;
                let step = self.steps.get(last).ok_or(SessionError::Finished)?;
                (before, step.run(before.clone(), &self.machine, None))
            }
        };
        let failure = outcome.failure.as_ref().map(|failure| view::Failure {
            message: failure.message.clone(),
            instruction: failure.inst.map(InstId::as_u32),
        });
        let changes = failure.is_none().then(|| count_changes(&before.function, &outcome.snapshot.function));
        let decisions = outcome.decisions.len();
        self.outcomes.push(outcome);
        Ok(StepOutcome { changes: changes.unwrap_or_default(), decisions, failure })
    }

    pub fn code(&mut self, key: ListingKey, first_row: usize, row_count: usize) -> Result<CodeWindow, SessionError> {
        Ok(self.listing(key)?.window(first_row, row_count))
    }

    pub fn locate(&mut self, key: ListingKey, instructions: &[u32]) -> Result<Option<Location>, SessionError> {
        Ok(self.listing(key)?.locate(instructions))
    }

    pub fn interval(&mut self, step: usize, register: &str) -> Result<Option<IntervalView>, SessionError> {
        Ok(self.scene(step)?.interval(register))
    }

    /// A step that failed has those that it made up to then.
    pub fn decisions(&self, step: usize) -> Result<Vec<DecisionView>, SessionError> {
        let Outcome { snapshot: Snapshot { function, .. }, decisions, .. } = self.outcome(step)?;
        let view = |decision: &Decision| DecisionView {
            kind: decision.reason.kind().to_owned(),
            sentence: decision.sentence(function),
            instructions: decision.at.into_iter().map(InstId::as_u32).collect(),
            registers: decision.reason.regs().into_iter().map(|reg| function.reg_text(reg)).collect(),
        };
        Ok(decisions.iter().map(view).collect())
    }

    pub fn mir(&self, step: usize) -> Result<String, SessionError> {
        Ok(print_file(self.ir.as_ref(), [&self.result(step)?.function], PrintOptions::default()))
    }

    fn outcome(&self, step: usize) -> Result<&Outcome, SessionError> {
        self.outcomes.get(step).ok_or(SessionError::NotRun(step))
    }

    fn result(&self, step: usize) -> Result<&Snapshot, SessionError> {
        let outcome = self.outcome(step)?;
        if outcome.failure.is_some() { Err(SessionError::Failed(step)) } else { Ok(&outcome.snapshot) }
    }

    fn scene(&mut self, step: usize) -> Result<Rc<Scene>, SessionError> {
        let scene = match self.scenes.iter().position(|&(kept, _)| kept == step) {
            Some(position) => self.scenes.remove(position).1,
            None => Rc::new(Scene::new(self.result(step)?, &self.machine)),
        };
        if self.scenes.len() == SCENES_KEPT {
            self.scenes.remove(0);
        }
        self.scenes.push((step, scene.clone()));
        Ok(scene)
    }

    fn listing(&mut self, key: ListingKey) -> Result<&Listing, SessionError> {
        let listing = match self.listing.take() {
            Some((kept, listing)) if kept == key => listing,
            _ => {
                let before = if key.layout == Layout::Plain { key.step } else { key.step.saturating_sub(1) };
                Listing::new(self.scene(before)?, self.scene(key.step)?, key.layout)
            }
        };
        Ok(&self.listing.insert((key, listing)).1)
    }
}
