//! The YAML fields of a function, as a tree that remembers how it was written.

mod writer;

use std::fmt::Display;

pub(crate) use writer::YamlWriter;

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

    /// Quoted where it would otherwise be read as something else.
    pub fn string(text: &str) -> Self {
        Self::Scalar { text: text.to_owned(), quoted: needs_quotes(text), offset: 0 }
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

    /// Where a scalar starts in the text that it was read from.
    pub(crate) fn offset(&self) -> Option<usize> {
        if let Self::Scalar { offset, .. } = self { Some(*offset) } else { None }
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
}

/// The spellings of `llvm::yaml::parseBool`.
pub(crate) fn boolean(text: &str) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "y" | "Y" | "on" | "On" | "ON" => Some(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "n" | "N" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

/// LLVM takes the radix from the prefix, as C does.
pub(crate) fn integer<T: TryFrom<i128>>(text: &str) -> Option<T> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (digits, radix) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&unsigned[2..], 16),
        [b'0', b'b' | b'B', ..] => (&unsigned[2..], 2),
        [b'0', b'o', ..] => (&unsigned[2..], 8),
        [b'0', ..] => (unsigned, 8),
        [b'1'..=b'9', ..] => (unsigned, 10),
        _ => return None,
    };
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    T::try_from(if unsigned.len() < text.len() { -magnitude } else { magnitude }).ok()
}

/// The rule of `llvm::yaml::needsQuotes`, and a comma too, which would end a scalar in a flow map.
fn needs_quotes(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-^. ".contains(&byte);
    let is_number =
        || text.starts_with(|first: char| first.is_ascii_digit() || first == '.') && text.parse::<f64>().is_ok();
    text.is_empty()
        || !text.bytes().all(is_plain)
        || text.starts_with(['-', ' '])
        || text.ends_with(' ')
        || matches!(text, "null" | "Null" | "NULL" | "true" | "True" | "TRUE" | "false" | "False" | "FALSE")
        || is_number()
}
