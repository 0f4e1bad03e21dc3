//! `lanescope export`: a lit test of one step.

use lanescope_driver::flags::Flag;
use lanescope_driver::{Needs, Run};
use lanescope_reports::export::reproduction;

use crate::arguments::Arguments;
use crate::error::Error;
use crate::files::{self, note, write_output};
use crate::texts::Texts;

pub fn execute(arguments: &Arguments) -> Result<u8, Error> {
    let (files, mut flags) = (files::read_all(&arguments.inputs)?, arguments.words());
    let (is_pair, pass) = (files.len() > 1, arguments.options.value("pass"));
    if let (true, Some(pass)) = (is_pair, pass) {
        flags.push(Flag::new("run-pass", pass).to_string());
    }
    let texts = Texts::new(files, flags, arguments)?;
    texts.require_one_step()?;
    let [function] = texts.functions(arguments)?[..] else {
        return Err(format!("{} has several functions: name one with --function", texts.names[0]).into());
    };
    let mut run = texts.open(function, Needs::VERSIONS)?;
    let step = *run.group_of(if is_pair { 1 } else { step_named(&run, pass)? }).end();
    if run.advance_to(step).is_err() || run.failure(step).is_some() {
        let failure = run.failure(run.steps_run() - 1).expect("only a failure stops a run before one of its steps");
        return Err(texts.failure(failure, run.version(0).ok().and_then(|input| input.source_map.clone()).as_deref()));
    }
    let name = &run.stages[step].name;
    let exported = reproduction(&run, step).map_err(|error| format!("{name} cannot be exported: {error}"))?;
    let test = exported.test.ok_or_else(|| match exported.command {
        None => "the pass that made this step is not known: name it with --pass".to_owned(),
        Some(_) => format!("{name} has no result to check when it runs by itself"),
    })?;
    exported.caveat.iter().for_each(|caveat| note(&format!("note: {caveat}\n")));
    write_output(arguments.output(), &test).map(|()| 0)
}

/// Without a name, the run's only step. The first step has no code before it.
fn step_named(run: &Run, name: Option<&str>) -> Result<usize, String> {
    let found = match name {
        Some(name) => run.step_named(name),
        None => (run.stages.len() > 1 && *run.group_of(1).end() == run.stages.len() - 1).then_some(1),
    };
    found.filter(|&step| step > 0).ok_or_else(|| {
        let names: Vec<_> = run.stages[1..].iter().map(|stage| &*stage.name).collect();
        let cause = match (name, found) {
            (Some(name), Some(_)) => format!("the text does not have the code before {name}"),
            (Some(name), None) => format!("the function has no step '{name}'"),
            (None, _) => "name a step with --pass".to_owned(),
        };
        format!("{cause}; its steps are: {}", names.join(" "))
    })
}
