//! Prints one memory operand, as `MachineMemOperand::print` does.

use crate::words::word;
use crate::{Function, MemoryElement, MemoryFlags, MemoryOperand, MemoryType, Ordering, Pointer};

impl Function {
    /// With its parentheses.
    pub(super) fn write_memory_operand(&self, access: &MemoryOperand, out: &mut String) {
        out.push('(');
        for (word, flag) in MemoryFlags::QUALIFIERS {
            if access.flags.contains(flag) {
                out.extend([word, " "]);
            }
        }
        if let Some(flags) = &access.target_flags {
            out.extend([flags, " "]);
        }
        let (verb, preposition) = match (access.loads(), access.stores()) {
            (true, true) => ("load store ", " on "),
            (true, false) => ("load ", " from "),
            (false, _) => ("store ", " into "),
        };
        out.push_str(verb);
        if let Some(scope) = &access.sync_scope {
            out.extend(["syncscope(", scope, ") "]);
        }
        for ordering in access.ordering.iter().chain(&access.failure_ordering) {
            out.extend([word(&Ordering::WORDS, ordering), " "]);
        }
        match access.ty {
            Some(ty) => write_type(ty, out),
            None => out.push_str("unknown-size"),
        }
        if access.pointer != Pointer::Unknown || access.offset != 0 {
            out.push_str(preposition);
            match &access.pointer {
                Pointer::Object(object) => self.write_stack_object(*object, out),
                Pointer::Value(text) | Pointer::Other(text) => out.push_str(text),
                pointer => out.push_str(word(&Pointer::WORDS, pointer)),
            }
        }
        if access.offset != 0 {
            let sign = if access.offset < 0 { " - " } else { " + " };
            out.extend([sign, itoa::Buffer::new().format(access.offset.unsigned_abs())]);
        }
        for (key, bytes) in [(", align ", access.stated_alignment), (", basealign ", access.stated_base_alignment)] {
            if let Some(bytes) = bytes {
                out.extend([key, itoa::Buffer::new().format(bytes)]);
            }
        }
        if let Some(metadata) = &access.metadata {
            out.extend([", ", metadata]);
        }
        if access.address_space != 0 {
            out.extend([", addrspace ", itoa::Buffer::new().format(access.address_space)]);
        }
        out.push(')');
    }
}

fn write_type(ty: MemoryType, out: &mut String) {
    out.push('(');
    if let Some(count) = ty.elements {
        out.extend([if ty.is_scalable { "<vscale x " } else { "<" }, itoa::Buffer::new().format(count), " x "]);
    }
    match ty.element {
        MemoryElement::Bits(bits) => out.extend(["s", itoa::Buffer::new().format(bits)]),
        MemoryElement::Pointer(space) => out.extend(["p", itoa::Buffer::new().format(space)]),
    }
    out.push_str(if ty.elements.is_some() { ">)" } else { ")" });
}
