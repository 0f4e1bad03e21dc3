//! Takes one function through its steps, with what the flags ask for between them.

use lanescope_analysis::UnitLiveness;
use lanescope_driver::verdicts::{Verdict, first_of_group, group_name, judge};
use lanescope_driver::{Plan, Step};
use lanescope_machine::Machine;
use lanescope_mir::{Function, Place, verify};
use lanescope_pass::{Decision, Failure, Legacy, Listen, Snapshot};

use crate::arguments::Arguments;
use crate::report::Error;
use crate::timing::Timing;
use crate::verdicts::{Report, Side};

pub struct Run<'a> {
    arguments: &'a Arguments,
    pub timing: Timing,
    /// What `-verify-lanes` has found.
    pub report: Report,
    /// For standard error.
    pub messages: String,
}

impl<'a> Run<'a> {
    pub fn new(arguments: &'a Arguments) -> Self {
        Self { arguments, timing: Timing::start(), report: Report::default(), messages: String::new() }
    }

    pub fn steps(
        &mut self,
        plan: Plan,
        machine: &Machine,
        refuse: impl Fn(Failure) -> Error,
    ) -> Result<Function, Error> {
        let (mut snapshot, mut legacy) = (plan.start, Legacy::default());
        // The function as the checker last saw it. After a finding there is none, since passes trust their input.
        let mut checked = self.arguments.verify_lanes.then(|| snapshot.function.clone());
        let listen = if self.arguments.print_decisions { Listen::All } else { Listen::No };
        for (done, step) in plan.steps.iter().enumerate() {
            if self.arguments.print_intervals_after.contains(&done) {
                self.messages += &intervals(&mut snapshot, machine);
                legacy = Legacy::default();
            }
            let outcome = step.run_after(&mut legacy, snapshot, machine, listen);
            snapshot = outcome.snapshot;
            let (function, pass) = (&snapshot.function, step.pass.name);
            self.tell(step, outcome.decisions, outcome.warnings, function);
            if let Some(failure) = outcome.failure {
                return Err(refuse(failure));
            }
            self.timing.lap(pass);
            if self.arguments.print_after_all {
                self.messages += &dump(&snapshot, pass);
                self.timing.lap("print");
            }
            if let Some(before) = &checked
                && let Some(first) = first_of_group(&plan.steps, done)
            {
                let judgement = judge(before, function, machine);
                let name = group_name(&plan.steps[first..=done]);
                self.report.add(&name, Side::made(before), Side::made(function), &judgement);
                checked = (!matches!(judgement.verdict, Verdict::Findings(_))).then(|| function.clone());
                self.timing.lap("verify-lanes");
            }
            if self.arguments.verify_each {
                verify_output(function, machine, pass)?;
                self.timing.lap("verify-machineinstrs");
            }
        }
        if self.arguments.print_intervals_after.contains(&plan.steps.len()) {
            self.messages += &intervals(&mut snapshot, machine);
        }
        Ok(snapshot.function)
    }

    fn tell(&mut self, step: &Step, decisions: Vec<Decision>, warnings: Vec<String>, function: &Function) {
        for decision in decisions {
            self.messages += &format!("{}: {}: {}\n", function.name(), step.pass.name, decision.sentence(function));
        }
        // A step with a caveat has been warned of as a whole.
        if step.caveat.is_none() {
            for warning in warnings {
                self.messages += &format!("warning: in {}: {warning}\n", function.name());
            }
        }
    }
}

fn dump(Snapshot { function, slots, .. }: &Snapshot, pass: &str) -> String {
    let dump = slots.as_ref().map_or_else(|| function.dump(|_| String::new(), |_| None), |slots| slots.dump(function));
    format!("# *** IR Dump After {pass} ({pass}) ***:\n{dump}")
}

fn intervals(snapshot: &mut Snapshot, machine: &Machine) -> String {
    snapshot.with_liveness(machine, |function, liveness, _| {
        liveness.dump(function, &UnitLiveness::new(function, machine, liveness))
    })
}

fn verify_output(function: &Function, machine: &Machine, pass: &str) -> Result<(), Error> {
    let describe = |violation: lanescope_mir::Violation| {
        let excerpt = if let Place::Inst(id) = violation.place {
            format!("\n    {}", function.inst_text(id))
        } else {
            String::new()
        };
        format!("error: after {pass}, in {}: {}{excerpt}", function.name(), violation.message)
    };
    let faults: Vec<_> = verify(function, &machine.always_live(function)).into_iter().map(describe).collect();
    if faults.is_empty() { Ok(()) } else { Err(Error::Finding(faults.join("\n"))) }
}
