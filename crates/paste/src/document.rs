//! Makes a well-formed MIR file of loose text: finds its documents among prose, gives each line the indentation that
//! YAML needs, and gives blocks or instructions that stand alone a function to be in.

use std::iter::Peekable;

use crate::drift::fields::is_function_key;
use crate::dump::{self, Margins};
use crate::note::Notes;
use crate::shape::{self, Shape};
use crate::text::{Rewritten, Writer, indentation};

const UNNAMED: &str = "pasted";

pub(crate) struct Documents {
    pub text: Rewritten,
    /// Set if the text has no YAML, but only blocks or instructions.
    pub fragment: Option<Margins>,
}

type Lines<'a> = Peekable<std::str::Lines<'a>>;

/// Nothing if the text has no MIR.
pub(crate) fn rebuild(text: &str, notes: &mut Notes) -> Option<Documents> {
    let mut writer = Writer::new(text);
    if !text.lines().any(|line| shape::is_body_key(line.trim())) {
        let margins = dump::fragment(&fragment(text, notes)?, UNNAMED, &mut writer, notes);
        return Some(Documents { text: writer.finish(), fragment: Some(margins) });
    }
    let mut lines = text.lines().peekable();
    while let Some(&line) = lines.peek() {
        if line.trim().strip_prefix("---").is_some_and(|rest| rest.trim_start().starts_with('|')) {
            lines.next();
            ir_section(&mut lines, &mut writer);
        } else if starts_function(line) {
            function(&mut lines, &mut writer, notes);
        } else {
            lines.next();
        }
    }
    Some(Documents { text: writer.finish(), fragment: None })
}

fn key(line: &str) -> Option<&str> {
    let (key, value) = line.trim().split_once(':')?;
    let is_word = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
    (is_word && (value.is_empty() || value.starts_with([' ', '\t']))).then_some(key)
}

fn starts_function(line: &str) -> bool {
    key(line).is_some_and(is_function_key) && !shape::is_list(line.trim())
}

fn is_marker(line: &str) -> bool {
    matches!(line.split_whitespace().next(), Some("---" | "...")) && !line.trim().ends_with(',')
}

fn ir_section(lines: &mut Lines, writer: &mut Writer) {
    let is_inside = |line: &&str| !is_marker(line) && !line.trim_start().starts_with("name: ");
    let inside: Vec<_> = std::iter::from_fn(|| lines.next_if(is_inside)).collect();
    writer.line(0, "--- |");
    let margin = inside.iter().find(|line| !line.trim().is_empty()).map_or(0, |line| indentation(line));
    for line in inside.iter().filter(|line| !line.starts_with("# ")) {
        writer.line(2, &line[indentation(line).min(margin)..]);
    }
    writer.line(0, "...");
}

fn function(lines: &mut Lines, writer: &mut Writer, notes: &mut Notes) {
    let mut has_name = false;
    let mut fields = take_fields(lines, &mut has_name);
    let body_key = lines.next_if(|line| shape::is_body_key(line.trim()));
    let body = body_key.map(|_| take_body(lines, notes)).unwrap_or_default();
    if lines.peek().is_some_and(|line| starts_function(line)) && body_key.is_some() {
        fields.extend(take_fields(lines, &mut has_name));
    }
    // Prose may hold a line such as `name: foo`.
    if body_key.is_none() && !lines.peek().is_some_and(|line| is_marker(line)) {
        if fields.len() > 2 {
            notes.warning("a function is cut off before its body, and is left out");
        }
        return;
    }
    writer.line(0, "---");
    if !has_name {
        notes.assumed(format!("the function has no name, and is called '{UNNAMED}'"));
        writer.line(0, &format!("name: {UNNAMED}"));
    }
    write_fields(&fields, body_key.map_or(0, indentation), writer, notes);
    writer.line(0, "body: |");
    dump::body(&body, writer, notes);
    writer.line(0, "...");
}

/// Up to the body, the end of the document or the next function's name.
fn take_fields<'a>(lines: &mut Lines<'a>, has_name: &mut bool) -> Vec<&'a str> {
    let mut is_field = |line: &&str| {
        let is_second_name = key(line) == Some("name") && std::mem::replace(has_name, true);
        !(is_marker(line) || shape::is_body_key(line.trim()) || is_second_name)
    };
    let fields = std::iter::from_fn(|| lines.next_if(&mut is_field));
    fields.filter(|line| !matches!(Shape::of(line), Shape::Blank | Shape::Comment)).collect()
}

