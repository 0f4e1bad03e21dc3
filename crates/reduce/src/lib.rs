//! Makes a function smaller while it stays valid and the same finding remains.
//!
//! Each kind of cut is tried on ever shorter runs of the function's blocks or instructions, and the whole is repeated
//! until none is accepted. The work comes one attempt at a time, so that a caller can show progress and stop.

mod cuts;
mod subject;

use std::fmt;

use lanescope_driver::flags::{Flag, selects_passes};
use lanescope_driver::{Options, Run};
use lanescope_mir::Function;
use lanescope_reports::{Link, export};

use cuts::Cut;
use subject::Symptom;
pub use subject::{Origin, Subject, Test};

pub const NOTHING_TO_REDUCE: &str = "the checker has no finding, so there is nothing to reduce";

pub struct Reducer {
    subject: Subject,
    /// Nothing where the caller's test decides.
    symptom: Option<Symptom>,
    /// How many attempts are made at once, each on a thread of its own.
    width: usize,
    /// The kind of cut being tried, on how many places at once, and the first of them.
    cut: usize,
    run: usize,
    next: usize,
    has_shrunk: bool,
    progress: Progress,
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
        Ok(Self::start(subject, Some(symptom), 1))
    }

    /// Keeps each smaller function that is valid and passes `test`, as `function` must.
    pub fn with_test(function: Function, options: Options, test: Test, width: usize) -> Self {
        Self::start(Subject::Tested { function, options, test }, None, width)
    }

    fn start(subject: Subject, symptom: Option<Symptom>, width: usize) -> Self {
        let size = subject.size();
        let progress = Progress { attempts: 0, instructions: size, started_with: size };
        Self { subject, symptom, width, cut: 0, run: usize::MAX, next: 0, has_shrunk: false, progress }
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
        loop {
            let Some(&cut) = Cut::ALL.get(self.cut) else {
                if !std::mem::take(&mut self.has_shrunk) {
                    return false;
                }
                self.cut = 0;
                continue;
            };
            let places = self.subject.places(cut);
            self.run = self.run.min(places.len().div_ceil(2)).max(1);
            if self.next >= places.len() {
                (self.cut, self.run, self.next) =
                    if self.run == 1 { (self.cut + 1, usize::MAX, 0) } else { (self.cut, self.run / 2, 0) };
                continue;
            }
            let batch: Vec<_> = places[self.next..].chunks(self.run).take(self.width).collect();
            let attempt =
                |chosen| self.subject.after_cut(cut, chosen).filter(|smaller| smaller.shows(self.symptom.as_ref()));
            let outcomes: Vec<_> = match batch[..] {
                [only] => vec![attempt(only)],
                _ => std::thread::scope(|scope| {
                    let threads: Vec<_> = batch.iter().map(|&chosen| scope.spawn(move || attempt(chosen))).collect();
                    threads.into_iter().map(|thread| thread.join().expect("an attempt does not panic")).collect()
                }),
            };
            // Only the first success counts, so that the result does not depend on the width.
            for outcome in outcomes {
                self.progress.attempts += 1;
                let Some(smaller) = outcome else {
                    self.next += self.run;
                    continue;
                };
                (self.progress.instructions, self.subject, self.has_shrunk) = (smaller.size(), smaller, true);
                break;
            }
            return true;
        }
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
