//! Lists the steps of a document's function: our pipeline, the one step of a pair, or the dumps of a log.

use std::rc::Rc;
use std::sync::Arc;

use lanescope_mir::{Diagnostic, IrSection, Place};
use lanescope_target::Pack;

use super::stages::{DUMPS_KEPT, Dumps, Source, Stage, Stages, Version};
use super::{Document, Session};
use crate::{Lineage, Origin, Overview, PlannedStep, Problem, Request};
use lanescope_driver::log::Log;
use lanescope_driver::verdicts::{first_of_group, first_of_log_group};
use lanescope_driver::{Input, Options, PassPoint, Plan, Reading};

/// Passes that `llc` runs once, and we too. After a dump of one, our pipeline goes on from the same point.
const LANDMARKS: [&str; 7] = [
    "detect-dead-lanes",
    "init-undef",
    "processimpdefs",
    "phi-node-elimination",
    "twoaddressinstruction",
    "register-coalescer",
    "rename-independent-subregs",
];

pub struct Opening<'a> {
    text: Rc<String>,
    request: &'a Request,
    options: Options,
    pack: &'a Arc<Pack>,
    overview: Overview,
    stages: Stages,
    listed: Vec<PlannedStep>,
    ir: Option<IrSection>,
}

impl Opening<'_> {
    pub fn of(document: Document, pack: &Arc<Pack>) -> (Overview, Option<Session>) {
        let Document { scan, request, log, mut overview, has_bad_flag, flags, .. } = document;
        let (text, input) = (scan.borrow_owner().clone(), scan.borrow_dependent());
        let (functions, options) = (&overview.functions, input.options.clone());
        overview.function_name =
            functions.iter().find(|&name| Some(name) == request.function.as_ref()).or(functions.first()).cloned();
        let Some(name) = overview.function_name.clone().filter(|_| !has_bad_flag) else { return (overview, None) };
        let (stages, listed) = Default::default();
        let mut opening = Opening { text, request: &request, options, pack, overview, stages, listed, ir: None };
        let warnings = input.warnings(pack);
        opening.overview.problems.extend(warnings.into_iter().map(Problem::warning));
        let first = match log {
            Some(log) => opening.list_log(log, &name),
            None => opening.list_file(input, &name),
        };

        let Opening { text, mut overview, stages, listed, ir, .. } = opening;
        let Some(Version { snapshot, machine, .. }) = first.as_deref() else { return (overview, None) };
        let is_generic = lanescope_check::poison::applies(&snapshot.function);
        overview.plan = Some(crate::Plan { steps: listed, subreg_liveness: machine.sub_reg_liveness, is_generic });
        let request = Request { function: Some(name), ..request };
        (overview, Some(Session::new(stages, ir, text, request, flags, pack)))
    }

    fn list_file(&mut self, input: &Input, name: &str) -> Option<Rc<Version>> {
        let text = self.text.clone();
        let source = input.file.functions.iter().find(|source| source.header.name == name)?;
        let reading = self.take(input.open(source, self.pack), &text, true)?;
        self.ir = input.file.ir.clone();
        self.list_input(reading)
    }

    /// The input, and then the other half of its pair or our passes.
    fn list_input(&mut self, reading: Reading) -> Option<Rc<Version>> {
        let mut version = Version::of(reading, Lineage(0));
        let runs_passes = self.request.after.is_none() && version.violations.is_empty();
        let plan = runs_passes
            .then(|| Plan::new(version.snapshot.function.clone(), &version.machine, &self.options.pipeline()));
        let plan = plan.transpose().map_err(|message| self.overview.problems.push(Problem::error(message))).ok()?;
        Rc::make_mut(&mut version.snapshot).knows_loops = plan.as_ref().is_some_and(|plan| plan.start.knows_loops);
        let caveat = match &plan {
            Some(plan) => plan.note,
            None => self.request.after.is_none().then_some("The function fails verification, so no pass runs on it."),
        };

        let version = Rc::new(version);
        let summary = "The function as it was read, with the intervals that Lanescope computes for it.";
        let step =
            PlannedStep { caveat: caveat.map(str::to_owned), ..PlannedStep::new("input", summary, Origin::Input) };
        self.push(step, Source::Text(version.clone()));
        plan.into_iter().for_each(|plan| self.list_passes(plan));
        self.request.after.iter().for_each(|after| self.list_second_text(after));
        Some(version)
    }

    fn list_passes(&mut self, plan: Plan) {
        for (position, step) in plan.steps.iter().enumerate() {
            // A plan may start at a later round, whose allocator keeps its name.
            let name = self.name_for(step.pass.name, step.instance);
            let (origin, source) = if self.request.skip.contains(&name) {
                (Origin::Off, Source::Off)
            } else {
                (Origin::Pass, Source::Pass(*step))
            };
            let awaits_next = first_of_group(&plan.steps, position).is_none();
            self.stages.list.push(Stage {
                name: name.clone(),
                pass: step.pass.name.to_owned(),
                source,
                awaits_next,
                record: None,
            });
            self.listed.push(PlannedStep { name, origin, ..PlannedStep::of(step) });
        }
    }

    fn list_second_text(&mut self, text: &str) {
        if text.trim().is_empty() {
            let hint = "paste the function as it is after the step into the second box";
            return self.overview.problems.push(Problem::warning(hint.to_owned()));
        }
        let (problems, notes) = (self.overview.problems.len(), self.overview.notes.len());
        let triple = Some(self.overview.triple.clone());
        let input = Input::read(text, &Options { triple, ..self.options.clone() });
        self.overview.problems.extend(Problem::errors(&input.file.diagnostics, text));
        let functions = &input.file.functions;
        let namesake =
            functions.iter().find(|source| Some(&source.header.name) == self.overview.function_name.as_ref());
        let source = namesake.or(functions.first().filter(|_| functions.len() == 1));
        if source.is_none() && !functions.is_empty() {
            self.overview.problems.push(Problem::error("the second text has no function of this name".to_owned()));
        }
        if let Some(reading) = source.and_then(|source| self.take(input.open(source, self.pack), text, true)) {
            let step =
                PlannedStep::new("after", "The second function of the pair, checked against the first.", Origin::Given);
            self.push(step, Source::Text(Version::of(reading, Lineage(1)).into()));
        }
        for problem in &mut self.overview.problems[problems..] {
            problem.instruction = None;
            problem.place.iter_mut().for_each(|place| place.is_in_after = true);
        }
        self.overview.notes[notes..]
            .iter_mut()
            .flat_map(|note| &mut note.place)
            .for_each(|place| place.is_in_after = true);
    }

    fn list_log(&mut self, log: Rc<Log>, name: &str) -> Option<Rc<Version>> {
        let text = self.text.clone();
        let steps = &log.functions.iter().find(|function| function.name == name)?.steps;
        let is_one_dump = steps.len() == 1 || self.request.after.is_some();
        // Between passes, llc's code need not be what a file must be.
        let reading = self.take(log.load(&text, steps[0].dump, self.pack), &text, is_one_dump)?;
        if is_one_dump {
            return self.list_input(reading);
        }

        for step in steps {
            let first_with_dump = steps.iter().position(|other| other.dump == step.dump).expect("it is one of them");
            let source = Source::Dump(step.dump, Lineage(first_with_dump));
            self.push(PlannedStep::new(&step.pass, &step.title, Origin::Llc), source);
            if self.listed.last().map(|listed| &listed.name) == self.request.resume.as_ref() {
                break;
            }
        }
        for (position, stage) in self.stages.list.iter_mut().enumerate() {
            stage.awaits_next = first_of_log_group(&steps[..self.listed.len()], position).is_none();
        }
        let first = Rc::new(Version::of(reading, Lineage(0)));
        let first_dump = steps[0].dump;
        let dumps = Dumps { log, text, pack: self.pack.clone(), parsed: Default::default() };
        dumps.parsed.borrow_mut().keep(first_dump, first.clone(), DUMPS_KEPT);
        self.stages.dumps = Some(dumps);
        if self.listed.last().map(|listed| &listed.name) == self.request.resume.as_ref() {
            self.resume().unwrap_or_else(|cause| {
                self.overview
                    .problems
                    .push(Problem::error(format!("our backend cannot go on from this dump: {cause}")));
            });
        }
        Some(first)
    }

    /// Lists our passes after the last dump.
    fn resume(&mut self) -> Result<(), String> {
        let version = self.stages.version(self.listed.len() - 1).map_err(|_| "it cannot be read")?;
        if let Some(violation) = version.violations.first() {
            return Err(violation.message.clone());
        }
        let function = &version.snapshot.function;
        let landmark = self.stages.list.iter().rev().find(|stage| LANDMARKS.contains(&stage.pass.as_str()));
        let has_vregs = function.has_vregs();
        let start = landmark.filter(|_| has_vregs).map(|stage| PassPoint {
            pass: stage.pass.clone(),
            instance: 0,
            after: true,
        });
        let options = Options { start: None, stop: None, run_passes: Vec::new(), ..self.options.clone() };
        let plan = |options: &Options| Plan::new(function.clone(), &version.machine, &options.pipeline());
        self.list_passes(plan(&Options { start, ..options.clone() }).or_else(|_| plan(&options))?);
        Ok(())
    }

    /// Lists what was wrong with a function, or assumed or repaired in it.
    fn take(&mut self, reading: Result<Reading, Vec<Diagnostic>>, text: &str, is_strict: bool) -> Option<Reading> {
        let reading = reading.map_err(|errors| self.overview.problems.extend(Problem::errors(&errors, text))).ok()?;
        self.overview.add_notes(&reading.notes, text);
        for violation in reading.violations.iter().filter(|_| is_strict) {
            let diagnostic = Diagnostic::new(reading.source_map.span(violation.place), violation.message.clone());
            let instruction = if let Place::Inst(id) = violation.place { Some(Lineage(0).publish(id)) } else { None };
            let problems = Problem::errors(&[diagnostic], text).into_iter();
            self.overview.problems.extend(problems.map(|problem| Problem { instruction, ..problem }));
        }
        Some(reading)
    }

    /// For a step that is not one of our passes.
    fn push(&mut self, step: PlannedStep, source: Source) {
        let name = self.name_for(&step.name, 0);
        self.stages.list.push(Stage {
            name: name.clone(),
            pass: step.name.clone(),
            source,
            awaits_next: false,
            record: None,
        });
        self.listed.push(PlannedStep { name, ..step });
    }

    /// As for `-stop-after`: a pass's second run is `virtregrewriter,1`.
    fn name_for(&self, pass: &str, least_instance: usize) -> String {
        match self.stages.list.iter().filter(|stage| stage.pass == pass).count().max(least_instance) {
            0 => pass.to_owned(),
            instance => format!("{pass},{instance}"),
        }
    }
}
