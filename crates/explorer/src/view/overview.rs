//! What can be said of a text before any pass has run: its target, its problems and its steps.

use lanescope_hooks::Machine;
use lanescope_mir::Diagnostic;
use lanescope_target::catalog;

use super::{PackChoice, Place, Plan, PlannedStep, Problem, Settings, TargetChoice};
use crate::{Input, Options};

pub fn targets() -> Vec<TargetChoice> {
    let choice = |entry: &catalog::Entry| TargetChoice { title: entry.title.into(), triple: entry.triple.into() };
    catalog::ENTRIES.iter().map(choice).collect()
}

pub fn choose_pack(source: &str, settings: &Settings) -> PackChoice {
    let input = Input::read(source, &settings.options());
    let mut problems = Problem::errors(&input.file.diagnostics, source);
    // A text that is not MIR names no target either, but saying so would not help.
    let needed = (!input.file.functions.is_empty()).then(|| input.pack_needed());
    let pack = needed.and_then(|needed| needed.map_err(|message| problems.push(Problem::error(message))).ok());
    PackChoice { pack: pack.map(|entry| entry.name.to_owned()), problems }
}

impl Settings {
    pub(crate) fn options(&self) -> Options {
        Options {
            triple: self.triple.clone(),
            cpu: self.cpu.clone(),
            features: self.features.iter().map(|features| format!(",{features}")).collect(),
            sub_reg_liveness: self.subreg_liveness,
            allocator: self.allocator.clone(),
            stress: self.registers,
            ..Options::default()
        }
    }
}

impl Problem {
    pub(crate) fn error(message: String) -> Self {
        Self { is_error: true, message, place: None }
    }

    pub(crate) fn warning(message: String) -> Self {
        Self { is_error: false, message, place: None }
    }

    /// This is where byte offsets become the UTF-16 offsets that an editor counts.
    pub(crate) fn errors(diagnostics: &[Diagnostic], text: &str) -> Vec<Self> {
        let utf16_length = |text: &str| text.encode_utf16().count();
        let problem = |diagnostic: &Diagnostic| {
            let location = diagnostic.location(text);
            let from = utf16_length(&text[..diagnostic.span.start]);
            let to = from + utf16_length(&text[diagnostic.span.clone()]);
            let place = Place { from, to, line: location.line, column: location.column };
            Self { place: Some(place), ..Self::error(diagnostic.message.clone()) }
        };
        diagnostics.iter().take(PROBLEMS_REPORTED).map(problem).collect()
    }
}

/// One mistake can set off thousands more, and placing each takes a pass over the text.
const PROBLEMS_REPORTED: usize = 100;

impl Plan {
    pub(crate) fn of(plan: &crate::Plan, machine: &Machine) -> Self {
        let input = PlannedStep {
            name: "input".to_owned(),
            summary: "The function as it was read, with the intervals that Lanescope computes for it.".to_owned(),
            caveat: plan.note.map(str::to_owned),
            manual: Vec::new(),
        };
        let passes = plan.steps.iter().enumerate().map(|(position, step)| {
            let (name, summary) = (step.pass.name, step.pass.summary);
            let instance = plan.steps[..position].iter().filter(|earlier| earlier.pass.name == name).count();
            PlannedStep {
                name: if instance == 0 { name.to_owned() } else { format!("{name},{instance}") },
                summary: step
                    .round
                    .map_or(summary.to_owned(), |round| format!("{summary} This round: {}.", round.name)),
                caveat: step.caveat.map(str::to_owned),
                manual: super::manual::section(name),
            }
        });
        Self { steps: [input].into_iter().chain(passes).collect(), subreg_liveness: machine.sub_reg_liveness }
    }
}
