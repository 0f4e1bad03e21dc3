//! Text quoted with `>`, in a mail or a comment.

use super::wrapping::continues;
use crate::dump;
use crate::note::Notes;
use crate::shape::is_mir;
use crate::text::{Rewritten, map_lines};

/// Takes off at most `limit` marks, and says how many.
fn split_marks(mut line: &str, limit: usize) -> (usize, &str) {
    let mut depth = 0;
    while depth < limit
        && let Some(rest) = line.trim_start().strip_prefix('>')
    {
        (depth, line) = (depth + 1, rest);
    }
    (depth, if depth > 0 { line.strip_prefix(' ').unwrap_or(line) } else { line })
}

/// The depth is that of the first MIR, since an allocator's trace also starts lines with `>`, but only later.
pub(super) fn unquote(text: &str, notes: &mut Notes) -> Option<Rewritten> {
    let lines = || text.lines().map(|line| split_marks(line, usize::MAX));
    let first_where = |test: fn(&str) -> bool| lines().find(|(_, line)| test(line.trim_start_matches(['+', ' '])));
    let (depth, _) = match dump::first_header(text) {
        Some(header) => split_marks(&text[header], usize::MAX),
        None => first_where(crate::shape::is_body_key).or_else(|| first_where(is_mir))?,
    };
    if depth == 0 {
        return None;
    }
    notes.recognised("quoted text");
    let mut previous = "";
    Some(map_lines(text, |line| {
        let (found, rest) = split_marks(line, depth);
        // A line with fewer marks is a reply, unless a mailer broke it off the line before.
        let belongs = found == depth || continues(previous.trim_start_matches('+'), rest);
        previous = if belongs { rest } else { "" };
        belongs.then_some(rest)
    }))
}
