//! What went wrong in a run of `llc`: the checker's findings, their causes, and the words of a crash.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use lanescope_driver::verdicts::FindingKind;
use lanescope_driver::{Document, Needs, Request, Run};
use lanescope_machine::Bug;
use lanescope_pass::Role;
use lanescope_target::Pack;

use super::Program;

pub const COALESCER: &str = "register-coalescer";

/// The first step of a function that has a finding.
pub struct Found {
    pub function: String,
    /// The names of the first and the last step that share the blame.
    pub steps: [String; 2],
    /// These two are for `-run-pass`. The second is there only while the coalescer's intervals are in use.
    pub passes: String,
    pub since_coalescer: Option<String>,
    /// Of a wrong value if the step has one, and otherwise of its first finding.
    pub kind: FindingKind,
    pub message: String,
}

pub fn finding_in_log(log: String, program: &Program, pack: &Arc<Pack>) -> Option<Found> {
    let document = read(log, None, program.words());
    if document.input().has_steps() { first_finding(&document, pack) } else { None }
}

pub fn finding_in_output(program: &Program, output: String, pack: &Arc<Pack>) -> Option<Found> {
    first_finding(&read(program.text.clone(), Some(output), program.all_words()), pack)
}

/// Whether our own passes give the program's one function a finding of this kind with the bug, and not without it.
pub fn is_caused_by(bug: Bug, program: &Program, kind: FindingKind, pack: &Arc<Pack>) -> bool {
    let has_finding = |switch: Option<String>| {
        let words = program.all_words().into_iter().chain(switch).collect();
        let replay = || first_finding(&read(program.text.clone(), None, words), pack);
        // A bug can break what the rest of a pass relies on. That must not cost the user the hunt so far.
        matches!(catch_unwind(AssertUnwindSafe(replay)), Ok(Some(found)) if found.kind == kind)
    };
    has_finding(Some(format!("-replay-bug={}", bug.info().name))) && !has_finding(None)
}

pub fn known_cause(program: &Program, kind: FindingKind, pack: &Arc<Pack>) -> Option<Bug> {
    Bug::ALL.into_iter().find(|&bug| is_caused_by(bug, program, kind, pack))
}

fn read(text: String, after: Option<String>, flags: Vec<String>) -> Document {
    Document::read(text, Request { flags, after, ..Request::default() }, &mut |_| {})
}

fn first_finding(document: &Document, pack: &Arc<Pack>) -> Option<Found> {
    (0..document.input().function_count()).find_map(|function| finding_in_function(document, function, pack))
}

fn finding_in_function(document: &Document, function: usize, pack: &Arc<Pack>) -> Option<Found> {
    let mut run = document.open(function, pack, Needs::VERDICTS).1?;
    let checked = std::iter::from_fn(|| run.next_verdict()).find(|checked| !checked.judgement.findings().is_empty())?;
    let (findings, [before, _]) = (checked.judgement.findings(), checked.versions.as_ref()?);
    let finding = findings.iter().find(|finding| finding.kind == FindingKind::WrongValue).unwrap_or(&findings[0]);
    let (first, last) = checked.steps.clone().into_inner();
    Some(Found {
        function: document.input().function_name(function).to_owned(),
        steps: [first, last].map(|step| run.stages[step].name.clone()),
        passes: checked.passes.clone().unwrap_or_default().replace('+', ","),
        since_coalescer: if before.function().has_vregs() { since_coalescer(&run, first, last) } else { None },
        kind: finding.kind,
        message: finding.message.clone(),
    })
}

/// The passes from the coalescer up to the step from `first` to `last`, with the first and the last of that.
fn since_coalescer(run: &Run, first: usize, last: usize) -> Option<String> {
    let coalescer = run.stages[..first].iter().position(|stage| stage.pass == COALESCER)?;
    // `-run-pass` cannot limit an allocator to one round's registers, so the last round's does the work of all.
    let is_needed = |step: &usize| {
        let role = run.stages[*step].role();
        role.is_some() && !matches!(role, Some(Role::Analysis | Role::Allocator | Role::Rewriter))
    };
    let mut steps: Vec<_> = (coalescer..first).filter(is_needed).chain([first, last]).collect();
    steps.dedup();
    Some(steps.into_iter().map(|step| &*run.stages[step].pass).collect::<Vec<_>>().join(","))
}

/// What `llc` said as it died, and in which pass, without the numbers that change as the input shrinks.
pub fn crash_signature(stderr: &str) -> String {
    let after = |mark: &str| stderr.lines().find_map(|line| Some(line.split_once(mark)?.1));
    let causes =
        [after("*** Bad machine code: "), after("Assertion "), after("UNREACHABLE executed"), after("LLVM ERROR: ")];
    let cause = causes.into_iter().flatten().next().unwrap_or("a fatal signal");
    let cause =
        cause.split(|letter: char| letter.is_ascii_digit() || "%$*".contains(letter)).next().unwrap_or_default().trim();
    let pass = stderr.lines().rev().find_map(|line| line.split_once("Running pass '")?.1.split('\'').next());
    format!("{cause}{}", pass.map(|pass| format!(", in {pass}")).unwrap_or_default())
}
