//! Where and why code spills, in words.

use std::fmt::Write;

use lanescope_pass::words::counted;
use lanescope_reports::costs::Counts;
use lanescope_reports::spills::{ClassPressure, IdleValue, LoopSpills};
use lanescope_reports::survey::SpillReport;

const LOOPS_SHOWN: usize = 5;
const SITES_SHOWN: usize = 3;
const VALUES_SHOWN: usize = 12;

pub fn text(report: &SpillReport) -> String {
    let mut text = String::new();
    let spilling: Vec<_> = report.functions.iter().filter(|function| function.counts.has_spill_code()).collect();
    for function in &spilling {
        _ = writeln!(text, "{}: {}", function.name, figures(&function.counts));
        let loops: Vec<_> = function.loops.iter().filter(|each| matters(each)).collect();
        loops.iter().take(LOOPS_SHOWN).for_each(|each| write_loop(each, &mut text));
        if loops.len() > LOOPS_SHOWN {
            _ = writeln!(text, "  and {}", counted(loops.len() - LOOPS_SHOWN, "more loop", "more loops"));
        }
        text.push('\n');
    }
    _ = writeln!(
        text,
        "Spill code is in {} of {}.",
        spilling.len(),
        counted(report.functions.len(), "function", "functions")
    );
    if report.functions.len() > 1 && !spilling.is_empty() {
        text += "With --function NAME, the report has the allocator's reasons too.\n";
    }
    text
}

/// Whether it has spill code, or more values than registers.
fn matters(each: &LoopSpills) -> bool {
    each.counts.has_spill_code()
        || each.pressure.iter().any(|class| class.peak > class.available || class.call.is_some())
}

fn figures(&Counts { stores, reloads, copies, recomputations, cost }: &Counts) -> String {
    let parts = [
        counted(stores, "store", "stores"),
        counted(reloads, "reload", "reloads"),
        counted(copies, "copy", "copies"),
        counted(recomputations, "recomputation", "recomputations"),
    ];
    format!("cost {cost:.1} from {}", parts.join(", "))
}

fn in_brackets(source: &Option<String>) -> String {
    source.as_ref().map(|source| format!(" ({source})")).unwrap_or_default()
}

fn write_loop(each: &LoopSpills, text: &mut String) {
    let title = match each.header {
        Some(header) => {
            format!("loop at bb.{header}{}, run {:.1} times a call", in_brackets(&each.source), each.frequency)
        }
        None => "outside loops".to_owned(),
    };
    _ = writeln!(text, "  {title}: {}", figures(&each.counts));
    each.pressure.iter().for_each(|pressure| write_pressure(pressure, text));
    if !each.idle_values.is_empty() {
        let name = |value: &IdleValue| format!("{}{}", value.register, in_brackets(&value.variable));
        let names: Vec<_> = each.idle_values.iter().take(VALUES_SHOWN).map(name).collect();
        let more = if each.idle_values.len() > VALUES_SHOWN { ", ..." } else { "" };
        let count = counted(each.idle_values.len(), "value is", "values are");
        _ = writeln!(text, "    {count} live through it and unused in it: {}{more}", names.join(", "));
    }
    for site in each.sites.iter().take(SITES_SHOWN) {
        _ = writeln!(text, "    bb.{}{}: {}", site.block, in_brackets(&site.source), site.text);
        site.causes.iter().for_each(|cause| _ = writeln!(text, "        {}", cause.sentence));
    }
}

fn write_pressure(pressure: &ClassPressure, text: &mut String) {
    let ClassPressure { class, available, peak, at, source, call, raised_by, by_pass } = pressure;
    _ = write!(text, "    {class}: {peak} live at once, and {available} available");
    if let (true, Some(at)) = (peak > available, at) {
        _ = write!(text, ", at '{at}'{}", in_brackets(source));
    }
    text.push('\n');
    match (raised_by, by_pass.first()) {
        (Some(pass), Some(before)) => _ = writeln!(text, "      {pass} raised it past that, from {}", before.peak),
        (None, Some(first)) => _ = writeln!(text, "      it is {} already after {}", first.peak, first.step),
        _ => {}
    }
    if let Some(call) = call {
        let (live, preserved, place) = (counted(call.live, "is", "are"), call.preserved, in_brackets(&call.source));
        _ = writeln!(text, "      {live} live across a call that preserves {preserved}{place}: {}", call.text);
    }
}
