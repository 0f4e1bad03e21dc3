//! The time that a CI service puts before each line of a job's log.

use crate::note::Notes;
use crate::text::{Rewritten, map_lines, regex};

/// So many lines at the start and at the end show whether the text has them.
const SAMPLE: usize = 20;

/// GitHub's and GitLab's `2025-01-02T03:04:05.678Z `, with the job and the step that `gh run view --log` puts first,
/// and Jenkins' and Buildkite's `[2025-01-02T03:04:05.678Z] ` and `03:04:05 `.
fn without_stamp(line: &str) -> Option<&str> {
    let stamp = regex!(
        r"^(?:[^\t]*\t[^\t]*\t)?\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?(?: \d\d[OE]\+?)?(?: |$)"
    );
    Some(&line[stamp.find(line)?.end()..])
}

pub(super) fn strip(text: &str, notes: &mut Notes) -> Option<Rewritten> {
    let lines = || text.lines().filter(|line| !line.trim().is_empty());
    let sample: Vec<_> = lines().take(SAMPLE).chain(lines().rev().take(SAMPLE)).collect();
    if 2 * sample.iter().filter_map(|line| without_stamp(line)).count() <= sample.len() {
        return None;
    }
    notes.recognised("a timestamp before each line");
    Some(map_lines(text, |line| Some(without_stamp(line).unwrap_or(line))))
}
