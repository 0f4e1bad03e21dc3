//! Each step's verdict, as the page shows it.

use std::rc::Rc;

use lanescope_check::{Finding, FindingKind, Verdict, poison};
use lanescope_mir::{InstId, VReg};
use serde::Serialize;

use super::stages::{Source, Stage, Version};
use super::{Session, SessionError};
use lanescope_driver::verdicts;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct VerdictView {
    pub kind: VerdictKind,
    /// How it was proved or tested, why it is undecided, or which steps the findings blame.
    pub detail: Option<String>,
    pub findings: Vec<FindingView>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum VerdictKind {
    Proved,
    /// Generic MIR that is right on samples of its inputs.
    Tested,
    Findings,
    Undecided,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct FindingView {
    pub sentence: String,
    pub instruction: Option<u32>,
    pub register: Option<String>,
    /// The blocks from the cause to the effect.
    pub path: Vec<String>,
    pub facts: Vec<Fact>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Fact {
    pub label: String,
    pub text: String,
    pub instruction: Option<u32>,
}

/// What is kept of a check, to draw it from.
#[derive(Default)]
pub struct Evidence {
    pub findings: Vec<Finding>,
    /// Those of a counterexample.
    pub values: Vec<(VReg, String)>,
}

impl Session {
    /// Nothing for the input, for a pass that is off, and for an allocator, which is checked with its rewriter.
    pub fn check(&mut self, step: usize) -> Result<Option<VerdictView>, SessionError> {
        if !self.can_show(step) {
            return Err(SessionError::NotRun(step));
        }
        let unit = self.stages.unit_of(step);
        let is_all_off = self.stages.list[unit.clone()].iter().all(|stage| matches!(stage.source, Source::Off));
        if step == 0 || is_all_off || step < *unit.end() {
            return Ok(None);
        }
        let undecided =
            |reason: String| VerdictView { kind: VerdictKind::Undecided, detail: Some(reason), findings: Vec::new() };
        let (Ok(before), Ok(after)) = (self.stages.version(unit.start() - 1), self.stages.version(step)) else {
            return Ok(Some(undecided("the dump before it or after it cannot be read".to_owned())));
        };
        let (old, new) = (&before.snapshot.function, &after.snapshot.function);
        let passed = |kind, detail| Ok(Some(VerdictView { kind, detail, findings: Vec::new() }));

        let mut inputs = Vec::new();
        let is_idle = |stage: &Stage| stage.record.as_ref().is_some_and(|record| record.is_idle);
        let evidence = if Rc::ptr_eq(&before, &after) || self.stages.list[unit.clone()].iter().all(is_idle) {
            return passed(VerdictKind::Proved, Some("the code is unchanged.".to_owned()));
        } else if [old, new].into_iter().all(|function| poison::applies(function) && function.is_well_formed()) {
            // The page shows more of this checker's answer than a verdict holds.
            match poison::check(old, new) {
                poison::Verdict::Refines(method @ poison::Method::Sampled { .. }) => {
                    return passed(VerdictKind::Tested, Some(method.to_string()));
                }
                poison::Verdict::Refines(method) => return passed(VerdictKind::Proved, Some(method.to_string())),
                poison::Verdict::Undecided(reason) => return Ok(Some(undecided(reason))),
                poison::Verdict::Counterexample(example) => {
                    let finding = Finding::new(FindingKind::Poison, example.to_string(), Some(example.observer));
                    inputs = example.inputs;
                    Evidence { findings: vec![finding], values: example.values }
                }
            }
        } else {
            let is_dump = matches!(self.stages.list[step].source, Source::Dump(..));
            let judge = if is_dump { verdicts::judge_dumps } else { verdicts::judge };
            match judge(old, new, &after.machine).verdict {
                Verdict::Proved => return passed(VerdictKind::Proved, None),
                Verdict::Undecided(doubt) => return Ok(Some(undecided(doubt.reason))),
                Verdict::Findings(findings) => Evidence { findings, values: Vec::new() },
            }
        };

        let mut findings: Vec<_> =
            evidence.findings.iter().map(|finding| finding_view(finding, &before, &after)).collect();
        let input_fact =
            |poison::Input { name, value }| Fact { label: format!("Input {name}"), text: value, instruction: None };
        findings[0].facts.extend(inputs.into_iter().map(input_fact));
        let culprits = [*unit.start(), step].map(|step| self.stages.list[step].name.as_str());
        let detail = if *unit.start() == step { culprits[0].to_owned() } else { culprits.join(" and ") };
        self.evidence.insert(step, evidence);
        Ok(Some(VerdictView { kind: VerdictKind::Findings, detail: Some(detail), findings }))
    }
}

fn finding_view(finding: &Finding, before: &Version, after: &Version) -> FindingView {
    let function = &after.snapshot.function;
    let fact = |label: &str, text: &str, id: Option<InstId>, version: &Version| Fact {
        label: label.to_owned(),
        text: text.to_owned(),
        instruction: id.map(|id| version.lineage.publish(id)),
    };
    let mut facts = Vec::new();
    if let Some(id) = finding.inst {
        let operand = finding.operand.map(|operand| format!(", operand {operand}")).unwrap_or_default();
        facts.push(fact("At", &format!("{}{operand}", function.opcode_name(id)), Some(id), after));
    }
    if let Some(lanes) = &finding.lanes {
        facts.push(fact("Expected", &lanes.expected.description, lanes.expected.inst, before));
        facts.push(fact("Found", &lanes.found.description, lanes.found.inst, after));
        facts.extend(lanes.placed_by.map(|id| fact("Put there by", function.opcode_name(id), Some(id), after)));
    }
    let operand = finding.inst.zip(finding.operand).and_then(|(id, operand)| function[id].reg_at(operand));
    let register = finding.lanes.as_ref().map(|lanes| lanes.register).or(operand.map(|operand| operand.reg));
    FindingView {
        sentence: finding.message.clone(),
        instruction: finding.inst.map(|id| after.lineage.publish(id)),
        register: register.filter(|reg| reg.is_phys() || reg.is_virt()).map(|reg| function.reg_text(reg)),
        path: finding.path.iter().map(|&block| format!("bb.{}", function[block].number)).collect(),
        facts,
    }
}
