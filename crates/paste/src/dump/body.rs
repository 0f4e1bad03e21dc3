//! The blocks of a dump or a fragment, line by line, and the things that they refer to.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::{old_syntax, operands};
use crate::note::Notes;
use crate::shape::{self, split_margin};
use crate::text::{Writer, regex};

/// A body in MIR's syntax, ready to be written.
#[derive(Clone, Default)]
pub(super) struct Draft<'a> {
    /// Each with the line that it was made from.
    lines: Vec<(&'a str, Cow<'a, str>)>,
    margins: Margins,
    pub blocks: BTreeSet<u32>,
    pub references: References,
}

/// The slot index that stood before each label and each instruction, in their order.
#[derive(Clone, Debug, Default)]
pub struct Margins {
    pub blocks: Vec<Option<u32>>,
    pub insts: Vec<Option<u32>>,
    /// Whether blocks that are named had to be made up.
    pub(crate) lacks_blocks: bool,
}

#[derive(Clone, Default)]
pub(super) struct References {
    pub blocks: BTreeSet<u32>,
    /// For each block that a PHI names, the blocks of those PHIs.
    predecessors: BTreeMap<u32, BTreeSet<u32>>,
    pub vregs: FxHashSet<u32>,
    /// With the size in bytes that a memory operand gives it.
    pub stack: BTreeMap<u32, Option<u64>>,
    pub fixed_stack: BTreeMap<u32, Option<u64>>,
    pub constants: BTreeSet<u32>,
    pub jump_tables: BTreeSet<u32>,
}

fn leading_number(text: &str) -> Option<u32> {
    text[..text.bytes().take_while(u8::is_ascii_digit).count()].parse().ok()
}

