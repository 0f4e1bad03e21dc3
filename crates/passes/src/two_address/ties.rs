//! Meets ties with copies.

use lanescope_mir::{Function, Inst, InstId, RegFlags, RegOperand};
use lanescope_target::SubReg;

use super::reason::TwoAddress;
use super::trail::Trail;

/// Operand positions.
#[derive(Clone, Copy)]
pub(super) struct Tie {
    pub source: usize,
    pub result: usize,
}

/// The ties of `id` that need a copy. An undefined source needs none, and is renamed on the spot.
pub(super) fn unmet(function: &mut Function, id: InstId) -> Vec<Tie> {
    let inst = &function[id];
    let tied = inst
        .indexed_regs()
        .filter(|(_, operand)| operand.is_use())
        .filter_map(|(source, operand)| Some(Tie { source, result: operand.tied?.into() }));
    let mut ties: Vec<_> = tied.filter(|tie| inst.reg(tie.source).reg != inst.reg(tie.result).reg).collect();
    ties.retain(|&tie| {
        let (source, result) = (*function[id].reg(tie.source), *function[id].reg(tie.result));
        let is_free = (source.is_undef() || source.reg == lanescope_mir::Reg::None) && result.sub.is_whole();
        if is_free {
            narrow_result(function, source, result);
            function.edit(id, |inst| {
                *inst.reg_mut(tie.source) =
                    RegOperand { reg: result.reg, sub: SubReg::WHOLE, ..source }.with(RegFlags::UNDEF)
            });
        }
        !is_free
    });
    ties
}

/// The result now stands where the source did, so it must satisfy that operand too.
fn narrow_result(function: &mut Function, source: RegOperand, result: RegOperand) {
    if let Some((source, result)) = source.reg.virt().zip(result.reg.virt()).filter(|_| source.sub.is_whole()) {
        function.constrain(result, function.class(source));
    }
}

pub(super) fn copy_sources(
    function: &mut Function,
    trail: &mut Trail,
    id: InstId,
    knows_kills: bool,
) -> Vec<TwoAddress> {
    let ties = unmet(function, id);
    let mut reasons = Vec::new();
    for (position, &tie) in ties.iter().enumerate() {
        let inst = &function[id];
        let (source, result) = (*inst.reg(tie.source), *inst.reg(tie.result));
        let was_killed = inst.uses().any(|operand| operand.reg == source.reg && operand.is_kill());
        let is_last_tie = !ties[position + 1..].iter().any(|later| inst.reg(later.source).reg == source.reg);

        let to = RegOperand::write(result.reg).part(result.sub).with(result.flags & RegFlags::UNDEF);
        let from = RegOperand::read(source.reg).part(source.sub).with(source.flags & RegFlags::UNDEF);
        let copy = function.insert_before(id, Inst::copy(&function.target, to, from).located_at(inst));
        trail.count_before(copy, id);
        narrow_result(function, source, result);

        // Untied reads of the same value follow, unless the result is written before they are read.
        let others_follow = is_last_tie && !result.is_early_clobber();
        for member in function.bundle(id).collect::<Vec<_>>() {
            function.edit(member, |inst| {
                for index in 0..inst.operands.len() {
                    let Some(operand) = inst.operands[index].reg_mut().filter(|operand| operand.is_use()) else {
                        continue;
                    };
                    let is_same_value = (operand.reg, operand.sub) == (source.reg, source.sub);
                    if is_same_value
                        && (member != id || index == tie.source || (others_follow && operand.tied.is_none()))
                    {
                        *operand = RegOperand {
                            reg: result.reg,
                            sub: result.sub,
                            flags: operand.flags - RegFlags::KILL,
                            ..*operand
                        };
                    }
                }
            });
        }

        if was_killed && function[id].uses().any(|operand| operand.reg == source.reg) {
            function.edit(id, |inst| {
                inst.set_flags(RegFlags::KILL, true, |operand| operand.is_use() && operand.reg == source.reg)
            });
        } else if was_killed {
            function.edit(copy, |copy| copy.reg_mut(1).flags.set(RegFlags::KILL, knows_kills));
            trail.inherit(result.reg, source.reg);
        }
        reasons.push(TwoAddress::TiedSourceCopied { source: source.reg, result: result.reg });
    }
    reasons
}
