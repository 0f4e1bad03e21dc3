//! The registers that Hexagon reserves.

use fixedbitset::FixedBitSet;
use lanescope_machine::hooks::ReservedRegisters;
use lanescope_machine::{FrameNeeds, reserve_with_aliases};

use super::Hexagon;

impl ReservedRegisters for Hexagon {
    fn reserves_frame_pointer(&self, _: FrameNeeds) -> bool {
        true
    }

    fn adjust_reserved(&self, frame: FrameNeeds, reserved: &mut FixedBitSet) {
        let (function, target) = (frame.function, frame.target());
        let named = function.target_info.register("stackAlignBaseReg");
        let entry = function.blocks().first().into_iter().flat_map(|&entry| function.insts(entry));
        let set_up = entry
            .filter(|&id| function.opcode_name(id) == "PS_aligna")
            .filter_map(|id| function[id].reg_at(0)?.reg.phys());
        reserve_with_aliases(target, named.into_iter().chain(set_up), reserved);
    }
}
