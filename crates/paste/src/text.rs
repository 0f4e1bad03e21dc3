//! Text that is rewritten in stages, and remembers where each piece of it was in the paste.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Text<'a> {
    pub string: Cow<'a, str>,
    pub origin: Origin,
}

/// For each stage, from the first, the pieces that it wrote.
#[derive(Clone, Default)]
pub(crate) struct Origin(Vec<Arc<[Piece]>>);

struct Piece {
    at: usize,
    /// What it stands for in the stage's input.
    from: Range<usize>,
    is_verbatim: bool,
}

impl Origin {
    /// The empty span at the start stands for the whole text, and stays.
    pub fn span(&self, span: Range<usize>) -> Range<usize> {
        if span == (0..0) {
            return span;
        }
        self.0.iter().rev().fold(span, |span, pieces| {
            let locate = |offset: usize, is_end: bool| {
                let later = pieces.partition_point(|piece| piece.at + usize::from(is_end) <= offset);
                match pieces[..later].last() {
                    Some(piece) if piece.is_verbatim => piece.from.end.min(piece.from.start + offset - piece.at),
                    Some(piece) if is_end => piece.from.end,
                    Some(piece) => piece.from.start,
                    None => 0,
                }
            };
            let start = locate(span.start, false);
            start..if span.is_empty() { start } else { locate(span.end, true).max(start) }
        })
    }
}

impl<'a> Text<'a> {
    pub fn new(string: &'a str) -> Self {
        Self { string: string.into(), origin: Origin::default() }
    }

    /// Runs a stage, which gives nothing if it has nothing to change.
    pub fn then(mut self, stage: impl FnOnce(&str) -> Option<Rewritten>) -> Self {
        if let Some(Rewritten { string, pieces }) = stage(&self.string) {
            self.string = string.into();
            self.origin.0.push(pieces.into());
        }
        self
    }

    pub fn slice(&self, range: Range<usize>) -> Text<'_> {
        let mut origin = self.origin.clone();
        origin.0.push([Piece { at: 0, from: range.clone(), is_verbatim: true }].into());
        Text { string: self.string[range].into(), origin }
    }

    pub fn into_owned(self) -> Text<'static> {
        Text { string: self.string.into_owned().into(), origin: self.origin }
    }
}

pub(crate) struct Rewritten {
    string: String,
    pieces: Vec<Piece>,
}

/// Builds a stage's output from slices of its input and new text.
pub(crate) struct Writer<'a> {
    source: &'a str,
    written: Rewritten,
}

/// Where `part` is in `whole`, if it is a slice of it.
pub(crate) fn range_in(whole: &str, part: &str) -> Option<Range<usize>> {
    let start = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
    (start + part.len() <= whole.len()).then_some(start..start + part.len())
}

impl<'a> Writer<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, written: Rewritten { string: String::new(), pieces: Vec::new() } }
    }

    /// New text counts as standing at the end of the piece before it.
    pub fn write(&mut self, text: &str) {
        let end = self.written.pieces.last().map_or(0, |piece| piece.from.end);
        let from = range_in(self.source, text);
        self.push(text, from.is_some(), from.unwrap_or(end..end));
    }

    /// Writes `text` in place of `old`, a slice of the source.
    pub fn replace(&mut self, old: &str, text: &str) {
        match (range_in(self.source, old), range_in(self.source, text)) {
            (Some(from), None) => self.push(text, old == text, from),
            _ => self.write(text),
        }
    }

    pub fn line(&mut self, indentation: usize, text: &str) {
        self.written.string.extend(std::iter::repeat_n(' ', indentation));
        self.write(text);
        self.written.string.push('\n');
    }

    /// Like [`Writer::line`], in place of `old`.
    pub fn replace_line(&mut self, indentation: usize, old: &str, text: &str) {
        self.written.string.extend(std::iter::repeat_n(' ', indentation));
        self.replace(old, text);
        self.written.string.push('\n');
    }

    fn push(&mut self, text: &str, is_verbatim: bool, from: Range<usize>) {
        self.written.pieces.push(Piece { at: self.written.string.len(), from, is_verbatim });
        self.written.string.push_str(text);
    }

    pub fn finish(self) -> Rewritten {
        self.written
    }
}

/// A stage that keeps a part of some lines.
pub(crate) fn map_lines<'a>(source: &'a str, keep: impl FnMut(&'a str) -> Option<&'a str>) -> Rewritten {
    let mut writer = Writer::new(source);
    source.lines().filter_map(keep).for_each(|line| writer.line(0, line));
    writer.finish()
}

pub(crate) fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// The line that holds `offset`, without its line break.
pub(crate) fn line_at(text: &str, offset: usize) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |newline| newline + 1);
    start..memchr::memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |length| offset + length)
}

/// A pattern that is compiled when it is first needed.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| regex_lite::Regex::new($pattern).expect("our patterns are valid"));
        &*REGEX
    }};
}
pub(crate) use regex;
