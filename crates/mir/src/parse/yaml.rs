//! Builds a [`Yaml`] tree from the parser's events.

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Span, StrInput};

use super::Parsed;
use crate::{Diagnostic, Yaml};

const MAX_DEPTH: usize = 32;

/// Reads one document from lines, each given with its offset in the whole text.
pub(super) fn read<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Parsed<Yaml> {
    let lines: Vec<_> = lines.collect();
    let text: String = lines.iter().map(|&(_, line)| line).collect();
    let mut reader = Reader { events: Parser::new_from_str(&text), lines: &lines, is_ascii: text.is_ascii() };
    loop {
        let (event, span) = reader.event()?;
        if !matches!(event, Event::StreamStart | Event::DocumentStart(_)) {
            let tree = reader.value(event, span, 0, false)?;
            // An error after the tree shows only when the next event is asked for.
            return reader.event().map(|_| tree);
        }
    }
}

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    lines: &'a [(usize, &'a str)],
    is_ascii: bool,
}

impl<'a> Reader<'a> {
    /// The offset of `marker` in the whole text, and the rest of its line.
    fn locate(&self, marker: &Marker) -> (usize, &'a str) {
        let (start, line) = self.lines[marker.line().clamp(1, self.lines.len()) - 1];
        // A jump table may be one line of a megabyte, in which counting characters for each entry would be quadratic.
        let column = if self.is_ascii {
            marker.col().min(line.len())
        } else {
            line.char_indices().nth(marker.col()).map_or(line.len(), |(offset, _)| offset)
        };
        (start + column, &line[column..])
    }

    fn error(&self, marker: &Marker, cause: &str) -> Diagnostic {
        let (offset, rest) = self.locate(marker);
        Diagnostic::new(offset..offset + rest.trim_end().len(), format!("invalid YAML: {cause}"))
    }

    fn event(&mut self) -> Parsed<(Event<'a>, Span)> {
        let next = self.events.next().unwrap_or(Ok((Event::StreamEnd, Span::default())));
        next.map_err(|error| self.error(error.marker(), error.info()))
    }

    fn value(&mut self, event: Event<'a>, span: Span, depth: usize, within_inline: bool) -> Parsed<Yaml> {
        if depth > MAX_DEPTH {
            return Err(self.error(&span.start, &format!("nested deeper than the limit of {MAX_DEPTH} levels")));
        }
        let (offset, rest) = self.locate(&span.start);
        let inline = within_inline || rest.starts_with(['[', '{']);
        match event {
            Event::Scalar(text, style, ..) => {
                let quoted = style != ScalarStyle::Plain;
                // The parser reports a missing value as `~`.
                let text =
                    if text == "~" && !quoted && !rest.starts_with('~') { String::new() } else { text.into_owned() };
                Ok(Yaml::Scalar { text, quoted, offset: offset + usize::from(rest.starts_with(['\'', '"'])) })
            }
            Event::SequenceStart(..) => {
                // The event of a block list points at its first item, which may itself be inline.
                let inline = within_inline || (rest.starts_with('[') && !rest.starts_with("[]") && !span.is_empty());
                let mut items = Vec::new();
                loop {
                    match self.event()? {
                        (Event::SequenceEnd, _) => return Ok(Yaml::List { items, inline }),
                        (event, span) => items.push(self.value(event, span, depth + 1, inline)?),
                    }
                }
            }
            Event::MappingStart(..) => {
                let (mut entries, mut keys) = (Vec::new(), rustc_hash::FxHashSet::default());
                loop {
                    let key = match self.event()? {
                        (Event::MappingEnd, _) => return Ok(Yaml::Map { entries, inline }),
                        (Event::Scalar(key, ..), span) if keys.contains(&*key) => {
                            return Err(self.error(&span.start, &format!("the key '{key}' is given twice")));
                        }
                        (Event::Scalar(key, ..), _) => key,
                        (_, span) => return Err(self.error(&span.start, "a key must be a word")),
                    };
                    let (event, span) = self.event()?;
                    entries.push((key.to_string(), self.value(event, span, depth + 1, inline)?));
                    keys.insert(key);
                }
            }
            _ => Err(self.error(&span.start, "expected a word, a list or a map")),
        }
    }
}
