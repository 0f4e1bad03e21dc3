//! Complaints about pasted text.

use std::fmt;
use std::ops::Range;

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

    pub fn location(&self, text: &str) -> Location {
        let before = &text[..self.span.start];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Location { line: before.matches('\n').count() + 1, column: before[line_start..].chars().count() + 1 }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.line, self.column)
    }
}
