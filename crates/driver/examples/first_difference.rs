//! Finds the first choice of our greedy allocator that `llc-22` does not share, and shrinks the function.
//!
//!     cargo run --example first_difference -- FILE.mir [--shrink OUT.mir] [FLAGS for llc]
//!
//! The file is MIR that was stopped before `greedy`. `llc` shows only where it ended up: each register's weight and
//! assignment. So this names the earliest of our decisions which that result contradicts. Both number new registers
//! in the order in which they make them, so the pieces of a split have the same names until then.
//! The exit status is 0 if there is a difference, which is what `llvm-reduce-22` wants of its test.

use std::collections::HashMap;
use std::error::Error;
use std::process::{Command, ExitCode};

use lanescope_driver::{Input, Needs, Options, Record, Run};
use lanescope_mir::{PrintOptions, VReg, print_file};
use lanescope_regalloc::AllocationReason;

/// What `llc` prints of one function, by the names of virtual registers.
#[derive(Default)]
struct Theirs {
    weights: HashMap<String, f32>,
    assigned: HashMap<String, String>,
}

fn allocate_by_llc(file: &str, flags: &[String]) -> Result<HashMap<String, Theirs>, Box<dyn Error>> {
    let passes = "-passes=greedy,print<live-intervals>,print<virtregmap>";
    let output = Command::new("llc-22").args(flags).args([passes, "-filetype=null", file]).output()?;
    let text = String::from_utf8(output.stderr)?;
    if !output.status.success() {
        return Err(text.into());
    }
    let read = |section: &str| {
        let (mut lines, mut theirs) = (section.lines(), Theirs::default());
        let name = lines.next()?.strip_suffix(':')?.to_owned();
        for line in lines {
            let words: Vec<_> = line.split(['[', ']', ' ']).filter(|word| !word.is_empty()).collect();
            match (&words[..], line.rsplit_once("weight:")) {
                ([vreg, ..], Some((_, weight))) => _ = theirs.weights.insert((*vreg).to_owned(), weight.parse().ok()?),
                ([vreg, "->", reg, _], _) if reg.starts_with('$') => {
                    theirs.assigned.insert((*vreg).to_owned(), (*reg).to_owned());
                }
                _ => {}
            }
        }
        Some((name, theirs))
    };
    Ok(text.split("Live intervals for machine function: ").skip(1).filter_map(read).collect())
}

/// How what `llc` did with `vreg` differs from what we did in the end.
fn contradiction(record: &Record, vreg: VReg, theirs: &Theirs) -> Option<String> {
    let (function, allocation) = (record.version.function(), &record.version.snapshot.allocation);
    let name = function.reg_text(vreg);
    let ours = allocation.assigned[vreg].map(|reg| function.reg_text(reg));
    let their_weight = theirs.weights.get(&name).copied();
    // `llc` goes on listing the assignment of a register whose code has gone.
    let their_register = their_weight.and(theirs.assigned.get(&name));
    match (their_register, allocation.weights[vreg].zip(their_weight)) {
        (None, _) if ours.is_some() => Some(format!("llc splits or spills {name}")),
        (Some(_), Some((own, other)))
            if ours.is_some() && ((own / other - 1.0).abs() > 1e-5 || own.is_finite() != other.is_finite()) =>
        {
            Some(format!("llc weighs {name} at {other}, and we at {own}"))
        }
        (Some(reg), _) if Some(reg) != ours.as_ref() => Some(format!("llc gives {name} {reg}")),
        _ => None,
    }
}

fn first_difference(record: &Record, theirs: &Theirs) -> Option<String> {
    // A register's fate is settled by the last decision that gives it a register or takes it apart.
    let mut settled = HashMap::new();
    for (position, decision) in record.decisions.iter().enumerate() {
        if let Some(
            AllocationReason::Assigned { vreg, .. }
            | AllocationReason::Split { vreg, .. }
            | AllocationReason::Spilled { vreg, .. },
        ) = decision.reason_as()
        {
            settled.insert(*vreg, position);
        }
    }
    let contradicted = settled.into_iter().filter_map(|(vreg, at)| Some((at, contradiction(record, vreg, theirs)?)));
    let (position, theirs) = contradicted.min()?;
    let sentence = record.decisions[position].sentence(record.version.function());
    Some(format!("decision {} of {}: {sentence}\n  {theirs}", position + 1, record.decisions.len()))
}

/// Returns a file with the smallest function that differs.
fn compare(file: &str, flags: &[String]) -> Result<Option<String>, Box<dyn Error>> {
    let (text, by_llc) = (std::fs::read_to_string(file)?, allocate_by_llc(file, flags)?);
    let options = Options::from_words(flags.iter().map(String::as_str).chain(["-run-pass=greedy"]))?;
    let input = Input::read(&text, &options);
    let (pack, mut differing) = (input.pack_needed()?.load(), Vec::new());
    for source in &input.file.functions {
        let mut function = input.load(source, &pack).map_err(|errors| format!("{errors:?}"))?.function;
        function.number_as_llc();
        let theirs = by_llc.get(function.name().trim_matches('\'')).ok_or("llc has left a function out")?;
        let mut run = Run::of(function.clone(), &input.options, Needs::EVERYTHING)?;
        let step = run.advance().and_then(|_| run.advance())?;
        let record = run.stages[step].record.as_ref().ok_or("greedy did not run")?;
        if let Some(difference) = first_difference(record, theirs) {
            println!("{}: {difference}", record.version.function().name());
            differing.push(function);
        }
    }
    let smallest = differing.into_iter().min_by_key(|function| function.all_insts().count());
    Ok(smallest.map(|function| print_file(input.file.ir.as_ref(), [&function], PrintOptions::default())))
}

fn shrink(file: &str, flags: &[String]) -> Result<(), Box<dyn Error>> {
    let mut reducer = Command::new("llvm-reduce-22");
    reducer.args(flags.iter().filter(|flag| flag.starts_with("-mtriple=")));
    reducer.arg("--test").arg(std::env::current_exe()?).args(flags.iter().map(|flag| format!("--test-arg={flag}")));
    let output = reducer.args(["--in-place", file]).output()?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr)?.into()) }
}

fn execute() -> Result<ExitCode, Box<dyn Error>> {
    let mut words: Vec<_> = std::env::args().skip(1).collect();
    let out =
        words.iter().position(|word| word == "--shrink").and_then(|at| words.drain(at..words.len().min(at + 2)).nth(1));
    let (flags, files): (Vec<_>, Vec<_>) = words.into_iter().partition(|word| word.starts_with('-'));
    let [file] = &files[..] else { return Err("usage: first_difference FILE.mir [--shrink OUT.mir] [FLAGS]".into()) };
    let Some(alone) = compare(file, &flags)? else {
        println!("llc has the same weights and registers");
        return Ok(ExitCode::FAILURE);
    };
    if let Some(out) = out {
        std::fs::write(&out, alone)?;
        shrink(&out, &flags)?;
        compare(&out, &flags)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    execute().unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}
