//! The checker's verdicts as a terminal shows them.

use std::fmt::Write;

use lanescope_driver::verdicts::{Finding, Verdict};
use lanescope_driver::{Checked, Version};
use lanescope_mir::{Diagnostic, InstId, Place};

use crate::texts::Texts;

/// A longer path is shown by its ends.
const PATH_ENDS: usize = 8;

#[derive(Default)]
pub struct Report {
    findings: String,
    remarks: String,
    first_fault: Option<String>,
    proved: usize,
    faulted: usize,
    undecided: usize,
}

/// The function on one side of a step, and the file that it would have been read from.
#[derive(Clone, Copy)]
struct Side<'a> {
    version: &'a Version,
    name: &'a str,
    text: &'a str,
}

impl Side<'_> {
    fn quote(self, label: &str, id: InstId) -> String {
        let function = self.version.function();
        let span =
            self.version.source_map.as_ref().map(|map| map.span(Place::Inst(id))).filter(|span| !span.is_empty());
        let line = span.map(|span| format!("  ({}:{})", self.name, Diagnostic::new(span, "").location(self.text).line));
        let block = format!("bb.{}", function[function.block_of(id)].number);
        format!("    {label:<9} {block:<6} {}{}\n", function.inst_text(id), line.unwrap_or_default())
    }
}

impl Report {
    pub fn append(&mut self, later: Self) {
        self.findings += &later.findings;
        self.remarks += &later.remarks;
        self.first_fault = self.first_fault.take().or(later.first_fault);
        self.proved += later.proved;
        self.faulted += later.faulted;
        self.undecided += later.undecided;
    }

    pub fn add(&mut self, texts: &Texts, function: &str, Checked { passes, versions, judgement, .. }: &Checked) {
        let place = format!("{}, in {function}", passes.as_deref().unwrap_or("this step"));
        match &judgement.verdict {
            Verdict::Proved => {
                self.proved += 1;
                judgement.method.iter().for_each(|method| _ = writeln!(self.remarks, "checked: {place}: {method}"));
            }
            Verdict::Undecided(doubt) => {
                self.undecided += 1;
                _ = writeln!(self.remarks, "undecided: {place}: {}", doubt.reason);
            }
            Verdict::Findings(findings) => {
                self.faulted += 1;
                if passes.is_some() {
                    self.first_fault.get_or_insert(place.clone());
                }
                let [before, after] = versions.as_ref().expect("a finding is in code that was read");
                let document = &texts.document;
                let before = Side { version: before, name: &texts.names[0], text: document.text() };
                let after = match &document.request.after {
                    Some(text) => Side { version: after, name: &texts.names[1], text },
                    None => Side { version: after, ..before },
                };
                for finding in findings {
                    _ = writeln!(
                        self.findings,
                        "finding: {place}: {}\n{}",
                        finding.message,
                        details(finding, before, after)
                    );
                }
            }
        }
    }

    pub fn has_finding(&self) -> bool {
        self.faulted > 0
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Self { faulted: 1.., .. } => 1,
            Self { undecided: 1.., .. } => 3,
            _ => 0,
        }
    }

    /// All that needs saying if a silent success is enough.
    pub fn details(&self) -> String {
        [&*self.remarks, &self.findings].concat()
    }

    pub fn summary(&self) -> String {
        let Self { proved, faulted, undecided, .. } = self;
        let blame = self.first_fault.as_ref().map(|fault| format!(" The first bad pass is {fault}."));
        format!("{proved} proved, {faulted} with findings, {undecided} undecided.{}\n", blame.unwrap_or_default())
    }
}

fn details(finding: &Finding, before: Side, after: Side) -> String {
    let lanes = finding.lanes.as_ref();
    let quotes = [
        ("at", after, finding.inst),
        ("expected", before, lanes.and_then(|lanes| lanes.expected.inst)),
        ("found", after, lanes.and_then(|lanes| lanes.found.inst)),
        ("moved by", after, lanes.and_then(|lanes| lanes.placed_by)),
    ];
    let mut text: String = quotes.into_iter().filter_map(|(label, side, id)| Some(side.quote(label, id?))).collect();
    let mut path: Vec<_> =
        finding.path.iter().map(|&block| format!("bb.{}", after.version.function()[block].number)).collect();
    if path.len() > 2 * PATH_ENDS {
        path.splice(PATH_ENDS..path.len() - PATH_ENDS, ["...".to_owned()]);
    }
    if !path.is_empty() {
        _ = writeln!(text, "    {:<9} {}", "path", path.join(" -> "));
    }
    text
}
