//! Lists the steps of a function: our pipeline, the one step of a pair, or the dumps of a log.

use std::convert::Infallible;
use std::sync::Arc;

use lanescope_mir::{Diagnostic, Function, FunctionFlags, Place};
use lanescope_pass::{Role, Snapshot, Step};
use lanescope_target::Pack;
use lanescope_targets::{PassPoint, PipelineOptions, Plan, pass_named};

use super::{Lineage, Needs, Run, Source, Stage, Version};
use crate::log::{self, LogStep};
use crate::{Document, Input, Options, Reading, Remark, RemarkKind};

/// Passes that `llc` runs once, and we too. After a dump of one, our pipeline goes on from the same point.
const RUN_ONCE: [&str; 7] = [
    "detect-dead-lanes",
    "init-undef",
    "processimpdefs",
    "phi-node-elimination",
    "twoaddressinstruction",
    "register-coalescer",
    "rename-independent-subregs",
];

pub(crate) fn open(document: &Document, function: usize, pack: &Arc<Pack>, needs: Needs) -> (Vec<Remark>, Option<Run>) {
    let input = document.input();
    let run = Run { scan: Some(document.first.clone()), ..Run::empty(input.options.clone(), pack.clone(), needs) };
    let mut opening = Opening { document, run, remarks: Vec::new() };
    let steps = input.log.as_ref().and_then(|log| log.functions.get(function)).map(|function| &function.steps);
    let listed = match steps {
        Some(steps) if steps.len() > 1 && document.request.after.is_none() && !needs.first_dump_only => {
            opening.list_log(steps)
        }
        _ => opening.list_text(function),
    };
    (opening.remarks, listed.map(|()| opening.run))
}

impl Run {
    /// Our passes on a function that has been verified.
    pub fn of(function: Function, options: &Options, needs: Needs) -> Result<Self, String> {
        let mut run = Self::empty(options.clone(), function.target.pack.clone(), needs);
        let machine = Arc::new(options.machine(&function));
        run.list_pipeline(Version::made(Snapshot::new(function), machine, Lineage(0)), &[])?;
        Ok(run)
    }

    fn empty(options: Options, pack: Arc<Pack>, needs: Needs) -> Self {
        let (stages, dumps, hints) = Default::default();
        Self { stages, options, pack, needs, steps_run: 0, scan: None, dumps, hints }
    }

    fn list_input(&mut self, input: Version, caveat: Option<&'static str>) {
        let summary = "The function as it was read, with the intervals that Lanescope computes for it.";
        self.push("input", 0, summary.to_owned(), Source::Text(Some(input.into()))).caveat = caveat;
    }

    fn list_pipeline(&mut self, input: Version, skipped: &[String]) -> Result<(), String> {
        let Snapshot { function, slots, allocation, .. } = Arc::unwrap_or_clone(input.snapshot);
        let Plan { steps, note, mut start } = Plan::new(function, &input.machine, &self.options.pipeline)?;
        self.options.check_support(&steps)?;
        (start.slots, start.allocation) = (slots, allocation);
        self.list_input(Version { snapshot: start.into(), ..input }, note);
        self.list_passes(&steps, skipped);
        Ok(())
    }

    fn list_passes(&mut self, steps: &[Step], skipped: &[String]) {
        let first = self.stages.len();
        for &step in steps {
            let Step { pass, round, .. } = step;
            let summary =
                round.map_or(pass.summary.to_owned(), |round| format!("{} This round: {}.", pass.summary, round.name));
            let is_disabled = self.options.disables(pass);
            let stage = self.push(pass.name, step.instance, summary, Source::Pass(step));
            stage.caveat = step.caveat;
            if is_disabled || skipped.contains(&stage.name) {
                stage.source = Source::Off;
            }
        }
        mark_allocations(&mut self.stages[first..], |index| steps[index].pass.role == Role::Allocator);
    }

    /// A plan may start at a later round, whose allocator keeps its name: that is `least_instance`.
    fn push(&mut self, pass: &str, least_instance: usize, summary: String, source: Source) -> &mut Stage {
        let name = match self.stages.iter().filter(|stage| stage.pass == pass).count().max(least_instance) {
            0 => pass.to_owned(),
            instance => format!("{pass},{instance}"),
        };
        let (our_pass, pass) = (lanescope_targets::all_passes().find(|own| own.name == pass), pass.to_owned());
        self.stages.push(Stage {
            name,
            pass,
            our_pass,
            summary,
            caveat: None,
            source,
            awaits_rewriter: false,
            messages: Vec::new(),
            record: None,
            replayed: None,
        });
        self.stages.last_mut().expect("one has just been added")
    }
}

/// Marks the steps from each allocator up to the next rewriter, if there is one.
fn mark_allocations(stages: &mut [Stage], is_allocator: impl Fn(usize) -> bool) {
    let mut allocator = None;
    for index in 0..stages.len() {
        if is_allocator(index) {
            allocator.get_or_insert(index);
        } else if stages[index].role() == Some(Role::Rewriter)
            && let Some(first) = allocator.take()
        {
            stages[first..index].iter_mut().for_each(|stage| stage.awaits_rewriter = true);
        }
    }
}

struct Opening<'a> {
    document: &'a Document,
    run: Run,
    remarks: Vec<Remark>,
}

