//! CHECK lines for a function's body.
//!
//! `llc` renumbers virtual registers as it reads them, so each becomes a FileCheck variable. Block headers and memory
//! operands are not checked, and a kill flag, which any pass may drop, is optional.

use lanescope_mir::{Function, PrintOptions};
use rustc_hash::FxHashSet;

pub fn check_lines(function: &Function) -> String {
    let mut checks = "# CHECK-LABEL: body:\n".to_owned();
    let mut defined = FxHashSet::default();
    let mut follows_a_check = false;
    for line in function.body_text(PrintOptions::default()).lines().map(str::trim) {
        let is_checked = !(line.is_empty() || line.starts_with("successors:") || line.starts_with("liveins:"));
        if is_checked {
            let directive = if follows_a_check { "CHECK-NEXT" } else { "CHECK" };
            let code = line.split(" :: ").next().unwrap_or(line);
            checks += &format!("# {directive}: {}\n", pattern(code, &mut defined).replace("killed ", "{{(killed )?}}"));
        }
        follows_a_check = is_checked && !line.starts_with("bb.");
    }
    checks
}

fn pattern(code: &str, defined: &mut FxHashSet<String>) -> String {
    let mut pattern = String::new();
    let mut rest = code;
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        let (number, beyond) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        match character {
            '%' if !number.is_empty() => {
                let definition = if defined.insert(number.to_owned()) { ":%[0-9]+" } else { "" };
                pattern += &format!("[[R{number}{definition}]]");
                rest = beyond;
            }
            // Doubled, these would open a variable or a regular expression.
            '[' | '{' => pattern += &format!("{{{{[{character}]}}}}"),
            _ => pattern.push(character),
        }
    }
    pattern
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registers_become_variables_and_brackets_stay_literal() {
        let made = pattern("%12:gr32 = OP %3.sub, %12, %bb.1, &\"[[x\"", &mut FxHashSet::default());
        assert_eq!(made, "[[R12:%[0-9]+]]:gr32 = OP [[R3:%[0-9]+]].sub, [[R12]], %bb.1, &\"{{[[]}}{{[[]}}x\"");
    }
}
