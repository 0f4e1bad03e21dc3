//! `lanescope spills`, `replay` and `compare`: a report on the functions of a text, in words or as JSON.

mod comparison;
mod replay;
mod spills;

use lanescope_reports::survey::{Skipped, Survey};
use serde::Serialize;

use crate::arguments::Arguments;
use crate::error::Error;
use crate::files::{self, note, write_output};
use crate::texts::Texts;

pub fn spills(arguments: &Arguments) -> Result<u8, Error> {
    let texts = Texts::read(arguments)?;
    let report = survey(&texts, &texts.functions(arguments)?).spills();
    write(arguments, &report, spills::text, &report.skipped)
}

pub fn replay(arguments: &Arguments) -> Result<u8, Error> {
    let texts = Texts::read(arguments)?;
    let report = survey(&texts, &texts.functions(arguments)?).replay()?;
    write(arguments, &report, replay::text, &report.skipped)
}

pub fn compare(arguments: &Arguments) -> Result<u8, Error> {
    let read = |file| Texts::new(vec![file], arguments.words(), arguments);
    let sides = files::read_all(&arguments.inputs)?.into_iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let [old, new] = &sides[..] else { unreachable!("the command takes two inputs") };
    let report = survey(old, &old.functions(arguments)?).compare(survey(new, &new.functions(arguments)?))?;
    let status = write(arguments, &report, comparison::text, &report.skipped)?;
    Ok(if report.differs() { 1 } else { status })
}

fn survey<'a>(texts: &'a Texts, functions: &'a [usize]) -> Survey<'a> {
    Survey { document: &texts.document, pack: &texts.pack, functions }
}

/// Returns the exit status, which says whether a function was left out.
fn write<T: Serialize>(
    arguments: &Arguments,
    report: &T,
    in_words: fn(&T) -> String,
    skipped: &[Skipped],
) -> Result<u8, Error> {
    for Skipped { name, reason } in skipped {
        note(&format!("error: {name} is left out: {reason}\n"));
    }
    let text = if arguments.options.is_on("json") {
        serde_json::to_string_pretty(report).expect("a report is plain data") + "\n"
    } else {
        in_words(report)
    };
    write_output(arguments.output(), &text)?;
    Ok(if skipped.is_empty() { 0 } else { 2 })
}
