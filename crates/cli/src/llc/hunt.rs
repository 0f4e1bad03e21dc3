//! `lanescope hunt`: tries generated functions on the user's `llc`, and reduces one of each kind that it miscompiles.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use lanescope_driver::flags::{Flag, split};
use lanescope_pass::words::counted;
use lanescope_target::{Pack, catalog};
use rayon::prelude::*;

use super::fault::{Fault, Symptom, crash_signature, first_finding};
use super::write_up::{words, write_up};
use super::{Ending, Llc, Program};
use crate::arguments::Arguments;
use crate::error::Error;
use crate::files::{note, write_output};

const SEEDS_PER_ROUND: u64 = 200;
/// Of each kind, so many of the shortest functions are kept. The next is reduced only if the last stayed too long.
const CANDIDATES: usize = 3;
const SHORT_ENOUGH: usize = 25;
const SEEDS_LISTED: usize = 10;

enum Outcome {
    Sound,
    /// With the name of its kind, which is the same on every machine.
    Miscompiled(String, Box<Fault>),
    /// Why the seed has no verdict, or none that `-run-pass` reproduces.
    Other(String),
    /// `llc` gave no log at all.
    Unusable(String),
}

#[derive(Default)]
struct Kind {
    seeds: Vec<u64>,
    shortest: Vec<Fault>,
}

pub fn execute(arguments: &Arguments) -> Result<u8, Error> {
    let (Ok([llc]), Some(seeds), Some(folder)) =
        (<[_; 1]>::try_from(Llc::all(arguments)?), arguments.options.value("seeds"), arguments.output())
    else {
        return Err("hunt needs one --llc PATH, --seeds A..B and -o FOLDER".to_owned().into());
    };
    let seeds = seed_range(seeds)?;
    std::fs::create_dir_all(folder).map_err(|error| format!("cannot make {folder}: {error}"))?;
    let packs: Vec<OnceLock<Arc<Pack>>> = catalog::ENTRIES.iter().map(|_| OnceLock::new()).collect();

    let (mut kinds, mut others) = (BTreeMap::<String, Kind>::new(), BTreeMap::<String, Vec<u64>>::new());
    for start in seeds.clone().step_by(SEEDS_PER_ROUND as usize) {
        let round = start..seeds.end.min(start.saturating_add(SEEDS_PER_ROUND));
        // An llc that is missing or hangs shows that at once, and not after a whole round.
        let first = attempt(&llc, start, &packs)?;
        let rest: Vec<_> = (start + 1..round.end)
            .into_par_iter()
            .map(|seed| attempt(&llc, seed, &packs).unwrap_or_else(Outcome::Other))
            .collect();
        if let Outcome::Unusable(cause) = &first
            && rest.iter().all(|outcome| matches!(outcome, Outcome::Unusable(_)))
        {
            return Err(cause.clone().into());
        }
        for (seed, outcome) in round.clone().zip([first].into_iter().chain(rest)) {
            match outcome {
                Outcome::Sound => {}
                Outcome::Other(cause) | Outcome::Unusable(cause) => others.entry(cause).or_default().push(seed),
                Outcome::Miscompiled(name, fault) => {
                    let kind = kinds.entry(name).or_default();
                    kind.seeds.push(seed);
                    kind.shortest.push(*fault);
                    kind.shortest.sort_by_key(|fault| fault.program.text.len());
                    kind.shortest.truncate(CANDIDATES);
                }
            }
        }
        note(&format!(
            "{} of {} seeds: {}\n",
            round.end - seeds.start,
            seeds.end - seeds.start,
            counted(kinds.len(), "kind of miscompile", "kinds of miscompile")
        ));
    }

    let written: Vec<_> =
        kinds.par_iter().map(|(name, kind)| write_kind(&Path::new(folder).join(name), kind)).collect();
    let mut summary = String::new();
    for ((name, kind), written) in kinds.iter().zip(written) {
        let result = written.map_or_else(
            |cause| format!("not written, since {cause}"),
            |size| format!("reduced to {size} instructions"),
        );
        summary += &format!("miscompile: {name}: {result}; {}\n", listed(&kind.seeds));
    }
    for (cause, seeds) in &others {
        summary += &format!("no verdict: {cause}; {}\n", listed(seeds));
    }
    summary += &format!(
        "{} in {}.\n",
        counted(kinds.len(), "kind of miscompile", "kinds of miscompile"),
        counted((seeds.end - seeds.start) as usize, "seed", "seeds")
    );
    write_output(None, &summary)?;
    Ok(u8::from(!kinds.is_empty()))
}

