//! One function on its way through its steps. The command, the page, the library and the reducer all consume this.
//!
//! Step 0 is the input. Each later step is one of our passes, a dump of a log, or the second function of a pair. Passes
//! run one at a time, so that the page can show the first while the last are still to come. A dump need not wait.

mod checking;
mod dumps;
mod lineage;
mod opening;
mod stage;
mod unprinted;
mod version;

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use lanescope_mir::{IrSection, VRegName};
use lanescope_pass::{Failure, Listen, Role, Snapshot, Step};
use lanescope_target::Pack;
use lanescope_targets::{PassPoint, PipelineOptions, Plan};
use serde::Deserialize;

pub use checking::Checked;
pub use lineage::Lineage;
pub(crate) use opening::open;
pub use stage::{Record, Source, Stage};
pub use version::Version;

use crate::Options;
use crate::document::Scan;
use dumps::Dumps;

pub struct Run {
    pub stages: Vec<Stage>,
    /// As given, and completed from the text.
    pub options: Options,
    pub pack: Arc<Pack>,
    needs: Needs,
    steps_run: usize,
    /// The text, unless the function was made in memory.
    scan: Option<Arc<Scan>>,
    dumps: Dumps,
    hints: OnceLock<Vec<(VRegName, unprinted::Hint)>>,
}

/// What the consumer of a run will ask for. The rest is not made, or not kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    pub decisions: bool,
    pub keep: Keep,
    /// Runs our passes on the first dump of a log, in place of going through its dumps.
    pub first_dump_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    Everything,
    /// The versions that the latest step is checked against.
    ForChecks,
    /// Each pass takes its input over, so that nothing is copied.
    Latest,
}

impl Needs {
    pub const EVERYTHING: Self = Self { decisions: true, keep: Keep::Everything, first_dump_only: false };
    pub const VERSIONS: Self = Self { decisions: false, ..Self::EVERYTHING };
    pub const VERDICTS: Self = Self { decisions: false, keep: Keep::ForChecks, first_dump_only: false };
}

/// A point in time: the end of a step, or so many decisions into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Moment {
    pub step: usize,
    #[serde(default)]
    pub decisions: Option<usize>,
}

impl From<usize> for Moment {
    fn from(step: usize) -> Self {
        Self { step, decisions: None }
    }
}

/// Why a step has no result.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RunError {
    #[error("there is no step left to run")]
    Finished,
    #[error("step {0} has not run")]
    NotRun(usize),
    #[error("step {0} failed, so it has no result")]
    Failed(usize),
    #[error("its dump cannot be read: {0}")]
    Unreadable(String),
}

impl Run {
    /// Takes the next step, and gives its number. If a pass fails, its record says so, and no step follows.
    pub fn advance(&mut self) -> Result<usize, RunError> {
        let step = self.steps_run;
        if step > 0 && self.failure(step - 1).is_some() {
            return Err(RunError::Failed(step - 1));
        }
        let stage = self.stages.get(step).ok_or(RunError::Finished)?;
        if let Source::Pass(pass) = stage.source {
            if self.needs.keep == Keep::ForChecks {
                self.forget_before(step - 1);
            }
            let before = self.version(step - 1)?;
            if self.needs.keep == Keep::Latest {
                self.stages[..step].iter_mut().for_each(Stage::forget);
            }
            self.stages[step].record = Some(self.run_pass(pass, before, self.listen()));
        }
        self.steps_run += 1;
        Ok(step)
    }

    /// Takes steps until `step` has been taken.
    pub fn advance_to(&mut self, step: usize) -> Result<(), RunError> {
        while !self.can_show(step) {
            self.advance()?;
        }
        Ok(())
    }

    /// Takes all the steps, or those up to one that fails.
    pub fn finish(&mut self) {
        while self.advance().is_ok() {}
    }

    /// Leaves the run as it is, so it can also try a pass aside from the run's own steps.
    pub fn run_pass(&self, pass: Step, before: Arc<Version>, listen: Listen) -> Record {
        let (machine, lineage, has_assignments) =
            (before.machine.clone(), before.lineage, !before.reported.assignments.is_empty());
        let mut input: Snapshot = match Arc::try_unwrap(before) {
            Ok(version) => Arc::unwrap_or_clone(version.snapshot),
            Err(shared) => Snapshot::clone(&shared.snapshot),
        };
        // The assignments that LLVM printed beside a dump are for showing, and our allocator makes its own.
        if has_assignments {
            input.allocation = Default::default();
        }
        input.knows_loops |= self.is_log();
        Record::new(pass.run(input, &machine, listen), machine, lineage)
    }

    /// Gives a dump the decisions that `pass` made when it was tried on `before`, if the run is to have decisions.
    pub fn adopt(&mut self, step: usize, pass: Step, before: Arc<Version>, record: Record) {
        if self.needs.decisions {
            (self.stages[step].replayed, self.stages[step].record) = (Some((pass, before)), Some(record));
        }
    }

    pub fn listen(&self) -> Listen {
        if self.needs.decisions { Listen::All } else { Listen::No }
    }

    /// The allocators of the target's whole pipeline for this function. None if the run has no allocator.
    pub fn rounds(&self) -> Vec<Step> {
        let first = self.stages.iter().position(Stage::is_allocator);
        let Some(input) = first.and_then(|step| self.version(step.checked_sub(1)?).ok()) else { return Vec::new() };
        let mut options = self.options.pipeline.clone();
        let start = PassPoint { pass: "twoaddressinstruction".to_owned(), instance: 0, after: true };
        (options.start, options.stop, options.run_passes) = (Some(start), None, Vec::new());
        let mut steps =
            Plan::new(input.function().clone(), &input.machine, &options).map(|plan| plan.steps).unwrap_or_default();
        steps.retain(|step| matches!(step.pass.role, Role::Allocator | Role::DirectAllocator));
        steps
    }

