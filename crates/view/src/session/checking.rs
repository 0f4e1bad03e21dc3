//! Each step's verdict, as the page shows it.

use lanescope_check::{Finding, Verdict, Warning, poison};
use lanescope_driver::{Checked, RunError, Version};
use lanescope_mir::InstId;
use serde::Serialize;

use super::Session;
use crate::WarningView;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct VerdictView {
    pub kind: VerdictKind,
    /// How it was proved or tested, why it is undecided, or which steps the findings blame.
    pub detail: Option<String>,
    pub findings: Vec<FindingView>,
    pub warnings: Vec<WarningView>,
    /// It is undecided as this pass's steps usually are, so that nothing suggests a fault.
    pub is_routine: bool,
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

impl Session {
    /// Nothing for the input, for a pass that is off, and for an allocator, which is checked with its rewriter.
    pub fn check(&mut self, step: usize) -> Result<Option<VerdictView>, RunError> {
        let Some(Checked { steps, versions, judgement, .. }) = self.run.check(step)? else { return Ok(None) };
        let (kind, detail) = match &judgement.verdict {
            Verdict::Proved => (VerdictKind::Proved, judgement.method.clone()),
            Verdict::Undecided(doubt) if judgement.is_sampled => (VerdictKind::Tested, Some(doubt.reason.clone())),
            Verdict::Undecided(doubt) => (VerdictKind::Undecided, Some(doubt.reason.clone())),
            Verdict::Findings(_) => {
                let mut blamed = [*steps.start(), step].map(|step| self.run.stages[step].name.as_str()).to_vec();
                blamed.dedup();
                (VerdictKind::Findings, Some(blamed.join(" and ")))
            }
        };
        let (warnings, is_routine) = (self.warning_views(step, &judgement.warnings), judgement.is_routine);
        let mut findings = Vec::new();
        if let (VerdictKind::Findings, Some([before, after])) = (kind, versions) {
            findings.extend(judgement.findings().iter().map(|finding| finding_view(finding, &before, &after)));
            for poison::Input { name, value } in judgement.counterexample.iter().flat_map(|example| &example.inputs) {
                findings[0].facts.push(Fact { label: format!("Input {name}"), text: value.clone(), instruction: None });
            }
            self.faults.insert(step, judgement);
        }
        Ok(Some(VerdictView { kind, detail, findings, warnings, is_routine }))
    }

    /// They are about the code after `step`.
    pub(super) fn warning_views(&self, step: usize, warnings: &[Warning]) -> Vec<WarningView> {
        let view = |warning: &Warning| WarningView {
            message: warning.message.clone(),
            instruction: warning.inst.and_then(|id| Some(self.run.version(step).ok()?.lineage.publish(id))),
        };
        warnings.iter().map(view).collect()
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
