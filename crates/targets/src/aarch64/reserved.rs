//! The registers that AArch64 reserves.

use fixedbitset::FixedBitSet;
use lanescope_machine::hooks::ReservedRegisters;
use lanescope_machine::{Named, frame, reserve_with_aliases};
use lanescope_mir::Function;

use super::AArch64;

/// Beyond this offset a load cannot reach the emergency spill slot from the stack pointer.
const SAFE_STACK_OFFSET: u64 = 255;

impl ReservedRegisters for AArch64 {
    fn reserves_frame_pointer(&self, function: &Function) -> bool {
        frame::needs_frame_pointer(function)
            || frame::promises_frame_pointer_register(function)
            || function.header.fields.is_true("hasEHFunclets")
            || frame::max_call_frame_size(function).is_none_or(|size| size > SAFE_STACK_OFFSET)
            || function.setting_is_true("machineFunctionInfo", "hasStreamingModeChanges")
    }

    fn reserves_base_pointer(&self, function: &Function) -> bool {
        let target = &function.target;
        let stack_moves =
            frame::has_variable_sized_objects(function) || function.header.fields.is_true("hasEHFunclets");
        let out_of_reach = frame::number(function, "localFrameSize") > Some(SAFE_STACK_OFFSET);
        stack_moves
            && (frame::realigns_stack(function)
                || out_of_reach
                || target.has_feature("sve")
                || target.has_feature("sme"))
    }

    fn adjust_reserved(&self, function: &Function, reserved: &mut FixedBitSet) {
        if function.header.ir.has_keyword("speculative_load_hardening") {
            reserve_with_aliases(&function.target, [function.target.reg_named("x16")], reserved);
        }
    }

    fn implied_convention(&self, function: &Function) -> Option<&'static str> {
        function.header.ir.passes_scalable_vectors().then_some("aarch64_sve_vector_pcs")
    }
}
