//! An instruction with a memory source as a load and the register form. Matches `X86InstrInfo::unfoldMemoryOperand`.

use lanescope_machine::Named;
use lanescope_mir::{Function, Inst, InstId, RegFlags, RegOperand};
use lanescope_target::{Opcode, Target};

/// Base, scale, index, displacement and segment.
const ADDRESS_OPERANDS: usize = 5;

pub fn unfold_load(function: &mut Function, id: InstId) -> Option<[Inst; 2]> {
    let (target, inst) = (function.target.clone(), function[id].clone());
    let (opcode, position) = register_form(&target, inst.opcode())?;
    let class = target.allocatable_sub_class(target.operand_class(opcode, position)?)?;
    let [access] = &inst.memory[..] else { return None };
    // A form that loads less than its register holds cannot be taken apart.
    let bytes = u64::from(target.bits(class) / 8);
    if inst.may_store() || access.size() != Some(bytes) || target.opcode(opcode).defs != 1 {
        return None;
    }
    let reload = target.spill_recipe(class, true)?.load.split_whitespace().skip_while(|&word| word != "=").nth(1)?;
    let load_opcode =
        if access.alignment() >= bytes { reload.replace("UPS", "APS") } else { reload.replace("APS", "UPS") };

    let value = function.new_vreg(class);
    let mut operands = inst.operands.to_vec();
    operands.iter_mut().filter_map(|operand| operand.reg_mut()).for_each(|operand| operand.tied = None);
    let loaded = RegOperand::read(value).with(RegFlags::KILL).into();
    let address: Vec<_> = operands.splice(position..position + ADDRESS_OPERANDS, [loaded]).collect();
    let mut load = target.build(&load_opcode, [RegOperand::write(value).into()].into_iter().chain(address));
    let mut operation = Inst::new(&target, opcode, operands).located_at(&inst);
    // A register that both read now dies in the second.
    for killed in load.regs_mut().filter(|operand| operand.is_kill()) {
        if let Some(later) = operation.regs_mut().find(|operand| operand.is_use() && operand.reg == killed.reg) {
            killed.flags -= RegFlags::KILL;
            later.flags |= RegFlags::KILL;
        }
    }
    load.memory = inst.memory.clone();
    Some([load.located_at(&inst), operation])
}

/// The opcode that folds to `folded`, and the position of the operand that does.
fn register_form(target: &Target, folded: Opcode) -> Option<(Opcode, usize)> {
    let (before, after) = target.opcode_names[folded].rsplit_once('m')?;
    let opcode = target.opcode_names.find(&format!("{before}r{after}"))?;
    let own = target.folds(opcode).filter(|&(other, form)| other == folded && form.broadcast_bits == 0);
    // The rules for lower positions commute the instruction first.
    Some((opcode, own.map(|(_, form)| form.operand).max()?))
}
