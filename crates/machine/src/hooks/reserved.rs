//! The registers that a function may not use, and those that it must preserve.

use fixedbitset::FixedBitSet;
use lanescope_mir::Function;

use crate::frame;

pub trait ReservedRegisters {
    fn reserves_frame_pointer(&self, function: &Function) -> bool {
        frame::needs_frame_pointer(function)
    }

    fn reserves_base_pointer(&self, function: &Function) -> bool {
        frame::realigns_stack(function) && function.frame.has_variable_sized_objects()
    }

    /// Corrects the reserved registers for what is particular to this function.
    fn adjust_reserved(&self, _function: &Function, _reserved: &mut FixedBitSet) {}

    /// A calling convention that the function has without naming it.
    fn implied_convention(&self, _function: &Function) -> Option<&'static str> {
        None
    }
}
