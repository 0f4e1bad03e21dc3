//! The checker's verdicts, as a terminal shows them and as JSON.

use std::collections::BTreeMap;
use std::fmt::Write;

use lanescope_driver::verdicts::{Finding, Verdict, Warning};
use lanescope_driver::{Checked, Version};
use lanescope_mir::{InstId, Lines, Place};
use serde::Serialize;

use crate::texts::Texts;

/// A longer path is shown by its ends.
const PATH_ENDS: usize = 8;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// How many were checked to their end.
    pub functions: usize,
    /// The functions and files that were not.
    pub unchecked: Vec<String>,
    proved: usize,
    with_findings: usize,
    undecided: usize,
    steps: Vec<StepReport>,
    /// Whether a step with nothing to say about it is listed too.
    #[serde(skip)]
    pub lists_proofs: bool,
    #[serde(skip)]
    pub names_files: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StepReport {
    file: String,
    function: String,
    /// Nothing for a pair whose pass is not known.
    pass: Option<String>,
    verdict: VerdictKind,
    changes_code: bool,
    /// Why it is undecided, or how it was proved.
    reason: Option<String>,
    is_routine: bool,
    findings: Vec<FindingReport>,
    warnings: Vec<WarningReport>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
enum VerdictKind {
    /// The function as it was read, which is no step.
    Input,
    Proved,
    Finding,
    Undecided,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FindingReport {
    kind: String,
    message: String,
    at: Option<Quote>,
    expected: Option<Quote>,
    found: Option<Quote>,
    moved_by: Option<Quote>,
    path: Vec<u32>,
}

#[derive(Serialize)]
struct WarningReport {
    message: String,
    at: Option<Quote>,
}

/// An instruction, and where it is in a file if it was read from one.
#[derive(Serialize)]
struct Quote {
    block: u32,
    text: String,
    file: Option<String>,
    line: Option<usize>,
}

/// The function on one side of a step, and the file that it would have been read from.
#[derive(Clone, Copy)]
struct Side<'a> {
    version: &'a Version,
    name: &'a str,
    lines: &'a Lines<'a>,
}

impl<'a> Side<'a> {
    fn new(texts: &'a Texts, version: &'a Version, is_after: bool) -> Self {
        match texts.document.second_input() {
            Some(second) if is_after => Self { version, name: &texts.names[1], lines: &second.lines },
            _ => Self { version, name: &texts.names[0], lines: &texts.document.input().lines },
        }
    }

    fn quote(self, id: Option<InstId>) -> Option<Quote> {
        let (function, id) = (self.version.function(), id?);
        let span =
            self.version.source_map.as_ref().map(|map| map.span(Place::Inst(id))).filter(|span| !span.is_empty());
        let line = span.map(|span| self.lines.locate(span.start).line);
        let (block, text) = (function[function.block_of(id)].number, function.inst_text(id).to_string());
        Some(Quote { block, text, file: line.map(|_| self.name.to_owned()), line })
    }

    fn warnings(self, warnings: &[Warning]) -> Vec<WarningReport> {
        warnings
            .iter()
            .map(|warning| WarningReport { message: warning.message.clone(), at: self.quote(warning.inst) })
            .collect()
    }
}

impl FindingReport {
    fn new(finding: &Finding, before: Side, after: Side) -> Self {
        let lanes = finding.lanes.as_ref();
        Self {
            kind: format!("{:?}", finding.kind),
            message: finding.message.clone(),
            at: after.quote(finding.inst),
            expected: before.quote(lanes.and_then(|lanes| lanes.expected.inst)),
            found: after.quote(lanes.and_then(|lanes| lanes.found.inst)),
            moved_by: after.quote(lanes.and_then(|lanes| lanes.placed_by)),
            path: finding.path.iter().map(|&block| after.version.function()[block].number).collect(),
        }
    }

    fn details(&self) -> String {
        let mut text = String::new();
        for (label, quote) in
            [("at", &self.at), ("expected", &self.expected), ("found", &self.found), ("moved by", &self.moved_by)]
        {
            let Some(quote) = quote else { continue };
            let place = quote.file.as_ref().zip(quote.line).map(|(file, line)| format!("  ({file}:{line})"));
            _ = writeln!(
                text,
                "    {label:<9} {:<6} {}{}",
                format!("bb.{}", quote.block),
                quote.text,
                place.unwrap_or_default()
            );
        }
        let mut path: Vec<_> = self.path.iter().map(|number| format!("bb.{number}")).collect();
        if path.len() > 2 * PATH_ENDS {
            path.splice(PATH_ENDS..path.len() - PATH_ENDS, ["...".to_owned()]);
        }
        if !path.is_empty() {
            _ = writeln!(text, "    {:<9} {}", "path", path.join(" -> "));
        }
        text
    }
}

impl StepReport {
    fn new(texts: &Texts, function: &str, pass: Option<String>, verdict: VerdictKind) -> Self {
        let (file, function) = (texts.names[texts.names.len() - 1].clone(), function.to_owned());
        let (reason, findings, warnings) = Default::default();
        Self { file, function, pass, verdict, changes_code: false, reason, is_routine: false, findings, warnings }
    }
}

impl Report {
    pub fn append(&mut self, mut later: Self) {
        self.steps.append(&mut later.steps);
        self.unchecked.append(&mut later.unchecked);
        self.functions += later.functions;
        self.proved += later.proved;
        self.with_findings += later.with_findings;
        self.undecided += later.undecided;
    }

    pub fn add_input(&mut self, texts: &Texts, input: &Version, warnings: &[Warning]) {
        if !warnings.is_empty() {
            let step = StepReport::new(texts, input.function().name(), Some("input".to_owned()), VerdictKind::Input);
            self.steps.push(StepReport { warnings: Side::new(texts, input, false).warnings(warnings), ..step });
        }
    }

    pub fn add(&mut self, texts: &Texts, function: &str, checked: &Checked) {
        let Checked { passes, versions, judgement, is_same_dump, .. } = checked;
        let (verdict, reason, count) = match &judgement.verdict {
            Verdict::Proved if *is_same_dump => (VerdictKind::Proved, None, &mut 0),
            Verdict::Proved => (VerdictKind::Proved, judgement.method.clone(), &mut self.proved),
            Verdict::Undecided(doubt) => (VerdictKind::Undecided, Some(doubt.reason.clone()), &mut self.undecided),
            Verdict::Findings(_) => (VerdictKind::Finding, None, &mut self.with_findings),
        };
        *count += 1;
        let is_plain_proof = verdict == VerdictKind::Proved && reason.is_none() && judgement.warnings.is_empty();
        if is_plain_proof && (*is_same_dump || !self.lists_proofs) {
            return;
        }
        let mut step = StepReport::new(texts, function, passes.clone(), verdict);
        (step.reason, step.is_routine, step.changes_code) = (reason, judgement.is_routine, !judgement.is_unchanged);
        if let Some([before, after]) = versions {
            let (before, after) = (Side::new(texts, before, false), Side::new(texts, after, true));
            step.findings =
                judgement.findings().iter().map(|finding| FindingReport::new(finding, before, after)).collect();
            step.warnings = after.warnings(&judgement.warnings);
        }
        self.steps.push(step);
    }

    pub fn has_finding(&self) -> bool {
        self.with_findings > 0
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Self { with_findings: 1.., .. } => 1,
            Self { undecided: 1.., .. } => 3,
            _ => 0,
        }
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only strings for keys") + "\n"
    }

    fn place(&self, step: &StepReport) -> String {
        let file = if self.names_files { format!(" of {}", step.file) } else { String::new() };
        format!("{}, in {}{file}", step.pass.as_deref().unwrap_or("this step"), step.function)
    }

    /// All that needs saying if a silent success is enough, from the most to the least alarming.
    pub fn details(&self) -> String {
        let (mut findings, mut doubts, mut warnings, mut methods) = <(String, String, String, String)>::default();
        let mut routine = Vec::new();
        for step in &self.steps {
            let place = self.place(step);
            for finding in &step.findings {
                _ = writeln!(findings, "finding: {place}: {}\n{}", finding.message, finding.details());
            }
            for warning in &step.warnings {
                _ = writeln!(warnings, "warning: {place}: {}", warning.message);
            }
            match (step.verdict, &step.reason) {
                (VerdictKind::Undecided, _) if step.is_routine => routine.push(step),
                (VerdictKind::Undecided, Some(reason)) => _ = writeln!(doubts, "undecided: {place}: {reason}"),
                (_, Some(method)) => _ = writeln!(methods, "checked: {place}: {method}"),
                (_, None) => {}
            }
        }
        [findings, doubts, warnings, methods, self.routine_line(&routine)].concat()
    }

    fn routine_line(&self, steps: &[&StepReport]) -> String {
        let mut counts = BTreeMap::<_, usize>::new();
        steps.iter().for_each(|step| *counts.entry(step.pass.as_deref().unwrap_or_default()).or_default() += 1);
        let passes: Vec<_> = counts.iter().map(|(pass, count)| format!("{pass} ({count})")).collect();
        match steps {
            [] => String::new(),
            [only] => format!("undecided: {}: {}\n", self.place(only), only.reason.as_deref().unwrap_or_default()),
            _ => format!("undecided, as is usual for these passes (--json has the reasons): {}\n", passes.join(", ")),
        }
    }

    pub fn summary(&self) -> String {
        let Self { proved, with_findings, undecided, .. } = self;
        let mut text = format!("{proved} proved, {with_findings} with findings, {undecided} undecided.");
        if let Some(first) = self.steps.iter().find(|step| step.verdict == VerdictKind::Finding && step.pass.is_some())
        {
            _ = write!(text, " The first bad pass is {}.", self.place(first));
        }
        if !self.unchecked.is_empty() {
            let (count, what) =
                (self.unchecked.len(), if self.names_files { "functions or files" } else { "functions" });
            _ = write!(text, "\n{count} of {} {what} could not be checked.", count + self.functions);
        }
        text + "\n"
    }
}