/// `margin` is the indentation of a top-level key.
fn write_fields(fields: &[&str], margin: usize, writer: &mut Writer, notes: &mut Notes) {
    let has_lost_indentation = fields.iter().skip(1).all(|line| indentation(line) <= margin);
    let (mut nesting, mut open_brackets, mut indent) = (Nesting::default(), 0_usize, 0);
    for (position, line) in fields.iter().enumerate() {
        let content = line.trim();
        let is_rest = open_brackets > 0 || (key(content).is_none() && !content.starts_with('-'));
        if !is_rest {
            let own = if position == 0 { 0 } else { indentation(line).saturating_sub(margin) };
            // A tab must be wide enough for the dash of a list.
            let width = if line.starts_with('\t') { 2 * own } else { own };
            indent = if has_lost_indentation { nesting.indentation(content) } else { width };
        }
        if has_lost_indentation && indent > 0 {
            notes.repaired("the lost indentation is restored");
        }
        writer.replace_line(if is_rest { indent + 4 } else { indent }, content, &content.replace('\t', " "));
        open_brackets += content.matches(['{', '[']).count();
        open_brackets = open_brackets.saturating_sub(content.matches(['}', ']']).count());
    }
}

/// Works out from its key how deep a field is.
#[derive(Default)]
struct Nesting<'a> {
    /// The key of the second level whose value is on the lines below.
    inner: Option<&'a str>,
    /// The indentation of the keys of a list item that is not in braces.
    item: Option<usize>,
}

impl<'a> Nesting<'a> {
    fn indentation(&mut self, line: &'a str) -> usize {
        let Some(key) = key(line) else {
            let indent = if self.inner.is_some() { 4 } else { 2 };
            self.item = key(line.trim_start_matches('-')).map(|_| indent + 2);
            return indent;
        };
        let value = line[key.len() + 1..].trim();
        let is_nested = match self.inner {
            Some("argumentInfo") => value.starts_with('{'),
            Some("mode") => key == "ieee" || key.contains('-'),
            _ => false,
        };
        match self.item {
            Some(indent) if matches!(key, "value" | "alignment" | "isTargetSpecific" | "blocks") => indent,
            _ if is_nested => 4,
            _ if is_function_key(key) => {
                *self = Self::default();
                0
            }
            _ => {
                (self.inner, self.item) = (value.is_empty().then_some(key), None);
                2
            }
        }
    }
}

fn is_elision(line: &str) -> bool {
    matches!(line.trim(), "..." | "[...]" | "(...)" | "<snip>" | "[snip]")
}

/// Up to the end of the document. If no marker says where that is, prose may follow the last instruction.
fn take_body<'a>(lines: &mut Lines<'a>, notes: &mut Notes) -> Vec<&'a str> {
    let mut body = Vec::new();
    while let Some(&line) = lines.peek() {
        let next_shape = || lines.clone().skip(1).map(Shape::of).find(|&shape| shape != Shape::Blank);
        if is_elision(line) && next_shape().is_some_and(Shape::is_code) {
            notes.warning("lines are left out at '...'");
        } else if is_marker(line) {
            return body;
        } else if starts_function(line) && key(line) != Some("liveins") {
            break;
        } else {
            body.push(line);
        }
        lines.next();
    }
    body.truncate(end_of_code(&body));
    body
}

/// A line straight after code is kept if it could be a damaged instruction, so that the parser reports it.
fn end_of_code(lines: &[&str]) -> usize {
    let end = lines.iter().rposition(|line| Shape::of(line).is_code()).map_or(0, |last| last + 1);
    let mut rest = lines[end..].iter().map(|line| shape::split_margin(line).1).enumerate();
    let damaged = rest.find(|(_, line)| Shape::of(line) == Shape::Other).filter(|&(gap, line)| {
        let first = line.split_whitespace().next().unwrap_or_default();
        let is_opcode = shape::is_name(first) && first[1..].contains(char::is_uppercase);
        let is_lone_word = first == line && first.contains(':');
        (gap == 0 && is_opcode)
            || (first.starts_with(['%', '$']) && (gap == 0 || is_lone_word || line.contains(" =")))
            || (gap == 0 && (shape::is_register_flag(first) || first.starts_with("bb.")))
    });
    end + damaged.map_or(0, |(gap, _)| gap + 1)
}

/// The first stretch of blocks or instructions. A paragraph of prose ends it.
fn fragment<'a>(text: &'a str, notes: &mut Notes) -> Option<Vec<&'a str>> {
    let lines: Vec<_> = text.lines().collect();
    let lines = &lines[lines.iter().position(|line| shape::is_mir(line))?..];
    let is_prose = |line: &str| {
        Shape::of(line) == Shape::Other && !is_elision(line) && !shape::split_margin(line).1.starts_with(['%', '$'])
    };
    let paragraph = lines.windows(2).position(|pair| pair[0].trim().is_empty() && is_prose(pair[1]));
    let (kept, rest) = lines.split_at(paragraph.unwrap_or(lines.len()));
    if rest.iter().any(|line| shape::is_mir(line)) {
        notes.warning("more MIR follows after some prose, and is not read");
    }
    let kept = &kept[..end_of_code(kept)];
    // A lone `RET` or `NOP` could be any assembly.
    kept.iter()
        .find(|line| Shape::of(line) == Shape::Label || (Shape::of(line).is_code() && line.contains(['%', '$'])))?;
    if kept.iter().any(|line| is_elision(line)) {
        notes.warning("lines are left out at '...'");
    }
    Some(kept.iter().copied().filter(|line| !is_elision(line)).collect())
}