    pub fn steps_run(&self) -> usize {
        self.steps_run
    }

    pub fn can_show(&self, step: usize) -> bool {
        step < self.steps_run || self.stages.get(step).is_some_and(Stage::is_dump)
    }

    pub fn is_log(&self) -> bool {
        self.stages[0].is_dump()
    }

    pub fn step_named(&self, name: &str) -> Option<usize> {
        self.stages.iter().position(|stage| stage.name == name)
    }

    /// Why one of our passes stopped.
    pub fn failure(&self, step: usize) -> Option<&Failure> {
        let stage = self.stages.get(step).filter(|stage| !stage.is_dump())?;
        stage.record.as_ref()?.failure.as_ref()
    }

    /// The text that the function is from: of a pair, the first.
    pub fn text(&self) -> Option<&str> {
        Some(self.scan.as_ref()?.borrow_owner())
    }

    /// For a step of a log, its dump as it was printed.
    pub fn dump_text(&self, step: usize) -> Option<&str> {
        let (Source::Dump(dump, _), Some(scan)) = (&self.stages[step].source, &self.scan) else { return None };
        Some(scan.borrow_dependent().log.as_ref()?.code(scan.borrow_owner(), *dump))
    }

    /// The IR section of the file that the function is from.
    pub fn ir(&self) -> Option<&IrSection> {
        self.scan.as_ref()?.borrow_dependent().file.ir.as_ref()
    }

    /// The function as `step` leaves it.
    pub fn version(&self, step: usize) -> Result<Arc<Version>, RunError> {
        let stage = self.stages.get(step).ok_or(RunError::NotRun(step))?;
        match (&stage.source, &stage.record) {
            (Source::Text(version), _) => version.clone().ok_or(RunError::NotRun(step)),
            (&Source::Dump(dump, lineage), _) => self.dump(dump, lineage),
            (Source::Off, _) => self.version(step - 1),
            (Source::Pass(_), Some(Record { failure: Some(_), .. })) => Err(RunError::Failed(step)),
            (Source::Pass(_), Some(record)) => Ok(record.version.clone()),
            (Source::Pass(_), None) => Err(RunError::NotRun(step)),
        }
    }

    /// Inside a pass, this runs it again up to that decision.
    pub fn version_at(&self, Moment { step, decisions }: Moment) -> Result<Arc<Version>, RunError> {
        if !self.can_show(step) {
            return Err(RunError::NotRun(step));
        }
        let (Some(count), Some((pass, before))) = (decisions, self.pass_and_input(step)) else {
            return self.version(step);
        };
        let record = self.run_pass(pass, before, Listen::UpTo(count));
        if record.failure.is_some() { Err(RunError::Failed(step)) } else { Ok(record.version) }
    }

    /// Our pass that made or replayed the step, and the version that it started from.
    pub fn pass_and_input(&self, step: usize) -> Option<(Step, Arc<Version>)> {
        match self.stages[step].source {
            Source::Pass(pass) => Some((pass, self.version(step - 1).ok()?)),
            _ => self.stages[step].replayed.clone(),
        }
    }

    /// What our pipeline warns of when it runs `pass` on `input`.
    pub fn caveat_of(&self, pass: Step, input: &Version) -> Option<&'static str> {
        let options = PipelineOptions { run_passes: vec![pass.pass.name.to_owned()], ..PipelineOptions::default() };
        Plan::new(input.function().clone(), &input.machine, &options).ok()?.steps.iter().find_map(|step| step.caveat)
    }

    /// The steps that are checked together with this one. MIR cannot hold an allocator's assignments, so an allocator
    /// goes with its rewriter, and with whatever runs between them.
    pub fn group_of(&self, step: usize) -> RangeInclusive<usize> {
        let first = (1..step).rev().take_while(|&earlier| self.stages[earlier].awaits_rewriter).last().unwrap_or(step);
        let last = (step..self.stages.len()).find(|&later| !self.stages[later].awaits_rewriter).unwrap_or(step);
        first..=last
    }

    /// Frees what no step after this one needs, to be run or checked. The earlier passes can no longer be shown.
    pub fn forget_before(&mut self, step: usize) {
        let next_group = *self.group_of(step + 1).start();
        let earlier = &mut self.stages[..next_group];
        let needed = earlier.iter().rposition(|stage| !stage.is_off()).unwrap_or(0);
        // A finding about a lane may have to be settled from the code around some passes.
        let may_hide = |stage: &Stage| stage.name_if_it_may_hide_undefined_lanes().is_some();
        for index in 0..needed {
            if !earlier[index..=index + 1].iter().any(may_hide) {
                earlier[index].record = None;
            }
        }
    }

    fn dump(&self, dump: usize, lineage: Lineage) -> Result<Arc<Version>, RunError> {
        self.dumps.get_or_read(dump, || {
            let input = self.scan.as_ref().expect("a dump is from a text").borrow_dependent();
            let reading = input.open_dump(dump, &self.pack, &self.options).map_err(|diagnostics| {
                let first = &diagnostics[0];
                RunError::Unreadable(format!("line {}: {}", input.lines.locate(first.span.start).line, first.message))
            })?;
            Ok(Version::read(reading, lineage))
        })
    }
}
