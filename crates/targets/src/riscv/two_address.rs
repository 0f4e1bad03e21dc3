//! RISC-V's ways round a tie.

use lanescope_machine::Named;
use lanescope_machine::hooks::TwoAddress;
use lanescope_mir::{Function, Inst, InstId, Operand, RegFlags, RegOperand};
use lanescope_target::{Swap, Target};

use super::RiscV;

const TAIL_AGNOSTIC: i64 = 1;

/// Whether the elements past the vector length may be overwritten. The policy is the last explicit operand.
fn is_tail_agnostic(inst: &Inst) -> bool {
    inst.imm_at(inst.explicit_operand_count() - 1).is_some_and(|policy| policy & TAIL_AGNOSTIC != 0)
}

impl TwoAddress for RiscV {
    /// A multiply-add can overwrite a factor in place of the addend, unless the addend's tail must be kept.
    fn allows_swap(&self, target: &Target, inst: &Inst, _: Swap) -> bool {
        target.name_of(inst).starts_with("PseudoV") && is_tail_agnostic(inst)
    }

    /// A widening operation on a wide source has a twin whose result is a register of its own.
    fn three_address_form(&self, function: &mut Function, id: InstId) -> Option<Vec<Inst>> {
        let (target, inst) = (&function.target, &function[id]);
        let opcode = target.opcode_names.find(target.name_of(inst).strip_suffix("_TIED")?)?;
        if !is_tail_agnostic(inst) {
            return None;
        }
        let result = *inst.reg_at(0)?;
        let passthru = RegOperand::read(result.reg).with(RegFlags::UNDEF);
        let mut operands = inst.operands.clone();
        operands.insert(1, passthru.into());
        operands.iter_mut().filter_map(Operand::reg_mut).for_each(|operand| operand.tied = None);
        let mut untied = Inst::new(target, opcode, operands).located_at(inst);
        untied.flags = inst.flags;
        Some(vec![untied])
    }
}