impl Opening<'_> {
    /// The input, and then the other half of its pair or our passes.
    fn list_text(&mut self, function: usize) -> Option<()> {
        let (input, request) = (self.document.input(), &self.document.request);
        let mut reading = self.take(input.open_function(function, &self.run.pack), true)?;
        if request.after.is_some() {
            self.warn_of_later_dumps(input, function);
            self.run.list_input(Version::read(reading, Lineage(0)), None);
            self.document
                .second_input()
                .into_iter()
                .for_each(|second| self.list_second_text(second, input.function_name(function)));
            return Some(());
        }
        if reading.function.has(FunctionFlags::FAILED_ISEL) {
            let caveat = "Instruction selection failed for this function, so no pass runs on it.";
            self.run.list_input(Version::read(reading, Lineage(0)), Some(caveat));
            return Some(());
        }
        if !reading.violations.is_empty() {
            let caveat = "The function fails verification, so no pass runs on it.";
            self.run.list_input(Version::read(reading, Lineage(0)), Some(caveat));
            return Some(());
        }
        // Printed intervals are for comparing with llc's, so they too must call each register what llc calls it.
        if self.run.options.is_on("number-as-llc") || !self.run.options.print_intervals_after.is_empty() {
            reading.function.number_as_llc();
        }
        self.remarks.extend(self.run.options.drop_unknown_selection(&self.document.request.flags).map(Remark::warning));
        let listed = self.run.list_pipeline(Version::read(reading, Lineage(0)), &request.skip);
        listed.map_err(|message| self.remarks.push(Remark::error(message))).ok()
    }

    fn warn_of_later_dumps(&mut self, input: &Input, function: usize) {
        if input.log.as_ref().is_some_and(|log| log.functions[function].steps.len() > 1) {
            self.remarks
                .push(Remark::warning("a text of the pair is a log, and only its first dump is checked".to_owned()));
        }
    }

    fn list_second_text(&mut self, input: &Input, name: &str) {
        let first_remark = self.remarks.len();
        let function = if input.function_count() == 1 { Some(0) } else { input.function_named(name) };
        if function.is_none() && input.function_count() > 0 {
            self.remarks.push(Remark::error(format!("the second text has no function '{name}'")));
        }
        if let Some(function) = function
            && let Some(reading) = self.take(input.open_function(function, &self.run.pack), true)
        {
            self.warn_of_later_dumps(input, function);
            // `-run-pass` says which passes led from the first text to the second.
            let canonical = |name| pass_named(name).map_or(name, |pass| pass.name).to_owned();
            let passes: Vec<_> = self.run.options.listed_passes().map(canonical).collect();
            let summary = "The second function of the pair, checked against the first.".to_owned();
            let source = Source::Text(Some(Version::read(reading, Lineage(1)).into()));
            self.run.push(passes.last().map_or("after", String::as_str), 0, summary, source).pass = passes.join(",");
        }
        self.remarks[first_remark..].iter_mut().for_each(|remark| remark.is_in_after = true);
    }

    fn list_log(&mut self, steps: &[LogStep]) -> Option<()> {
        let reading = self.document.input().open_dump(steps[0].dump, &self.run.pack, &self.run.options);
        // Between passes, llc's code need not be what a file must be.
        let reading = self.take(reading, false)?;
        let Ok(_) = self.run.dumps.get_or_read::<Infallible>(steps[0].dump, || Ok(Version::read(reading, Lineage(0))));

        let mut resumes = false;
        for step in steps {
            let first_with_dump = steps.iter().position(|other| other.dump == step.dump).expect("it is one of them");
            let stage =
                self.run.push(&step.pass, 0, step.title.clone(), Source::Dump(step.dump, Lineage(first_with_dump)));
            stage.messages = step.messages.clone();
            resumes = Some(&stage.name) == self.document.request.resume.as_ref();
            if resumes {
                break;
            }
        }
        mark_allocations(&mut self.run.stages, |index| steps[index].role == log::Role::Allocator);
        if resumes && let Err(cause) = self.resume() {
            self.remarks.push(Remark::error(format!("our backend cannot go on from this dump: {cause}")));
        }
        Some(())
    }

    /// Lists our passes after the last dump.
    fn resume(&mut self) -> Result<(), String> {
        let run = &mut self.run;
        let version = run.version(run.stages.len() - 1).map_err(|_| "it cannot be read")?;
        if let Some(violation) = version.violations.first() {
            return Err(violation.message.clone());
        }
        let from_where_it_stands =
            PipelineOptions { start: None, stop: None, run_passes: Vec::new(), ..run.options.pipeline.clone() };
        let mut options = from_where_it_stands.clone();
        if version.function().has_vregs() {
            let known = run.stages.iter().rev().find(|stage| RUN_ONCE.contains(&stage.pass.as_str()));
            options.start = known.map(|stage| PassPoint { pass: stage.pass.clone(), instance: 0, after: true });
        }
        let plan = |options| Plan::new(version.function().clone(), &version.machine, options);
        let steps = plan(&options).or_else(|_| plan(&from_where_it_stands))?.steps;
        run.options.check_support(&steps)?;
        run.list_passes(&steps, &self.document.request.skip);
        Ok(())
    }

    /// Lists what was wrong with a function, or assumed or repaired in it.
    fn take(&mut self, reading: Result<Reading, Vec<Diagnostic>>, is_strict: bool) -> Option<Reading> {
        let mut reading = reading.map_err(|errors| self.remarks.extend(errors.into_iter().map(Remark::from))).ok()?;
        self.remarks.extend(reading.notes.drain(..).map(Remark::from));
        // llc does not verify what instruction selection has left half done.
        if is_strict && !reading.function.has(FunctionFlags::FAILED_ISEL) {
            for violation in &reading.violations {
                let inst = if let Place::Inst(id) = violation.place { Some(id) } else { None };
                let span = reading.source_map.span(violation.place);
                self.remarks.push(Remark::new(RemarkKind::Violation(inst), violation.message.clone(), span));
            }
        }
        Some(reading)
    }
}
