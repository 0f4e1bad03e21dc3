//! Makes a function smaller while it stays valid and the same finding remains.
//!
//! Every kind of cut is tried on all its places at once, then on each half of them, each quarter, and so on, until no
//! single one is accepted. No kind gets to short runs before all have had the long ones, and the runs are long again
//! whenever the function has halved. So few attempts are made while it is large.
//!
//! The work comes one attempt at a time, so that a caller can show progress and stop.

mod cuts;
mod subject;

use std::fmt;

use lanescope_driver::flags::{Flag, selects_passes};
use lanescope_driver::{Options, Run};
use lanescope_mir::Function;
use lanescope_reports::{Link, export};

use cuts::Cut;
pub use cuts::Undefined;
pub use subject::{Origin, Subject, Test};
use subject::{Places, Symptom};

pub const NOTHING_TO_REDUCE: &str = "the checker has no finding, so there is nothing to reduce";

pub struct Reducer {
    subject: Subject,
    /// Nothing where the caller's test decides.
    symptom: Option<Symptom>,
    /// How many attempts are made at once, each on a thread of its own.
    width: usize,
    cuts: Vec<Cut>,
    /// The cuts that have failed at each single place of the present subject.
    exhausted: Vec<Cut>,
    /// Into how many runs each cut's places are divided, and the size when that was last 1.
    runs: usize,
    size_at_restart: usize,
    /// The position among `cuts` of the next to be swept.
    turn: usize,
    sweep: Option<Sweep>,
    progress: Progress,
}

/// One cut on its way through the subject.
struct Sweep {
    cut: Cut,
    places: Vec<Places>,
    run_length: usize,
    next: usize,
    has_shrunk: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub attempts: usize,
    pub instructions: usize,
    pub started_with: usize,
}

impl fmt::Display for Progress {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "reduced from {} instructions to {} in {} attempts",
            self.started_with, self.instructions, self.attempts
        )
    }
}

impl Reducer {
    /// A step of ours is run again on each smaller function, and any other is reduced as a pair. The run must have kept
    /// its versions. Fails, saying why, if the step has no finding.
    pub fn of_step(run: &Run, step: usize) -> Result<Self, String> {
        let function = |step: usize| {
            run.version(step).map(|version| version.function().clone()).map_err(|error| error.to_string())
        };
        let first = *run.group_of(step).start().max(&1);
        let run_from = |first: usize| {
            let subject = Subject::Run { function: function(first - 1)?, options: options_for(run, first, step)? };
            Self::new(subject)
        };
        // The step's own input is the better start, but it lacks what earlier passes left beside the code.
        if run.stages[step].is_ours()
            && let Ok(reducer) = run_from(first).or_else(|_| run_from(1))
        {
            return Ok(reducer);
        }
        let (before, after, options) = (function(first - 1)?, function(step)?, run.options.clone());
        let passes = run.passes_in(first..=step).into_iter().map(str::to_owned).collect();
        Self::new(Subject::Pair {
            before,
            after,
            options,
            origin: Origin { passes, is_in_log: run.stages[step].is_dump() },
        })
    }

    /// Fails, saying why, if the subject has no finding.
    pub fn new(subject: Subject) -> Result<Self, String> {
        let symptom = subject.symptom()?.ok_or(NOTHING_TO_REDUCE)?;
        Ok(Self::start(subject, Some(symptom), Undefined::Allowed, 1))
    }

    /// Keeps each smaller function that is valid and passes `test`, as `function` must.
    pub fn with_test(function: Function, options: Options, test: Test, undefined: Undefined, width: usize) -> Self {
        Self::start(Subject::Tested { function, options, test }, None, undefined, width)
    }

    fn start(subject: Subject, symptom: Option<Symptom>, undefined: Undefined, width: usize) -> Self {
        let size = subject.size();
        let progress = Progress { attempts: 0, instructions: size, started_with: size };
        let cuts = Cut::all(undefined, matches!(subject, Subject::Pair { .. }));
        let (exhausted, sweep) = (Vec::new(), None);
        Self { subject, symptom, width, cuts, exhausted, runs: 1, size_at_restart: size, turn: 0, sweep, progress }
    }

