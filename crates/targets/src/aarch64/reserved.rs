//! The registers that AArch64 reserves. Matches `AArch64RegisterInfo::getReservedRegs` and `hasBasePointer`.

use fixedbitset::FixedBitSet;
use lanescope_machine::hooks::ReservedRegisters;
use lanescope_machine::{FrameNeeds, Named, reserve_named, reserve_with_aliases};
use lanescope_mir::{FunctionFlags, RegFlags};

use super::AArch64;

/// Beyond this offset a load cannot reach the emergency spill slot from the stack pointer.
const SAFE_STACK_OFFSET: u32 = 255;

fn has_attribute(frame: FrameNeeds, name: &str) -> bool {
    frame.ir().attribute(name).is_some()
}

/// True until the frame has been laid out without any.
fn may_have_scalable_stack(frame: FrameNeeds) -> bool {
    let sizes = ["stackSizeZPR", "stackSizePPR"].map(|key| frame.function.target_info.number(key));
    sizes == [None; 2] || sizes.iter().any(|&size| size > Some(0))
}

/// Where the vector length changes, the stack pointer alone cannot tell an unwinder where the frame is.
fn unwinds_through_mode_change(frame: FrameNeeds) -> bool {
    let (ir, target) = (frame.ir(), frame.target());
    let has_unwind_tables = !ir.has_keyword("nounwind") || ir.has_keyword("uwtable") || ir.has_keyword("personality");
    let changes_mode =
        frame.function.target_info.flag("hasStreamingModeChanges") || has_attribute(frame, "aarch64_pstate_sm_body");
    changes_mode && has_unwind_tables && !target.spec.triple.contains("windows") && may_have_scalable_stack(frame)
}

/// Where the text does not give the size, `llc` verifies the function with `$fp` reserved, and then works the size out.
fn may_have_large_call_frame(frame: FrameNeeds) -> bool {
    if let Some(size) = frame.info().max_call_frame_size {
        return size > SAFE_STACK_OFFSET;
    }
    let (function, target) = (frame.function, frame.target());
    let (call_frame, frame_pointer) = (target.opcode_named("ADJCALLSTACKDOWN"), target.reg_named("fp"));
    function.all_insts().map(|id| &function[id]).any(|inst| {
        (inst.opcode() == call_frame && inst.imm_at(0) > Some(SAFE_STACK_OFFSET.into()))
            || inst.uses().any(|source| source.is(frame_pointer) && !source.flags.contains(RegFlags::RENAMABLE))
    })
}

impl ReservedRegisters for AArch64 {
    fn reserves_frame_pointer(&self, frame: FrameNeeds) -> bool {
        frame.needs_frame_pointer()
            || frame.promises_frame_pointer_register()
            || frame.has_stack_maps()
            || frame.function.has(FunctionFlags::HAS_EH_FUNCLETS)
            || may_have_large_call_frame(frame)
            || unwinds_through_mode_change(frame)
    }

    fn reserves_base_pointer(&self, frame: FrameNeeds) -> bool {
        let stack_moves = frame.has_variable_sized_objects() || frame.function.has(FunctionFlags::HAS_EH_FUNCLETS);
        let is_streaming =
            ["aarch64_pstate_sm_enabled", "aarch64_pstate_sm_body"].iter().any(|name| has_attribute(frame, name));
        let has_vectors = (frame.target().has_feature("sve") || is_streaming) && may_have_scalable_stack(frame);
        // Where both modes can use SVE, their parts of the frame are kept apart by padding.
        let is_padded = frame.target().has_feature("sme")
            && frame.target().has_feature("sve")
            && (is_streaming || has_attribute(frame, "aarch64_pstate_sm_compatible"));
        stack_moves
            && (frame.realigns_stack() || has_vectors || is_padded || frame.info().local_frame_size > SAFE_STACK_OFFSET)
    }

    fn adjust_reserved(&self, frame: FrameNeeds, reserved: &mut FixedBitSet) {
        let target = frame.target();
        if frame.ir().has_keyword("speculative_load_hardening") {
            reserve_named(target, &["x16"], reserved);
        }
        if frame.ir().has_keyword("graalcc") {
            reserve_named(target, &["x27", "x28"], reserved);
        }
        let listed = frame.options.flags.iter().filter(|(name, _)| name == "reserve-regs-for-regalloc");
        let names = listed.flat_map(|(_, names)| names.split(',')).map(|name| match name {
            "X29" => "fp".to_owned(),
            "X30" => "lr".to_owned(),
            _ => name.to_lowercase(),
        });
        reserve_with_aliases(target, names.filter_map(|name| target.register_names.find(&name)), reserved);
    }
}
