//! Takes each function of a file through its steps.

use lanescope_analysis::UnitLiveness;
use lanescope_explorer::{Input, LoadedFunction, Plan};
use lanescope_hooks::Machine;
use lanescope_mir::{Diagnostic, Function, Place, PrintOptions, print_file, verify};
use lanescope_step::{Failure, Reason, Snapshot, Tidying};

use crate::arguments::Arguments;
use crate::report::{Error, Source};
use crate::{load, note};

/// Returns the MIR to print.
pub fn file(source: &Source, arguments: &Arguments) -> Result<String, Error> {
    let input = Input::read(source.text, &arguments.options);
    if input.file.is_ir_only {
        note("warning: the file has an IR section and no machine function\n");
    } else if !input.file.diagnostics.is_empty() {
        return Err(source.refuse(&input.file.diagnostics));
    }
    load::tell(source, &input.notes);
    if input.log.as_ref().is_some_and(|log| log.functions.len() > 1 || log.functions[0].steps.len() > 1) {
        note("note: the first dump is read; 'lanescope check' goes through all of them\n");
    }
    let pack = load::pack(&input, arguments.target_pack.as_deref())?;
    let mut warnings = input.warnings(&pack);
    let mut functions = Vec::new();
    for function_source in &input.file.functions {
        let reading = input.open(function_source, &pack).map_err(|errors| source.refuse(&errors))?;
        load::tell(source, &reading.notes);
        let LoadedFunction { mut function, machine, source_map } =
            reading.verified().map_err(|errors| source.refuse(&errors))?;
        // The dump is for comparing with llc's, so it must call each register what llc calls it.
        if !arguments.print_intervals_after.is_empty() {
            function.renumber_vregs();
        }
        let plan = Plan::new(function, &machine, &input.options)?;
        for caveat in plan.steps.iter().filter_map(|step| step.caveat).map(str::to_owned) {
            warnings.extend(Some(caveat).filter(|caveat| !warnings.contains(caveat)));
        }
        let refuse = |Failure { inst, message }| {
            let span = inst.map(|id| source_map.span(Place::Inst(id))).filter(|span| !span.is_empty());
            source.refuse(&[Diagnostic::new(span.unwrap_or(source_map.span(Place::Function)), message)])
        };
        functions.push(steps(plan, &machine, arguments, refuse)?);
    }
    warnings.iter().for_each(|warning| note(&format!("warning: {warning}\n")));
    Ok(print_file(input.file.ir.as_ref(), &functions, PrintOptions { simplify: arguments.simplify }))
}

fn steps(
    plan: Plan,
    machine: &Machine,
    arguments: &Arguments,
    refuse: impl Fn(Failure) -> Error,
) -> Result<Function, Error> {
    let mut snapshot = plan.start;
    for (done, step) in plan.steps.iter().enumerate() {
        if arguments.print_intervals_after.contains(&done) {
            print_intervals(&mut snapshot, machine);
        }
        let outcome = step.run(snapshot, machine, None);
        snapshot = outcome.snapshot;
        let (function, pass) = (&snapshot.function, step.pass.name);
        for decision in outcome.decisions.iter().filter(|_| arguments.print_decisions) {
            note(&format!("{}: {pass}: {}\n", function.name(), decision.sentence(function)));
        }
        // A step with a caveat has been warned of as a whole.
        let is_left_undone = |reason: &Reason| matches!(reason, Reason::Tidying(Tidying::CopyLeft { .. }));
        for decision in
            outcome.decisions.iter().filter(|decision| step.caveat.is_none() && is_left_undone(&decision.reason))
        {
            note(&format!("warning: in {}: {}\n", function.name(), decision.sentence(function)));
        }
        if let Some(failure) = outcome.failure {
            return Err(refuse(failure));
        }
        if arguments.print_after_all {
            let dump = snapshot
                .slots
                .as_ref()
                .map_or_else(|| function.dump(|_| String::new(), |_| None), |slots| slots.dump(function));
            note(&format!("# *** IR Dump After {pass} ({pass}) ***:\n{dump}"));
        }
        if arguments.verify_each {
            verify_output(function, machine, pass)?;
        }
    }
    if arguments.print_intervals_after.contains(&plan.steps.len()) {
        print_intervals(&mut snapshot, machine);
    }
    Ok(snapshot.function)
}

fn print_intervals(snapshot: &mut Snapshot, machine: &Machine) {
    note(&snapshot.with_liveness(machine, |function, liveness, _| {
        liveness.dump(function, &UnitLiveness::new(function, machine, liveness))
    }));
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
