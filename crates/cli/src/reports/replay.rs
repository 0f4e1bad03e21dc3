//! A replay in words: one line for each function and step.

use lanescope_reports::Difference;
use lanescope_reports::replay::{KnownBug, ReplayedStep};
use lanescope_reports::survey::ReplayReport;

pub fn text(report: &ReplayReport) -> String {
    let mut text = String::new();
    for function in &report.functions {
        for step in &function.steps {
            text += &format!("{}: {}: {}\n", function.name, step.pass, outcome(step));
        }
    }
    text
}

fn outcome(step: &ReplayedStep) -> String {
    let mut words = match (&step.difference, &step.failure, &step.bug) {
        (Some(Difference { block, first, second, .. }), ..) => {
            format!("differs in {block}: llc has '{first}', and Lanescope '{second}'")
        }
        (_, Some(failure), _) => format!("differs, since {failure}"),
        (.., Some(KnownBug { name, summary })) => format!("same, but only with the known bug {name}. {summary}"),
        _ => "same".to_owned(),
    };
    if !step.assumed.is_empty() {
        words += &format!(" (assuming {})", step.assumed.join(" "));
    }
    if let Some(caveat) = step.caveats.first() {
        words += &format!(". {caveat}");
    }
    words
}
