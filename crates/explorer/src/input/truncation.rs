//! Says so where the likely cause of a complaint is that the text stops too soon.

use lanescope_mir::{Diagnostic, Place, Violation};

use super::Reading;

const HINT: &str = "; the text seems to be cut off";

fn has_content(line: &&str) -> bool {
    !line.trim_matches(['>', '`', ' ', '\t']).is_empty()
}

fn is_on_last_line(text: &str, offset: usize) -> bool {
    offset > 0 && !text[offset..].lines().skip(1).any(|line| has_content(&line))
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
    // Half an opcode must not pass for an opaque one.
    if function[id].opcode().is_opaque() && span.end == text.len() && text.ends_with(name) {
        violations.push(Violation { place, message: format!("unknown opcode '{name}'") });
    }
    let lacks_operands = function[id].explicit_operand_count() < function.target.opcode(function[id].opcode()).operands.len();
    if (lacks_operands || function[id].opcode().is_opaque()) && is_on_last_line(text, span.start) {
        violations.iter_mut().filter(|found| found.place == place).for_each(|found| found.message.push_str(HINT));
    }
}
