//! Whether two accesses of the earlier function can touch the same bytes.
//!
//! Their addresses may show that they cannot. Otherwise their memory operands are taken at their word, like the
//! function's other flags. Those of the later function are never asked, since the step could have made them up.

use lanescope_mir::{Function, InstId, MemoryOperand, Pointer};

use crate::model::{Relation, RunId, Terms, Version};

/// Both runs are in one stretch.
pub fn may_alias(before: &Version, terms: &Terms, a: RunId, b: RunId) -> bool {
    if let (Some(a), Some(b)) = (terms.extents.get(&a), terms.extents.get(&b))
        && a.base == b.base
    {
        return b.offset.saturating_sub(a.offset) < a.bytes && a.offset.saturating_sub(b.offset) < b.bytes;
    }
    let (function, a, b) = (before.function, terms.runs[a].inst, terms.runs[b].inst);
    // In another block, the same IR value may be that of another round of a loop.
    let share_values = function.block_of(a) == function.block_of(b);
    let (a, b) = (&function[a].memory, &function[b].memory);
    a.is_empty()
        || b.is_empty()
        || !a.iter().all(|a| {
            b.iter().all(|b| are_apart(function, a, b, share_values) || ir_keeps_apart(before, a, b, share_values))
        })
}

pub fn is_in_spill_slot(function: &Function, id: InstId) -> bool {
    !function[id].memory.is_empty() && function[id].memory.iter().all(|access| names_spill_slot(function, access))
}

fn names_spill_slot(function: &Function, access: &MemoryOperand) -> bool {
    access.stack_object().and_then(|object| function.frame.get(object)).is_some_and(|object| object.is_spill_slot())
}

/// The pointer of `b` lies so many bytes after that of `a`.
fn are_disjoint(a: &MemoryOperand, b: &MemoryOperand, pointer_distance: i128) -> bool {
    let distance = pointer_distance + i128::from(b.offset) - i128::from(a.offset);
    let fits = |access: &MemoryOperand, room: i128| {
        access.ty.filter(|ty| !ty.is_scalable).and_then(|ty| ty.bytes()).is_some_and(|size| i128::from(size) <= room)
    };
    fits(a, distance) || fits(b, -distance)
}

fn ir_keeps_apart(before: &Version, a: &MemoryOperand, b: &MemoryOperand, share_values: bool) -> bool {
    let (Pointer::Value(first), Pointer::Value(second)) = (&a.pointer, &b.pointer) else { return false };
    match before.pointers.relation(first, second) {
        Some(Relation::DifferentObjects) => true,
        Some(Relation::Distance(bytes)) => share_values && are_disjoint(a, b, bytes.into()),
        None => false,
    }
}

fn are_apart(function: &Function, a: &MemoryOperand, b: &MemoryOperand, share_values: bool) -> bool {
    if let (Some((own, a_start)), Some((other, b_start))) = (global(&a.pointer), global(&b.pointer)) {
        let starts = if a.pointer == b.pointer { Some((0, 0)) } else { a_start.zip(b_start) };
        return own != other
            || starts.is_some_and(|(a_start, b_start)| are_disjoint(a, b, i128::from(b_start) - i128::from(a_start)));
    }
    match (&a.pointer, &b.pointer) {
        (Pointer::Unknown | Pointer::Other(_), _) | (_, Pointer::Unknown | Pointer::Other(_)) => false,
        (own, other) if own == other => (matches!(own, Pointer::Object(_)) || share_values) && are_disjoint(a, b, 0),
        // Incoming arguments may overlap each other.
        (Pointer::Object(own), Pointer::Object(other)) => !(own.fixed && other.fixed),
        // No pointer of the program leads into a spill slot.
        _ if names_spill_slot(function, a) || names_spill_slot(function, b) => true,
        (Pointer::Object(_), other) | (other, Pointer::Object(_)) => global(other).is_some(),
        _ => false,
    }
}

/// The global that a pointer leads into, and how far if the text says so in bytes: `@g`, or
/// `` `ptr getelementptr inbounds (i8, ptr @g, i64 4)` ``.
fn global(pointer: &Pointer) -> Option<(&str, Option<i64>)> {
    let Pointer::Value(text) = pointer else { return None };
    if let Some(name) = text.strip_prefix('@') {
        return Some((name, Some(0)));
    }
    let (element, rest) = text.strip_prefix("`ptr getelementptr inbounds")?.split_once(", ptr @")?;
    let (name, indices) = rest.strip_suffix(")`")?.split_once(", ")?;
    let bytes = indices.split_once(' ').and_then(|(_, index)| index.parse().ok());
    Some((name, if element.trim_start_matches(" nuw") == " (i8" { bytes } else { None }))
}
