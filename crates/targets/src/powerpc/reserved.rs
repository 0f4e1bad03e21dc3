//! The registers that PowerPC reserves.

use fixedbitset::FixedBitSet;
use lanescope_machine::hooks::ReservedRegisters;
use lanescope_machine::{Named, reserve_with_aliases};
use lanescope_mir::Function;

use super::PowerPc;

impl ReservedRegisters for PowerPc {
    fn reserves_frame_pointer(&self, function: &Function) -> bool {
        crate::tables_only::TablesOnly.reserves_frame_pointer(function)
    }

    /// The pointer to the table of contents is reserved in a function that uses it, or whose inline asm might.
    fn adjust_reserved(&self, function: &Function, reserved: &mut FixedBitSet) {
        let toc = function.target.reg_named("x2");
        if function
            .all_insts()
            .any(|id| function[id].is_inline_asm() || function[id].uses().any(|operand| operand.is(toc)))
        {
            reserve_with_aliases(&function.target, [toc], reserved);
        }
    }
}
