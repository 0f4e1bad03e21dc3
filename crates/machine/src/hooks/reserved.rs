//! The registers that a function may not use, those that it must preserve, and the order in which it tries the rest.

use fixedbitset::FixedBitSet;
use lanescope_mir::Function;
use lanescope_target::{Class, PhysReg};

use crate::FrameNeeds;

pub trait ReservedRegisters {
    /// Nothing unless an ABI is chosen that aligns the stack otherwise than the platform does.
    fn stack_alignment_of_abi(&self, _frame: FrameNeeds) -> Option<u64> {
        None
    }

    fn reserves_frame_pointer(&self, frame: FrameNeeds) -> bool {
        frame.needs_frame_pointer()
    }

    fn reserves_base_pointer(&self, frame: FrameNeeds) -> bool {
        frame.realigns_stack() && frame.has_variable_sized_objects()
    }

    /// `canRealignStack` once registers are being allocated, when it is too late to reserve any for it.
    fn can_still_realign_stack(&self, frame: FrameNeeds) -> bool {
        frame.may_realign_stack()
    }

    /// Corrects the reserved registers for what is particular to this function.
    fn adjust_reserved(&self, _frame: FrameNeeds, _reserved: &mut FixedBitSet) {}

    /// The registers that the target's passes have reserved so far, which the function keeps a list of.
    fn reserved_by_passes<'f>(&self, _function: &'f Function) -> &'f [PhysReg] {
        &[]
    }

    /// Corrects the registers that the pack lists as callee-saved for the function's calling convention.
    fn adjust_callee_saved(&self, _frame: FrameNeeds, _saved: &mut Vec<PhysReg>) {}

    /// The names of the pack's alternative allocation orders that apply to this function.
    fn alternative_orders(&self, _frame: FrameNeeds) -> Vec<&'static str> {
        Vec::new()
    }

    /// `ignoreCSRForAllocationOrder`: a class whose registers keep their place in an order although they are callee-saved.
    fn class_ordered_as_unsaved(&self, _frame: FrameNeeds) -> Option<Class> {
        None
    }
}
