//! The text of a module, with its types, globals and functions found by name when they are first asked for.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::tokens::{Kind, Tokens};
use super::types::DataLayout;

#[derive(Debug)]
pub(super) struct Module {
    pub text: Arc<String>,
    /// Where the functions are defined, in order.
    definitions: Vec<Range<usize>>,
    index: OnceLock<Index>,
}

#[derive(Debug, Default)]
struct Index {
    layout: DataLayout,
    /// Where the body of each named type starts.
    types: FxHashMap<String, usize>,
    /// Where the line of each global variable, alias and function starts.
    globals: FxHashMap<String, usize>,
}

impl Module {
    pub fn new(text: Arc<String>, definitions: Vec<Range<usize>>) -> Self {
        Self { text, definitions, index: OnceLock::new() }
    }

    pub fn layout(&self) -> &DataLayout {
        &self.index().layout
    }

    pub fn type_body(&self, name: &str) -> Option<Tokens<'_>> {
        Some(Tokens::new(&self.text[*self.index().types.get(name)?..]))
    }

    pub fn global_line(&self, name: &str) -> Option<&str> {
        let rest = &self.text[*self.index().globals.get(name)?..];
        Some(&rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())])
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let (mut index, mut tokens) = (Index::default(), Tokens::new(&self.text));
            let mut definitions = self.definitions.iter().peekable();
            while !tokens.remaining().is_empty() {
                let start = tokens.position;
                tokens.skip_line();
                index.add(&self.text[start..tokens.position], start);
                if let Some(definition) = definitions.next_if(|definition| definition.start < tokens.position) {
                    tokens.position = definition.end;
                }
            }
            index
        })
    }
}

impl Index {
    fn add(&mut self, line: &str, start: usize) -> Option<()> {
        let mut tokens = Tokens::new(line);
        let first = tokens.next()?;
        match (first.kind, first.text) {
            (Kind::Name(b'%'), name) if tokens.nth(1)?.is_word("type") => {
                self.types.insert(name.to_owned(), start + tokens.position);
            }
            (Kind::Name(b'@'), name) => {
                self.globals.insert(name.to_owned(), start);
            }
            (Kind::Word, "define" | "declare") => {
                let name = tokens.find(|token| token.kind == Kind::Name(b'@'))?;
                self.globals.insert(name.text.to_owned(), start);
            }
            (Kind::Word, "target") if tokens.next()?.is_word("datalayout") => {
                self.layout = DataLayout::new(tokens.nth(1)?.text);
            }
            _ => {}
        }
        Some(())
    }
}
