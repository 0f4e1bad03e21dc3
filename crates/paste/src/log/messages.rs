//! What `llc` itself complains of in a log.

use memchr::memmem;

use crate::text::{line_at, regex};

/// More say nothing new.
const MOST: usize = 5;

fn lines_with<'a>(text: &'a str, mark: &'static str) -> impl Iterator<Item = &'a str> {
    memmem::find_iter(text.as_bytes(), mark).map(move |at| text[line_at(text, at)].trim_end())
}

/// Such as `error: ran out of registers during register allocation`.
pub(super) fn errors(text: &str) -> Vec<String> {
    // In a dump of the IR, a block may be called `error` too.
    let pattern = regex!(r"^(?:[^\s@]+: )?(?:(?:fatal )?error|LLVM ERROR): (\S.*)");
    let lines = lines_with(text, "error: ").chain(lines_with(text, "LLVM ERROR: "));
    distinct(lines.filter_map(|line| Some(format!("llc reported an error: {}", &pattern.captures(line)?[1]))))
}

pub(super) fn verifier_reports(text: &str) -> Vec<String> {
    let complaints = lines_with(text, "*** Bad machine code: ").filter_map(|line| line.split_once(": "));
    distinct(complaints.map(|(_, rest)| format!("llc's verifier reported: {}", rest.trim_end_matches([' ', '*']))))
}

fn distinct(messages: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    for message in messages {
        if kept.len() < MOST && !kept.contains(&message) {
            kept.push(message);
        }
    }
    kept
}
