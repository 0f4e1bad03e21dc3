//! Which checker judges a step.

use lanescope_check::poison;
pub use lanescope_check::{BrokenLanes, Doubt, Finding, FindingKind, Leg, Origin, Verdict};
use lanescope_machine::Machine;
use lanescope_mir::Function;

pub struct Judgement {
    pub verdict: Verdict,
    /// How it was proved, where that is worth saying.
    pub method: Option<String>,
    /// Whether it is undecided because generic MIR was right on samples of its inputs, which proves nothing.
    pub is_sampled: bool,
    /// For a finding in generic MIR, inputs that show it and the values that they lead to.
    pub counterexample: Option<poison::Counterexample>,
}

impl From<Verdict> for Judgement {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, method: None, is_sampled: false, counterexample: None }
    }
}

impl Judgement {
    pub fn findings(&self) -> &[Finding] {
        if let Verdict::Findings(findings) = &self.verdict { findings } else { &[] }
    }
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
    let only = Judgement::from;
    match (poison::applies(before), poison::applies(after)) {
        (false, false) => only(check_lanes(before, after, machine)),
        (true, _) if before.is_well_formed() && after.is_well_formed() => match poison::check(before, after) {
            poison::Verdict::Refines(method @ poison::Method::Sampled { .. }) => {
                Judgement { is_sampled: true, ..only(Verdict::Undecided(Doubt::new(method.to_string()))) }
            }
            poison::Verdict::Refines(method) => Judgement { method: Some(method.to_string()), ..only(Verdict::Proved) },
            poison::Verdict::Counterexample(example) => {
                let finding = Finding::new(FindingKind::Poison, example.to_string(), Some(example.observer));
                Judgement { counterexample: Some(example), ..only(Verdict::Findings(vec![finding])) }
            }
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
