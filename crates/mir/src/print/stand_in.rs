//! Printing functions whose IR is not at hand, such as those of a dump.
//!
//! `llc` looks up every IR name that MIR mentions. Names of values, blocks and metadata only inform, and are left out.
//! Globals are operands, so a module is made up to declare them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::append;
use crate::parse::is_word_byte;
use crate::{Annotation, Block, Function, Inst, IrSection, MemoryOperand, Operand, Pointer, SymbolKind};

/// Of the attributes that are one word, those that change what a pass does.
const KEYWORDS: [&str; 8] =
    ["minsize", "optsize", "noinline", "optnone", "nounwind", "naked", "uwtable", "speculative_load_hardening"];

impl Function {
    /// The function without the names of its IR values, blocks and metadata, as it is printed where there is no IR.
    pub fn without_ir(&self) -> Cow<'_, Self> {
        detached(self)
    }
}

fn detached(original: &Function) -> Cow<'_, Function> {
    let mut function = Cow::Borrowed(original);
    for &id in original.blocks() {
        let Block { name, attributes, .. } = &original[id];
        if name.is_some() || attributes.iter().any(|attribute| attribute.contains("%ir-block.")) {
            let block = &mut function.to_mut()[id];
            block.name = None;
            block.attributes.retain(|attribute| !attribute.starts_with("%ir-block."));
            let taken = block.attributes.iter_mut().filter(|attribute| attribute.contains("%ir-block."));
            taken.for_each(|attribute| "machine-block-address-taken".clone_into(attribute));
        }
    }
    for (reference, _) in
        original.frame.iter().filter(|(_, object)| object.name.is_some() || object.debug_info.is_some())
    {
        let object = &mut function.to_mut().frame[reference];
        (object.name, object.debug_info) = (None, None);
    }
    for id in original.all_insts().filter(|&id| mentions_ir(&original[id])) {
        if original[id].is_debug() {
            function.to_mut().remove(id);
            continue;
        }
        function.to_mut().edit(id, |inst| {
            while let Some(index) = inst.operands.iter().rposition(is_metadata) {
                inst.remove_operand(index);
            }
            inst.annotations.retain(|note| !is_about_metadata(note));
            inst.memory.iter_mut().filter(|access| names_ir(access)).for_each(forget_ir);
        });
    }
    function
}

fn is_metadata(operand: &Operand) -> bool {
    matches!(operand, Operand::Symbol(symbol) if symbol.kind == SymbolKind::Metadata && !symbol.text.contains('('))
}

fn is_about_metadata(note: &Annotation) -> bool {
    note.value.starts_with('!')
}

fn names_ir(access: &MemoryOperand) -> bool {
    access.metadata.is_some() || matches!(access.pointer, Pointer::Value(_) | Pointer::Other(_))
}

fn mentions_ir(inst: &Inst) -> bool {
    inst.operands.iter().any(is_metadata)
        || inst.annotations.iter().any(is_about_metadata)
        || inst.memory.iter().any(names_ir)
}

/// `load (s32) from %ir.p + 4, align 8, !tbaa !3` becomes `load (s32), align 8`.
fn forget_ir(access: &mut MemoryOperand) {
    access.metadata = None;
    if matches!(access.pointer, Pointer::Value(_) | Pointer::Other(_)) {
        (access.pointer, access.offset, access.stated_base_alignment) = (Pointer::Unknown, 0, None);
    }
}

/// Nothing if `llc` can make up the IR by itself.
pub(super) fn module(functions: &[Cow<Function>]) -> Option<IrSection> {
    // By length first, which puts numbered globals in their order.
    let mut is_called = BTreeMap::new();
    for inst in functions.iter().flat_map(|function| function.all_insts().map(|id| &function[id])) {
        for name in inst.operands.iter().filter_map(global) {
            *is_called.entry((name.len(), name)).or_insert(false) |= inst.is_call();
        }
    }
    let attributes: Vec<_> = functions.iter().map(|function| attributes(function)).collect();
    let has_convention = functions.iter().any(|function| function.header.ir.calling_convention().is_some());
    if is_called.is_empty() && !has_convention && attributes.iter().all(String::is_empty) {
        return None;
    }

    let mut text = "; A stand-in for the IR, which was not at hand.\n".to_owned();
    append!(text, "target triple = \"{}\"\n", escaped(&functions[0].target.spec.triple));
    is_called
        .extend(functions.iter().filter_map(|function| personality(function)).map(|name| ((name.len(), name), true)));
    let defined: FxHashSet<_> = functions.iter().map(|function| function.name()).collect();
    for ((_, name), is_called) in
        is_called.into_iter().filter(|((_, name), _)| !defined.contains(name.trim_matches('"')))
    {
        if is_called {
            append!(text, "declare void @{name}()\n");
        } else {
            append!(text, "@{name} = external global i8\n");
        }
    }
    for (function, attributes) in functions.iter().zip(attributes) {
        let convention = function.header.ir.calling_convention().map(|word| format!("{word} ")).unwrap_or_default();
        append!(text, "define {convention}void @\"{}\"(){attributes} {{ unreachable }}\n", escaped(function.name()));
    }
    if let Some(abi) = functions[0].header.ir.module_flag("target-abi") {
        append!(text, "!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"target-abi\", !\"{}\"}}\n", escaped(abi));
    }
    Some(IrSection { text: text.into() })
}

/// What follows the parameters in the function's `define`, each part after a space.
fn attributes(function: &Function) -> String {
    let (ir, mut text) = (&function.header.ir, String::new());
    KEYWORDS.iter().filter(|keyword| ir.has_keyword(keyword)).for_each(|keyword| append!(text, " {keyword}"));
    ir.string_attributes().for_each(|(key, value)| append!(text, " \"{}\"=\"{}\"", escaped(key), escaped(value)));
    text.extend(personality(function).map(|name| format!(" personality ptr @{name}")));
    text
}

/// `llc` asks for the personality of a function that has landing pads, and crashes if it has none.
fn personality(function: &Function) -> Option<&'static str> {
    let mut pads =
        function.blocks().iter().map(|&block| &function[block]).filter(|block| block.is_landing_pad()).peekable();
    pads.peek()?;
    let has_funclets =
        function.target.spec.triple.contains("msvc") || pads.any(|pad| pad.has_attribute("ehfunclet-entry"));
    Some(if has_funclets { "__CxxFrameHandler3" } else { "__gxx_personality_v0" })
}

/// The name in `@name + 8`, with its quotes if it has any.
fn global(operand: &Operand) -> Option<&str> {
    let Operand::Symbol(symbol) = operand.plain() else { return None };
    let rest = symbol.text.strip_prefix('@')?;
    let length = match rest.strip_prefix('"') {
        Some(quoted) => quoted.find('"')? + 2,
        None => rest.bytes().take_while(|&byte| is_word_byte(byte)).count(),
    };
    Some(&rest[..length])
}

fn escaped(name: &str) -> String {
    name.replace('\\', "\\5C").replace('"', "\\22").replace('\n', "\\0A")
}
