//! `lanescope reduce`: finds the first function with a finding, and prints it as small as it will go.

use lanescope_explorer::Options;
use lanescope_explorer::reduce::{Reducer, Subject};
use lanescope_mir::IrSection;

use crate::arguments::Arguments;
use crate::check::{self, Pair};
use crate::report::{Error, Source};
use crate::{load, note, write_output};

const NOTHING: &str = "the checker has no finding here, so there is nothing to reduce";

/// One text for a function that our pipeline breaks, and two for a step of another compiler.
pub fn one_file(source: &Source, arguments: &Arguments) -> Result<Vec<String>, Error> {
    let input = check::read(source, &arguments.options)?;
    let pack = load::pack(&input, arguments.target_pack.as_deref())?;
    let mut reducer = None;
    if let Some(log) = input.log.as_ref().filter(|log| check::has_steps(log)) {
        for function in &log.functions {
            check::for_each_step(source, log, function, &pack, |_, pair| {
                reducer = reducer.take().or_else(|| of_pair(pair.ok()?, &input.options));
            });
        }
        return Ok(finish(reducer.ok_or(NOTHING.to_owned())?, None));
    }
    for function in &input.file.functions {
        let function = input.load(function, &pack).map_err(|errors| source.refuse(&errors))?.function;
        lanescope_explorer::Plan::new(function.clone(), &input.options.machine(&function), &input.options)?;
        if let Ok(reducer) = Reducer::new(Subject::Run { function, options: input.options.clone() }) {
            return Ok(finish(reducer, input.file.ir.as_ref()));
        }
    }
    Err(NOTHING.to_owned().into())
}

pub fn two_files(before: &Source, after: &Source, arguments: &Arguments) -> Result<Vec<String>, Error> {
    let (pairs, options) = check::pairs(before, after, arguments)?;
    let reducer = pairs.iter().find_map(|pair| of_pair(pair, &options)).ok_or(NOTHING.to_owned())?;
    Ok(finish(reducer, None))
}

/// A pair goes to `NAME.before.mir` and `NAME.after.mir`, or one after the other to standard output.
pub fn write(texts: &[String], output: Option<&str>) -> Result<(), Error> {
    match (texts, output) {
        ([before, after], Some(path)) => {
            let stem = path.strip_suffix(".mir").unwrap_or(path);
            write_output(Some(&format!("{stem}.before.mir")), before)?;
            write_output(Some(&format!("{stem}.after.mir")), after)
        }
        ([before, after], None) => write_output(None, &format!("# Before the step\n{before}# After the step\n{after}")),
        _ => write_output(output, &texts.concat()),
    }
}

fn of_pair(Pair { before, after }: &Pair, options: &Options) -> Option<Reducer> {
    Reducer::new(Subject::Pair {
        before: before.function.clone(),
        after: after.function.clone(),
        options: options.clone(),
    })
    .ok()
}

fn finish(mut reducer: Reducer, ir: Option<&IrSection>) -> Vec<String> {
    while reducer.advance() {}
    let progress = reducer.progress();
    note(&format!(
        "reduced from {} instructions to {} in {} attempts\n",
        progress.started_with, progress.instructions, progress.attempts
    ));
    reducer.subject().texts(ir)
}
