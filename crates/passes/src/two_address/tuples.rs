//! `REG_SEQUENCE` and `INSERT_SUBREG` as copies to parts of their result.

use lanescope_mir::{Function, Inst, InstId, RegFlags, RegOperand};
use lanescope_target::Opcode;

use super::reason::TwoAddress;

/// Returns the first instruction of the expansion. The last keeps the identity of the `REG_SEQUENCE`.
pub(super) fn expand_sequence(function: &mut Function, id: InstId) -> (InstId, TwoAddress) {
    let (target, sequence) = (function.target.clone(), function[id].clone());
    let result = sequence.reg(0).reg;
    let mut inputs: Vec<_> = (1..sequence.explicit_operand_count())
        .step_by(2)
        .map(|index| (*sequence.reg(index), sequence.sub_reg_index(index + 1)))
        .collect();
    // A kill moves on to the next read of the same register. As in llc, it is lost if that one is `undef`.
    for at in 0..inputs.len() {
        let source = inputs[at].0;
        let next = (at + 1..inputs.len()).find(|&later| inputs[later].0.reg == source.reg);
        if let Some(next) = next
            && source.is_kill()
            && !source.is_undef()
        {
            inputs[at].0.flags -= RegFlags::KILL;
            inputs[next].0.flags |= RegFlags::KILL;
        }
    }
    inputs.retain(|(source, _)| !source.is_undef());
    let mut copies: Vec<_> = (inputs.iter().enumerate())
        .map(|(position, &(source, index))| {
            let part = RegOperand::write(result).part(index).with_if(position == 0, RegFlags::UNDEF);
            Inst::copy(&target, part, source).located_at(&sequence)
        })
        .collect();

    let last = copies.pop().unwrap_or_else(|| {
        Inst::new(&target, Opcode::IMPLICIT_DEF, [sequence.operands[0].clone()]).located_at(&sequence)
    });
    let earlier: Vec<_> = copies.into_iter().map(|copy| function.insert_before(id, copy)).collect();
    function.rebuild(id, last);
    (earlier.first().copied().unwrap_or(id), TwoAddress::BuiltByCopies { result, copies: inputs.len() })
}

/// `%1 = INSERT_SUBREG %1, %2, part` becomes `%1.part = COPY %2`.
pub(super) fn insertion_to_copy(function: &mut Function, id: InstId) -> TwoAddress {
    let target = function.target.clone();
    function.edit(id, |inst| {
        let part = inst.sub_reg_index(3);
        inst.remove_operand(3);
        let rest_is_undefined = inst.remove_operand(1).reg().is_some_and(RegOperand::is_undef);
        inst.set_opcode(&target, Opcode::COPY);
        let result = inst.reg_mut(0);
        match result.reg.phys().and_then(|reg| target.sub_reg(reg, part)) {
            Some(reg) => result.reg = reg.into(),
            None if result.reg.is_virt() => *result = result.part(part).with_if(rest_is_undefined, RegFlags::UNDEF),
            None => {}
        }
        TwoAddress::BuiltByCopies { result: result.reg, copies: 1 }
    })
}
