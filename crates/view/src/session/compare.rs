//! A second run of the same input under other flags, or an older log, lined up with the first.

use std::sync::Arc;

use lanescope_analysis::Costs;
use lanescope_driver::flags::{self, Effect, Flag};
use lanescope_driver::{Document, Needs, Request, Version};
use lanescope_mir::PrintOptions;
use lanescope_reports::comparison::aligned;
use lanescope_reports::correspondence;
use serde::Serialize;

use super::Session;
use crate::overview::idle_flags;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    /// One for each of our steps that has a result.
    pub steps: Vec<ComparedStep>,
    pub first_difference: Option<usize>,
    /// Why the other run did not reach its end.
    pub failure: Option<String>,
    /// The other run's flags that had no effect, and whatever else makes the comparison say less than it seems to.
    pub problems: Vec<String>,
}

/// A finding in the other run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct OtherFinding {
    pub pass: String,
    pub sentence: String,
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
    /// Makes the request's second run, and compares it with the steps that can be shown.
    pub fn compare(&mut self) -> Comparison {
        let (document, mut problems) = match self.other_document() {
            Ok(found) => found,
            Err(failure) => return Comparison { failure: Some(failure), ..Comparison::default() },
        };
        if document.input().pack_needed().ok().map(|entry| entry.name)
            != self.document.input().pack_needed().ok().map(|entry| entry.name)
        {
            return Comparison {
                failure: Some("the other run is for another target".to_owned()),
                ..Comparison::default()
            };
        }
        let own_warnings = self.document.input().warnings(&self.run.pack);
        problems.extend(
            document.input().warnings(&self.run.pack).into_iter().filter(|warning| !own_warnings.contains(warning)),
        );
        let (overview, other) =
            Self::open_for(document, &self.run.pack, Needs { decisions: false, ..Needs::EVERYTHING });
        let mut failure = overview.problems.into_iter().find(|problem| problem.is_error).map(|problem| problem.message);
        let Some(mut other) = other else { return Comparison { failure, problems, ..Comparison::default() } };
        while let Ok(step) = other.run.advance() {
            failure = failure.or(other.run.failure(step).map(|failure| failure.message.clone()));
        }

        let mut steps: Vec<ComparedStep> = Vec::new();
        let pairs = aligned(&other.run, &self.run).into_iter();
        let counterparts: Vec<_> = pairs.filter(|(_, ours)| ours.is_some()).map(|(theirs, _)| theirs).collect();
        let mut latest: Option<[Arc<Version>; 2]> = None;
        let shown = (0..self.run.stages.len()).take_while(|&step| self.run.can_show(step));
        for (step, ours) in shown.map_while(|step| Some((step, self.run.version(step).ok()?))) {
            let last = steps.last();
            let mut counterpart = counterparts[step];
            // The fast allocator is its own rewriter.
            if !self.run.stages[step].awaits_rewriter {
                counterpart = counterpart.map(|counterpart| *other.run.group_of(counterpart).end());
            }
            let version_of = |counterpart: usize| {
                // Reading takes most of the time, and two logs are often alike for many steps.
                let text = other.run.dump_text(counterpart).filter(|_| self.old_log.is_some());
                let is_shared = text.is_some() && text == self.run.dump_text(step);
                Some((counterpart, if is_shared { ours.clone() } else { other.run.version(counterpart).ok()? }))
            };
            let earlier = last.map_or(0, |last| last.step);
            let Some((counterpart, theirs)) = counterpart.and_then(version_of).or_else(|| version_of(earlier)) else {
                break;
            };
            let name = other.run.stages[counterpart].name.clone();
            let is_as_before =
                latest.is_some_and(|[own, other]| Arc::ptr_eq(&own, &ours) && Arc::ptr_eq(&other, &theirs));
            let unlowered = if self.run.stages[step].pass == "postrapseudos" { last } else { None };
            steps.push(ComparedStep {
                step: counterpart,
                name,
                differs: match last {
                    Some(last) if is_as_before => last.differs,
                    _ if self.old_log.is_some() => correspondence(theirs.function(), ours.function()).is_err(),
                    _ => differs(&ours, &theirs),
                },
                ours: costs(&ours, unlowered.map(|last| last.ours)),
                theirs: costs(&theirs, unlowered.map(|last| last.theirs)),
            });
            latest = Some([ours, theirs]);
        }
        // What a pass that only the new log has does, some other pass of the old one may do too.
        if self.old_log.is_some() {
            for step in (1..steps.len()).rev().filter(|&step| counterparts[step - 1].is_none()) {
                steps[step - 1].differs &= steps[step].differs;
            }
        }
        self.other = Some(other.into());
        Comparison { first_difference: steps.iter().position(|step| step.differs), steps, failure, problems }
    }

    /// The findings of one step of the other run. Nothing past its last.
    pub fn check_other(&self, step: usize) -> Option<Vec<OtherFinding>> {
        let run = &self.other.as_ref()?.run;
        let stage = run.stages[..run.steps_run()].get(step)?;
        // Under other flags, a dump or a pair is the same in both runs, and so is its verdict.
        let checked = if self.old_log.is_some() || stage.is_ours() { run.check(step).ok().flatten() } else { None };
        let findings = checked.iter().flat_map(|checked| checked.judgement.findings());
        Some(
            findings
                .map(|finding| OtherFinding { pass: stage.name.clone(), sentence: finding.message.clone() })
                .collect(),
        )
    }

    /// With the sentences of [`Comparison::problems`] that its flags call for.
    fn other_document(&self) -> Result<(Document, Vec<String>), String> {
        let request = Request::clone(&self.document.request);
        if let Some(old) = &self.old_log {
            let name = self.document.input().function_name(self.document.requested_function());
            if !old.input().function_names().contains(&name) {
                return Err(format!("the old log has no function '{name}'"));
            }
            let request = Request { function: Some(name.to_owned()), resume: None, ..request };
            return Ok((old.for_request(request).expect("both logs have the same flags"), Vec::new()));
        }
        let flags = request.compare.clone().unwrap_or_default();
        let problems = self.idle_differences(&flags);
        let request = Request { flags, compare: None, ..request };
        Ok((Document::read(self.document.text().clone(), request, &mut |_| {}), problems))
    }

    /// A sentence for each flag that only one of the runs has, and that cannot make them differ.
    fn idle_differences(&self, other: &[String]) -> Vec<String> {
        let (own, other) = (flags::split(&self.document.request.flags).0, flags::split(other).0);
        let only_in = |flags: &[Flag], others: &[Flag]| -> Vec<Flag> {
            flags.iter().filter(|flag| !others.contains(flag)).cloned().collect()
        };
        let runs_passes = self.run.stages.iter().any(|stage| stage.is_ours() || stage.is_off());
        let mut sentences = Vec::new();
        for flag in [only_in(&other, &own), only_in(&own, &other)].concat() {
            match flag.effect() {
                Ok(Effect::None | Effect::Output) => {
                    sentences.push(format!("the flag {flag} changes none of Lanescope's passes"))
                }
                Ok(Effect::Command | Effect::Diagnostic | Effect::Ignore) => {
                    sentences.extend(idle_flags(&[flag.to_string()]))
                }
                Ok(_) if !runs_passes => {
                    sentences.push(format!("the flag {flag} cannot change code that another compiler made"))
                }
                _ => {}
            }
        }
        sentences
    }
}

/// In the code, or in an allocator's choices.
fn differs(ours: &Version, theirs: &Version) -> bool {
    // Printing is slow, and most runs that have parted differ in this already.
    let opcodes =
        |version: &Version| Vec::from_iter(version.function().all_insts().map(|id| version.function()[id].opcode()));
    let content = |Version { snapshot, .. }: &Version| {
        let assigned: Vec<_> =
            snapshot.function.vregs().filter_map(|vreg| snapshot.allocation.assigned[vreg]).collect();
        (snapshot.function.body_text(PrintOptions::default()), assigned)
    };
    opcodes(ours) != opcodes(theirs) || content(ours) != content(theirs)
}

/// Once copies have become the target's own moves, they are counted as they were in `unlowered`.
fn costs(version: &Version, unlowered: Option<CostsView>) -> CostsView {
    let Version { snapshot, machine, .. } = version;
    let Costs { copies, spills, reloads, registers } =
        Costs::with_assignments(&snapshot.function, machine, |vreg| snapshot.allocation.assigned[vreg]);
    CostsView { copies: unlowered.map_or(copies, |costs| costs.copies), spills, reloads, registers }
}
