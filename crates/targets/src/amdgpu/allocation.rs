//! What AMDGPU tells the coalescer and the allocators.

use lanescope_machine::Named;
use lanescope_machine::hooks::Allocation;
use lanescope_mir::{Function, Inst, Reg, RegOperand, VReg};
use lanescope_target::{Opcode, OpcodeFlags, Target};

use super::{Amdgpu, SALU, VALU, is_exec};

impl Allocation for Amdgpu {
    fn hints_set_in_ssa(&self, function: &Function) -> Vec<(VReg, Reg)> {
        super::shrink_hints::hints(function)
    }

    fn restore_reservations(&self, function: &mut Function) {
        super::reserved::reserve_for_exec_copy(function);
    }

    /// A whole-wave register has values in the inactive lanes too.
    fn split_copy_opcode(&self, function: &Function, vreg: VReg) -> Opcode {
        let is_whole_wave = function[vreg].flags.iter().any(|flag| &**flag == "WWM_REG");
        if is_whole_wave { function.target.opcode_named("WWM_COPY") } else { Opcode::COPY }
    }

    /// Every ALU instruction reads `$exec` or `$mode`, which the general rules would not allow.
    fn can_recompute(&self, function: &Function, inst: &Inst) -> bool {
        let info = function.target.opcode(inst.opcode());
        let implicit = inst.regs().filter(|operand| operand.is_implicit());
        info.target_flags & (SALU | VALU) != 0
            && inst.defs().count() == 1
            && implicit.count() == info.implicit_uses.len()
            && !inst.may_raise_fp_exception()
    }

    fn is_ignorable_use(&self, target: &Target, inst: &Inst, operand: &RegOperand) -> bool {
        let works_lane_by_lane = target.opcode(inst.opcode()).target_flags & VALU != 0
            && !inst.has(OpcodeFlags::COMPARE)
            && target.name_of(inst) != "V_READFIRSTLANE_B32";
        works_lane_by_lane && operand.is_implicit() && is_exec(target, operand)
    }
}
