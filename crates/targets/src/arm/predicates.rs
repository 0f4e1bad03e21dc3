//! Conditional execution, and the moves that are free of it.

use lanescope_machine::{MoveForm, Named};
use lanescope_mir::{Inst, Reg};
use lanescope_target::{OpcodeFlags, Target};

use super::ALWAYS;

pub fn is_conditional(target: &Target, inst: &Inst) -> bool {
    let condition = target.opcode(inst.opcode()).operands.iter().position(|operand| operand.predicate);
    condition.and_then(|index| inst.imm_at(index)).is_some_and(|code| code != ALWAYS as i64)
}

pub fn move_form(target: &Target, inst: &Inst) -> Option<MoveForm> {
    if !inst.has(OpcodeFlags::MOVE_REGISTER) {
        return None;
    }
    let source = |index| inst.reg_at(index).map_or(Reg::None, |operand| operand.reg);
    if target.name_of(inst).contains("VORR") && source(1) != source(2) {
        return None;
    }
    let sets_flags = inst.defs().skip(1).any(|def| def.is(target.reg_named("cpsr")));
    Some(MoveForm { is_partial: is_conditional(target, inst) || sets_flags, ..MoveForm::plain(1) })
}
