//! Which checker judges a step, and which steps are judged together.
//!
//! MIR cannot hold an allocator's assignments, so an allocator and its rewriter count as one step.

use std::ops::RangeInclusive;

use lanescope_check::poison;
pub use lanescope_check::{BrokenLanes, Doubt, Finding, FindingKind, Leg, Origin, Verdict};
use lanescope_machine::Machine;
use lanescope_mir::Function;
use lanescope_pass::Failure;

use crate::log::{LogStep, Role};
use crate::{Listen, Plan, Step};

pub struct Judgement {
    pub verdict: Verdict,
    /// For generic MIR that passes, a sentence on whether all inputs were tried, or only samples.
    pub method: Option<String>,
}

/// One or more steps of a plan that have been run and judged.
pub struct CheckedSteps {
    pub steps: RangeInclusive<usize>,
    pub before: Function,
    pub after: Function,
    pub judgement: Judgement,
}

/// `machine` is that of `after`.
pub fn judge(before: &Function, after: &Function, machine: &Machine) -> Judgement {
    judge_with(lanescope_check::check, before, after, machine)
}

/// Like [`judge`], for two dumps of a log, of which less is known.
pub fn judge_dumps(before: &Function, after: &Function, machine: &Machine) -> Judgement {
    judge_with(lanescope_check::check_dumps, before, after, machine)
}

fn judge_with(
    check_lanes: fn(&Function, &Function, &Machine) -> Verdict,
    before: &Function,
    after: &Function,
    machine: &Machine,
) -> Judgement {
    let only = |verdict| Judgement { verdict, method: None };
    match (poison::applies(before), poison::applies(after)) {
        (false, false) => only(check_lanes(before, after, machine)),
        (true, _) if before.is_well_formed() && after.is_well_formed() => match poison::check(before, after) {
            poison::Verdict::Refines(method) => {
                Judgement { verdict: Verdict::Proved, method: Some(method.to_string()) }
            }
            poison::Verdict::Counterexample(example) => only(Verdict::Findings(vec![Finding::new(
                FindingKind::Poison,
                example.to_string(),
                Some(example.observer),
            )])),
            poison::Verdict::Undecided(reason) => only(Verdict::Undecided(Doubt::new(reason))),
        },
        _ => {
            only(Verdict::Undecided(Doubt::new("the step went between generic and selected MIR, or left it malformed")))
        }
    }
}

pub fn check_step(before: &Function, after: &Function, machine: &Machine) -> Verdict {
    judge(before, after, machine).verdict
}

/// The first of the steps that are checked together with `steps[index]`, or nothing if that waits for a later one.
pub fn first_of_group(steps: &[Step], index: usize) -> Option<usize> {
    let role = |step: &Step| match step.pass.role {
        lanescope_pass::Role::Allocator => Role::Allocator,
        lanescope_pass::Role::Rewriter => Role::Rewriter,
        _ => Role::Other,
    };
    first_of(&steps.iter().map(role).collect::<Vec<_>>(), index)
}

/// Like [`first_of_group`], for the steps of a log.
pub fn first_of_log_group(steps: &[LogStep], index: usize) -> Option<usize> {
    first_of(&steps.iter().map(|step| step.role).collect::<Vec<_>>(), index)
}

fn first_of(roles: &[Role], index: usize) -> Option<usize> {
    let since_rewriter = roles[..index].iter().rposition(|&role| role == Role::Rewriter).map_or(0, |last| last + 1);
    let Some(allocator) = (since_rewriter..=index).find(|&step| roles[step] == Role::Allocator) else {
        return Some(index);
    };
    match roles[index..].iter().position(|&role| role == Role::Rewriter) {
        Some(0) => Some(allocator),
        Some(_) => None,
        None => Some(index),
    }
}

/// Runs the plan, judging each step as it comes. It ends after a step that fails.
pub fn check_plan<'a>(
    plan: &'a Plan,
    machine: &'a Machine,
) -> impl Iterator<Item = Result<CheckedSteps, Failure>> + 'a {
    run_in_groups(plan, machine).map(|group| {
        let (steps, before, after) = group?;
        Ok(CheckedSteps { steps, judgement: judge(&before, &after, machine), before, after })
    })
}

/// The steps that are checked together, and the function before and after them.
pub type Group = (RangeInclusive<usize>, Function, Function);

pub fn run_in_groups<'a>(plan: &'a Plan, machine: &'a Machine) -> impl Iterator<Item = Result<Group, Failure>> + 'a {
    let mut state = Some(plan.start.clone());
    let groups = (0..plan.steps.len()).filter_map(|last| Some(first_of_group(&plan.steps, last)?..=last));
    groups.map_while(move |steps| {
        let mut snapshot = state.take()?;
        let before = snapshot.function.clone();
        for step in &plan.steps[steps.clone()] {
            let outcome = step.run(snapshot, machine, Listen::No);
            if let Some(failure) = outcome.failure {
                return Some(Err(failure));
            }
            snapshot = outcome.snapshot;
        }
        Some(Ok((steps, before, state.insert(snapshot).function.clone())))
    })
}

/// Such as `machine-cp`, or `greedy+virtregrewriter`.
pub fn group_name(steps: &[Step]) -> String {
    steps.iter().map(|step| step.pass.name).collect::<Vec<_>>().join("+")
}
