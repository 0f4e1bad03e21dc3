//! Says so where the likely cause of a complaint is that the text stops too soon.

use lanescope_mir::{Diagnostic, MirFile, Place, Violation};

use lanescope_target::OpcodeFlags;

use super::Reading;

const HINT: &str = "; the text seems to be cut off";

fn has_content(line: &&str) -> bool {
    !line.trim_matches(['>', '`', ' ', '\t']).is_empty()
}

fn is_on_last_line(text: &str, offset: usize) -> bool {
    offset > 0 && !text[offset..].lines().skip(1).any(|line| has_content(&line))
}

pub(super) fn explain_file(text: &str, file: &mut MirFile) {
    let mut yaml_errors = file.diagnostics.iter_mut().filter(|error| error.message.contains("YAML"));
    if let Some(error) = yaml_errors.next_back().filter(|error| is_on_last_line(text, error.span.start)) {
        error.message.push_str(HINT);
    }
    // A function may lack a body, but not one with the fields that llc prints before it.
    let Some(last) = file.functions.last().filter(|function| function.body().is_empty()) else { return };
    let is_closed = text.lines().rfind(has_content).is_some_and(|line| line.trim_end().ends_with("..."));
    if !is_closed && ["alignment", "registers"].iter().any(|key| last.header.fields.get(key).is_some()) {
        file.diagnostics.push(Diagnostic::new(0..0, format!("the function '{}' has no body{HINT}", last.header.name)));
    }
}

pub(super) fn explain_errors(text: &str, errors: &mut [Diagnostic]) {
    for Diagnostic { span, message } in errors {
        let is_unclosed = || !text[span.end..].lines().any(|line| line.trim_end().ends_with("..."));
        if is_on_last_line(text, span.start) || (message.contains("has no block") && is_unclosed()) {
            message.push_str(HINT);
        }
    }
}

pub(super) fn explain_violations(text: &str, reading: &mut Reading) {
    let Reading { function, source_map, violations, .. } = reading;
    let Some(id) = function.blocks().iter().rev().find_map(|&block| function.last_inst(block)) else { return };
    let (place, name) = (Place::Inst(id), function.opcode_name(id));
    let span = source_map.span(place);
    // `llc` closes each function with `...`. One that was typed may lack that, but states no alignment either.
    let is_printed =
        || text[..span.start.min(text.len())].rsplit("---").next().is_some_and(|own| own.contains("\nalignment:"));
    let is_closed = || {
        text[span.end.min(text.len())..].lines().any(|line| line.trim_end().ends_with("...") || line.contains("---"))
    };
    let stops =
        function.bundle(id).any(|id| function[id].has(OpcodeFlags::BARRIER | OpcodeFlags::RETURN | OpcodeFlags::CALL));
    if violations.is_empty() && !stops && !is_closed() && is_printed() {
        let message = format!("the function ends without a return, a jump or the closing '...'{HINT}");
        return violations.push(Violation { place, message });
    }
    // Half an opcode must not pass for an opaque one.
    if function[id].opcode().is_opaque() && span.end == text.len() && text.ends_with(name) {
        violations.push(Violation { place, message: format!("unknown opcode '{name}'") });
    }
    let lacks_operands =
        function[id].explicit_operand_count() < function.target.opcode(function[id].opcode()).operands.len();
    if (lacks_operands || function[id].opcode().is_opaque()) && is_on_last_line(text, span.start) {
        violations.iter_mut().filter(|found| found.place == place).for_each(|found| found.message.push_str(HINT));
    }
}
