//! `lanescope check`: the verdict on each step of a pair, of a log, or of our own pipeline.

use lanescope_driver::{Needs, Remark, Run};

use crate::arguments::Arguments;
use crate::error::{Error, Errors, worst};
use crate::files::write_output;
use crate::steps::caveats;
use crate::texts::Texts;
use crate::verdicts::Report;

pub fn execute(arguments: &Arguments) -> Result<u8, Error> {
    let texts = Texts::read(arguments)?;
    texts.require_one_step()?;
    let (mut errors, mut report, mut unchecked) = (Errors::default(), Report::default(), 0);
    let functions = texts.functions(arguments)?;
    for outcome in texts.each(&functions, Needs::VERDICTS, |run| Ok(check(&texts, run))) {
        let result = outcome.and_then(|(of_function, caveats, result)| {
            texts.tell(&caveats);
            report.append(of_function);
            result
        });
        unchecked += usize::from(errors.take(result).is_none());
    }
    if unchecked < functions.len() {
        let rest = if unchecked > 0 {
            format!("{unchecked} of {} functions could not be checked.\n", functions.len())
        } else {
            String::new()
        };
        write_output(arguments.output(), &[report.details(), report.summary(), rest].concat())?;
    }
    Ok(worst([errors.status, report.exit_status()]))
}

/// The result is an error if one of our passes failed.
fn check(texts: &Texts, mut run: Run) -> (Report, Vec<Remark>, Result<(), Error>) {
    let input = run.version(0).expect("the function has been opened");
    let mut report = Report::default();
    while let Some(checked) = run.next_verdict() {
        if !checked.is_same_dump {
            report.add(texts, input.function().name(), &checked);
        }
        // Our passes trust their input.
        if report.has_finding() && !run.is_log() {
            break;
        }
    }
    let failure = run.failure(run.steps_run() - 1).map(|failure| texts.failure(failure, input.source_map.as_deref()));
    (report, caveats(&run), failure.map_or(Ok(()), Err))
}
