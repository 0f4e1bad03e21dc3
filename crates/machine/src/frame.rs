//! What `frameInfo`, the stack objects and the IR attributes say about a function's frame.

use lanescope_mir::Function;

pub fn may_realign_stack(function: &Function) -> bool {
    function.header.ir.attribute("no-realign-stack").is_none()
}

pub fn realigns_stack(function: &Function) -> bool {
    let ir = &function.header.ir;
    let asked_for = ir.attribute("stackrealign").is_some() || ir.has_keyword("alignstack");
    may_realign_stack(function)
        && (asked_for || function.frame.max_alignment() > function.target.variant().stack_alignment)
}

/// The reasons for a frame pointer that all targets share.
pub fn needs_frame_pointer(function: &Function) -> bool {
    let info = &function.frame.info;
    let asked_for = match function.header.ir.attribute("frame-pointer") {
        Some("all") => true,
        Some("non-leaf" | "non-leaf-no-reserve") => info.has_calls,
        _ => false,
    };
    asked_for
        || info.is_frame_address_taken
        || info.has_stack_map
        || info.has_patch_point
        || function.frame.has_variable_sized_objects()
        || realigns_stack(function)
}

/// Whether the frame pointer's register is kept free even if the function does not set it up.
pub fn promises_frame_pointer_register(function: &Function) -> bool {
    matches!(function.header.ir.attribute("frame-pointer"), Some("all" | "non-leaf" | "reserved"))
}

/// `hasStackRealignment` once registers are being allocated, when a new spill slot may be what asks for it.
pub fn realigns_stack_now(machine: &crate::Machine, function: &Function) -> bool {
    machine.can_realign_stack && realigns_stack(function)
}
