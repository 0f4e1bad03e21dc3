//! The registers that Hexagon reserves.

use fixedbitset::FixedBitSet;
use lanescope_machine::hooks::ReservedRegisters;
use lanescope_machine::reserve_with_aliases;
use lanescope_mir::Function;

use super::Hexagon;

impl ReservedRegisters for Hexagon {
    fn reserves_frame_pointer(&self, _: &Function) -> bool {
        true
    }

    fn adjust_reserved(&self, function: &Function, reserved: &mut FixedBitSet) {
        let target = &function.target;
        let named = function.target_info.register("stackAlignBaseReg");
        let entry = function.blocks().first().into_iter().flat_map(|&entry| function.insts(entry));
        let set_up = entry
            .filter(|&id| function.opcode_name(id) == "PS_aligna")
            .filter_map(|id| function[id].reg_at(0)?.reg.phys());
        reserve_with_aliases(target, named.into_iter().chain(set_up), reserved);
    }
}
