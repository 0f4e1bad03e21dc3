//! Printing functions whose IR is not at hand, such as those of a dump.
//!
//! `llc` looks up every IR name that MIR mentions. Names of values, blocks and metadata only inform, and are left out.
//! Globals are operands, so a module is made up to declare them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::append;
use crate::parse::is_word_byte;
use crate::{Annotation, Block, Function, Inst, IrSection, MemoryOperand, Operand, Pointer, SymbolKind};

/// The attributes that say which machine a function is for.
const ATTRIBUTES: [&str; 3] = ["target-cpu", "target-features", "frame-pointer"];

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
    let has_attributes =
        |function: &Cow<Function>| ATTRIBUTES.iter().any(|key| function.header.ir.attribute(key).is_some());
    if is_called.is_empty() && !functions.iter().any(has_attributes) {
        return None;
    }

    let mut text = "; A stand-in for the IR, which was not at hand.\n".to_owned();
    append!(text, "target triple = \"{}\"\n", escaped(&functions[0].target.spec.triple));
    for ((_, name), is_called) in is_called {
        match functions.iter().any(|function| function.name() == name.trim_matches('"')) {
            true => {}
            false if is_called => append!(text, "declare void @{name}()\n"),
            false => append!(text, "@{name} = external global i8\n"),
        }
    }
    for function in functions {
        let ir = &function.header.ir;
        let convention = ir.calling_convention().map(|word| format!("{word} ")).unwrap_or_default();
        append!(text, "define {convention}void @\"{}\"()", escaped(function.name()));
        for (key, value) in ATTRIBUTES.iter().filter_map(|key| Some((key, ir.attribute(key)?))) {
            append!(text, " \"{key}\"=\"{value}\"");
        }
        text.push_str(" { unreachable }\n");
    }
    Some(IrSection { text })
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
