//! Fenced code blocks among prose.

use crate::note::Notes;
use crate::shape::HEADER;
use crate::shape::{Shape, is_body_key, is_mir};
use crate::text::{Rewritten, Writer, indentation};

/// How much of a function a block holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holds {
    Nothing,
    Instructions,
    Blocks,
    Function,
}

fn fence(line: &str) -> Option<&str> {
    let line = line.trim();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (fence, language) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !language.contains(mark)).then_some(fence)
}

/// The lines of each block, less the indentation of its fence. One that is never closed runs to the end.
fn blocks(text: &str) -> Vec<Vec<&str>> {
    let (mut blocks, mut lines) = (Vec::new(), text.lines());
    while let Some((line, opening)) = lines.find_map(|line| Some((line, fence(line)?))) {
        let inside = lines.by_ref().take_while(|line| !fence(line).is_some_and(|fence| fence.starts_with(opening)));
        blocks.push(inside.map(|inner| &inner[indentation(inner).min(indentation(line))..]).collect());
    }
    blocks
}

fn holds(lines: &[&str]) -> Holds {
    let line_holds = |line: &str| match line.trim_start_matches('+').trim() {
        line if line.starts_with(HEADER) || is_body_key(line) => Holds::Function,
        line if Shape::of(line) == Shape::Label => Holds::Blocks,
        line if is_mir(line) => Holds::Instructions,
        _ => Holds::Nothing,
    };
    lines.iter().map(|line| line_holds(line)).max().unwrap_or(Holds::Nothing)
}

/// The first block that holds the most. Dumps are kept together, with the blocks between them, as one log.
pub(super) fn code(text: &str, notes: &mut Notes) -> Option<Rewritten> {
    ["```", "~~~"].iter().find_map(|fence| memchr::memmem::find(text.as_bytes(), fence.as_bytes()))?;
    let blocks: Vec<_> = blocks(text).into_iter().map(|lines| (holds(&lines), lines)).collect();
    let most = blocks.iter().map(|(holds, _)| *holds).max().filter(|&most| most > Holds::Nothing)?;
    let is_elsewhere = most < Holds::Function && holds(&text.lines().collect::<Vec<_>>()) > most;
    if is_elsewhere {
        return None;
    }
    let first = blocks.iter().position(|(holds, _)| *holds == most)?;
    let is_log = blocks[first].1.iter().any(|line| line.contains(HEADER));
    notes.recognised(format!("Markdown, with the MIR in code block {} of {}", first + 1, blocks.len()));
    if !is_log && blocks[first + 1..].iter().any(|(holds, _)| *holds == most) {
        notes.warning("later code blocks hold MIR too, and are not read");
    }
    let mut writer = Writer::new(text);
    let kept = if is_log { &blocks[..] } else { &blocks[first..=first] };
    kept.iter().flat_map(|(_, lines)| lines).for_each(|line| writer.line(0, line));
    Some(writer.finish())
}
