//! The registers that ARM reserves.

use lanescope_machine::frame;
use lanescope_machine::hooks::ReservedRegisters;
use lanescope_mir::Function;

use super::Arm;

impl ReservedRegisters for Arm {
    fn reserves_frame_pointer(&self, function: &Function) -> bool {
        frame::needs_frame_pointer(function) || frame::promises_frame_pointer_register(function)
    }

    fn reserves_base_pointer(&self, function: &Function) -> bool {
        let (thumb, thumb2) = (function.target.has_feature("thumb-mode"), function.target.has_feature("thumb2"));
        let variable = function.frame.has_variable_sized_objects();
        // A call frame is set up around each call once it takes half of what a load's offset can span.
        let half_reach = if thumb && !thumb2 { 510 } else { 2047 };
        let stack_moves = variable || function.frame.info.max_call_frame_size >= Some(half_reach);
        let out_of_reach = thumb && if thumb2 { variable && function.frame.info.local_frame_size >= 128 } else { true };
        stack_moves && (frame::realigns_stack(function) || out_of_reach)
    }
}
