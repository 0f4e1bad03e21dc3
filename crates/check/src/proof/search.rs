//! Puts the goals of a step to the solver.

use lanescope_mir::InstId;
use rustc_hash::FxHashSet;

use super::changed_code::ChangedCode;
use super::rules::{Goal, Link, Rules};
use super::solver::{Exhausted, Solver};
use crate::model::Side;

/// One fault spoils much that follows it, so more would be noise.
const MOST_FAILURES: usize = 12;

pub struct Failure {
    pub goal: Goal,
    /// Why it fails: each subgoal in turn, back to one that fails outright.
    pub chain: Vec<(Link, Goal)>,
}

/// Nothing if the step is proved.
pub fn first_failure(rules: &mut Rules) -> Result<Option<Failure>, Exhausted> {
    let goals = [rules.event_goals(&[Side::Before]), rules.safety_goals()].concat();
    Ok(failures(rules, goals, 1)?.pop())
}

/// Each event of the later function, as often as a stretch has it, and whether it is proved to read what it did.
pub fn event_results(rules: &mut Rules) -> Result<Vec<(InstId, bool)>, Exhausted> {
    let mut solver = Solver::new(rules);
    let goals = rules.event_goals(&[Side::Before]);
    goals.into_iter().map(|goal| Ok((rules.later_event(goal), solver.holds(goal, rules)?))).collect()
}

/// The events that read something which `changes` cannot explain, one for each cause. `proved` are not asked about.
pub fn wrong_values<'a>(
    rules: &mut Rules<'a>,
    changes: &'a ChangedCode,
    proved: &FxHashSet<InstId>,
) -> Result<Vec<Failure>, Exhausted> {
    rules.allow_for(changes);
    let mut goals = rules.event_goals(&[Side::Before, Side::After]);
    goals.retain(|&goal| !proved.contains(&rules.later_event(goal)));
    failures(rules, goals, MOST_FAILURES)
}

fn failures(rules: &mut Rules, goals: Vec<Goal>, wanted: usize) -> Result<Vec<Failure>, Exhausted> {
    let (mut solver, mut failures, mut causes) = (Solver::new(rules), Vec::new(), FxHashSet::default());
    for goal in goals {
        if solver.holds(goal, rules)? {
            continue;
        }
        let chain = if matches!(goal, Goal::Safe { .. }) { Vec::new() } else { solver.cause(goal, rules)? };
        if causes.insert(chain.last().map_or(goal, |&(_, last)| last)) {
            failures.push(Failure { goal, chain });
        }
        if failures.len() == wanted {
            break;
        }
    }
    Ok(failures)
}
