//! Looks for the input and the flag with which our passes make one step of a log.
//!
//! A step that is not the same takes a score of trials, each as long as the pass. Each thread makes one at a time, so
//! that the page can answer questions in between.

use std::sync::Arc;

use lanescope_driver::flags::Flag;
use lanescope_driver::{Options, Record, Run, Step, Version};
use lanescope_machine::Bug;
use lanescope_pass::{Listen, Snapshot};

use crate::difference::{Difference, correspondence};
use crate::parallel;

pub struct Search {
    /// Each with the step of the run that it stands for.
    pub passes: Vec<(usize, Step)>,
    /// The likeliest first.
    pub inputs: Vec<Version>,
    dump: Arc<Version>,
    options: Options,
    tried: Vec<(Trial, Mismatch)>,
    /// The records of one trial, where they are all that the run needs.
    kept: Option<(Trial, Records)>,
}

/// Our passes on one of the inputs, perhaps with one more flag.
#[derive(Clone, PartialEq)]
pub struct Trial {
    input: usize,
    pub flag: Option<Flag>,
}

/// Why a trial's result is not the dump: the code differs, or a pass failed.
pub type Mismatch = Option<Result<Difference, String>>;

/// Each record comes with the version that it was made from.
pub type Records = Vec<(Arc<Version>, Record)>;

/// The trial that is the same, or else the one that came closest without a flag.
pub struct Found {
    pub trial: Trial,
    pub mismatch: Mismatch,
    /// Set if the trial's flag replays it.
    pub bug: Option<Bug>,
}

/// A trial that has to be made before more can be said.
struct Untried(Trial);

impl Search {
    pub fn new(passes: Vec<(usize, Step)>, inputs: Vec<Version>, dump: Arc<Version>, options: Options) -> Self {
        Self { passes, inputs, dump, options, tried: Vec::new(), kept: None }
    }

    /// Makes more trials, unless those so far are enough.
    pub fn advance(&mut self, run: &Run) -> Option<Found> {
        let next = match self.conclude() {
            Ok(found) => return Some(found),
            Err(Untried(trial)) => trial,
        };
        // The first trial is nearly always the one that is shown. The reasons of the others would go unread.
        let is_first = self.tried.is_empty();
        let (listen, count) = if is_first { (run.listen(), 1) } else { (Listen::No, parallel::threads()) };
        let others = self.usual_trials().filter(|trial| *trial != next && self.outcome(trial).is_none());
        let trials: Vec<_> = std::iter::once(next.clone()).chain(others).take(count).collect();
        let outcomes = parallel::map(&trials, |trial| self.make(run, trial, listen));
        for (trial, (records, mismatch)) in trials.into_iter().zip(outcomes) {
            if trial == next && (is_first || mismatch.is_none() && listen == run.listen()) {
                self.kept = Some((trial.clone(), records));
            }
            self.tried.push((trial, mismatch));
        }
        None
    }

    /// With decisions, if the run has a need for them.
    pub fn records(&mut self, run: &Run, trial: &Trial) -> Records {
        match self.kept.take() {
            Some((kept, records)) if kept == *trial => records,
            _ => self.make(run, trial, run.listen()).0,
        }
    }

    /// Those that the trial is made under.
    pub fn options_of(&self, trial: &Trial) -> Options {
        let mut options = self.options.clone();
        if let Some(flag) = &trial.flag {
            options.add(flag.clone()).expect("these flags are our own");
        }
        options
    }

    fn conclude(&self) -> Result<Found, Untried> {
        let plain = self.best_under(None)?;
        if plain.mismatch.is_none() {
            return Ok(plain);
        }
        for flag in self.unknown_flags() {
            let guessed = self.best_under(Some(flag))?;
            if guessed.mismatch.is_none() {
                return Ok(guessed);
            }
        }
        // One attempt with all the bugs tells whether any matters here.
        if self.best_under(Some(all_bugs()))?.mismatch != plain.mismatch {
            for &bug in Bug::ALL.iter() {
                let replayed = self.best_under(Some(Flag::new("replay-bug", bug.info().name)))?;
                if replayed.mismatch.is_none() {
                    return Ok(Found { bug: Some(bug), ..replayed });
                }
            }
        }
        Ok(plain)
    }

