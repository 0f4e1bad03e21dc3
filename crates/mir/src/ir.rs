//! The LLVM IR at the top of a MIR file. It is kept as text, and read only for the triple and function attributes.

use std::sync::Arc;

use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub struct IrSection {
    /// Without the indentation that YAML adds.
    pub text: String,
}

/// What the `define` line of a function says. All empty for a function that has no IR.
#[derive(Clone, Debug, Default)]
pub struct IrFunction {
    /// Linkage, calling convention and result type.
    before_name: String,
    /// Parameters and attributes.
    after_name: String,
    attribute_group: Arc<str>,
}

impl IrSection {
    pub fn triple(&self) -> Option<&str> {
        self.text.lines().find_map(|line| line.trim_start().strip_prefix("target triple")?.split('"').nth(1))
    }

    /// The functions that are defined or declared, by name.
    pub fn functions(&self) -> FxHashMap<String, IrFunction> {
        let lines = || self.text.lines().map(str::trim_start);
        let groups: FxHashMap<&str, Arc<str>> = lines()
            .filter_map(|line| line.strip_prefix("attributes ")?.split_once('='))
            .map(|(name, attributes)| (name.trim(), attributes.into()))
            .collect();
        let describe = |line: &str| {
            let (before_name, rest) =
                line.strip_prefix("define ").or(line.strip_prefix("declare "))?.split_once('@')?;
            let (name, after_name) = match rest.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"').map(|(name, rest)| (unescape(name), rest))?,
                None => rest.split_once('(').map(|(name, rest)| (name.trim().to_owned(), rest))?,
            };
            let group = after_name.split([' ', '{']).find_map(|word| groups.get(word));
            let attribute_group = group.cloned().unwrap_or_default();
            Some((name, IrFunction { before_name: before_name.into(), after_name: after_name.into(), attribute_group }))
        };
        lines().filter_map(describe).collect()
    }
}

/// Decodes the `\XX` escapes of a quoted IR name.
fn unescape(name: &str) -> String {
    let mut pieces = name.split('\\');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let escaped = piece.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        let (byte, rest) = escaped.unwrap_or((b'\\', piece));
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

impl IrFunction {
    /// The value of a string attribute such as `"frame-pointer"="all"`; empty if it has none.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let quoted = format!("\"{name}\"");
        let (_, rest) = self.after_name.split_once(&quoted).or(self.attribute_group.split_once(&quoted))?;
        Some(rest.strip_prefix("=\"").and_then(|value| value.split('"').next()).unwrap_or_default())
    }

    /// Gives the function a string attribute, in place of any that it has of that name.
    pub fn set_attribute(&mut self, name: &str, value: &str) {
        self.after_name.insert_str(0, &format!("\"{name}\"=\"{value}\" "));
    }

    /// Such as `amdgpu_kernel`, unless it is the usual one.
    pub(crate) fn calling_convention(&self) -> Option<&str> {
        let is_one = |word: &&str| word.starts_with("amdgpu_") || word.ends_with("cc") || word.ends_with("_pcs");
        self.before_name.split(' ').find(is_one)
    }

    /// Whether a calling convention or an attribute such as `minsize` is present.
    pub fn has_keyword(&self, keyword: &str) -> bool {
        let parts = [&*self.before_name, &self.after_name, &self.attribute_group];
        parts.into_iter().flat_map(|part| part.split([' ', '(', ')', '{', '}', ','])).any(|word| word == keyword)
    }

    pub fn optimizes_for_size(&self) -> bool {
        self.has_keyword("optsize") || self.has_keyword("minsize")
    }

    /// Whether a parameter or the result is a scalable vector, which changes the calling convention.
    pub fn passes_scalable_vectors(&self) -> bool {
        self.before_name.contains("<vscale") || self.after_name.contains("<vscale")
    }
}
