//! The LLVM IR at the top of a MIR file. It is kept as text, and read for the triple, for function attributes,
//! and for how a function computes its pointers.

mod extract;
mod module;
mod outline;
mod tokens;
mod types;
pub mod values;

use std::ops::Range;
use std::sync::Arc;

use module::Module;
use outline::{FunctionText, Outline};
use rustc_hash::FxHashMap;
use tokens::{Kind, Token, Tokens};

#[derive(Clone, Debug, Default)]
pub struct IrSection {
    /// Without the indentation that YAML adds.
    pub text: Arc<String>,
}

/// What the `define` of a function says. All empty for a function that has no IR.
#[derive(Clone, Debug, Default)]
pub struct IrFunction {
    /// The words before the name: linkage, calling convention and result.
    leading_words: Vec<String>,
    parameter_words: Vec<String>,
    /// Its own attributes, then those of each of its groups.
    attributes: Vec<Arc<Attributes>>,
    module_flags: Arc<[(String, String)]>,
    /// The module, and where in its text the function is defined.
    definition: Option<(Arc<Module>, Range<usize>)>,
}

#[derive(Debug, Default)]
struct Attributes {
    /// Such as `minsize`, or `alignstack` without its number.
    keywords: Vec<String>,
    strings: Vec<(String, String)>,
    fixed_vscale: Option<u64>,
}

impl IrSection {
    pub fn triple(&self) -> Option<&str> {
        memchr::memmem::find_iter(self.text.as_bytes(), "triple").find_map(|at| {
            let line = self.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
            let mut tokens = Tokens::new(&self.text[line..]);
            let is_stated = tokens.next()?.is_word("target") && tokens.next()?.is_word("triple") && tokens.eat(b'=');
            if is_stated { Some(tokens.next()?.text) } else { None }
        })
    }

    /// The functions that are defined or declared, by name.
    pub fn functions(&self) -> FxHashMap<String, IrFunction> {
        let outline = Outline::of(&self.text);
        let groups =
            outline.groups.iter().map(|(number, tokens)| (*number, Arc::new(Attributes::read(tokens)))).collect();
        let flags = outline.flags.into();
        let definitions = outline.functions.iter().filter_map(|function| function.definition.clone()).collect();
        let module = Arc::new(Module::new(self.text.clone(), definitions));
        let read = |text| IrFunction::read(text, &groups, &flags, &module);
        outline.functions.iter().map(|text| (text.name.unescaped(), read(text))).collect()
    }
}

impl Attributes {
    fn read(tokens: &[Token]) -> Self {
        let mut attributes = Self::default();
        let (mut rest, mut depth) = (tokens, 0);
        while let [token, after @ ..] = rest {
            rest = after;
            match (token.kind, after) {
                (Kind::Mark(b'('), _) => depth += 1,
                (Kind::Mark(b')'), _) => depth -= 1,
                _ if depth > 0 => {}
                (Kind::Word, [Token { kind: Kind::String, .. }, after @ ..])
                    if matches!(token.text, "section" | "partition" | "gc") =>
                {
                    rest = after;
                }
                (Kind::Word, [_, least, separator, most, ..]) if token.text == "vscale_range" => {
                    let is_fixed = separator.kind != Kind::Mark(b',') || least.text == most.text;
                    attributes.fixed_vscale = if is_fixed { least.text.parse().ok() } else { None };
                }
                (Kind::Word, _) => attributes.keywords.push(token.text.to_owned()),
                (Kind::String, [Token { kind: Kind::Mark(b'='), .. }, value, after @ ..]) => {
                    attributes.strings.push((token.unescaped(), value.unescaped()));
                    rest = after;
                }
                (Kind::String, _) => attributes.strings.push((token.unescaped(), String::new())),
                _ => {}
            }
        }
        attributes
    }
}

impl IrFunction {
    fn read(
        text: &FunctionText,
        groups: &FxHashMap<&str, Arc<Attributes>>,
        module_flags: &Arc<[(String, String)]>,
        module: &Arc<Module>,
    ) -> Self {
        let words = |tokens: &[Token]| -> Vec<_> {
            tokens.iter().filter(|token| token.kind == Kind::Word).map(|token| token.text.to_owned()).collect()
        };
        let named = text.attributes.iter().filter(|token| token.kind == Kind::Name(b'#'));
        let own = Arc::new(Attributes::read(&text.attributes));
        Self {
            leading_words: words(&text.before_name),
            parameter_words: words(&text.parameters),
            attributes: [own].into_iter().chain(named.filter_map(|token| groups.get(token.text).cloned())).collect(),
            module_flags: module_flags.clone(),
            definition: text.definition.clone().map(|span| (module.clone(), span)),
        }
    }

    /// The value of a string attribute such as `"frame-pointer"="all"`; empty if it has none. The last one wins.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.string_attributes().rfind(|&(key, _)| key == name).map(|(_, value)| value)
    }

    pub(crate) fn string_attributes(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.attributes.iter().flat_map(|set| &set.strings).map(|(key, value)| (&**key, &**value))
    }

    /// Gives the function a string attribute, in place of any that it has of that name.
    pub fn set_attribute(&mut self, name: &str, value: &str) {
        let strings = vec![(name.to_owned(), value.to_owned())];
        self.attributes.push(Arc::new(Attributes { strings, ..Attributes::default() }));
    }

    /// For a function that has none.
    pub fn set_calling_convention(&mut self, keyword: &str) {
        self.leading_words.push(keyword.to_owned());
    }

    /// Such as `amdgpu_kernel`, unless it is the usual one.
    pub fn calling_convention(&self) -> Option<&str> {
        let is_one = |word: &&str| word.starts_with("amdgpu_") || word.ends_with("cc") || word.ends_with("_pcs");
        self.leading_words.iter().map(String::as_str).find(is_one)
    }

    /// Whether a calling convention or a function attribute such as `minsize` is present.
    pub fn has_keyword(&self, keyword: &str) -> bool {
        self.leading_words
            .iter()
            .chain(self.attributes.iter().flat_map(|set| &set.keywords))
            .any(|word| word == keyword)
    }

    /// The value of `vscale`, if `vscale_range` allows just one.
    pub fn fixed_vscale(&self) -> Option<u64> {
        self.attributes.iter().find_map(|set| set.fixed_vscale)
    }

    /// Whether some parameter has an attribute such as `swifterror`.
    pub fn has_parameter_with(&self, keyword: &str) -> bool {
        self.parameter_words.iter().any(|word| word == keyword)
    }

    pub fn optimizes_for_size(&self) -> bool {
        self.has_keyword("optsize") || self.has_keyword("minsize")
    }

    /// The value of a flag of the function's module, such as `target-abi`, if that is a string or a number.
    pub fn module_flag(&self, key: &str) -> Option<&str> {
        self.module_flags.iter().find(|(own, _)| own == key).map(|(_, value)| &**value)
    }
}
