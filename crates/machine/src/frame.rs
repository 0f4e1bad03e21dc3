//! What `frameInfo`, the stack objects and the IR attributes say about a function's frame.

use lanescope_mir::Function;

pub fn has_variable_sized_objects(function: &Function) -> bool {
    function.frame.iter().any(|(_, object)| object.is_variable_sized())
}

pub fn may_realign_stack(function: &Function) -> bool {
    function.header.ir.attribute("no-realign-stack").is_none()
}

pub fn realigns_stack(function: &Function) -> bool {
    // Scalable vectors and spilled scalars live in areas of their own.
    let ordinary = function.frame.iter().filter(|(at, object)| !at.fixed && object.stack_id() != "sgpr-spill");
    let widest = ordinary.map(|(_, object)| object.alignment()).chain(number(function, "maxAlignment")).max();
    let ir = &function.header.ir;
    let asked_for = ir.attribute("stackrealign").is_some() || ir.has_keyword("alignstack");
    may_realign_stack(function) && (asked_for || widest > Some(function.target.variant().stack_alignment))
}

/// The reasons for a frame pointer that all targets share.
pub fn needs_frame_pointer(function: &Function) -> bool {
    let says = |key| function.setting_is_true("frameInfo", key);
    let asked_for = match function.header.ir.attribute("frame-pointer") {
        Some("all") => true,
        Some("non-leaf" | "non-leaf-no-reserve") => says("hasCalls"),
        _ => false,
    };
    asked_for
        || ["isFrameAddressTaken", "hasStackMap", "hasPatchPoint"].into_iter().any(says)
        || has_variable_sized_objects(function)
        || realigns_stack(function)
}

/// Whether the frame pointer's register is kept free even if the function does not set it up.
pub fn promises_frame_pointer_register(function: &Function) -> bool {
    matches!(function.header.ir.attribute("frame-pointer"), Some("all" | "non-leaf" | "reserved"))
}

pub fn number(function: &Function, key: &str) -> Option<u64> {
    function.header.fields.get("frameInfo")?.number_at(key)
}

/// The most stack that any call's arguments take, if that has been worked out.
pub fn max_call_frame_size(function: &Function) -> Option<u64> {
    number(function, "maxCallFrameSize").filter(|&size| size < u32::MAX.into())
}
