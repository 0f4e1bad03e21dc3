//! Cuts a module down to some of its functions.
//!
//! `llc` runs its passes on an empty machine function for each `define` that has no document, and crashes there. So the
//! others become declarations, and whatever needed their bodies is replaced.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::IrSection;
use super::outline::{FunctionText, Outline};
use super::tokens::{Kind, Token, Tokens};

const LINKAGES: [&str; 8] =
    ["private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr", "dllexport"];

impl IrSection {
    /// The module in which only the functions that pass `is_kept` are defined.
    pub(crate) fn defining_only(&self, is_kept: impl Fn(&str) -> bool) -> Cow<'_, str> {
        let text = self.text.as_str();
        let outline = Outline::of(text);
        let mut dropped = FxHashSet::default();
        let mut edits = Vec::new();
        for function in outline.functions.iter().filter(|function| !is_kept(&function.name.unescaped())) {
            if let Some(span) = &function.definition {
                dropped.insert(function.name.text);
                edits.push((span.clone(), declaration(text, function)));
            }
        }
        if edits.is_empty() {
            return Cow::Borrowed(text);
        }
        let is_dropped = |token: &Token| token.kind == Kind::Name(b'@') && dropped.contains(token.text);
        for (name, span) in &outline.aliases {
            if Tokens::new(&text[span.clone()]).any(|token| is_dropped(&token)) {
                edits.push((span.clone(), format!("{} = external global i8\n", &text[name.span.clone()])));
            }
        }
        for start in memchr::memmem::find_iter(text.as_bytes(), "blockaddress(") {
            let tokens: Vec<_> = Tokens::new(&text[start..]).take(6).collect();
            if let [_, _, function, _, _, close] = &tokens[..]
                && is_dropped(function)
            {
                edits.push((start..start + close.span.end, "null".to_owned()));
            }
        }
        Cow::Owned(edited(text, edits))
    }
}

/// A declaration may have no linkage of its own, and of what follows the parameters it needs only the attributes.
fn declaration(text: &str, function: &FunctionText) -> String {
    let is_linkage = |token: &&Token| LINKAGES.contains(&token.text);
    let mut out = "declare ".to_owned();
    let mut start = function.before_name.first().unwrap_or(&function.name).span.start;
    for linkage in function.before_name.iter().filter(is_linkage) {
        out.push_str(text[start..linkage.span.start].trim_start());
        start = linkage.span.end;
    }
    let end = function.parameters.last().unwrap_or(&function.name).span.end;
    out.push_str(text[start..end].trim_start());
    if let Some([open, _, _, close]) =
        function.attributes.array_windows::<4>().find(|[first, ..]| first.is_word("addrspace"))
    {
        out.extend([" ", &text[open.span.start..close.span.end]]);
    }
    for group in function.attributes.iter().filter(|token| token.kind == Kind::Name(b'#')) {
        out.extend([" #", group.text]);
    }
    out
}

/// An edit inside another one is passed over.
fn edited(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(span, _)| span.start);
    let (mut out, mut done) = (String::new(), 0);
    for (span, replacement) in edits {
        if span.start >= done {
            out.extend([&text[done..span.start], &replacement]);
            done = span.end;
        }
    }
    out + &text[done..]
}
