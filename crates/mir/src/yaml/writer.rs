//! Writes YAML in the layout of LLVM's writer, down to its padding and its line breaks, which CHECK lines contain.

use std::fmt::Display;

use super::{Yaml, needs_quotes};
use crate::print::append;

/// A flow map or list goes on in a new line once it is past this column.
const WRAP_COLUMN: usize = 70;
const KEY_WIDTH: usize = 16;

pub(crate) struct YamlWriter<'a> {
    out: &'a mut String,
    pub omits_defaults: bool,
    line_start: usize,
    /// Of the keys of the block map that is being written.
    indent: usize,
    /// Where the flow map or list that is being written opened.
    flow_column: Option<usize>,
}

impl<'a> YamlWriter<'a> {
    /// `out` is at the start of a line.
    pub fn new(out: &'a mut String, omits_defaults: bool) -> Self {
        Self { line_start: out.len(), out, omits_defaults, indent: 0, flow_column: None }
    }

    /// A scalar that needs no quotes.
    pub fn verbatim(&mut self, key: &str, text: &str) {
        self.scalar(key, |out| out.push_str(text));
    }

    pub fn plain(&mut self, key: &str, value: impl Display) {
        self.scalar(key, |out| append!(out, "{value}"));
    }

    pub fn optional<T: Display + PartialEq>(&mut self, key: &str, value: T, default: T) {
        if !self.omits_defaults || value != default {
            self.plain(key, value);
        }
    }

    /// A string whose default is the empty one.
    pub fn text(&mut self, key: &str, text: &str) {
        if !self.omits_defaults || !text.is_empty() {
            self.scalar(key, |out| write_scalar(text, needs_quotes(text), out));
        }
    }

    /// A block list whose default is the empty one.
    pub fn list(&mut self, key: &str, items: Vec<Yaml>) {
        if !self.omits_defaults || !items.is_empty() {
            self.field(key, &Yaml::list(items, false));
        }
    }

    pub fn field(&mut self, key: &str, value: &Yaml) {
        self.key(key);
        if self.flow_column.is_some() {
            return self.flow_value(value);
        }
        if fits_in_flow(value) {
            self.pad(key);
        } else {
            self.end_line();
        }
        self.block_value(value);
    }

    /// A block list of flow maps, each of which `write` fills. Its default is the empty one.
    pub fn flow_maps<T>(&mut self, key: &str, items: impl IntoIterator<Item = T>, write: impl Fn(&mut Self, T)) {
        self.nested(key, "[]", |yaml| {
            for item in items {
                yaml.start_item();
                yaml.flow(["{ ", " }"], |yaml| write(yaml, item));
                yaml.end_line();
            }
        });
    }

    /// A block map that `write` fills. Its default is the empty one.
    pub fn block_map(&mut self, key: &str, write: impl FnOnce(&mut Self)) {
        self.nested(key, "{}", write);
    }

    fn nested(&mut self, key: &str, empty: &str, write: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        self.key(key);
        self.end_line();
        let content = self.out.len();
        self.indent += 2;
        write(self);
        self.indent -= 2;
        if self.out.len() == content {
            self.out.truncate(start);
            self.line_start = start;
            if !self.omits_defaults {
                self.verbatim(key, empty);
            }
        }
    }

    fn scalar(&mut self, key: &str, write: impl FnOnce(&mut String)) {
        self.key(key);
        if self.flow_column.is_some() {
            return write(self.out);
        }
        self.pad(key);
        write(self.out);
        self.end_line();
    }

    fn column(&self) -> usize {
        self.out.len() - self.line_start
    }

    fn fill_to(&mut self, column: usize) {
        self.out.extend(std::iter::repeat_n(' ', column.saturating_sub(self.column())));
    }

    fn end_line(&mut self) {
        self.out.push('\n');
        self.line_start = self.out.len();
    }

    fn key(&mut self, key: &str) {
        if self.flow_column.is_some() {
            self.separate();
            self.out.extend([key, ": "]);
        } else {
            self.fill_to(self.indent);
            self.out.extend([key, ":"]);
        }
    }

    fn pad(&mut self, key: &str) {
        self.fill_to(self.column() + KEY_WIDTH.saturating_sub(key.len()).max(1));
    }

    fn start_item(&mut self) {
        self.fill_to(self.indent);
        self.out.push_str("- ");
    }

    /// Comes before each entry of a flow map or list.
    fn separate(&mut self) {
        let content = self.flow_column.unwrap_or(0) + 2;
        if !self.out.ends_with("{ ") && !self.out.ends_with("[ ") {
            self.out.push_str(", ");
        }
        if self.column() > WRAP_COLUMN {
            self.end_line();
            self.fill_to(content);
        }
    }

    fn flow(&mut self, [open, close]: [&str; 2], write: impl FnOnce(&mut Self)) {
        let outer = self.flow_column.replace(self.column());
        self.out.push_str(open);
        write(self);
        self.out.push_str(close);
        self.flow_column = outer;
    }

    fn flow_value(&mut self, value: &Yaml) {
        match value {
            Yaml::Scalar { text, quoted, .. } => write_scalar(text, *quoted, self.out),
            Yaml::List { items, inline: false } if items.is_empty() => self.out.push_str("[]"),
            Yaml::Map { entries, .. } if entries.is_empty() => self.out.push_str("{}"),
            Yaml::List { items, .. } => self.flow(["[ ", " ]"], |yaml| {
                for item in items {
                    yaml.separate();
                    yaml.flow_value(item);
                }
            }),
            Yaml::Map { entries, .. } => {
                self.flow(["{ ", " }"], |yaml| entries.iter().for_each(|(key, value)| yaml.field(key, value)));
            }
        }
    }

    /// Ends its last line.
    fn block_value(&mut self, value: &Yaml) {
        if fits_in_flow(value) {
            self.flow_value(value);
            return self.end_line();
        }
        self.indent += 2;
        for item in value.items() {
            self.start_item();
            self.block_value(item);
        }
        value.entries().iter().for_each(|(key, value)| self.field(key, value));
        self.indent -= 2;
    }
}

fn fits_in_flow(value: &Yaml) -> bool {
    match value {
        Yaml::Scalar { .. } => true,
        Yaml::List { items, inline } => *inline || items.is_empty(),
        Yaml::Map { entries, inline } => *inline || entries.is_empty(),
    }
}

fn write_scalar(text: &str, quoted: bool, out: &mut String) {
    if !quoted {
        return out.push_str(text);
    }
    if !text.contains(char::is_control) {
        return out.extend(["'", &text.replace('\'', "''"), "'"]);
    }
    out.push('"');
    for character in text.chars() {
        if character.is_control() || matches!(character, '"' | '\\') {
            append!(out, "\\x{:02X}", u32::from(character));
        } else {
            out.push(character);
        }
    }
    out.push('"');
}
