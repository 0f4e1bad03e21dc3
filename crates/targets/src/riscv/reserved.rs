//! The registers that RISC-V reserves.

use lanescope_machine::frame;
use lanescope_machine::hooks::ReservedRegisters;
use lanescope_mir::Function;

use super::RiscV;

impl ReservedRegisters for RiscV {
    fn reserves_base_pointer(&self, function: &Function) -> bool {
        let vector_frame_moves =
            function.target.has_feature("zve32x") && function.frame.info.max_call_frame_size != Some(0);
        frame::realigns_stack(function) && (function.frame.has_variable_sized_objects() || vector_frame_moves)
    }

    fn implied_convention(&self, function: &Function) -> Option<&'static str> {
        function.header.ir.passes_scalable_vectors().then_some("riscv_vector_cc")
    }
}
