//! A step as something to run elsewhere: its MIR, a command, a lit test, or a new input.

mod command;
mod excerpt;
mod filecheck;

use std::sync::Arc;

use lanescope_driver::{Moment, Run, RunError, Version};
use lanescope_mir::{Function, PrintOptions, print_file};
use serde::Serialize;

use command::Invocation;
pub use excerpt::{continuation, excerpt, pair};

const OURS: &str = "The CHECK lines are what that command makes.";
const OURS_FOR_LLC: &str = "The CHECK lines are Lanescope's result.";
const UPDATING: &str = "LLVM's update_mir_test_checks.py rewrites the CHECK lines from what llc makes.";
const DUMP: &str = "The CHECK lines are llc's dump, right or wrong.";
const GIVEN: &str = "The CHECK lines are the second text of a pair. If it was reduced, llc may no longer make it.";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Reproduction {
    /// What `command` reads, as `input.mir`.
    pub input: String,
    /// For a POSIX shell. Absent for a step whose pass is not known.
    pub command: Option<String>,
    /// A lit test that runs `llc` where it has the passes. Its header says whose result it checks.
    pub test: Option<String>,
    /// If `test` runs `llc` on one of our passes: the same for `lanescope`, which always passes it.
    pub own_test: Option<String>,
    pub caveat: Option<String>,
}

/// The function at that moment, as a file that `llc` reads.
pub fn mir(run: &Run, at: impl Into<Moment>) -> Result<String, RunError> {
    Ok(print(run, run.version_at(at.into())?.function()))
}

/// The file `input` with CHECK lines for the file `output`, which `llc` made of it. Each has one function.
pub fn checked(input: &str, output: &str) -> String {
    filecheck::with_checks(input, output, None)
}

fn print(run: &Run, function: &Function) -> String {
    print_file(run.ir(), [function], PrintOptions::default())
}

/// An allocator is exported together with its rewriter. The steps up to that must have run.
pub fn reproduction(run: &Run, step: usize) -> Result<Reproduction, RunError> {
    if !run.can_show(step) {
        return Err(RunError::NotRun(step));
    }
    let last = *run.group_of(step).end();
    let Some(invocation) = Invocation::of(run, last)? else {
        let caveat = Some("To get a command and a test, name the pass that made this step with -run-pass.".to_owned());
        return Ok(Reproduction { input: mir(run, step - 1)?, command: None, test: None, own_test: None, caveat });
    };
    let runs_llc = invocation.is_for_llc;
    let stage = &run.stages[last];
    let is_read = !stage.is_ours() && !stage.is_off();
    // MIR text forgets what earlier passes left beside the code, so the command may give other code than our step did.
    let result = if is_read { run.version(last).ok() } else { invocation.rerun(run) };
    let checked = result.as_ref().map(|result| {
        let input = is_read.then_some(invocation.before.function());
        filecheck::with_checks(&invocation.input, &print(run, result.function()), input)
    });
    let test = |tool: &str, remark: &str| {
        let command = invocation.line(tool).replace('%', "%%");
        // Between two of llc's passes, code need not pass its verifier.
        let verifying = if is_read { "" } else { " -verify-machineinstrs" };
        // After `END.`, lit takes nothing in the user's text for a command.
        let header = format!("# RUN: {command}{verifying} %s -o - | FileCheck %s\n# END.\n# {remark}\n# {UPDATING}\n");
        checked.as_ref().map(|checked| format!("{header}{checked}"))
    };
    let (test, own_test) = if step == 0 {
        (None, None)
    } else if is_read {
        (test(invocation.tool(), if stage.is_dump() { DUMP } else { GIVEN }), None)
    } else if runs_llc {
        (test("llc", OURS_FOR_LLC), test("lanescope", OURS))
    } else {
        (test("lanescope", OURS), None)
    };

    let differs = |result: &Arc<Version>| run.version(last).is_ok_and(|shown| !invocation.gives(run, result, &shown));
    let caveat = if !runs_llc {
        Some("This needs a pass or a switch that llc-22 does not have, so it runs lanescope.")
    } else if !is_read && result.as_ref().is_some_and(differs) {
        Some("By itself the pass makes other code than it did here, where earlier passes had left it their analyses.")
    } else {
        invocation.caveat
    };
    let command = Some(format!("{} input.mir -o -", invocation.line(invocation.tool())));
    Ok(Reproduction { input: invocation.input, command, test, own_test, caveat: caveat.map(str::to_owned) })
}
