//! `lanescope check`: finds the steps in the input, and has each judged.

use lanescope_driver::log::{Log, LogFunction, Reading};
use lanescope_driver::verdicts::{
    Doubt, Judgement, Verdict, check_plan, first_of_log_group, group_name, judge, judge_dumps,
};
use lanescope_driver::{Input, Options, Plan};
use lanescope_mir::FunctionSource;
use lanescope_target::Pack;

use crate::arguments::Arguments;
use crate::load;
use crate::report::{Error, Source};
use crate::verdicts::{A_STEP, Report, Side};

/// A function in two files.
pub struct Pair {
    pub before: Reading,
    pub after: Reading,
}

pub fn read<'a>(source: &Source<'a>, options: &Options) -> Result<Input<'a>, Error> {
    let input = Input::read(source.text, options);
    if input.file.diagnostics.is_empty() { Ok(input) } else { Err(source.refuse(&input.file.diagnostics)) }
}

/// The functions of `before`, each with its namesake in `after`, and the options completed from the text.
pub fn pairs(before: &Source, after: &Source, arguments: &Arguments) -> Result<(Vec<Pair>, Options), Error> {
    let old = read(before, &arguments.options)?;
    // A compiler's output has lost the RUN line that named the target.
    let options = Options { triple: old.triple(), ..old.options.clone() };
    let new = read(after, &options)?;
    let pack = load::pack(&old, arguments.target_pack.as_deref())?;
    load::tell(before, &old.notes);
    load::tell(after, &new.notes);
    let names =
        |input: &Input| input.file.functions.iter().map(|function| function.header.name.clone()).collect::<Vec<_>>();
    let (old_names, new_names) = (names(&old), names(&new));
    let is_single = old_names.len() == 1 && new_names.len() == 1;
    for (names, own, others, other) in
        [(&old_names, before, &new_names, after), (&new_names, after, &old_names, before)]
    {
        if let Some(name) = names.iter().find(|name| !is_single && !others.contains(name)) {
            return Err(
                format!("{} has a function '{name}', and {} has none of that name", own.name, other.name).into()
            );
        }
    }
    let open = |input: &Input, source: &Source, function: &FunctionSource| {
        let reading = input.open(function, &pack).map_err(|errors| source.refuse(&errors))?;
        load::tell(source, &reading.notes);
        Ok::<_, Error>(reading)
    };
    let pair = |function: &FunctionSource| {
        let twin = new_names.iter().position(|name| *name == function.header.name).unwrap_or_default();
        Ok(Pair { before: open(&old, before, function)?, after: open(&new, after, &new.file.functions[twin])? })
    };
    let pairs = old.file.functions.iter().map(pair).collect::<Result<_, Error>>()?;
    Ok((pairs, options))
}

pub fn two_files(before: &Source, after: &Source, arguments: &Arguments) -> Result<Report, Error> {
    let mut report = Report::default();
    for Pair { before: old, after: new } in pairs(before, after, arguments)?.0 {
        let judgement = judge(&old.function, &new.function, &new.machine);
        report.add(A_STEP, Side::read(&old, before), Side::read(&new, after), &judgement);
    }
    Ok(report)
}

/// The steps of a log, or else those of our own pipeline.
pub fn one_file(source: &Source, arguments: &Arguments) -> Result<Report, Error> {
    let input = read(source, &arguments.options)?;
    let Some(log) = input.log.as_ref().filter(|log| has_steps(log)) else { return pipeline(source, arguments) };
    let pack = load::pack(&input, arguments.target_pack.as_deref())?;
    load::tell(source, &input.notes);
    let mut report = Report::default();
    for function in &log.functions {
        for_each_step(source, log, function, &pack, |pass, step| match step {
            Ok(Pair { before, after }) => {
                let judgement = judge_dumps(&before.function, &after.function, &after.machine);
                report.add(pass, Side::read(before, source), Side::read(after, source), &judgement);
            }
            Err(reason) => report.add_doubt(pass, &function.name, &Doubt::new(reason)),
        });
    }
    Ok(report)
}

pub fn has_steps(log: &Log) -> bool {
    log.functions.iter().any(|function| function.steps.len() > 1)
}

/// Visits each step that changed the function, with the dumps on either side, or the reason why they cannot be read.
pub fn for_each_step(
    source: &Source,
    log: &Log,
    function: &LogFunction,
    pack: &std::sync::Arc<Pack>,
    mut visit: impl FnMut(&str, Result<&Pair, String>),
) {
    let steps = &function.steps;
    let load = |dump| {
        log.load(source.text, dump, pack).map_err(|errors| {
            let error =
                errors.first().map(|error| format!(" at line {}: {}", error.location(source.text).line, error.message));
            format!("a dump cannot be read{}", error.unwrap_or_default())
        })
    };
    let mut latest = None;
    for last in 1..steps.len() {
        let Some(first) = first_of_log_group(steps, last).map(|first| first.max(1)) else { continue };
        let (old, new) = (steps[first - 1].dump, steps[last].dump);
        if old == new {
            continue;
        }
        let name = if first == last {
            steps[last].pass.clone()
        } else {
            format!("{}+{}", steps[first].pass, steps[last].pass)
        };
        let before =
            latest.take().filter(|&(dump, _)| dump == old).map_or_else(|| load(old), |(_, reading)| Ok(reading));
        let pair = before.and_then(|before| Ok(Pair { before, after: load(new)? }));
        visit(&name, pair.as_ref().map_err(String::clone));
        latest = pair.ok().map(|pair| (new, pair.after));
    }
}

fn pipeline(source: &Source, arguments: &Arguments) -> Result<Report, Error> {
    let input = read(source, &arguments.options)?;
    let pack = load::pack(&input, arguments.target_pack.as_deref())?;
    let mut report = Report::default();
    for function in &input.file.functions {
        let loaded = input.load(function, &pack).map_err(|errors| source.refuse(&errors))?;
        let plan = Plan::new(loaded.function, &loaded.machine, &input.options.pipeline())?;
        for checked in check_plan(&plan, &loaded.machine) {
            let checked = checked.map_err(|failure| format!("in {}: {}", function.header.name, failure.message))?;
            let Judgement { verdict, .. } = &checked.judgement;
            report.add(
                &group_name(&plan.steps[checked.steps]),
                Side::made(&checked.before),
                Side::made(&checked.after),
                &checked.judgement,
            );
            // The passes that follow trust their input.
            if matches!(verdict, Verdict::Findings(_)) {
                break;
            }
        }
    }
    Ok(report)
}
