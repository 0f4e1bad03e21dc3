//! The registers that X86 reserves.

use lanescope_machine::frame;
use lanescope_machine::hooks::ReservedRegisters;
use lanescope_mir::Function;

use super::X86;

fn stack_pointer_is_unreliable(function: &Function) -> bool {
    frame::has_variable_sized_objects(function) || function.setting_is_true("frameInfo", "hasOpaqueSPAdjustment")
}

impl ReservedRegisters for X86 {
    fn reserves_frame_pointer(&self, function: &Function) -> bool {
        frame::needs_frame_pointer(function)
            || frame::promises_frame_pointer_register(function)
            || stack_pointer_is_unreliable(function)
            || ["callsUnwindInit", "hasEHFunclets", "callsEHReturn"]
                .iter()
                .any(|key| function.header.fields.is_true(key))
    }

    fn reserves_base_pointer(&self, function: &Function) -> bool {
        frame::realigns_stack(function) && stack_pointer_is_unreliable(function)
    }
}