impl<'a> Draft<'a> {
    /// `heading` is what a whole dump has above its blocks. There, a block that lists no successors has none.
    pub(super) fn read(lines: &[&'a str], heading: Option<&[&str]>, notes: &mut Notes) -> Self {
        let mut draft = Self::default();
        let is_old = lines.iter().take(50).any(|line| old_syntax::is_old(line));
        if is_old {
            notes.repaired("the dump syntax from before 2018 is read as today's");
        }
        let fixed_objects = heading.unwrap_or_default().iter().filter(|line| line.contains("fi#-")).count();
        let (mut block, mut in_old_bundle, mut beside_brace) = (None, false, None);
        for &original in lines {
            let (margin, line) = split_margin(original);
            if line.is_empty() || line.starts_with([';', '#']) || line.starts_with("Irreducible loop header") {
                continue;
            }
            let bundled = line.strip_prefix("* ");
            match (std::mem::replace(&mut in_old_bundle, bundled.is_some()), draft.lines.last_mut()) {
                (false, Some((_, head))) if bundled.is_some() => head.to_mut().push_str(" {"),
                (true, _) if bundled.is_none() => draft.lines.push((line, "}".into())),
                _ => {}
            }
            let code = bundled.unwrap_or(line);
            let Some(text) =
                (if is_old { old_syntax::modernize(code, fixed_objects, notes) } else { Some(code.into()) })
            else {
                continue;
            };
            if shape::is_label(&text) {
                block = leading_number(&text["bb.".len()..]);
                draft.blocks.extend(block);
                draft.margins.blocks.push(margin);
                draft.lines.push((line, label(text)));
                draft.lines.extend(heading.map(|_| (line, "successors:".into())));
            } else if text.starts_with("DBG_") {
                notes.repaired("debug instructions are left out, since a dump lacks their metadata");
            } else {
                let text = match operands::respell(&text) {
                    Cow::Owned(respelt) => respelt.into(),
                    Cow::Borrowed(_) => text,
                };
                // LLVM prints the number of the instruction after a bundle beside the closing brace.
                if text == "}" {
                    beside_brace = margin;
                } else if !shape::is_list(&text) {
                    draft.margins.insts.push(margin.or(beside_brace.take()));
                }
                draft.references.note(&text, block);
                draft.lines.push((line, text));
            }
        }
        draft.lines.extend(in_old_bundle.then_some(("", "}".into())));
        draft
    }

    /// A block that is named and not shown becomes an empty one: before the others if a PHI comes from it.
    pub(super) fn write(mut self, writer: &mut Writer, notes: &mut Notes) -> Margins {
        writer.line(0, "body: |");
        let missing: Vec<_> = self.references.blocks.difference(&self.blocks).copied().collect();
        let unlabelled = self.lines.first().is_some_and(|(_, line)| !shape::is_label(line));
        let is_free = |number: &u32| !self.blocks.contains(number) && !self.references.blocks.contains(number);
        let first = unlabelled.then(|| (0..).find(is_free)).flatten();
        let (before, after): (Vec<u32>, Vec<u32>) =
            missing.iter().partition(|block| self.references.predecessors.contains_key(block));
        for block in &before {
            let successors = self.references.predecessors[block].iter();
            let successors =
                successors.map(|&to| format!("%bb.{}", if to == u32::MAX { first.unwrap_or(to) } else { to }));
            writer.line(2, &format!("bb.{block}:"));
            writer.line(4, &format!("successors: {}", successors.collect::<Vec<_>>().join(", ")));
        }
        if let Some(number) = first {
            writer.line(2, &format!("bb.{number}:"));
        }
        self.lines.iter().for_each(|(original, line)| writer.replace_line(2, original, line));
        after.iter().for_each(|block| writer.line(2, &format!("bb.{block}:\n    successors:")));
        writer.line(0, "...");

        self.margins.blocks.splice(0..0, std::iter::repeat_n(None, before.len() + usize::from(unlabelled)));
        self.margins.lacks_blocks = !missing.is_empty();
        if self.margins.lacks_blocks {
            let names: Vec<_> = missing.iter().take(10).map(|block| format!("bb.{block}")).collect();
            notes.assumed(format!("blocks that are named but not shown are empty: {}", names.join(", ")));
        }
        self.margins
    }
}

/// A dump prints an IR block's name as it is, while MIR has no room for spaces or brackets in it.
fn label(line: Cow<str>) -> Cow<str> {
    let name = line.split([' ', ':']).next().unwrap_or_default();
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-$".contains(&byte));
    if is_plain
        && (line[name.len()..].starts_with(" (")
            || line[name.len()..].split(';').next().is_some_and(|rest| rest.trim() == ":"))
    {
        return line;
    }
    let attributes = regex!(r" \((%ir-block|landing-pad|align |[a-z-]*address-taken|inlineasm|ehfunclet)[^()]*\):$");
    let number = leading_number(&line["bb.".len()..]).unwrap_or_default();
    format!("bb.{number}{}", attributes.find(&line).map_or(":", |found| found.as_str())).into()
}

impl References {
    fn note(&mut self, line: &str, block: Option<u32>) {
        let code = if line.contains('"') { line } else { line.split(';').next().unwrap_or(line) };
        for (offset, _) in code.match_indices('%') {
            let rest = &code[offset + 1..];
            if let Some(number) = leading_number(rest) {
                self.vregs.insert(number);
                continue;
            }
            let kind = &rest[..rest.bytes().take_while(|&byte| byte.is_ascii_lowercase() || byte == b'-').count()];
            let Some(number) = rest[kind.len()..].strip_prefix('.').and_then(leading_number) else { continue };
            match kind {
                "bb" => {
                    self.blocks.insert(number);
                    if code.contains("PHI ") {
                        self.predecessors.entry(number).or_default().insert(block.unwrap_or(u32::MAX));
                    }
                }
                "stack" | "fixed-stack" => {
                    let objects = if kind == "stack" { &mut self.stack } else { &mut self.fixed_stack };
                    let size = objects.entry(number).or_default();
                    *size = (*size).max(bytes_accessed(&code[..offset]));
                }
                "const" => _ = self.constants.insert(number),
                "jump-table" => _ = self.jump_tables.insert(number),
                _ => {}
            }
        }
    }
}

/// From the text before an address, such as `(load (s64) from `.
fn bytes_accessed(before: &str) -> Option<u64> {
    let ty = before.strip_suffix(") from ").or(before.strip_suffix(") into "))?.rsplit_once("(s")?.1;
    Some(ty.parse::<u64>().ok()?.div_ceil(8))
}
