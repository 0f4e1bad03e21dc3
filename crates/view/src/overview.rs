//! What can be said of a text before any pass has run: its target, its problems and its steps.

use lanescope_machine::{Bug, BugInfo};
use lanescope_mir::Diagnostic;
use lanescope_paste::NoteKind;
use lanescope_target::catalog;

use super::{Note, Origin, Overview, Place, PlannedStep, Problem, Switch, TargetChoice};
use lanescope_driver::Step;

pub fn targets() -> Vec<TargetChoice> {
    catalog::ENTRIES.iter().map(TargetChoice::of).collect()
}

pub fn switches() -> Vec<Switch> {
    let switch = |bug: &Bug| {
        let BugInfo { name, title, summary } = bug.info();
        Switch { name: name.to_string(), title: title.to_string(), summary: summary.to_string() }
    };
    Bug::ALL.iter().map(switch).collect()
}

impl TargetChoice {
    pub(crate) fn of(entry: &catalog::Entry) -> Self {
        Self { title: entry.title.into(), triple: entry.triple.into() }
    }
}

/// One mistake can set off thousands more, and placing each takes a pass over the text.
const MOST_LISTED: usize = 100;

impl Problem {
    pub(crate) fn error(message: String) -> Self {
        Self { is_error: true, message, place: None, instruction: None }
    }

    pub(crate) fn warning(message: String) -> Self {
        Self { is_error: false, ..Self::error(message) }
    }

    pub(crate) fn errors(diagnostics: &[Diagnostic], text: &str) -> Vec<Self> {
        let problem = |diagnostic: &Diagnostic| Self {
            place: Some(Place::of(diagnostic, text)),
            ..Self::error(diagnostic.message.clone())
        };
        diagnostics.iter().take(MOST_LISTED).map(problem).collect()
    }
}

impl Place {
    /// This is where byte offsets become the UTF-16 offsets that an editor counts.
    fn of(diagnostic: &Diagnostic, text: &str) -> Self {
        let utf16_length = |text: &str| if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
        let location = diagnostic.location(text);
        let from = utf16_length(&text[..diagnostic.span.start]);
        let to = from + utf16_length(&text[diagnostic.span.clone()]);
        Self { from, to, line: location.line, column: location.column, is_in_after: false }
    }
}

impl Overview {
    /// Warnings go with the problems.
    pub(crate) fn add_notes(&mut self, notes: &[lanescope_paste::Note], text: &str) {
        for lanescope_paste::Note { kind, message, span } in notes.iter().take(MOST_LISTED).cloned() {
            let place = (span != (0..0)).then(|| Place::of(&Diagnostic::new(span, String::new()), text));
            let kind = match kind {
                NoteKind::Recognised => "recognised",
                NoteKind::Assumed => "assumed",
                NoteKind::Repaired => "repaired",
                NoteKind::Warning => {
                    self.problems.push(Problem { place, ..Problem::warning(message) });
                    continue;
                }
            };
            self.notes.push(Note { kind: kind.to_owned(), message, place });
        }
    }
}

impl PlannedStep {
    pub(crate) fn new(name: &str, summary: &str, origin: Origin) -> Self {
        Self {
            name: name.to_owned(),
            summary: summary.to_owned(),
            caveat: None,
            manual: Vec::new(),
            origin,
            is_in_llc: true,
        }
    }

    pub(crate) fn of(&Step { pass, round, caveat, .. }: &Step) -> Self {
        let summary =
            round.map_or(pass.summary.to_owned(), |round| format!("{} This round: {}.", pass.summary, round.name));
        Self {
            caveat: caveat.map(str::to_owned),
            manual: super::manual::section(pass.name),
            is_in_llc: pass.in_llc,
            ..Self::new(pass.name, &summary, Origin::Pass)
        }
    }
}