    /// The first input that is the same, or else the one whose result stays alike for longest.
    fn best_under(&self, flag: Option<Flag>) -> Result<Found, Untried> {
        let mut best: Option<Found> = None;
        for input in 0..self.inputs.len() {
            let trial = Trial { input, flag: flag.clone() };
            let Some(mismatch) = self.outcome(&trial) else { return Err(Untried(trial)) };
            if best.as_ref().is_none_or(|best| depth(mismatch) > depth(&best.mismatch)) {
                best = Some(Found { trial, mismatch: mismatch.clone(), bug: None });
            }
            if mismatch.is_none() {
                break;
            }
        }
        Ok(best.expect("there is an input"))
    }

    fn outcome(&self, trial: &Trial) -> Option<&Mismatch> {
        self.tried.iter().find(|(tried, _)| tried == trial).map(|(_, mismatch)| mismatch)
    }

    /// Those that any step which is not the same goes through, in order.
    fn usual_trials(&self) -> impl Iterator<Item = Trial> {
        let flags = [None].into_iter().chain(self.unknown_flags().into_iter().chain([all_bugs()]).map(Some));
        flags.flat_map(|flag| (0..self.inputs.len()).map(move |input| Trial { input, flag: flag.clone() }))
    }

    /// The flags that `llc` may have had, of which neither the user nor the log says anything.
    fn unknown_flags(&self) -> Vec<Flag> {
        let (options, input, mut flags) = (&self.options, &self.inputs[0], Vec::new());
        if options.flag("frame-pointer").is_none() && input.function().header.ir.attribute("frame-pointer").is_none() {
            flags.push(Flag::new("frame-pointer", "all"));
        }
        if self.dump.snapshot.slots.is_some() && !options.says_whether_lanes_are_tracked() {
            flags.push(Flag::new("enable-subreg-liveness", &(!input.machine.sub_reg_liveness).to_string()));
        }
        flags
    }

    fn make(&self, run: &Run, trial: &Trial, listen: Listen) -> (Records, Mismatch) {
        let (input, options) = (&self.inputs[trial.input], self.options_of(trial));
        let mut machine = options.machine(input.function());
        // The intervals that a log prints may have shown that lanes are tracked.
        if options.machine.sub_reg_liveness.is_none() {
            machine.sub_reg_liveness |= input.machine.sub_reg_liveness;
        }
        let mut version = Arc::new(Version::made(Snapshot::clone(&input.snapshot), machine.into(), input.lineage));
        let mut records = Records::new();
        for &(_, pass) in &self.passes {
            // A pass takes over a version that nothing else holds, where it would have to copy it.
            let given = (listen == run.listen()).then(|| version.clone());
            let record = run.run_pass(pass, version, listen);
            version = record.version.clone();
            let failure = record.failure.as_ref().map(|failure| format!("our pass stops: {}", failure.message));
            if let Some(given) = given {
                records.push((given, record));
            }
            if let Some(failure) = failure {
                return (records, Some(Err(failure)));
            }
        }
        (records, correspondence(self.dump.function(), version.function()).err().map(Ok))
    }
}

fn all_bugs() -> Flag {
    let names: Vec<_> = Bug::ALL.iter().map(|bug| bug.info().name).collect();
    Flag::new("replay-bug", &names.join(","))
}

fn depth(mismatch: &Mismatch) -> usize {
    match mismatch {
        None => usize::MAX,
        Some(Ok(difference)) => difference.depth + 1,
        Some(Err(_)) => 0,
    }
}