    /// The smallest so far.
    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    /// The smallest so far: of a pair, the one before the step.
    pub fn function(&self) -> &Function {
        self.subject.function()
    }

    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// The smallest so far as a new input, for the step of the run that it started from.
    pub fn case(&self, run: &Run, step: usize) -> Link {
        let mut texts = self.subject.texts(run.ir()).into_iter();
        let source = texts.next().expect("a subject has a function");
        match (&self.subject, texts.next()) {
            (Subject::Run { options, .. } | Subject::Tested { options, .. }, _) => {
                let selection = options.flags.iter().filter(|flag| selects_passes(flag)).cloned();
                let flags = options.machine_flags().into_iter().chain(selection).map(|flag| flag.to_string()).collect();
                Link { source, flags, pass: Some(run.stages[step].name.clone()), ..Link::default() }
            }
            (Subject::Pair { .. }, after) => export::pair(run, step, source, after.expect("a pair has two")),
        }
    }

    /// Makes one attempt, or one on each thread, and says whether there are more to make.
    pub fn advance(&mut self) -> bool {
        let Some(mut sweep) = self.sweep.take().or_else(|| self.next_sweep()) else { return false };
        let batch: Vec<_> = sweep.places[sweep.next..].chunks(sweep.run_length).take(self.width).collect();
        // Only the first success counts, so that the result does not depend on the width.
        for outcome in self.attempt(sweep.cut, &batch) {
            self.progress.attempts += 1;
            let Some(smaller) = outcome else {
                sweep.next += sweep.run_length;
                continue;
            };
            (self.progress.instructions, self.subject, sweep.has_shrunk) = (smaller.size(), smaller, true);
            sweep.places = self.subject.places(sweep.cut);
            self.exhausted.clear();
            break;
        }
        if sweep.next < sweep.places.len() {
            self.sweep = Some(sweep);
        } else if sweep.run_length == 1 && !sweep.has_shrunk {
            self.exhausted.push(sweep.cut);
        }
        true
    }

    fn next_sweep(&mut self) -> Option<Sweep> {
        while self.exhausted.len() < self.cuts.len() {
            if 2 * self.progress.instructions < self.size_at_restart {
                (self.turn, self.runs, self.size_at_restart) = (0, 1, self.progress.instructions);
            } else if self.turn == self.cuts.len() {
                (self.turn, self.runs) = (0, self.runs.saturating_mul(2));
            }
            let cut = self.cuts[self.turn];
            self.turn += 1;
            if self.exhausted.contains(&cut) {
                continue;
            }
            let places = self.subject.places(cut);
            if !places.is_empty() {
                let run_length = places.len().div_ceil(self.runs);
                return Some(Sweep { cut, places, run_length, next: 0, has_shrunk: false });
            }
            self.exhausted.push(cut);
        }
        None
    }

    /// For each run of places, the smaller subject if it still shows the symptom.
    fn attempt(&self, cut: Cut, batch: &[&[Places]]) -> Vec<Option<Subject>> {
        let attempt = |run| self.subject.after_cut(cut, run).filter(|smaller| smaller.shows(self.symptom.as_ref()));
        if let [only] = batch {
            return vec![attempt(only)];
        }
        std::thread::scope(|scope| {
            let threads: Vec<_> = batch.iter().map(|&run| scope.spawn(move || attempt(run))).collect();
            threads.into_iter().map(|thread| thread.join().expect("an attempt does not panic")).collect()
        })
    }
}

/// The options under which our passes take the run's steps from `first` to `last`.
fn options_for(run: &Run, first: usize, last: usize) -> Result<Options, String> {
    let mut flags = run.options.machine_flags();
    if run.options.pipeline.run_passes.is_empty() {
        flags.extend([
            Flag::new("start-before", &run.stages[first].name),
            Flag::new("stop-after", &run.stages[last].name),
        ]);
    } else {
        let names: Vec<_> = run.stages[first..=last].iter().map(|stage| &*stage.pass).collect();
        flags.push(Flag::new("run-pass", &names.join(",")));
    }
    flags.extend(run.options.unfollowed.iter().map(|name| Flag::new("ignore", name)));
    Options::new(flags)
}
