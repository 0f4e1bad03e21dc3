//! `lanescope hunt`: tries generated functions on the user's `llc`, and reduces one miscompile of each cause.

mod folder;
mod seed;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use lanescope_pass::words::counted;
use lanescope_reduce::Undefined;
use rayon::prelude::*;

use super::fault::Fault;
use super::shrinking::{SHORT_ENOUGH, Shrinking};
use super::{Llc, Program};
use crate::arguments::Arguments;
use crate::error::Error;
use crate::files::{note, write_output};
use seed::{Outcome, Packs};

const SEEDS_PER_ROUND: u64 = 200;
/// Of each cause, so many of the shortest functions are kept. The next is reduced only if the last stayed too long.
const CANDIDATES: usize = 8;
const SEEDS_LISTED: usize = 5;

/// The seeds that have one fault, and the shortest examples of it.
struct Group<Example> {
    seeds: BTreeSet<u64>,
    examples: Vec<Example>,
}

type Groups<Example> = BTreeMap<String, Group<Example>>;

#[derive(Default)]
struct Tally {
    miscompiles: Groups<Fault>,
    others: Groups<Program>,
    unusable: Groups<()>,
}

fn add<Example>(
    groups: &mut Groups<Example>,
    name: String,
    seeds: &[u64],
    example: Example,
    length: fn(&Example) -> usize,
) {
    let group = groups.entry(name).or_insert(Group { seeds: BTreeSet::new(), examples: Vec::new() });
    group.seeds.extend(seeds);
    group.examples.push(example);
    group.examples.sort_by_key(length);
    group.examples.truncate(CANDIDATES);
}

pub fn execute(arguments: &Arguments) -> Result<u8, Error> {
    let (Ok([llc]), Some(seeds), Some(folder)) =
        (<[_; 1]>::try_from(Llc::all(arguments)?), arguments.options.value("seeds"), arguments.output())
    else {
        return Err("hunt needs one --llc PATH, --seeds A..B and -o FOLDER".to_owned().into());
    };
    let (seeds, folder) = (seed_range(seeds)?, Path::new(folder));
    // An llc that is missing or hangs shows that here, and not once for each seed.
    llc.release()?;
    folder::make(folder)?;
    let Tally { miscompiles, others, unusable } = try_seeds(&llc, seeds.clone())?;

    let mut summary = String::new();
    let reduced = reduce_all(miscompiles);
    for (name, Group { seeds, examples }) in &reduced {
        let (fault, size) = &examples[0];
        folder::write_miscompile(&folder.join(name), fault)?;
        summary +=
            &format!("miscompile: {name}: {}; {}\n", counted(*size, "instruction", "instructions"), listed(seeds));
    }
    for (description, Group { seeds, examples }) in &others {
        folder::write_input(folder, description, &examples[0])?;
        summary += &format!("other fault: {description}; {}\n", listed(seeds));
    }
    for (cause, Group { seeds, .. }) in &unusable {
        summary += &format!("not tried: {cause}; {}\n", listed(seeds));
    }
    summary += &format!(
        "{} and {} in {}.\n",
        counted(reduced.len(), "distinct miscompile", "distinct miscompiles"),
        counted(others.len(), "other fault", "other faults"),
        counted((seeds.end - seeds.start) as usize, "seed", "seeds")
    );
    write_output(None, &summary)?;
    Ok(u8::from(!reduced.is_empty() || !others.is_empty()))
}

/// Fails if `llc` takes none of the first round's seeds. One that was built for fewer targets takes some.
fn try_seeds(llc: &Llc, seeds: Range<u64>) -> Result<Tally, String> {
    let (mut tally, packs) = (Tally::default(), Packs::new());
    for start in seeds.clone().step_by(SEEDS_PER_ROUND as usize) {
        let round = start..seeds.end.min(start.saturating_add(SEEDS_PER_ROUND));
        let outcomes: Vec<_> = round.clone().into_par_iter().map(|seed| seed::outcome(llc, seed, &packs)).collect();
        if let Outcome::Unusable(cause) = &outcomes[0]
            && start == seeds.start
            && outcomes.iter().all(|outcome| matches!(outcome, Outcome::Unusable(_)))
        {
            return Err(cause.clone());
        }
        for (seed, outcome) in round.clone().zip(outcomes) {
            match outcome {
                Outcome::Right => {}
                Outcome::Miscompiled(name, fault) => {
                    add(&mut tally.miscompiles, name, &[seed], *fault, |fault| fault.program.text.len());
                }
                Outcome::Other(name, program) => {
                    add(&mut tally.others, name, &[seed], program, |input| input.text.len())
                }
                Outcome::Unusable(cause) => add(&mut tally.unusable, cause, &[seed], (), |()| 0),
            }
        }
        let found = counted(tally.miscompiles.len(), "distinct miscompile", "distinct miscompiles");
        note(&format!("{} of {} seeds: {found}\n", round.end - seeds.start, seeds.end - seeds.start));
    }
    Ok(tally)
}

/// Each example is a reduced fault with its size. A cause may be known only then, so groups can merge.
fn reduce_all(miscompiles: Groups<Fault>) -> Groups<(Fault, usize)> {
    let reduce_group = |(name, group): (String, Group<Fault>)| {
        let mut reduced = Vec::new();
        for (fault, size) in group.examples.iter().filter_map(reduce) {
            let cause = seed::cause_name_when_reduced(&fault);
            let is_done = cause == name && size <= SHORT_ENOUGH;
            reduced.push((cause, fault, size));
            if is_done {
                break;
            }
        }
        (Vec::from_iter(group.seeds), reduced)
    };
    let mut groups = Groups::new();
    for (seeds, reduced) in miscompiles.into_par_iter().map(reduce_group).collect::<Vec<_>>() {
        for (cause, fault, size) in reduced {
            add(&mut groups, cause, &seeds, (fault, size), |&(_, size)| size);
        }
    }
    groups
}

/// A test that can be run is the more convincing, so operands become undefined only if it is too long otherwise.
fn reduce(fault: &Fault) -> Option<(Fault, usize)> {
    let mut shrinking = Shrinking::new(fault, None).ok()?;
    shrinking.run(Undefined::Avoided, 1, |_| {});
    if shrinking.size() > SHORT_ENOUGH {
        shrinking.run(Undefined::Allowed, 1, |_| {});
    }
    let (small, progress) = shrinking.finish();
    Some((small, progress.instructions))
}

fn seed_range(text: &str) -> Result<Range<u64>, String> {
    let range = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    range
        .filter(|range: &Range<u64>| !range.is_empty())
        .ok_or(format!("--seeds needs a range such as 0..2000, not '{text}'"))
}

fn listed(seeds: &BTreeSet<u64>) -> String {
    let first: Vec<_> = seeds.iter().take(SEEDS_LISTED).map(u64::to_string).collect();
    format!(
        "{}: {}{}",
        counted(seeds.len(), "seed", "seeds"),
        first.join(", "),
        if seeds.len() > SEEDS_LISTED { ", ..." } else { "" }
    )
}
