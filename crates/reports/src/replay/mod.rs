//! Makes each step of a log again with our own pass, and says whether the result is the log's.
//!
//! A dump lacks some of what `llc`'s pass knew, so a few [`inputs`] are tried for it, and a few machines. A step's
//! dump is only compared with. Of the allocator's dump the margin is read too, which shows how its input was numbered.

mod catch_up;
mod index_list;
mod inputs;
mod slots;

use std::ops::RangeInclusive;
use std::rc::Rc;

use lanescope_driver::flags::Flag;
use lanescope_driver::{Options, Record, Run, Step, Version};
use lanescope_machine::Bug;
use lanescope_pass::{Role, Snapshot};
use serde::Serialize;

use crate::difference::{Difference, correspondence};
use inputs::History;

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

/// Replays a log one step at a time, so that the page can answer questions in between.
pub struct Replayer {
    pub replayed: Vec<ReplayedStep>,
    /// The last step that has been looked at.
    reached: usize,
    rounds: Vec<Step>,
    /// With the flags that have been assumed so far.
    options: Options,
    assumed: Vec<String>,
    history: History,
}

/// Our passes on one input. Each record comes with the version that it was made from.
struct Attempt {
    records: Vec<(Rc<Version>, Record)>,
    /// Why it is not the same: a pass failed, or the code differs.
    mismatch: Option<Result<Difference, String>>,
}

