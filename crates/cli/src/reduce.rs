//! `lanescope reduce`: finds the first function with a finding, and prints it as small as it will go.

use lanescope_driver::Needs;
use lanescope_driver::flags::{self, Flag};
use lanescope_reduce::{NOTHING_TO_REDUCE, Reducer};
use lanescope_reports::Link;

use crate::arguments::Arguments;
use crate::error::{Error, Errors};
use crate::files::{note, write_output};
use crate::texts::Texts;

pub fn execute(arguments: &Arguments) -> Result<u8, Error> {
    let texts = Texts::read(arguments)?;
    texts.require_one_step()?;
    let mut errors = Errors::default();
    for function in texts.functions(arguments)? {
        let opened = texts.open(function, Needs::VERSIONS);
        let Some(mut run) = errors.take(opened) else { continue };
        let faulty = std::iter::from_fn(|| run.next_verdict()).find(|checked| !checked.judgement.findings().is_empty());
        let Some(step) = faulty.map(|checked| *checked.steps.end()) else { continue };
        let mut reducer = Reducer::of_step(&run, step)?;
        while reducer.advance() {}
        note(&format!("{}\n", reducer.progress()));
        return write(&reducer.case(&run, step), arguments.output()).map(|()| 0);
    }
    if errors.status > 0 { Ok(errors.status) } else { Err(NOTHING_TO_REDUCE.to_owned().into()) }
}

/// A `RUN` line keeps the machine and the pass. A pair goes to `NAME.before.mir` and `NAME.after.mir`, or one after the
/// other to standard output.
fn write(case: &Link, output: Option<&str>) -> Result<(), Error> {
    let flags = flags::split(&case.flags).0;
    let tool = if case.after.is_some() || flags.iter().all(Flag::is_in_llc) { "llc" } else { "lanescope" };
    let words: Vec<_> = flags.iter().map(|flag| flag.quoted().replace('%', "%%")).collect();
    let before = format!("# RUN: {tool} {} %s -o -\n{}", words.join(" "), case.source);
    match (&case.after, output) {
        (Some(after), Some(path)) => {
            let stem = path.strip_suffix(".mir").unwrap_or(path);
            write_output(Some(&format!("{stem}.before.mir")), &before)?;
            write_output(Some(&format!("{stem}.after.mir")), after)
        }
        (Some(after), None) => write_output(None, &format!("# Before the step\n{before}# After the step\n{after}")),
        (None, _) => write_output(output, &before),
    }
}
