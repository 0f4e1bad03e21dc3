//! The little that the allocator knows about a register beyond the block that it is working on.

use cranelift_entity::{EntitySet, SecondaryMap};
use lanescope_mir::{BlockId, Function, VReg};
use lanescope_target::PhysReg;

#[derive(Default)]
pub(super) struct Survey {
    /// The registers that some block reads before writing them.
    pub crosses_blocks: EntitySet<VReg>,
    pub copied_from: SecondaryMap<VReg, Option<PhysReg>>,
}

impl Survey {
    pub fn new(function: &Function) -> Self {
        let mut survey = Self::default();
        let mut written_in = SecondaryMap::<VReg, Option<BlockId>>::new();
        for id in function.all_insts().filter(|&id| !function[id].is_debug()) {
            let (inst, block) = (&function[id], Some(function.block_of(id)));
            let read = inst.regs().filter(|operand| operand.reads()).filter_map(|operand| operand.reg.virt());
            survey.crosses_blocks.extend(read.filter(|&vreg| written_in[vreg] != block));
            inst.defs().filter_map(|def| def.reg.virt()).for_each(|vreg| written_in[vreg] = block);
            if inst.is_full_copy()
                && let Some((vreg, reg)) = inst.reg(0).reg.virt().zip(inst.reg(1).reg.phys())
            {
                survey.copied_from[vreg].get_or_insert(reg);
            }
        }
        survey
    }
}
