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
mod explain;
mod flow;
mod model;
pub mod poison;
mod product;
mod proof;
mod verdict;

use lanescope_hooks::Machine;
use lanescope_mir::{Function, PrintOptions};

pub use align::{Pairing, pair_instructions};
use model::{Decoder, Side, Version};
use product::{Product, Versions};
pub use verdict::{BrokenLanes, Doubt, Finding, FindingKind, Leg, Origin, Verdict};

/// `machine` is that of `after`. Neither function needs to have been verified.
pub fn check(before: &Function, after: &Function, machine: &Machine) -> Verdict {
    let findings = match constraints::check(before, after, machine) {
        Ok(findings) => findings,
        Err(verdict) => return verdict,
    };
    let verdict = match compare_values(before, after, machine) {
        Verdict::Undecided(_) if is_unchanged(before, after) => Verdict::Proved,
        verdict => verdict,
    };
    match verdict {
        Verdict::Findings(of_values) => Verdict::Findings(of_values.into_iter().chain(findings).collect()),
        _ if !findings.is_empty() => Verdict::Findings(findings),
        _ => verdict,
    }
}

fn compare_values(before: &Function, after: &Function, machine: &Machine) -> Verdict {
    let decoder = Decoder::new(machine, before);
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
