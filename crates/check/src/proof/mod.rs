//! Shows that each event reads the same bits in both functions, or finds where one does not.
//!
//! A *goal* says that two pieces are equal at a junction. It is reduced to others by these rules:
//!
//! - Anything may stand for what the earlier function leaves undefined.
//! - The results of paired events are equal, and so are equal constants and the same incoming bits.
//! - Two results of pure instructions are equal if the signatures are, and all that they read, perhaps after a swap.
//! - What a location holds at a junction is what each stretch that ends there has left in it.
//!
//! A goal that comes up again, as it does around a loop, is taken to hold: that is induction on the length of a run.
//!
//! The first attempt is strict, and can prove the step. If it fails, a second gives the step the benefit of each doubt
//! that it has earned by making or deleting computations. What still fails is a finding. If nothing does, the step is
//! undecided.

mod forms;
mod novelty;
mod rebase;
mod rules;
mod shortcuts;
mod solver;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashSet;

use crate::model::{Execution, RunId, Side, State, Terms};
use crate::product::{Product, StretchId, Versions};
use crate::{Doubt, Verdict, explain};
pub use novelty::Novelty;
use rules::Rules;
pub use rules::{Goal, Link};
use solver::{Exhausted, Solver};

/// One fault spoils much that follows it, so more would be noise.
const FAILURES_EXPLAINED: usize = 12;

/// A stretch that has been run in both functions.
struct Outcome {
    before: State,
    after: State,
    events: Vec<(RunId, RunId)>,
}

/// Why an event's goal fails: each goal in turn, back to one that fails outright.
pub struct Failure {
    pub stretch: StretchId,
    /// The event's place in the stretch.
    pub event: usize,
    pub chain: Vec<(Link, Goal)>,
}

pub fn decide(versions: Versions, product: &Product) -> Verdict {
    let (mut terms, mut events) = (Terms::default(), 0);
    let run = |stretch: &crate::product::Stretch| {
        let [(before, old), (after, new)] =
            [(versions.before, &stretch.before), (versions.after, &stretch.after)].map(|(version, steps)| {
                let mut execution = Execution::new(version, &mut terms, events);
                steps.iter().for_each(|&step| execution.step(step));
                (execution.state, execution.events)
            });
        events += old.len() as u32;
        Outcome { before, after, events: old.into_iter().zip(new).collect() }
    };
    let outcomes: PrimaryMap<StretchId, Outcome> = product.stretches.values().map(run).collect();
    let mut rules = Rules::new(versions, product, &outcomes, terms);
    let too_much = |Exhausted| Verdict::Undecided(Doubt::new("the proof grew past the checker's limit"));

    let strict = match failures(&mut rules, &outcomes, &[Side::Before], 1).map(|mut failures| failures.pop()) {
        Ok(None) => return Verdict::Proved,
        Ok(Some(failure)) => failure,
        Err(exhausted) => return too_much(exhausted),
    };
    let novelty = Novelty::new(versions, product);
    rules.allow_for(&novelty);
    match failures(&mut rules, &outcomes, &[Side::Before, Side::After], FAILURES_EXPLAINED) {
        Ok(failures) if failures.is_empty() => {
            Verdict::Undecided(explain::doubt(versions, rules.terms(), &novelty, &strict))
        }
        Ok(failures) => {
            let mut places = FxHashSet::default();
            let findings = failures.iter().map(|failure| explain::finding(versions, product, &novelty, failure));
            Verdict::Findings(findings.filter(|finding| places.insert((finding.inst, finding.operand))).collect())
        }
        Err(exhausted) => too_much(exhausted),
    }
}

/// Up to `wanted` failures with different causes.
fn failures(
    rules: &mut Rules,
    outcomes: &PrimaryMap<StretchId, Outcome>,
    sides: &[Side],
    wanted: usize,
) -> Result<Vec<Failure>, Exhausted> {
    let (mut solver, mut failures, mut causes) = (Solver::default(), Vec::new(), FxHashSet::default());
    let events =
        outcomes.iter().flat_map(|(stretch, outcome)| (0..outcome.events.len()).map(move |event| (stretch, event)));
    for ((stretch, event), &of) in events.flat_map(|place| sides.iter().map(move |side| (place, side))) {
        let goal = Goal::Event { stretch, event, of };
        if solver.holds(goal, rules)? {
            continue;
        }
        let chain = solver.cause(goal, rules)?;
        if causes.insert(chain.last().map_or(goal, |&(_, last)| last)) {
            failures.push(Failure { stretch, event, chain });
        }
        if failures.len() == wanted {
            break;
        }
    }
    Ok(failures)
}
