//! The YAML fields of a function, as a tree that remembers how it was written.

use std::fmt::{Display, Write};
use std::str::FromStr;

#[derive(Clone, Debug, PartialEq)]
pub enum Yaml {
    Scalar {
        text: String,
        quoted: bool,
        /// Where it starts in the text that it was read from.
        offset: usize,
    },
    List {
        items: Vec<Yaml>,
        inline: bool,
    },
    Map {
        entries: Vec<(String, Yaml)>,
        inline: bool,
    },
}

impl Yaml {
    pub fn plain(value: impl Display) -> Self {
        Self::Scalar { text: value.to_string(), quoted: false, offset: 0 }
    }

    pub fn quoted(value: impl Display) -> Self {
        Self::Scalar { text: value.to_string(), quoted: true, offset: 0 }
    }

    pub fn list(items: impl IntoIterator<Item = Yaml>, inline: bool) -> Self {
        Self::List { items: items.into_iter().collect(), inline }
    }

    pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Yaml)>, inline: bool) -> Self {
        Self::Map { entries: entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(), inline }
    }

    pub fn inline_map<'a>(entries: impl IntoIterator<Item = (&'a str, Yaml)>) -> Self {
        Self::map(entries, true)
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Scalar { text, .. } = self { Some(text) } else { None }
    }

    pub fn items(&self) -> &[Yaml] {
        if let Self::List { items, .. } = self { items } else { &[] }
    }

    pub fn entries(&self) -> &[(String, Yaml)] {
        if let Self::Map { entries, .. } = self { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Yaml> {
        self.entries().iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn items_at(&self, key: &str) -> &[Yaml] {
        self.get(key).map_or(&[], Self::items)
    }

    pub fn number_at<T: FromStr>(&self, key: &str) -> Option<T> {
        self.get(key)?.text()?.parse().ok()
    }

    pub fn bool_at(&self, key: &str) -> Option<bool> {
        self.get(key)?.text()?.to_ascii_lowercase().parse().ok()
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.bool_at(key) == Some(true)
    }

    /// Replaces the value of `key` in a map, or adds it at the end.
    pub fn set(&mut self, key: &str, value: Yaml) {
        let Self::Map { entries, .. } = self else { return };
        match entries.iter_mut().find(|(name, _)| name == key) {
            Some((_, old)) => *old = value,
            None => entries.push((key.to_owned(), value)),
        }
    }

    /// The value at `key` in a map.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Yaml> {
        let Self::Map { entries, .. } = self else { return None };
        entries.iter_mut().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// Empties the list at `key` in a map, and returns what it held.
    pub(crate) fn take_items(&mut self, key: &str) -> Vec<Yaml> {
        let Self::Map { entries, .. } = self else { return Vec::new() };
        match entries.iter_mut().find(|(name, _)| name == key) {
            Some((_, Self::List { items, .. })) => std::mem::take(items),
            _ => Vec::new(),
        }
    }

    fn fits_on_a_line(&self) -> bool {
        match self {
            Self::Scalar { .. } => true,
            Self::List { items, inline } => *inline || items.is_empty(),
            Self::Map { entries, inline } => *inline || entries.is_empty(),
        }
    }

    /// Writes `key: value` in the layout of LLVM's YAML writer. The line's indentation is already there.
    pub(crate) fn write_entry(&self, key: &str, indent: usize, out: &mut String) {
        out.push_str(key);
        out.push(':');
        if self.fits_on_a_line() {
            out.extend(std::iter::repeat_n(' ', 16usize.saturating_sub(key.len()).max(1)));
        } else {
            out.push('\n');
            out.extend(std::iter::repeat_n(' ', indent + 2));
        }
        self.write(indent + 2, out);
    }

    fn write(&self, indent: usize, out: &mut String) {
        if self.fits_on_a_line() {
            self.write_inline(out);
            return out.push('\n');
        }
        let indentation = |position: usize| std::iter::repeat_n(' ', if position == 0 { 0 } else { indent });
        for (position, item) in self.items().iter().enumerate() {
            out.extend(indentation(position));
            out.push_str("- ");
            item.write(indent + 2, out);
        }
        for (position, (key, value)) in self.entries().iter().enumerate() {
            out.extend(indentation(position));
            value.write_entry(key, indent, out);
        }
    }

    fn write_inline(&self, out: &mut String) {
        let separator = |position: usize| if position == 0 { " " } else { ", " };
        match self {
            Self::Scalar { text, quoted: false, .. } => out.push_str(text),
            Self::Scalar { text, .. } => write_quoted(text, out),
            Self::List { items, .. } => {
                out.push('[');
                for (position, item) in items.iter().enumerate() {
                    out.push_str(separator(position));
                    item.write_inline(out);
                }
                out.push_str(if items.is_empty() { "]" } else { " ]" });
            }
            Self::Map { entries, .. } => {
                out.push('{');
                for (position, (key, value)) in entries.iter().enumerate() {
                    out.extend([separator(position), key, ": "]);
                    value.write_inline(out);
                }
                out.push_str(if entries.is_empty() { "}" } else { " }" });
            }
        }
    }
}

fn write_quoted(text: &str, out: &mut String) {
    if !text.contains(char::is_control) {
        return out.extend(["'", &text.replace('\'', "''"), "'"]);
    }
    out.push('"');
    for character in text.chars() {
        if character.is_control() || matches!(character, '"' | '\\') {
            write!(out, "\\x{:02X}", u32::from(character)).expect("a string takes any text");
        } else {
            out.push(character);
        }
    }
    out.push('"');
}
