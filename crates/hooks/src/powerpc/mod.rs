//! PowerPC: its tables, and the one fact without which ordinary functions would not verify.

mod semantics;

use fixedbitset::FixedBitSet;
use lanescope_mir::Function;

use crate::{Hooks, Named, TablesOnly, reserve_with_aliases};

pub struct PowerPc;

impl Hooks for PowerPc {
    fn knows_instructions(&self) -> bool {
        false
    }

    fn reserves_frame_pointer(&self, function: &Function) -> bool {
        TablesOnly.reserves_frame_pointer(function)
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
