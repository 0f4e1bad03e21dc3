//! What AMDGPU tells the coalescer and the allocators.

use lanescope_machine::Named;
use lanescope_machine::hooks::Allocation;
use lanescope_mir::{Function, Inst, Reg, RegOperand, VReg};
use lanescope_target::{Opcode, OpcodeFlags};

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

    fn is_ignorable_use(&self, function: &Function, inst: &Inst, operand: &RegOperand) -> bool {
        let target = &function.target;
        operand.is_implicit()
            && is_exec(target, operand)
            && target.opcode(inst.opcode()).target_flags & VALU != 0
            && target.name_of(inst) != "V_READFIRSTLANE_B32"
            && (!inst.has(OpcodeFlags::COMPARE) || is_masked_by_its_readers(function, inst))
    }
}

/// A comparison gives zero for the threads that are off. That does not matter if each reader clears their bits anyway.
fn is_masked_by_its_readers(function: &Function, comparison: &Inst) -> bool {
    let target = &function.target;
    let masks = |reader: &Inst| match target.name_of(reader) {
        "S_AND_SAVEEXEC_B32" | "S_AND_SAVEEXEC_B64" => true,
        "S_AND_B32" | "S_AND_B64" => reader.uses().any(|source| is_exec(target, source)),
        _ => false,
    };
    let result = comparison.reg_at(0).filter(|result| result.is_def()).and_then(|result| result.reg.virt());
    result.is_some_and(|result| function.uses_of(result).all(|(id, ..)| masks(&function[id])))
}
