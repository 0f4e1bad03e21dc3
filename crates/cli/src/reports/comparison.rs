//! Two runs in words: where each function parts, and the steps at which its costs change.

use std::fmt::Write;

use lanescope_pass::words::counted;
use lanescope_reports::Difference;
use lanescope_reports::comparison::ComparedFunction;
use lanescope_reports::costs::Counts;
use lanescope_reports::survey::ComparisonReport;

pub fn text(report: &ComparisonReport) -> String {
    let mut text = String::new();
    let parted: Vec<_> = report.functions.iter().filter(|function| function.first_difference.is_some()).collect();
    parted.iter().for_each(|function| write_function(function, &mut text));
    for (names, side) in [(&report.only_in_old, "old"), (&report.only_in_new, "new")] {
        if !names.is_empty() {
            _ = writeln!(text, "Only in the {side} run: {}", names.join(", "));
        }
    }
    text + &format!(
        "The runs part in {} of {}.\n",
        parted.len(),
        counted(report.functions.len(), "function", "functions")
    )
}

fn write_function(function: &ComparedFunction, text: &mut String) {
    let ComparedFunction { name, old, new, ends_alike, .. } = function;
    let (Some(pass), Some(Difference { block, first, second, .. })) = (&function.first_difference, &function.lines)
    else {
        return;
    };
    let ending = if *ends_alike { ", and ends alike" } else { "" };
    _ = writeln!(text, "{name}: first differs after {pass}{ending}; cost {:.1} -> {:.1}", old.cost, new.cost);
    _ = writeln!(text, "    old {block}: {first}\n    new {block}: {second}");
    _ = writeln!(text, "    {:<36} {:<28} new", "stores/reloads/copies/remats (cost)", "old");
    let mut latest = (None, None);
    for step in &function.steps {
        let now = (step.old.or(latest.0), step.new.or(latest.1));
        if std::mem::replace(&mut latest, now) != now {
            _ = writeln!(text, "    {:<36} {:<28} {}", step.pass, figures(step.old), figures(step.new));
        }
    }
    text.push('\n');
}

fn figures(counts: Option<Counts>) -> String {
    counts.map_or("-".to_owned(), |Counts { stores, reloads, copies, recomputations, cost }| {
        format!("{stores}/{reloads}/{copies}/{recomputations} ({cost:.1})")
    })
}
