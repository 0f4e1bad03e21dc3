//! Lines that a mailer broke at a space.

use crate::note::Notes;
use crate::shape::{self, Shape};
use crate::text::{Rewritten, Writer};

/// Whether `next` is the rest of `line`: the first cannot end as it does, or the second cannot start as it does.
pub(super) fn continues(line: &str, next: &str) -> bool {
    let (line, (margin, next)) = (shape::split_margin(line).1, shape::split_margin(next));
    let is_header =
        margin.is_some() || next.starts_with([';', '#', '}']) || shape::is_label(next) || shape::is_list(next);
    if line.is_empty() || next.is_empty() || is_header || next.starts_with("...") {
        return false;
    }
    // Most lines follow another that has results too, so this is asked first.
    let has_results = shape::after_results(next).is_some();
    if has_results && line.contains('=') {
        return false;
    }
    if awaits_opcode(line) {
        return !next.contains('=') || !line.contains('=');
    }
    if has_results || next.starts_with("%jump-table.") && next.contains(": ") {
        return false;
    }
    let is_rest = shape::starts_operand(next) || ["(", "{", "::", "/*", "+ "].iter().any(|mark| next.starts_with(mark));
    // After a line that was cut short, the next instruction stays one of its own.
    (is_rest || is_unfinished(line)) && takes_a_rest(line) && Shape::of(next) != Shape::Instruction
}

/// Whether the line has results, and no opcode yet.
fn awaits_opcode(line: &str) -> bool {
    let is_result = |word: &str| shape::is_register_flag(word) || word.starts_with(['%', '$']);
    match shape::after_results(line) {
        Some(rest) => !rest.contains(|letter: char| letter.is_ascii_uppercase()) && rest.split_whitespace().count() < 9,
        None => !line.starts_with("%jump-table") && !line.starts_with("%bb.") && line.split_whitespace().all(is_result),
    }
}

fn takes_a_rest(line: &str) -> bool {
    let is_check = line.starts_with([';', '#']) && line.contains(':');
    is_check
        || line.starts_with("Function Live Ins")
        || line.starts_with("%jump-table")
        || shape::after_results(line).is_some()
        || shape::is_list(line)
        || line.starts_with("bb.")
        || shape::opcode(line).is_some_and(|(_, operands)| operands.is_empty() || shape::starts_operand(operands))
}

fn is_unfinished(line: &str) -> bool {
    if line.starts_with([';', '#']) {
        return line.ends_with(',');
    }
    let count = |mark: &str| line.matches(mark).count();
    let last = line.rsplit([' ', '\t']).next().unwrap_or_default();
    line.ends_with([',', '=', '+'])
        || last == "::"
        || shape::is_register_flag(last)
        || (line.contains('(') && count("(") > count(")"))
        || (line.contains("/*") && count("/*") > count("*/"))
        || (line.contains("<regmask") && !line.contains('>'))
        || (line.contains("INLINEASM") && (count("\"") % 2 == 1 || count("[") > count("]")))
}

/// IR takes a line break for a space, except within a string or one of the comments that LLVM writes.
fn continues_ir(line: &str, next: &str) -> bool {
    let (line, next) = (line.trim(), next.trim());
    let is_listing_predecessors = line.contains(':') && line.ends_with([';', '=', ',', 's']) && line.contains(';');
    let is_listing_attributes =
        line.starts_with("; Function Attrs") && !next.starts_with("de") && !next.starts_with(';');
    let is_in_string = !line.contains(';') && line.matches('"').count() % 2 == 1;
    let is_rest_of_list =
        next.starts_with("preds") || next.starts_with("= %") || (next.starts_with('%') && !next.contains('='));
    !next.is_empty() && (is_in_string || is_listing_attributes || (is_listing_predecessors && is_rest_of_list))
}

pub(crate) fn join_wrapped_lines(text: &str, notes: &mut Notes) -> Option<Rewritten> {
    /// No instruction needs more, and each join looks at the whole line again.
    const MAX_JOINS: usize = 100;
    let mut lines: Vec<(&str, bool)> = Vec::new();
    let (mut whole, mut joins, mut in_ir) = (String::new(), 0, false);
    for line in text.lines() {
        if line.trim_start().starts_with("---") || line.trim() == "..." {
            in_ir = line.contains('|');
        }
        let previous = if joins > 0 { &whole } else { lines.last().map_or("", |&(previous, _)| previous) };
        let is_rest = joins < MAX_JOINS && if in_ir { continues_ir(previous, line) } else { continues(previous, line) };
        if is_rest {
            whole = [previous.trim_end(), line.trim()].join(" ");
        }
        joins = if is_rest { joins + 1 } else { 0 };
        lines.push((line, is_rest));
    }
    lines.iter().find(|(_, is_rest)| *is_rest)?;

    notes.repaired("wrapped lines are joined");
    let mut writer = Writer::new(text);
    for whole in lines.chunk_by(|_, &(_, is_rest)| is_rest) {
        writer.write(whole[0].0.trim_end());
        whole[1..].iter().flat_map(|(rest, _)| [" ", rest.trim()]).for_each(|piece| writer.write(piece));
        writer.write("\n");
    }
    Some(writer.finish())
}
