//! Tells the operands that carry values from those that only keep liveness in order.
//!
//! ```text
//! $q1 = LDRQui $x0, 0, implicit killed $q0_q1, implicit-def $q0_q1
//! ```
//!
//! This reads `$x0` and writes `$q1`, and nothing else.

use lanescope_machine::Machine;
use lanescope_mir::{Inst, Reg, RegOperand};
use lanescope_target::{Opcode, OpcodeFlags};

use super::Role;

pub fn role(index: usize, operand: &RegOperand) -> Role {
    match operand.reg {
        Reg::Phys(reg) if operand.is_implicit() => Role::Implicit(index as u16, reg),
        _ => Role::Operand(index as u16),
    }
}

pub fn is_described(machine: &Machine, inst: &Inst, operand: &RegOperand) -> bool {
    let info = machine.target.opcode(inst.opcode());
    let listed = if operand.is_def() { &info.implicit_defs } else { &info.implicit_uses };
    !operand.is_implicit() || operand.reg.phys().is_some_and(|reg| listed.contains(&reg))
}

pub fn is_asm_clobber(inst: &Inst, operand: &RegOperand) -> bool {
    inst.is_inline_asm() && operand.is_implicit() && operand.is_early_clobber()
}

pub fn is_for_liveness(machine: &Machine, inst: &Inst, operand: &RegOperand) -> bool {
    if inst.opcode() == Opcode::KILL {
        return true;
    }
    if is_described(machine, inst, operand) || is_asm_clobber(inst, operand) {
        return false;
    }
    let target = &machine.target;
    // `livevars` names the part of a result that is read later beside the result itself.
    let holds_it = |other: &RegOperand| {
        other.reg != operand.reg
            && other.reg.phys().zip(operand.reg.phys()).is_some_and(|(whole, part)| target.includes(whole, part))
    };
    if operand.is_def() && inst.defs().any(|def| holds_it(def) && (is_described(machine, inst, def) || inst.is_call()))
    {
        return true;
    }
    if inst.has(OpcodeFlags::CALL | OpcodeFlags::RETURN) {
        return false;
    }
    if operand.is_def() && is_other_lane_of_result(machine, inst, operand) {
        return true;
    }
    // A write that may not happen leaves the old value, which is thus an input. A tie says that some of it is kept.
    let is_old_value = operand.is_use() && (operand.tied.is_some() || machine.hooks.is_predicated(target, inst));
    inst.regs().any(|other| match (operand.reg, other.reg) {
        (Reg::Phys(reg), Reg::Phys(named)) if reg != named && target.includes(reg, named) => true,
        (Reg::Phys(reg), Reg::Phys(named)) => !other.is_implicit() && !is_old_value && target.overlap(reg, named),
        (Reg::Virt(vreg), Reg::Virt(named)) => {
            vreg == named && !other.is_implicit() && other.is_def() && operand.is_def()
        }
        _ => false,
    })
}

/// Beside the first def of a tuple, the rewriter names the lanes that are undefined and yet live out of the block.
fn is_other_lane_of_result(machine: &Machine, inst: &Inst, def: &RegOperand) -> bool {
    let result = inst.reg_at(0).filter(|result| result.is_def() && !result.is_implicit());
    let (Some(lane), Some(result)) = (def.reg.phys(), result.and_then(|result| result.reg.phys())) else {
        return false;
    };
    let target = &machine.target;
    !machine.is_reserved(lane)
        && target
            .holders(&[target.last_unit(lane)])
            .any(|tuple| target.includes(tuple, lane) && target.includes(tuple, result))
}
