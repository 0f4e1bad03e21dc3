//! What the flags ask to have printed and verified between the steps of one function.

use lanescope_analysis::UnitLiveness;
use lanescope_driver::{Options, Remark, Run, Version};
use lanescope_mir::{Place, Violation, verify};
use lanescope_pass::Pass;

use crate::error::Error;
use crate::step_checks::StepChecks;
use crate::texts::Texts;
use crate::timing::Timing;
use crate::verdicts::Report;

pub struct Steps<'a> {
    texts: &'a Texts,
    /// Those of the command line, which alone can ask for dumps.
    given: &'a Options,
    pub timing: Timing,
    /// What `-verify-lanes` has found.
    pub report: Report,
    /// For standard error.
    pub messages: String,
    pub caveats: Vec<Remark>,
    last_dump: String,
}

impl<'a> Steps<'a> {
    pub fn new(texts: &'a Texts, given: &'a Options) -> Self {
        let (report, messages, caveats, last_dump) = Default::default();
        Self { texts, given, timing: Timing::start(), report, messages, caveats, last_dump }
    }

    pub fn take(&mut self, run: &mut Run) -> Result<(), Error> {
        self.caveats = caveats(run);
        let mut checks = run.options.is_on("verify-lanes").then(|| StepChecks::new(self.texts, run, false));
        let result = self.run_passes(run, &mut checks);
        if let Some(mut checks) = checks {
            checks.catch_up(run);
            self.timing.lap("verify-lanes");
            self.report = checks.report;
        }
        result
    }

    fn run_passes(&mut self, run: &mut Run, checks: &mut Option<StepChecks>) -> Result<(), Error> {
        let source_map = run.version(0).ok().and_then(|input| input.source_map.clone());
        while let Ok(step) = run.advance() {
            self.tell_decisions(run, step);
            if let Some(failure) = run.failure(step) {
                return Err(self.texts.failure(failure, source_map.as_deref()));
            }
            let (stage, version) = (&run.stages[step], run.version(step).expect("the step has just been taken"));
            if let Some(pass) = stage.our_pass {
                self.timing.lap(pass.name);
                self.dump_if_asked("after", pass, &version);
            }
            if run.options.print_intervals_after.contains(&step) {
                self.messages += &intervals(&version);
            }
            if stage.is_ours() && run.options.is_on("verify-machineinstrs") {
                verify_output(&version, &stage.pass)?;
                self.timing.lap("verify-machineinstrs");
            }
            if let Some(next) = run.stages.get(step + 1).and_then(|stage| stage.our_pass) {
                self.dump_if_asked("before", next, &version);
            }
            if let Some(checks) = checks.as_mut().filter(|checks| checks.are_due(run)) {
                checks.catch_up(run);
                self.timing.lap("verify-lanes");
            }
        }
        Ok(())
    }

    fn tell_decisions(&mut self, run: &Run, step: usize) {
        let stage = &run.stages[step];
        let Some(record) = &stage.record else { return };
        let function = record.version.function();
        for decision in &record.decisions {
            self.messages += &format!("{}: {}: {}\n", function.name(), stage.pass, decision.sentence(function));
        }
        // A step with a caveat has been warned of as a whole.
        if stage.caveat.is_none() {
            for warning in &record.warnings {
                self.messages += &format!("warning: in {}: {warning}\n", function.name());
            }
        }
    }

    /// `when` is `before` or `after`.
    fn dump_if_asked(&mut self, when: &str, pass: &Pass, version: &Version) {
        let (function, flag) = (version.function(), format!("print-{when}"));
        let is_asked =
            self.given.is_on(&format!("{flag}-all")) || self.given.values(&flag).any(|name| pass.is_called(name));
        let if_changed = when == "after" && self.given.flag("print-changed").is_some();
        let wanted: Vec<_> = self.given.values("filter-print-funcs").collect();
        if (is_asked || if_changed) && (wanted.is_empty() || wanted.contains(&function.name())) {
            let dump = match &version.snapshot.slots {
                Some(slots) => slots.dump(function),
                None => function.dump(|_| String::new(), |_| None),
            };
            let (when, pass) = (if when == "before" { "Before" } else { "After" }, pass.name);
            self.messages += &if is_asked || dump != self.last_dump {
                format!("# *** IR Dump {when} {pass} ({pass}) ***:\n{dump}")
            } else {
                format!("*** IR Dump After {pass} ({pass}) on {} omitted because no change ***\n", function.name())
            };
            self.last_dump = dump;
            self.timing.lap("print");
        }
    }
}

/// What a reader should know before trusting the run's steps.
pub fn caveats(run: &Run) -> Vec<Remark> {
    run.stages[1..].iter().filter_map(|stage| stage.caveat).map(|caveat| Remark::warning(caveat.to_owned())).collect()
}

fn intervals(version: &Version) -> String {
    let (function, machine) = (version.function(), &version.machine);
    let liveness = version.snapshot.patched_liveness().unwrap_or_else(|| version.snapshot.liveness(machine));
    liveness.dump(function, &UnitLiveness::new(function, machine, &liveness))
}

fn verify_output(version: &Version, pass: &str) -> Result<(), Error> {
    let function = version.function();
    let describe = |violation: Violation| {
        let excerpt = match violation.place {
            Place::Inst(id) => format!("\n    {}", function.inst_text(id)),
            _ => String::new(),
        };
        format!("error: after {pass}, in {}: {}{excerpt}", function.name(), violation.message)
    };
    let faults: Vec<_> = verify(function, &version.machine.always_live(function)).into_iter().map(describe).collect();
    if faults.is_empty() { Ok(()) } else { Err(Error::Finding(faults.join("\n"))) }
}
