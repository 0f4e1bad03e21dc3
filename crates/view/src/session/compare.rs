//! A second run of the same input under other flags, lined up with the first.

use lanescope_analysis::Costs;
use lanescope_mir::PrintOptions;
use serde::Serialize;

use super::Session;
use super::stages::{Stage, Version};
use crate::Request;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    /// One for each of our steps that has a result.
    pub steps: Vec<ComparedStep>,
    pub first_difference: Option<usize>,
    /// Why the other run did not reach its end.
    pub failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct ComparedStep {
    /// The other run's step of the same kind, or else the last before it.
    pub step: usize,
    pub name: String,
    pub differs: bool,
    pub ours: CostsView,
    pub theirs: CostsView,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct CostsView {
    pub copies: usize,
    pub spills: usize,
    pub reloads: usize,
    pub registers: usize,
}

impl Session {
    /// Makes the request's second run, and compares it with the steps that have run.
    pub fn compare(&mut self) -> Comparison {
        let flags = self.request.compare.clone().unwrap_or_default();
        let request = Request { flags, compare: None, ..self.request.clone() };
        let (overview, rival) = Self::start(&self.text, &request, &self.pack);
        let mut failure = overview.problems.into_iter().find(|problem| problem.is_error).map(|problem| problem.message);
        let Some(mut rival) = rival else { return Comparison { failure, ..Comparison::default() } };
        while let Ok(outcome) = rival.run_step() {
            failure = failure.or(outcome.failure.map(|failure| failure.message));
        }

        let mut steps: Vec<ComparedStep> = Vec::new();
        let (own_kinds, rival_kinds) = (kinds(&self.stages.list), kinds(&rival.stages.list));
        for (step, ours) in (0..self.steps_run).map_while(|step| Some((step, self.stages.version(step).ok()?))) {
            let last = steps.last();
            let mut counterpart = rival_kinds.iter().position(|kind| *kind == own_kinds[step]);
            // The fast allocator is its own rewriter.
            if !self.stages.list[step].awaits_next {
                counterpart = counterpart.map(|counterpart| *rival.stages.unit_of(counterpart).end());
            }
            let reached =
                counterpart.and_then(|counterpart| Some((counterpart, rival.stages.version(counterpart).ok()?)));
            let earlier = last.map_or(0, |last| last.step);
            let Some((counterpart, theirs)) = reached.or_else(|| Some((earlier, rival.stages.version(earlier).ok()?)))
            else {
                break;
            };
            let is_lowered = self.stages.list[step].pass == "postrapseudos";
            steps.push(ComparedStep {
                step: counterpart,
                name: rival.stages.list[counterpart].name.clone(),
                differs: differs(&ours, &theirs),
                ours: costs(&ours, last.filter(|_| is_lowered).map(|last| last.ours)),
                theirs: costs(&theirs, last.filter(|_| is_lowered).map(|last| last.theirs)),
            });
        }
        self.rival = Some(rival.into());
        Comparison { first_difference: steps.iter().position(|step| step.differs), steps, failure }
    }
}

/// The steps' names, except that all allocators are of one kind.
fn kinds(stages: &[Stage]) -> Vec<String> {
    let kind = |stage: &Stage| match stage.pass.as_str() {
        pass @ ("greedy" | "regallocbasic" | "regallocfast") => stage.name.replacen(pass, "allocator", 1),
        _ => stage.name.clone(),
    };
    stages.iter().map(kind).collect()
}

/// In the code, or in an allocator's choices.
fn differs(ours: &Version, theirs: &Version) -> bool {
    let content = |Version { snapshot, .. }: &Version| {
        let assigned: Vec<_> =
            snapshot.function.vregs().filter_map(|vreg| snapshot.allocation.assigned[vreg]).collect();
        (snapshot.function.body_text(PrintOptions::default()), assigned)
    };
    content(ours) != content(theirs)
}

/// Once copies have become the target's own moves, they are counted as they were in `unlowered`.
fn costs(version: &Version, unlowered: Option<CostsView>) -> CostsView {
    let Version { snapshot, machine, .. } = version;
    let Costs { copies, spills, reloads, registers } =
        Costs::with_assignments(&snapshot.function, machine, |vreg| snapshot.allocation.assigned[vreg]);
    CostsView { copies: unlowered.map_or(copies, |costs| costs.copies), spills, reloads, registers }
}
