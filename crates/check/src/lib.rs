//! Decides whether a step kept what a function computes, from the function before it and after it alone.
//!
//! The checker trusts no pass, and shares no liveness code with them. It works in four stages:
//!
//! 1. `product` walks both functions together and pairs their *events*: stores, calls, branches and returns.
//! 2. `model` runs the code between them on symbols, bit range by bit range. Copies, subregister operations, PHIs,
//!    spills and zeroing writes move bits about. Every other opcode is a function of which nothing is known.
//! 3. `proof` shows that each event reads the same in both, working back through the code and around its loops.
//! 4. `explain` replays a path on which that fails, to say what is read instead and how it got there.
//!
//! `constraints` checks what is wrong whatever the values are. `docs/checker.md` says what a proof covers.

mod align;
mod constraints;
mod exits;
mod explain;
mod flow;
mod model;
pub mod poison;
mod product;
mod proof;
mod verdict;

use lanescope_machine::Machine;
use lanescope_mir::{Function, InstId, Place, PrintOptions};

pub use align::{Pairing, common_subsequence, pair_instructions};
use exits::Separated;
use model::{Decoder, Side, Version};
use product::{Product, Versions};
pub use verdict::{BrokenLanes, Doubt, Finding, FindingKind, Leg, Origin, Verdict};

/// `machine` is that of `after`. Neither function needs to have been verified.
pub fn check(before: &Function, after: &Function, machine: &Machine) -> Verdict {
    let violations = constraints::new_violations(before, after, machine);
    with_findings(check_regardless(before, after, machine), violations.into_iter().map(constraints::invalid))
}

/// Like [`check`], for two dumps of a log.
///
/// A dump may be from a release with other register classes, and does not say which registers a pass has reserved. So
/// the verifier's word makes a finding only if it is about liveness, at a familiar opcode, in a step that the checker can follow.
pub fn check_dumps(before: &Function, after: &Function, machine: &Machine) -> Verdict {
    let verdict = check_regardless(before, after, machine);
    let mut violations = constraints::new_violations(before, after, machine);
    let is_familiar = |id: InstId| before.all_insts().any(|old| before[old].opcode() == after[id].opcode());
    violations.retain(|violation| !matches!(violation.place, Place::Inst(id) if !is_familiar(id)));
    match (&verdict, violations.first()) {
        (Verdict::Undecided(_), _) | (_, None) => verdict,
        _ if after.fits_its_classes() => with_findings(verdict, violations.into_iter().map(constraints::invalid)),
        (Verdict::Findings(_), _) => verdict,
        (Verdict::Proved, Some(violation)) => Verdict::Undecided(Doubt::new(format!(
            "every value is right, but by LLVM 22's tables {}",
            violation.message
        ))),
    }
}

/// Whatever the verifier says of classes and liveness.
fn check_regardless(before: &Function, after: &Function, machine: &Machine) -> Verdict {
    for (function, when) in [(before, "before"), (after, "after")] {
        if let Some(violation) = function.malformation() {
            return Verdict::Undecided(Doubt::new(format!(
                "the function is malformed {when} the step: {}",
                violation.message
            )));
        }
    }
    let (old, new) = (Separated::new(before, machine), Separated::new(after, machine));
    let mut verdict = compare_values(&old.function, &new.function, machine);
    exits::restore(&mut verdict, &old, &new);
    if matches!(verdict, Verdict::Undecided(_)) && is_unchanged(before, after) {
        return Verdict::Proved;
    }
    with_findings(verdict, constraints::check(before, after, machine))
}

/// One fault may break several rules, and the first finding at an instruction says the most.
fn with_findings(verdict: Verdict, more: impl IntoIterator<Item = Finding>) -> Verdict {
    let mut findings = if let Verdict::Findings(findings) = &verdict { findings.clone() } else { Vec::new() };
    for finding in more {
        if finding.inst.is_none() || findings.iter().all(|known| known.inst != finding.inst) {
            findings.push(finding);
        }
    }
    if findings.is_empty() { verdict } else { Verdict::Findings(findings) }
}

fn compare_values(before: &Function, after: &Function, machine: &Machine) -> Verdict {
    let decoder = Decoder::new(machine, before, after);
    let versions = Versions {
        before: &Version::new(&decoder, Side::Before, before, before),
        after: &Version::new(&decoder, Side::After, after, before),
    };
    let attempt =
        |idle: &flow::IdleBranches| Product::new(versions, idle).map(|product| proof::decide(versions, &product));
    let first = attempt(&flow::IdleBranches::default());
    if let Ok(Verdict::Proved) = first {
        return Verdict::Proved;
    }
    // A branch with the same code on both sides may have gone, and the next branch been paired with it in error.
    let idle = flow::IdleBranches::find(versions);
    let second = (!idle.is_empty()).then(|| attempt(&idle));
    match (first, second) {
        (_, Some(Ok(verdict))) | (Ok(verdict), _) => verdict,
        (Err(doubt), _) => Verdict::Undecided(doubt),
    }
}

fn is_unchanged(before: &Function, after: &Function) -> bool {
    before.body_text(PrintOptions::default()) == after.body_text(PrintOptions::default())
        && before.jump_tables == after.jump_tables
}
