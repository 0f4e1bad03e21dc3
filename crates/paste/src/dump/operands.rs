//! The operands that a dump spells otherwise than MIR does.

use std::borrow::Cow;

use crate::text::regex;

pub(super) fn respell(line: &str) -> Cow<'_, str> {
    let mut line = Cow::Borrowed(line);
    if line.starts_with([';', '#']) {
        return line;
    }
    if line.contains("INLINEASM") && line.contains("dialect]") {
        line = spelt_out_flags(&line).into();
    }
    if let Some(quoted) = line.contains('@').then(|| quoted_globals(&line)).flatten() {
        line = quoted.into();
    }
    // The source location is a comment, yet the brace that opens a bundle comes after it.
    match line.strip_suffix(" {").and_then(|code| code.rsplit_once("; ")).filter(|(_, rest)| !rest.contains('"')) {
        Some((code, _)) => format!("{code} {{").into(),
        None => line,
    }
}

/// `&"nop" [sideeffect] [attdialect], $0:[reguse:GR32]` becomes `&"nop", sideeffect attdialect, reguse:GR32`.
fn spelt_out_flags(line: &str) -> String {
    let properties = regex!(r"((?: \[[a-z]+\])* \[(?:att|intel)dialect\])(.*)$");
    let spelt = properties.replace(line, |found: &regex_lite::Captures| {
        let groups = regex!(r"\$\d+:\[([^\]]*)\]").replace_all(&found[2], "$1");
        format!(",{}{groups}", found[1].replace(['[', ']'], ""))
    });
    spelt.into_owned()
}

/// Compiler Explorer demangles names where they stand: `@ns::f(int, int)`. Nothing if all names are plain.
fn quoted_globals(line: &str) -> Option<String> {
    let (mut quoted, mut rest) = (String::new(), line);
    while let Some(at) = rest.find(['@', '"', ';']).filter(|&at| !rest[at..].starts_with(';')) {
        let (before, after) = rest.split_at(at + 1);
        let is_string = before.ends_with('"');
        let length = if is_string { after.find('"').map_or(after.len(), |end| end + 1) } else { name_length(after) };
        let name = &after[..length];
        let is_plain = is_string || name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-$".contains(&byte));
        let quote = if is_plain { "" } else { "\"" };
        quoted.extend([before, quote, name, quote]);
        rest = &after[length..];
    }
    quoted.push_str(rest);
    (quoted.len() > line.len()).then_some(quoted)
}

fn name_length(text: &str) -> usize {
    let (mut depth, mut in_operator) = (0_usize, false);
    for (offset, character) in text.char_indices() {
        let (before, rest) = text.split_at(offset);
        in_operator = (in_operator || before.ends_with("operator")) && "<>=-+,".contains(character);
        let ends = [" :: ", " + ", " - ", " {", " debug-"].iter().any(|end| rest.starts_with(end));
        match character {
            _ if in_operator => {}
            '"' | '`' => return offset,
            '(' | '<' => depth += 1,
            ')' | '>' if depth > 0 => depth -= 1,
            ',' | ')' | ';' if depth == 0 => return offset,
            _ if ends && depth == 0 => return offset,
            _ => {}
        }
    }
    text.len()
}
