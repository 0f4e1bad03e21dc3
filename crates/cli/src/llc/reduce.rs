//! `lanescope reduce --llc` and `--test`: from a program to the smallest MIR on which the user's `llc` still goes wrong.

use std::time::{Duration, Instant};

use lanescope_driver::flags::{Flag, shell_words};
use lanescope_driver::{Input, Options};
use lanescope_reduce::Undefined;

use super::fault::{Fault, Symptom};
use super::findings::{Found, crash_signature, finding_in_log};
use super::shrinking::Shrinking;
use super::write_up::write_up;
use super::{Ending, Llc, Program, has_dumps};
use crate::arguments::Arguments;
use crate::error::Error;
use crate::files::{self, note, write_output};

const PROGRESS_PAUSE: Duration = Duration::from_secs(2);

/// Where `llc` can write MIR and go on from it, the latest first. Each comes with the flags that stop and start there.
const RESUMING_POINTS: [(&str, &str, &str); 4] = [
    ("stop-after", "start-after", "virtregrewriter"),
    ("stop-before", "start-before", "greedy"),
    ("stop-before", "start-before", "detect-dead-lanes"),
    ("stop-after", "start-after", "finalize-isel"),
];

/// With `-o NAME.mir` the report goes to `NAME.md`, and otherwise to standard error.
pub fn execute(arguments: &Arguments) -> Result<u8, Error> {
    let mut files = files::read_all(&arguments.inputs)?;
    if files.len() > 1 {
        return Err("with --llc or --test, reduce takes one input".to_owned().into());
    }
    let program = Program::new(files.remove(0).text, &arguments.options)?;
    let (fault, found) = find_fault(program, arguments)?;
    let fault = in_mir(fault, found.as_ref())?;

    let mut told = Instant::now();
    let mut shrinking = Shrinking::new(&fault, found.as_ref().map(|found| &*found.function))?;
    shrinking.run(Undefined::Allowed, rayon::current_num_threads(), |progress| {
        if told.elapsed() > PROGRESS_PAUSE {
            note(&format!("{} instructions after {} attempts\n", progress.instructions, progress.attempts));
            told = Instant::now();
        }
    });
    let (small, progress) = shrinking.finish();
    note(&format!("{progress}\n"));
    let written = write_up(&small)?;
    write_output(arguments.output(), &written.test)?;
    match arguments.output() {
        Some(path) => {
            write_output(Some(&format!("{}.md", path.strip_suffix(".mir").unwrap_or(path))), &written.report)?
        }
        None => note(&written.report),
    }
    Ok(0)
}

fn find_fault(mut program: Program, arguments: &Arguments) -> Result<(Fault, Option<Found>), String> {
    let llcs = Llc::all(arguments)?;
    let pack_for = |text: &str, program: &Program| {
        Ok::<_, String>(Input::read(text, &Options::new(program.flags.clone())?).pack_needed()?.load())
    };
    if let Some(command) = arguments.options.value("test") {
        let words = shell_words(command)?;
        if words.is_empty() || !program.is_mir {
            return Err("--test needs a command, and MIR for it to try".to_owned());
        }
        let llc = Llc { path: words[0].clone(), time_limit: Llc::time_limit(arguments)? };
        let fault = Fault { llc, pack: pack_for(&program.text, &program)?, program, symptom: Symptom::Accepted(words) };
        return if fault.shows_in(&fault.program)? {
            Ok((fault, None))
        } else {
            Err(format!("'{command}' does not accept the input"))
        };
    }

    let llc = llcs[0].clone();
    // Two releases print their assembly differently, so their MIR is compared.
    if llcs.len() > 1 && program.passes.iter().all(|flag| flag.name.starts_with("start")) {
        program.passes.push(Flag::new("stop-after", "postrapseudos"));
    }
    let finished = llc.log(&program)?;
    if finished.ending == Ending::Refused
        || !(has_dumps(&finished) || (program.is_mir && finished.ending == Ending::Crashed))
    {
        return Err(llc.complaint(&finished));
    }
    let pack = pack_for(if program.is_mir { &program.text } else { &finished.stderr }, &program)?;
    let (symptom, found) = if let Some(other) = llcs.get(1) {
        (Symptom::Difference(other.clone()), None)
    } else if finished.ending == Ending::Crashed {
        (Symptom::Crash(crash_signature(&finished.stderr)), None)
    } else {
        let found = finding_in_log(finished.stderr, &program, &pack);
        let found = found.ok_or(format!(
            "{} does not crash, and the checker has no finding, so there is nothing to reduce",
            llc.path
        ))?;
        note(&format!("finding: {}, in {}: {}\n", found.passes.replace(',', "+"), found.function, found.message));
        (Symptom::FindingInLog { passes: found.passes.clone(), kind: found.kind }, Some(found))
    };
    let fault = Fault { llc, pack, program, symptom };
    if llcs.len() > 1 && !fault.shows_in(&fault.program)? {
        return Err("the two give the same code, or the second fails, so there is nothing to reduce".to_owned());
    }
    Ok((fault, found))
}

/// The fault on MIR from as late in the pipeline as it still shows.
fn in_mir(mut fault: Fault, found: Option<&Found>) -> Result<Fault, String> {
    if let Symptom::Accepted(_) = fault.symptom {
        return Ok(fault);
    }
    let is_listed = fault.program.passes.iter().any(|flag| matches!(&*flag.name, "run-pass" | "passes"));
    if let Some(found) = found {
        if is_listed {
            let as_pair = Fault { symptom: Symptom::Finding(found.kind), ..fault.clone() };
            return Ok(if as_pair.shows() { as_pair } else { fault });
        }
        if let Some(isolated) = fault.isolated(found) {
            return Ok(isolated);
        }
        fault.program.passes.retain(|flag| !flag.name.starts_with("stop"));
        fault.program.passes.push(Flag::new("stop-after", &found.steps[1]));
    }
    if fault.program.is_mir {
        return Ok(fault);
    }
    let stops: Vec<_> = fault.program.passes.iter().filter(|flag| flag.name.starts_with("stop")).cloned().collect();
    let resume = |&(stop, start, pass): &(&str, &str, &str)| {
        fault.resumed(Flag::new(stop, pass), [&[Flag::new(start, pass)], &stops[..]].concat(), fault.symptom.clone())
    };
    RESUMING_POINTS.iter().find_map(resume).ok_or(
        "the fault does not show when llc goes on from its own MIR, so reduce the IR with llvm-reduce".to_owned(),
    )
}
