//! Removes the `vsetvli`s of a block that nothing depends on, and merges those that nothing in between can tell apart.

use lanescope_mir::{BlockId, InstId, RegFlags, VReg};
use lanescope_pass::{Context, Progress, Removal};

use super::config::{Config, VectorType};
use super::demand::Demand;
use super::pseudo;
use super::reason::Configuring;
use crate::code::Code;

pub fn within(code: &mut Code, block: BlockId, context: &mut Context) -> Progress {
    let target = code.function().target.clone();
    // `demand` is that of the code between here and `next`, the next `vsetvli`.
    let (mut next, mut demand, mut released) = (None, Demand::EVERYTHING, Vec::<VReg>::new());
    for id in code.function().insts(block).rev().collect::<Vec<_>>() {
        let (function, inst) = (code.function(), &code.function()[id]);
        if !pseudo::is_vsetvli(&target, inst) {
            demand = demand.and(Demand::of(function, inst));
            if pseudo::overwrites_config(&target, inst) {
                next = None;
            }
            continue;
        }
        if !inst.reg(0).is_dead() {
            demand = demand.and(Demand::LENGTH);
        }
        let length = inst.reg_at(1).and_then(|operand| operand.reg.virt());
        if next.is_some() && demand == Demand::default() {
            released.extend(length);
            code.remove(id);
            context.decide(id, || Configuring::Overwritten)?;
            continue;
        }
        if let Some(later) = next.filter(|&later| can_stand_for(code, id, later, demand)) {
            released.extend(length);
            take_over(code, id, later);
            context.decide(id, || Configuring::Merged)?;
        }
        (next, demand) = (Some(id), Demand::of(code.function(), &code.function()[id]));
    }
    for vreg in released {
        if let Some(def) = code.remove_if_idle(vreg) {
            context.decide(def, || Removal::DeadCode { reg: vreg.into() })?;
        }
    }
    code.refresh();
    Ok(())
}

fn keeps_length(code: &Code, id: InstId) -> bool {
    code.function().opcode_name(id) == "PseudoVSETVLIX0X0"
}

/// Whether `earlier` may set what `later` does, given the `demand` of the code between them.
fn can_stand_for(code: &Code, earlier: InstId, later: InstId, demand: Demand) -> bool {
    let function = code.function();
    let [old, new] = [earlier, later].map(|id| VectorType::decode(function[id].imm_at(2).unwrap_or(0)));
    if !new.serves(old, demand) {
        return false;
    }
    if keeps_length(code, later) {
        return true;
    }
    let configs = || Config::set_by(code, earlier).zip(Config::set_by(code, later));
    if demand.length || (demand.emptiness && !configs().is_some_and(|(old, new)| old.is_equally_empty(&new, function)))
    {
        return false;
    }
    let between = || function.following(earlier).take_while(|&id| id != later).filter(|&id| !function[id].is_debug());
    let is_ready = |vreg| {
        code.origin_at(vreg, earlier).is_some()
            && ![earlier].into_iter().chain(between()).any(|id| function[id].access(vreg).writes)
    };
    let is_free = |vreg| !between().any(|id| function[id].regs().any(|operand| operand.is(vreg)));
    let vreg_at = |index| function[later].reg_at(index).and_then(|operand| operand.reg.virt());
    vreg_at(1).is_none_or(is_ready) && vreg_at(0).is_none_or(is_free)
}

fn take_over(code: &mut Code, earlier: InstId, later: InstId) {
    let (target, model, keeps_length) =
        (code.function().target.clone(), code.function()[later].clone(), keeps_length(code, later));
    let named: Vec<_> = code.function()[earlier].regs().filter_map(|operand| operand.reg.virt()).collect();
    code.remove(later);
    code.edit(earlier, named, |inst| {
        if !keeps_length {
            inst.set_opcode(&target, model.opcode());
            inst.operands[..2].clone_from_slice(&model.operands[..2]);
            // llc drops both flags. A virtual result gets its own back with its interval.
            inst.set_flags(RegFlags::DEAD | RegFlags::KILL, false, |operand| !operand.is_implicit());
        }
        inst.operands[2] = model.operands[2].clone();
    });
}
