//! The registers that AArch64 reserves.

use fixedbitset::FixedBitSet;
use lanescope_machine::hooks::ReservedRegisters;
use lanescope_machine::{Named, frame, reserve_with_aliases};
use lanescope_mir::{Function, FunctionFlags};

use super::AArch64;

/// Beyond this offset a load cannot reach the emergency spill slot from the stack pointer.
const SAFE_STACK_OFFSET: u32 = 255;

impl ReservedRegisters for AArch64 {
    fn reserves_frame_pointer(&self, function: &Function) -> bool {
        frame::needs_frame_pointer(function)
            || frame::promises_frame_pointer_register(function)
            || function.has(FunctionFlags::HAS_EH_FUNCLETS)
            || function.frame.info.max_call_frame_size.is_none_or(|size| size > SAFE_STACK_OFFSET)
            || function.target_info.flag("hasStreamingModeChanges")
    }

    fn reserves_base_pointer(&self, function: &Function) -> bool {
        let target = &function.target;
        let stack_moves = function.frame.has_variable_sized_objects() || function.has(FunctionFlags::HAS_EH_FUNCLETS);
        let out_of_reach = function.frame.info.local_frame_size > SAFE_STACK_OFFSET;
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
