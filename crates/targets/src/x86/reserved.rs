//! The registers that X86 reserves.

use lanescope_machine::frame;
use lanescope_machine::hooks::ReservedRegisters;
use lanescope_mir::{Function, FunctionFlags};

use super::X86;

fn stack_pointer_is_unreliable(function: &Function) -> bool {
    function.frame.has_variable_sized_objects() || function.frame.info.has_opaque_sp_adjustment
}

impl ReservedRegisters for X86 {
    fn reserves_frame_pointer(&self, function: &Function) -> bool {
        frame::needs_frame_pointer(function)
            || frame::promises_frame_pointer_register(function)
            || stack_pointer_is_unreliable(function)
            || function
                .has(FunctionFlags::CALLS_UNWIND_INIT | FunctionFlags::HAS_EH_FUNCLETS | FunctionFlags::CALLS_EH_RETURN)
    }

    fn reserves_base_pointer(&self, function: &Function) -> bool {
        frame::realigns_stack(function) && stack_pointer_is_unreliable(function)
    }
}
