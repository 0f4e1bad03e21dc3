//! What can be said of a text before any pass has run: its target, its problems and its steps.

use lanescope_driver::flags::{Effect, split};
use lanescope_driver::{Document, Lineage, Remark, RemarkKind, Run, Source, Stage};
use lanescope_machine::{Bug, BugInfo};
use lanescope_mir::Lines;
use lanescope_pass::Role;
use lanescope_paste::NoteKind;
use lanescope_target::{Pack, catalog};

use super::{Note, Origin, Overview, PackChoice, Place, Plan, PlannedStep, Problem, StepRole, Switch, TargetChoice};

/// One mistake can set off thousands more, and placing each takes a pass over the text.
const MOST_LISTED: usize = 200;

pub fn targets() -> Vec<TargetChoice> {
    catalog::ENTRIES.iter().map(TargetChoice::of).collect()
}

pub fn switches() -> Vec<Switch> {
    let switch = |bug: &Bug| {
        let BugInfo { name, title, summary, .. } = bug.info();
        Switch { name: name.to_string(), title: title.to_string(), summary: summary.to_string() }
    };
    Bug::ALL.iter().map(switch).collect()
}

impl TargetChoice {
    fn of(entry: &catalog::Entry) -> Self {
        Self { title: entry.title.into(), triple: entry.triple.into() }
    }
}

impl PackChoice {
    pub fn of(document: &Document) -> Self {
        let (input, mut remarks) = (document.input(), document.remarks());
        let (mut pack, mut candidates) = (None, Vec::new());
        // A text that is not MIR names no target either, but saying so would not help.
        if !input.function_names().is_empty() {
            match input.pack_needed() {
                Ok(entry) => pack = Some(entry.name.to_owned()),
                Err(message) => {
                    remarks.push(Remark::error(message));
                    candidates = input.candidates.iter().map(|entry| TargetChoice::of(entry)).collect();
                }
            }
        }
        Self { pack, problems: sorted_out(document, remarks).0, candidates }
    }
}

impl Problem {
    pub fn in_document(document: &Document) -> Vec<Self> {
        sorted_out(document, document.remarks()).0
    }
}

impl Overview {
    /// `of_function` is what opening the request's function has found.
    pub(crate) fn new(document: &Document, pack: &Pack, of_function: Vec<Remark>, run: Option<&Run>) -> Self {
        let input = document.input();
        let functions: Vec<_> = input.function_names().into_iter().map(str::to_owned).collect();
        let warnings = idle_flags(&document.request.flags).chain(input.warnings(pack)).map(Remark::warning);
        let (problems, notes) =
            sorted_out(document, document.remarks().into_iter().chain(warnings).chain(of_function).collect());
        Self {
            triple: input.options.triple.clone().unwrap_or_default(),
            function_name: functions.get(document.requested_function()).cloned(),
            functions,
            problems,
            notes,
            plan: run.and_then(Plan::of),
        }
    }
}

/// A sentence for each flag that is taken, and does nothing in the page or the library.
pub(crate) fn idle_flags(words: &[String]) -> impl Iterator<Item = String> {
    split(words).0.into_iter().filter_map(|flag| match flag.effect() {
        Ok(Effect::Ignore) => Some(format!("the flag -{} is ignored", flag.value?.trim_start_matches('-'))),
        Ok(Effect::Command | Effect::Diagnostic) => Some(format!("the flag -{} has no effect here", flag.name)),
        _ => None,
    })
}

/// Warnings go with the problems.
fn sorted_out(document: &Document, remarks: Vec<Remark>) -> (Vec<Problem>, Vec<Note>) {
    let (mut problems, mut notes) = (Vec::new(), Vec::new());
    for remark in remarks.into_iter().take(MOST_LISTED) {
        let (place, is_error) = (Place::of(&remark, document.lines_of(&remark)), remark.is_error());
        match remark.kind {
            RemarkKind::Note(kind) if kind != NoteKind::Warning => {
                notes.push(Note { kind: remark.label().to_owned(), message: remark.message, place });
            }
            RemarkKind::Violation(Some(id)) if !remark.is_in_after => {
                problems.push(Problem {
                    is_error,
                    message: remark.message,
                    place,
                    instruction: Some(Lineage(0).publish(id)),
                });
            }
            _ => problems.push(Problem { is_error, message: remark.message, place, instruction: None }),
        }
    }
    (problems, notes)
}

impl Place {
    /// This is where byte offsets become the UTF-16 offsets that an editor counts.
    fn of(remark: &Remark, lines: &Lines) -> Option<Self> {
        let utf16_length = |text: &str| if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
        let span = remark.span.clone()?;
        let (text, location) = (lines.text(), lines.locate(span.start));
        let from = utf16_length(&text[..span.start]);
        let to = from + utf16_length(&text[span]);
        Some(Self { from, to, line: location.line, column: location.column, is_in_after: remark.is_in_after })
    }
}

impl Plan {
    fn of(run: &Run) -> Option<Self> {
        let input = run.version(0).ok()?;
        Some(Self {
            steps: run.stages.iter().enumerate().map(|(step, stage)| PlannedStep::of(step, stage)).collect(),
            subreg_liveness: input.machine.sub_reg_liveness,
            is_generic: lanescope_check::poison::applies(input.function()),
            compares_logs: false,
        })
    }
}

impl PlannedStep {
    fn of(step: usize, stage: &Stage) -> Self {
        let origin = match stage.source {
            Source::Text(_) if step == 0 => Origin::Input,
            Source::Text(_) => Origin::Given,
            Source::Dump(..) => Origin::Llc,
            Source::Pass(_) => Origin::Pass,
            Source::Off => Origin::Off,
        };
        let is_ours = matches!(origin, Origin::Pass | Origin::Off);
        Self {
            name: stage.name.clone(),
            summary: stage.summary.clone(),
            caveat: stage.caveat.map(str::to_owned),
            manual: if is_ours { super::manual::section(&stage.pass) } else { Vec::new() },
            origin,
            role: stage.role().map(|role| match role {
                Role::Allocator | Role::DirectAllocator => StepRole::Allocator,
                Role::Rewriter => StepRole::Rewriter,
                Role::Analysis => StepRole::Analysis,
                Role::Transform | Role::Optimization | Role::Missing => StepRole::Transform,
            }),
            is_in_llc: !is_ours || stage.our_pass.is_some_and(|pass| pass.in_llc),
        }
    }
}
