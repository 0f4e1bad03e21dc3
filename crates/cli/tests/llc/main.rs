//! Comparisons with llc-22, on functions and programs of our own.

mod allocation;
mod exports;
mod files;
mod flags;
mod folding;
mod gallery;
mod hunt;
mod logs;
mod machines;
mod mutants;
mod other_targets;
mod printing;
mod programs;
mod registers;
mod reports;
mod scheduling;
#[path = "../support/mod.rs"]
mod support;
mod text;

use support::{Finished, run};

/// Runs `llc-22 FLAGS` on MIR.
fn llc(flags: &str, mir: &str) -> Finished {
    run("llc-22", flags.split_whitespace().chain(["-x", "mir", "-o", "-"]), mir)
}

/// The MIR as llc prints it, once it has read and verified it.
#[track_caller]
fn reread(machine_flags: &str, mir: &str) -> String {
    llc(&format!("{machine_flags} -run-pass=none"), mir).success().stdout
}

/// What `llc-22 FLAGS -stop-POINT` prints for LLVM IR.
#[track_caller]
fn mir_at(flags: &str, point: &str, ir: &str) -> String {
    run("llc-22", flags.split_whitespace().chain([&*format!("-stop-{point}"), "-o", "-"]), ir).success().stdout
}

#[track_caller]
fn assert_same_lines(ours: &str, theirs: &str) {
    let differing = ours.lines().zip(theirs.lines()).find(|(ours, theirs)| ours != theirs);
    assert_eq!(differing, None, "ours, then llc's");
    assert_eq!(ours.lines().count(), theirs.lines().count());
}
