//! Complaints about pasted text.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Byte offsets into the whole text.
    pub span: Range<usize>,
    pub message: String,
}

/// A place in a text, counting lines and characters from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub line: usize,
    pub column: usize,
}

impl Diagnostic {
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }

    /// "unknown opcode 'ADDXr'; did you mean 'ADDXrr'?"
    pub fn unknown(span: Range<usize>, what: &str, name: &str, nearest: Option<&str>) -> Self {
        let suggestion = nearest.map(|nearest| format!("; did you mean '{nearest}'?")).unwrap_or_default();
        Self::new(span, format!("unknown {what} '{name}'{suggestion}"))
    }
}

/// Tells the line of an offset without going through the text before it, since a long text may have many complaints.
pub struct Lines<'text> {
    text: &'text str,
    /// How many line breaks there are before each [`STRETCH`] of the text.
    breaks_before: OnceLock<Vec<usize>>,
}

const STRETCH: usize = 4096;

impl<'text> Lines<'text> {
    pub fn new(text: &'text str) -> Self {
        Self { text, breaks_before: OnceLock::new() }
    }

    pub fn locate(&self, offset: usize) -> Location {
        let (bytes, breaks) = (self.text.as_bytes(), |bytes| memchr::memchr_iter(b'\n', bytes).count());
        let breaks_before = self.breaks_before.get_or_init(|| {
            let mut counts = vec![0];
            for (index, stretch) in bytes.chunks(STRETCH).enumerate() {
                counts.push(counts[index] + breaks(stretch));
            }
            counts
        });
        let line = 1 + breaks_before[offset / STRETCH] + breaks(&bytes[offset - offset % STRETCH..offset]);
        Location { line, column: 1 + self.text[self.around(offset..offset).start..offset].chars().count() }
    }

    /// The whole lines that `span` touches.
    pub fn around(&self, span: Range<usize>) -> Range<usize> {
        let start = self.text[..span.start].rfind('\n').map_or(0, |line_break| line_break + 1);
        start..self.text[span.end..].find('\n').map_or(self.text.len(), |length| span.end + length)
    }

    pub fn text(&self) -> &'text str {
        self.text
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.line, self.column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_are_placed_throughout_a_long_text() {
        let text = "ä = b\n".repeat(STRETCH);
        let lines = Lines::new(&text);
        for (index, (offset, _)) in text.match_indices('=').enumerate() {
            assert_eq!(lines.locate(offset), Location { line: index + 1, column: 3 });
            assert_eq!(&text[lines.around(offset..offset + 1)], "ä = b");
        }
        assert_eq!(lines.locate(text.len()), Location { line: STRETCH + 1, column: 1 });
    }
}
