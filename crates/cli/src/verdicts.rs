//! The checker's verdicts as a terminal shows them.

use std::fmt::Write;

use lanescope_driver::log::Reading;
use lanescope_driver::verdicts::{Doubt, Finding, Judgement, Verdict};
use lanescope_mir::{Diagnostic, Function, InstId, Place, SourceMap};

use crate::report::Source;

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

/// The function on one side of a step, and its text if it was read from one.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    function: &'a Function,
    text: Option<(&'a SourceMap, &'a Source<'a>)>,
}

impl<'a> Side<'a> {
    pub fn read(reading: &'a Reading, source: &'a Source) -> Self {
        Self { function: &reading.function, text: Some((&reading.source_map, source)) }
    }

    pub fn made(function: &'a Function) -> Self {
        Self { function, text: None }
    }

    fn quote(self, label: &str, id: InstId) -> String {
        let span =
            self.text.map(|(map, source)| (map.span(Place::Inst(id)), source)).filter(|(span, _)| !span.is_empty());
        let line = span.map(|(span, source)| {
            format!("  ({}:{})", source.name, Diagnostic::new(span, "").location(source.text).line)
        });
        let block = format!("bb.{}", self.function[self.function.block_of(id)].number);
        format!("    {label:<9} {block:<6} {}{}\n", self.function.inst_text(id), line.unwrap_or_default())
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

    pub fn add(&mut self, pass: &str, before: Side, after: Side, judgement: &Judgement) {
        let function = after.function.name();
        match &judgement.verdict {
            Verdict::Proved => {
                self.proved += 1;
                judgement
                    .method
                    .iter()
                    .for_each(|method| _ = writeln!(self.remarks, "checked: {pass}, in {function}: {method}"));
            }
            Verdict::Undecided(doubt) => self.add_doubt(pass, function, doubt),
            Verdict::Findings(findings) => {
                self.faulted += 1;
                self.first_fault.get_or_insert_with(|| format!("{pass}, in {function}"));
                for finding in findings {
                    _ = writeln!(
                        self.findings,
                        "finding: {pass}, in {function}: {}\n{}",
                        finding.message,
                        details(finding, before, after)
                    );
                }
            }
        }
    }

    pub fn add_doubt(&mut self, pass: &str, function: &str, doubt: &Doubt) {
        self.undecided += 1;
        _ = writeln!(self.remarks, "undecided: {pass}, in {function}: {}", doubt.reason);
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
        let blame = self
            .first_fault
            .as_ref()
            .filter(|fault| !fault.starts_with(A_STEP))
            .map(|fault| format!(" The first bad pass is {fault}."));
        format!("{proved} proved, {faulted} with findings, {undecided} undecided.{}\n", blame.unwrap_or_default())
    }
}

/// What stands for the pass's name where only two files are known.
pub const A_STEP: &str = "this step";

fn details(finding: &Finding, before: Side, after: Side) -> String {
    let lanes = finding.lanes.as_ref();
    let quotes = [
        ("at", after, finding.inst),
        ("expected", before, lanes.and_then(|lanes| lanes.expected.inst)),
        ("found", after, lanes.and_then(|lanes| lanes.found.inst)),
        ("moved by", after, lanes.and_then(|lanes| lanes.placed_by)),
    ];
    let mut text: String = quotes.into_iter().filter_map(|(label, side, id)| Some(side.quote(label, id?))).collect();
    let mut path: Vec<_> = finding.path.iter().map(|&block| format!("bb.{}", after.function[block].number)).collect();
    if path.len() > 2 * PATH_ENDS {
        path.splice(PATH_ENDS..path.len() - PATH_ENDS, ["...".to_owned()]);
    }
    if !path.is_empty() {
        _ = writeln!(text, "    {:<9} {}", "path", path.join(" -> "));
    }
    text
}