fn seed_range(text: &str) -> Result<Range<u64>, String> {
    let range = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    range
        .filter(|range: &Range<u64>| !range.is_empty())
        .ok_or(format!("--seeds needs a range such as 0..2000, not '{text}'"))
}

fn listed(seeds: &[u64]) -> String {
    let first: Vec<_> = seeds.iter().take(SEEDS_LISTED).map(u64::to_string).collect();
    format!(
        "{}: {}{}",
        counted(seeds.len(), "seed", "seeds"),
        first.join(", "),
        if seeds.len() > SEEDS_LISTED { ", ..." } else { "" }
    )
}

/// Fails if `llc` cannot be run, or does not end.
fn attempt(llc: &Llc, seed: u64, packs: &[OnceLock<Arc<Pack>>]) -> Result<Outcome, String> {
    let trial = lanescope_generate::trial(seed);
    let place =
        catalog::ENTRIES.iter().position(|entry| entry.name == trial.target).expect("each dialect is a target's");
    let pack = packs[place].get_or_init(|| catalog::ENTRIES[place].load()).clone();
    let passes = vec![Flag::new("start-before", "detect-dead-lanes"), Flag::new("stop-after", "postrapseudos")];
    let program = Program { text: trial.text, is_mir: true, flags: split(&trial.flags).0, passes };
    let finished = llc.log(&program)?;
    match finished.ending {
        _ if !finished.stderr.contains("# Machine code for function") => {
            return Ok(Outcome::Unusable(llc.complaint(&finished)));
        }
        Ending::Crashed => {
            return Ok(Outcome::Other(format!(
                "llc crashes on {}: {}",
                trial.target,
                crash_signature(&finished.stderr)
            )));
        }
        Ending::Refused => return Ok(Outcome::Other(llc.complaint(&finished))),
        Ending::Done => {}
    }
    let Some(found) = first_finding(finished.stderr, None, program.words(), &pack) else { return Ok(Outcome::Sound) };
    // Before allocation a pass is much the same for all targets, and after it its hooks do most of the work.
    let target = if found.is_after_allocation { format!("-{}", trial.target) } else { String::new() };
    let name = format!("{}-{:?}{target}", found.passes.replace(',', "-"), found.kind).to_lowercase();
    let fault = Fault { llc: llc.clone(), pack, program, symptom: Symptom::Finding(found.kind) };
    Ok(match fault.isolated(&found) {
        Some(isolated) => Outcome::Miscompiled(name, isolated.into()),
        None => Outcome::Other(format!("{name} is found in the log, but not under -run-pass")),
    })
}

/// Gives the number of instructions that are left.
fn write_kind(folder: &Path, kind: &Kind) -> Result<usize, String> {
    let mut best: Option<(Fault, usize)> = None;
    for candidate in &kind.shortest {
        if best.as_ref().is_some_and(|&(_, size)| size <= SHORT_ENOUGH) {
            break;
        }
        if let Ok((small, progress)) = candidate.reduced(None, 1, |_| {})
            && best.as_ref().is_none_or(|&(_, size)| progress.instructions < size)
        {
            best = Some((small, progress.instructions));
        }
    }
    let (mut fault, size) = best.ok_or("it does not show in the function as Lanescope prints it")?;
    fault.program.flags.retain(|flag| flag.name != "regalloc");
    let written = write_up(&fault)?;
    let Program { text, flags, passes, .. } = &fault.program;
    let files = [
        ("before.mir", text.clone()),
        ("after.mir", written.output.unwrap_or_default()),
        ("flags", words(flags) + "\n"),
        ("passes", format!("{}\n", passes[0].text()?)),
        ("test.mir", written.test),
        ("report.md", written.report),
    ];
    let write = |(name, text): (&str, String)| {
        std::fs::create_dir_all(folder).and_then(|()| std::fs::write(folder.join(name), text))
    };
    files
        .into_iter()
        .try_for_each(write)
        .map_err(|error| format!("{} cannot be written: {error}", folder.display()))?;
    Ok(size)
}
