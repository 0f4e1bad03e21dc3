//! Folds a slot into the live values of a `STACKMAP`, a `PATCHPOINT` or a `STATEPOINT`, which need only say where they are.

use lanescope_mir::{Function, Inst, InstFlags, Operand, StackRef};
use lanescope_target::{Opcode, SubReg};

use crate::Machine;

/// Says that a size, a slot and an offset follow.
const INDIRECT: i64 = 1;

pub(super) fn is_stack_map(inst: &Inst) -> bool {
    matches!(inst.opcode(), Opcode::STACKMAP | Opcode::PATCHPOINT | Opcode::STATEPOINT)
}

pub(super) fn fold(
    machine: &Machine,
    function: &Function,
    inst: &Inst,
    operands: &[usize],
    slot: StackRef,
) -> Option<Inst> {
    let results = inst.operands.iter().take_while(|operand| operand.reg().is_some_and(|reg| reg.is_def())).count();
    let arguments = |position| usize::try_from(inst.imm_at(results + position)?).ok();
    let (foldable_results, first_live) = match inst.opcode() {
        Opcode::STACKMAP => (0, 2),
        Opcode::PATCHPOINT => (0, results + 5 + arguments(3)?),
        _ => (results, results + 4 + arguments(2)?),
    };
    if operands.iter().any(|position| (foldable_results..first_live).contains(position)) {
        return None;
    }

    let mut folded = inst.duplicate();
    folded.flags = InstFlags::empty();
    folded.annotations.retain(|note| note.keyword == "debug-location");
    // The spiller leaves out the source that is tied to a result, and yet it names the same register.
    let partners = operands.iter().filter_map(|&position| inst.reg(position).tied.map(usize::from));
    let mut positions: Vec<_> = operands.iter().copied().chain(partners).collect();
    positions.sort_unstable();
    positions.dedup();
    for position in positions.into_iter().rev() {
        let operand = *inst.reg(position);
        folded.remove_operand(position);
        if operand.is_use() {
            let whole = function.target.spill_recipe(function.class(operand.reg.virt()?), false)?.size;
            let (offset, size) = if operand.sub.is_whole() { (0, whole) } else { byte_range(function, operand.sub)? };
            let offset =
                if machine.hooks.is_big_endian(&function.target) { whole.checked_sub(offset + size)? } else { offset };
            let location =
                [Operand::Imm(INDIRECT), Operand::Imm(size as i64), Operand::Stack(slot), Operand::Imm(offset as i64)];
            location.into_iter().rev().for_each(|part| folded.insert_operand(position, part));
        }
    }
    Some(folded)
}

/// The offset and the size of a part that consists of whole bytes.
pub(super) fn byte_range(function: &Function, sub: SubReg) -> Option<(u64, u64)> {
    let bits = function.target.bit_range(sub)?;
    let is_bytes = sub.is_part() && bits.start % 8 == 0 && bits.end % 8 == 0;
    is_bytes.then(|| (u64::from(bits.start / 8), u64::from((bits.end - bits.start) / 8)))
}
