//! Folds a slot into an operand of inline asm whose constraint also allows memory, such as `"rm"`.

use lanescope_mir::{AsmFlag, AsmKind, Function, Inst, MemoryFlags, MemoryOperand, Operand, StackRef};

use crate::Machine;

/// The number of the constraint `m`.
const ANY_MEMORY: u16 = 4;

pub(super) fn fold(
    machine: &Machine,
    function: &Function,
    inst: &Inst,
    operands: &[usize],
    slot: StackRef,
) -> Option<Inst> {
    let &[position] = operands else { return None };
    let group = inst.asm_group_of(position)?;
    if group.first != position || !group.flag.is_foldable() {
        return None;
    }
    let address = machine.hooks.slot_address(slot)?;
    let flag = AsmFlag::new(AsmKind::Memory, address.len() as u16, ANY_MEMORY);
    let operand = inst.reg(position);
    let mut folded = inst.duplicate();
    // A tied source comes later, so it is replaced first.
    for position in operand.tied.map(usize::from).into_iter().chain([position]) {
        folded.remove_operand(position);
        for part in address.iter().rev() {
            folded.insert_operand(position, part.clone());
        }
        folded.operands[position - 1] = Operand::Imm(flag.0.into());
    }

    let access = inst.access(operand.reg);
    let (mut flags, mut properties) = (MemoryFlags::empty(), inst.imm_at(1)?);
    if access.reads {
        flags |= MemoryFlags::LOAD;
        properties |= AsmFlag::MAY_LOAD;
    }
    if access.writes {
        flags |= MemoryFlags::STORE;
        properties |= AsmFlag::MAY_STORE;
    }
    folded.operands[1] = Operand::Imm(properties);
    folded.memory.push(MemoryOperand::of_object(&function.frame, slot, flags, function.frame[slot].size));
    Some(folded)
}