impl Attempt {
    fn depth(&self) -> usize {
        match &self.mismatch {
            None => usize::MAX,
            Some(Ok(difference)) => difference.depth + 1,
            Some(Err(_)) => 0,
        }
    }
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
        }
    }

    /// Looks at the next step. Returns whether there was one.
    pub fn advance(&mut self, run: &mut Run) -> bool {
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
            self.replay_group(run, group);
        }
        true
    }

    fn replay_group(&mut self, run: &mut Run, group: RangeInclusive<usize>) {
        let ((first, last), passes) = (group.clone().into_inner(), self.passes(run, group.clone()));
        // An allocator that the log does not follow to its rewriter has no result to compare.
        let is_whole = passes.last().is_some_and(|&(step, pass)| step == last && pass.pass.role != Role::Allocator);
        if !is_whole || run.stages[first].role() == Some(Role::Rewriter) {
            return;
        }
        let (outcome, records) = self.replay(run, group, &passes);
        if run.stages[first].role() != Some(Role::Analysis) {
            self.replayed.push(outcome);
        }
        for ((step, pass), (input, record)) in passes.into_iter().zip(records) {
            run.adopt(step, pass, input, record);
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

    fn replay(
        &mut self,
        run: &Run,
        group: RangeInclusive<usize>,
        passes: &[(usize, Step)],
    ) -> (ReplayedStep, Vec<(Rc<Version>, Record)>) {
        let (first, last) = group.clone().into_inner();
        let mut outcome = ReplayedStep {
            pass: run.stages[first].name.clone(),
            steps: [first, last],
            is_same: false,
            difference: None,
            failure: None,
            caveats: Vec::new(),
            assumed: Vec::new(),
            bug: None,
        };
        let found = self
            .history
            .inputs(run, group.clone())
            .and_then(|inputs| Ok((inputs, run.version(last).map_err(|error| error.to_string())?)));
        let (inputs, dump) = match found {
            Ok(found) => found,
            Err(cause) => return (ReplayedStep { failure: Some(cause), ..outcome }, Vec::new()),
        };
        let best_under = |options: &Options| {
            let mut best: Option<Attempt> = None;
            for input in &inputs {
                let attempt = attempt(run, input, options, passes, &dump);
                if best.as_ref().is_none_or(|best| attempt.depth() > best.depth()) {
                    best = Some(attempt);
                }
                if best.as_ref().is_some_and(|best| best.mismatch.is_none()) {
                    break;
                }
            }
            best.expect("there is an input")
        };
        let with = |flag: &Flag| {
            let mut options = self.options.clone();
            options.add(flag.clone()).expect("these flags are our own");
            options
        };

        let mut best = best_under(&self.options);
        if best.mismatch.is_some() {
            let guesses = unknowns(&self.options, &inputs[0], dump.snapshot.slots.is_some());
            let fitting = guesses
                .into_iter()
                .map(|flag| (best_under(&with(&flag)), flag))
                .find(|(attempt, _)| attempt.mismatch.is_none());
            if let Some((attempt, flag)) = fitting {
                (best, self.options) = (attempt, with(&flag));
                self.assumed.push(flag.to_string());
            } else if let Some((attempt, bug)) = known_bug(&best, |flag| best_under(&with(flag))) {
                let info = bug.info();
                (best, outcome.bug) =
                    (attempt, Some(KnownBug { name: info.name.to_owned(), summary: info.summary.to_owned() }));
            }
        }

        outcome.assumed = self.assumed.clone();
        match best.mismatch {
            None => outcome.is_same = true,
            Some(Ok(difference)) => outcome.difference = Some(difference),
            Some(Err(failure)) => outcome.failure = Some(failure),
        }
        if !outcome.is_same {
            outcome.caveats.extend(run.caveat_of(passes[0].1, &inputs[0]).map(str::to_owned));
            outcome.caveats.extend(best.records.iter().flat_map(|(_, record)| record.warnings.iter().cloned()));
        }
        let result = if outcome.is_same { best.records.last() } else { None };
        self.history.go_on_from(run, last, result.map(|(_, record)| record.version.clone()));
        (outcome, best.records)
    }
}

fn attempt(run: &Run, input: &Version, options: &Options, passes: &[(usize, Step)], dump: &Version) -> Attempt {
    let mut machine = options.machine(input.function());
    // The intervals that a log prints may have shown that lanes are tracked.
    if options.machine.sub_reg_liveness.is_none() {
        machine.sub_reg_liveness |= input.machine.sub_reg_liveness;
    }
    let mut version = Rc::new(Version::made(Snapshot::clone(&input.snapshot), machine.into(), input.lineage));
    let mut records = Vec::new();
    for &(_, pass) in passes {
        let record = run.try_pass(pass, version.clone());
        let (result, failure) =
            (record.version.clone(), record.failure.as_ref().map(|failure| failure.message.clone()));
        records.push((std::mem::replace(&mut version, result), record));
        if let Some(failure) = failure {
            return Attempt { records, mismatch: Some(Err(format!("our pass stops: {failure}"))) };
        }
    }
    Attempt { records, mismatch: correspondence(dump.function(), version.function()).err().map(Ok) }
}

/// The flags that `llc` may have had, of which neither the user nor the log says anything.
fn unknowns(options: &Options, input: &Version, has_intervals: bool) -> Vec<Flag> {
    let mut flags = Vec::new();
    if options.flag("frame-pointer").is_none() && input.function().header.ir.attribute("frame-pointer").is_none() {
        flags.push(Flag::new("frame-pointer", "all"));
    }
    if has_intervals && options.machine.sub_reg_liveness.is_none() {
        flags.push(Flag::new("enable-subreg-liveness", &(!input.machine.sub_reg_liveness).to_string()));
    }
    flags
}

/// The bug with which the step is the same. One attempt with all of them tells whether any matters here.
fn known_bug(without: &Attempt, attempt_with: impl Fn(&Flag) -> Attempt) -> Option<(Attempt, Bug)> {
    let names: Vec<_> = Bug::ALL.iter().map(|bug| bug.info().name).collect();
    if attempt_with(&Flag::new("replay-bug", &names.join(","))).mismatch == without.mismatch {
        return None;
    }
    let attempts = Bug::ALL.iter().map(|&bug| (attempt_with(&Flag::new("replay-bug", bug.info().name)), bug));
    attempts.into_iter().find(|(attempt, _)| attempt.mismatch.is_none())
}
