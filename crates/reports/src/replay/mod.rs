//! Makes each step of a log again with our own pass, and says whether the result is the log's.
//!
//! A dump lacks some of what `llc`'s pass knew, so a few [`inputs`] are tried for it, and a few machines. A step's
//! dump is only compared with. Of the allocator's dump the margin is read too, which shows how its input was numbered.

mod catch_up;
mod index_list;
mod inputs;
mod search;
mod slots;

use std::ops::RangeInclusive;

use lanescope_driver::{Options, Run, Step, Version};
use lanescope_pass::Role;
use serde::Serialize;

use crate::difference::{Difference, correspondence};
use inputs::History;
use search::{Found, Search};

/// Passes of `llc` that print a dump and cannot change the code.
const ONLY_REPORTING: [&str; 2] = ["stack-frame-layout", "machineverifier"];

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ReplayedStep {
    /// The step's name. An allocator stands for its rewriter too.
    pub pass: String,
    /// The places in the run of the first and the last step that it covers.
    pub steps: [usize; 2],
    pub is_same: bool,
    /// The line of the log, and then ours. The decisions from there on are ours, and may not be `llc`'s.
    pub difference: Option<Difference>,
    /// Why it is not the same, if no line differs.
    pub failure: Option<String>,
    /// For a step that is not the same, what our pass is known to leave undone here.
    pub caveats: Vec<String>,
    /// The flags that the log does not show, and without which the step is not the same.
    pub assumed: Vec<String>,
    /// Set if it is the same only with a known bug of LLVM's.
    pub bug: Option<KnownBug>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct KnownBug {
    /// The value of `-replay-bug`.
    pub name: String,
    pub summary: String,
}

/// Replays each step whose pass we have. If the run has a need for decisions, those steps get our pass's record.
pub fn replay(run: &mut Run) -> Vec<ReplayedStep> {
    let mut replayer = Replayer::new(run);
    while replayer.advance(run) {}
    replayer.replayed
}

/// Whether the dump of a pass that cannot change the code differs from the one before it.
fn is_impossible(run: &Run, step: usize) -> bool {
    let differs = |before: &Version, after: &Version| {
        !std::ptr::eq(before, after) && correspondence(before.function(), after.function()).is_err()
    };
    ONLY_REPORTING.contains(&&*run.stages[step].pass)
        && matches!((run.version(step - 1), run.version(step)), (Ok(before), Ok(after)) if differs(&before, &after))
}

/// Replays a log a little at a time, so that the page can answer questions in between.
pub struct Replayer {
    pub replayed: Vec<ReplayedStep>,
    /// The last step that has been looked at.
    reached: usize,
    rounds: Vec<Step>,
    /// With the flags that have been assumed so far.
    options: Options,
    assumed: Vec<String>,
    history: History,
    /// For the group that ends with the step that has been reached.
    search: Option<Search>,
}

impl Replayer {
    pub fn new(run: &Run) -> Self {
        Self {
            replayed: Vec::new(),
            reached: 0,
            rounds: run.rounds(),
            options: run.options.clone(),
            assumed: Vec::new(),
            history: History::default(),
            search: None,
        }
    }

    /// Makes the next trial, or looks at the next step. Returns whether there was anything left to do.
    pub fn advance(&mut self, run: &mut Run) -> bool {
        if let Some(mut search) = self.search.take() {
            match search.advance(run) {
                Some(found) => self.finish_group(run, search, found),
                None => self.search = Some(search),
            }
            return true;
        }
        let last = self.reached + 1;
        if last == run.stages.len() {
            return false;
        }
        self.reached = last;
        // Such a log has been edited, and it is not known which of its dumps is llc's.
        if is_impossible(run, last) {
            for step in self.replayed.iter_mut().filter(|step| step.is_same) {
                step.is_same = false;
                step.failure = Some(format!("the log has been edited: {} changes the code", run.stages[last].name));
            }
        }
        let group = run.group_of(last);
        if run.stages[last].is_dump() && *group.end() == last {
            self.start_group(run, group);
        }
        true
    }

    fn start_group(&mut self, run: &Run, group: RangeInclusive<usize>) {
        let ((first, last), passes) = (group.clone().into_inner(), self.passes(run, group.clone()));
        // An allocator that the log does not follow to its rewriter has no result to compare.
        let is_whole = passes.last().is_some_and(|&(step, pass)| step == last && pass.pass.role != Role::Allocator);
        if !is_whole || run.stages[first].role() == Some(Role::Rewriter) {
            return;
        }
        let inputs = self.history.inputs(run, group);
        match inputs.and_then(|inputs| Ok((inputs, run.version(last).map_err(|error| error.to_string())?))) {
            Ok((inputs, dump)) => self.search = Some(Search::new(passes, inputs, dump, self.options.clone())),
            Err(cause) => self.report(run, ReplayedStep { failure: Some(cause), ..self.blank_outcome(run) }),
        }
    }

    fn finish_group(&mut self, run: &mut Run, mut search: Search, Found { trial, mismatch, bug }: Found) {
        let (mut outcome, records) = (self.blank_outcome(run), search.records(run, &trial));
        if let Some(info) = bug.map(|bug| bug.info()) {
            outcome.bug = Some(KnownBug { name: info.name.to_owned(), summary: info.summary.to_owned() });
        } else if let Some(flag) = &trial.flag {
            self.options = search.options_of(&trial);
            self.assumed.push(flag.to_string());
        }
        outcome.assumed = self.assumed.clone();
        match mismatch {
            None => outcome.is_same = true,
            Some(Ok(difference)) => outcome.difference = Some(difference),
            Some(Err(failure)) => outcome.failure = Some(failure),
        }
        if !outcome.is_same {
            outcome.caveats.extend(run.caveat_of(search.passes[0].1, &search.inputs[0]).map(str::to_owned));
            outcome.caveats.extend(records.iter().flat_map(|(_, record)| record.warnings.iter().cloned()));
        }
        let result = if outcome.is_same { records.last() } else { None };
        self.history.go_on_from(run, self.reached, result.map(|(_, record)| record.version.clone()));
        self.report(run, outcome);
        for ((step, pass), (input, record)) in search.passes.into_iter().zip(records) {
            run.adopt(step, pass, input, record);
        }
    }

    /// For the group that has been reached.
    fn blank_outcome(&self, run: &Run) -> ReplayedStep {
        let (first, last) = run.group_of(self.reached).into_inner();
        ReplayedStep {
            pass: run.stages[first].name.clone(),
            steps: [first, last],
            is_same: false,
            difference: None,
            failure: None,
            caveats: Vec::new(),
            assumed: Vec::new(),
            bug: None,
        }
    }

    fn report(&mut self, run: &Run, outcome: ReplayedStep) {
        if run.stages[outcome.steps[0]].role() != Some(Role::Analysis) {
            self.replayed.push(outcome);
        }
    }

    /// Ours for each step of the group that we have.
    fn passes(&self, run: &Run, group: RangeInclusive<usize>) -> Vec<(usize, Step)> {
        let allocators: Vec<_> = (0..run.stages.len()).filter(|&step| run.stages[step].is_allocator()).collect();
        // A log may have rounds that allocate nothing, before those that our pipeline has.
        let extra = allocators.len().saturating_sub(self.rounds.len());
        let ours = |step: usize| {
            let stage = &run.stages[step];
            let mut pass = Step::new(stage.our_pass?);
            if stage.is_allocator() || stage.writes_registers() {
                let place = allocators.iter().rposition(|&allocator| allocator <= step)?;
                pass.round = self.rounds.get(place.checked_sub(extra)?)?.round;
            }
            Some((step, pass))
        };
        group.filter_map(ours).collect()
    }
}
