//! The new side of a diff.

use crate::dump;
use crate::note::Notes;
use crate::shape::is_mir;
use crate::text::{Rewritten, Writer, map_lines, regex};

/// The line less its mark, unless it is removed. A context line may have lost its space.
pub(crate) fn new_side(line: &str) -> Option<&str> {
    let is_unmarked_yaml = line.trim_end() == "---" || line.starts_with("--- |") || line.starts_with("- { ");
    match line.bytes().next() {
        Some(b'-' | b'\\') if !is_unmarked_yaml => None,
        Some(b'+' | b' ') => Some(&line[1..]),
        _ => Some(line),
    }
}

fn is_hunk_header(line: &str) -> bool {
    line.starts_with("@@ ") || line.trim_end() == "@@"
}

/// The changes to one file.
#[derive(Default)]
struct Section<'a> {
    lines: Vec<&'a str>,
    hunks: usize,
}

pub(super) fn patched(text: &str, notes: &mut Notes) -> Option<Rewritten> {
    let has_hunks = text.starts_with("@@") || memchr::memmem::find(text.as_bytes(), b"\n@@").is_some();
    // The dumps of `-print-changed=diff` are diffs each by itself.
    if !has_hunks && (dump::first_header(text).is_some() || !text.lines().filter_map(change).any(is_mir)) {
        return None;
    }
    let mut sections = vec![Section::default()];
    let mut in_hunk = !has_hunks;
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let names_files = line.starts_with("--- ") && lines.next_if(|next| next.starts_with("+++ ")).is_some();
        if names_files || line.starts_with("diff -") || line.starts_with("Index: ") {
            sections.push(Section::default());
            in_hunk = !has_hunks && names_files;
            continue;
        }
        let section = sections.last_mut()?;
        if is_hunk_header(line) {
            section.hunks +=
                usize::from(section.hunks == 0 || section.lines.iter().rev().take(8).any(|line| is_mir(line)));
            in_hunk = true;
        } else if in_hunk {
            section.lines.extend(new_side(line));
        }
    }
    let section = sections.iter().find(|section| section.lines.iter().any(|line| is_mir(line)))?;
    notes.recognised("a diff, whose new side is read");
    if section.hunks > 1 {
        notes.warning("the diff leaves out lines between its hunks, so instructions may be missing");
    }
    let mut writer = Writer::new(text);
    section.lines.iter().for_each(|line| writer.line(0, line));
    Some(writer.finish())
}

/// Plain `diff a b` output has only the lines that differ, each group under a line such as `12,14c12`.
pub(super) fn added_lines(text: &str, notes: &mut Notes) -> Option<Rewritten> {
    let is_header = |line: &str| regex!(r"^\d+(,\d+)?[acd]\d+(,\d+)?$").is_match(line.trim_end());
    // A command and a sentence or two may come first.
    let start = text.lines().take(10).position(is_header)?;
    if !text.lines().nth(start + 1)?.starts_with(['<', '>']) {
        return None;
    }
    let side = if text.lines().filter_map(|line| line.strip_prefix('>')).any(is_mir) { '>' } else { '<' };
    notes.recognised(if side == '>' {
        "a diff, whose new side is read"
    } else {
        "a diff that only removes lines, which are read"
    });
    notes.warning("plain diff output has only the lines that differ, so instructions are missing; 'diff -U 100000' keeps them all");
    Some(map_lines(text, |line| line.strip_prefix(side).map(|rest| rest.strip_prefix(' ').unwrap_or(rest))))
}

/// An added or removed line, less its mark. With one space after the mark, it could be an item of a list.
fn change(line: &str) -> Option<&str> {
    line.strip_prefix('+').or(line.strip_prefix('-').filter(|rest| rest.starts_with("  ") || !rest.starts_with(' ')))
}
