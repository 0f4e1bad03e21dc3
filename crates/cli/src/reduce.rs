//! `lanescope reduce`: finds the first function with a finding, and prints it as small as it will go.

use lanescope_driver::Options;
use lanescope_mir::IrSection;
use lanescope_reduce::{NOTHING_TO_REDUCE, Reducer, Subject};

use crate::arguments::Arguments;
use crate::check::{self, Pair};
use crate::report::{Error, Source};
use crate::{load, note, write_output};

/// One text for a function that our pipeline breaks, and two for a step of another compiler.
pub fn one_file(source: &Source, arguments: &Arguments) -> Result<Vec<String>, Error> {
    let input = check::read(source, &arguments.options)?;
    let pack = load::pack(&input, arguments.target_pack.as_deref())?;
    if let Some(log) = input.log.as_ref().filter(|log| check::has_steps(log)) {
        let first_in = |function| {
            let mut found = None;
            check::for_each_step(source, log, function, &pack, |_, pair| {
                let find = || Reducer::find_in_dumps(subject_of(pair.ok()?, &input.options)).transpose();
                found = found.take().or_else(find);
            });
            found
        };
        return finish(log.functions.iter().find_map(first_in).transpose()?, None);
    }
    let mut reducer = None;
    for function in &input.file.functions {
        let function = input.load(function, &pack).map_err(|errors| source.refuse(&errors))?.function;
        reducer = Reducer::find(Subject::Run { function, options: input.options.clone() })?;
        if reducer.is_some() {
            break;
        }
    }
    finish(reducer, input.file.ir.as_ref())
}

pub fn two_files(before: &Source, after: &Source, arguments: &Arguments) -> Result<Vec<String>, Error> {
    let (pairs, options) = check::pairs(before, after, arguments)?;
    let reducer = pairs.iter().find_map(|pair| Reducer::find(subject_of(pair, &options)).transpose());
    finish(reducer.transpose()?, None)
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

fn subject_of(Pair { before, after }: &Pair, options: &Options) -> Subject {
    Subject::Pair { before: before.function.clone(), after: after.function.clone(), options: options.clone() }
}

fn finish(reducer: Option<Reducer>, ir: Option<&IrSection>) -> Result<Vec<String>, Error> {
    let mut reducer = reducer.ok_or(NOTHING_TO_REDUCE.to_owned())?;
    while reducer.advance() {}
    let progress = reducer.progress();
    note(&format!(
        "reduced from {} instructions to {} in {} attempts\n",
        progress.started_with, progress.instructions, progress.attempts
    ));
    Ok(reducer.subject().texts(ir))
}
