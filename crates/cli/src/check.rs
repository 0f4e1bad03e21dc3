//! `lanescope check`: the verdict on each step of a pair, of a log, or of our own pipeline, in one file or many.

use lanescope_driver::{Needs, Remark, Run};

use crate::arguments::Arguments;
use crate::error::{Error, Errors, worst};
use crate::files::{self, write_output};
use crate::step_checks::StepChecks;
use crate::steps::caveats;
use crate::texts::Texts;
use crate::verdicts::Report;

pub fn execute(arguments: &Arguments) -> Result<u8, Error> {
    let (mut errors, mut report) = (Errors::default(), Report::default());
    let mut is_one_input = arguments.inputs.len() <= 2 && !arguments.options.is_on("each");
    if is_one_input {
        let texts = Texts::read(arguments)?;
        // Two logs are no pair: a pattern such as `*.log` has matched two files.
        let has_steps = |second: &lanescope_driver::Input| second.has_steps() && texts.document.input().has_steps();
        is_one_input =
            arguments.inputs.iter().any(|path| path == "-") || !texts.document.second_input().is_some_and(has_steps);
        if is_one_input {
            texts.require_one_step()?;
            report = check_texts(&texts, arguments, &mut errors)?;
        }
    }
    if !is_one_input {
        report.names_files = true;
        for path in &arguments.inputs {
            let texts = files::read_all(std::slice::from_ref(path))
                .and_then(|file| Texts::new(file, arguments.words(), arguments));
            let of_file = texts.and_then(|texts| check_texts(&texts, arguments, &mut errors));
            match errors.take(of_file) {
                Some(of_file) => report.append(of_file),
                None => report.unchecked.push(path.clone()),
            }
        }
    }
    if arguments.options.is_on("json") {
        write_output(arguments.output(), &report.json())?;
    } else if report.functions > 0 {
        write_output(arguments.output(), &[report.details(), report.summary()].concat())?;
    }
    Ok(worst([errors.status, report.exit_status()]))
}

fn check_texts(texts: &Texts, arguments: &Arguments, errors: &mut Errors) -> Result<Report, Error> {
    let (functions, names) = (texts.functions(arguments)?, texts.document.input().function_names());
    let lists_proofs = arguments.options.is_on("json");
    let mut report = Report::default();
    let outcomes = texts.each(&functions, Needs::VERSIONS, |run| Ok(check(texts, run, lists_proofs)));
    for (outcome, &function) in outcomes.zip(&functions) {
        let result = outcome.and_then(|(of_function, caveats, result)| {
            texts.tell(&caveats);
            report.append(of_function);
            result
        });
        match errors.take(result) {
            Some(()) => report.functions += 1,
            None => report.unchecked.push(names[function].to_owned()),
        }
    }
    Ok(report)
}

/// The result is an error if one of our passes failed.
fn check(texts: &Texts, mut run: Run, lists_proofs: bool) -> (Report, Vec<Remark>, Result<(), Error>) {
    let input = run.version(0).expect("the function has been opened");
    let mut report = Report::default();
    report.add_input(texts, &input, &run.input_warnings());
    let mut checks = StepChecks::new(texts, &run, lists_proofs);
    while !checks.have_ended(&run) && run.advance().is_ok() {
        if checks.are_due(&run) {
            checks.catch_up(&mut run);
        }
    }
    checks.catch_up(&mut run);
    report.append(checks.report);
    // What a broken pass leaves behind may well stop a later one, and the finding is the better explanation.
    let failure = run.failure(run.steps_run() - 1).filter(|_| !report.has_finding());
    let failure = failure.map(|failure| texts.failure(failure, input.source_map.as_deref()));
    (report, caveats(&run), failure.map_or(Ok(()), Err))
}
