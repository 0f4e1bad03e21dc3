//! Writes the changes of configuration into the code.

use lanescope_machine::Named;
use lanescope_mir::{BlockId, Inst, InstId, Operand, Position, Reg, RegFlags, RegOperand, VReg};
use lanescope_pass::{Context, Progress, Removal};

use super::config::{Config, Length, State};
use super::demand::Demand;
use super::flow::{self, Flow};
use super::lengths::Origin;
use super::pseudo::{self, Pseudo};
use super::reason::Configuring;
use crate::code::Code;

pub fn everywhere(code: &mut Code, flow: &Flow, context: &mut Context) -> Progress {
    let mut lengths = Vec::new();
    for block in code.function().blocks().to_vec() {
        in_block(code, flow, block, &mut lengths, context)?;
    }
    if code.intervals().is_some() {
        lengths.sort_unstable();
        lengths.dedup();
        for vreg in lengths {
            if let Some(def) = code.remove_if_idle(vreg) {
                context.decide(def, || Removal::DeadCode { reg: vreg.into() })?;
            }
        }
    }
    code.refresh();
    Ok(())
}

/// Adds to `lengths` the registers that have lost a reader.
fn in_block(code: &mut Code, flow: &Flow, block: BlockId, lengths: &mut Vec<VReg>, context: &mut Context) -> Progress {
    let target = code.function().target.clone();
    let [length_reg, type_reg] = ["vl", "vtype"].map(|name| target.reg_named(name));
    let implicit = |operand: RegOperand| Operand::from(operand.with(RegFlags::IMPLICIT));
    let (mut state, mut is_untouched) = (flow.at_start[block], true);
    for id in code.function().insts(block).collect::<Vec<_>>() {
        let old = state;
        let needed = flow::before(code, old, id);
        state = flow::after(code, needed, id);
        let inst = &code.function()[id];
        let (pseudo, is_copy) = (Pseudo::of(&target, inst), pseudo::is_vector_copy(&target, inst));
        let (overwrites, is_asm) = (pseudo::overwrites_config(&target, inst), inst.is_inline_asm());

        if (pseudo.is_some() || is_copy)
            && let Some(config) = needed.known()
        {
            let is_in_force = old.known().is_some_and(|old| old.serves(&config, Demand::EVERYTHING, code.function()));
            let is_set = is_in_force || (is_untouched && !is_copy && is_set_on_every_edge(code, flow, config, block));
            let added = if is_set { None } else { Some(vsetvli(code, code.function().before(id), config, old)) };
            is_untouched &= is_in_force;
            let length_operand = pseudo.and_then(|pseudo| pseudo.length_operand);
            let length = length_operand.and_then(|index| code.function()[id].reg_at(index)?.reg.virt());
            lengths.extend(length);
            code.edit(id, length, |inst| {
                if let Some(index) = length_operand {
                    if let Some(operand) = inst.operands[index].reg_mut() {
                        (operand.reg, operand.flags) = (Reg::None, operand.flags - RegFlags::KILL);
                    }
                    inst.operands.push(implicit(RegOperand::read(length_reg)));
                }
                inst.operands.push(implicit(RegOperand::read(type_reg)));
            });
            if let Some(added) = added {
                context.decide(added, || Configuring::Set {
                    ty: config.ty,
                    old: old.known().map(|old| old.ty),
                    user: id,
                })?;
            }
        } else if is_asm {
            code.edit(id, None, |inst| {
                inst.operands.extend([length_reg, type_reg].map(RegOperand::write).map(implicit))
            });
        } else if pseudo::is_vsetvli(&target, inst) {
            code.edit(id, None, |inst| inst.set_flags(RegFlags::DEAD, false, RegOperand::is_implicit));
        }
        is_untouched &= !overwrites;
    }
    Ok(())
}

/// Whether the length is a merge of those that each predecessor has just been granted, for the same type.
fn is_set_on_every_edge(code: &Code, flow: &Flow, config: Config, block: BlockId) -> bool {
    let Length::Register(vreg, origin) = config.length else { return false };
    origin == Some(Origin::Merge(block))
        && code.function()[block].predecessors().iter().all(|&from| {
            let granted = Length::Register(vreg, code.origin_at_end(vreg, from)).granted_by(code);
            granted.is_some_and(|granted| flow.at_end[from] == State::Known(granted) && granted.ty == config.ty)
        })
}

/// Inserts the instruction that changes `old` to `config`.
pub fn vsetvli(code: &mut Code, position: Position, config: Config, old: State) -> InstId {
    let target = code.function().target.clone();
    let zero = target.reg_named("x0");
    let unread = |reg: Reg| RegOperand::write(reg).with(RegFlags::DEAD).into();
    let (from_zero, ty) = (RegOperand::read(zero).with(RegFlags::KILL).into(), Operand::number(config.ty.encode()));
    let keeps_length = old.known().is_some_and(|old| {
        let is_just_granted = config.length.granted_by(code).is_some_and(|granted| granted.has_same_length(&old));
        config.has_same_length(&old) || (is_just_granted && old.ty.ratio() == config.ty.ratio())
    });
    let mut inst = match config.length {
        _ if keeps_length => {
            let mut inst = target.build("PseudoVSETVLIX0X0", [unread(zero.into()), from_zero, ty]);
            inst.operands.push(RegOperand::read(target.reg_named("vl")).with(RegFlags::IMPLICIT).into());
            inst
        }
        Length::Constant(length) => target.build("PseudoVSETIVLI", [unread(zero.into()), Operand::number(length), ty]),
        Length::Maximum => target.build("PseudoVSETVLIX0", [unread(code.new_length_register().into()), from_zero, ty]),
        Length::Register(vreg, origin) => {
            code.declare(|function| function.constrain(vreg, target.class_named("gprnox0")));
            let holder = holder_at(code, position, vreg, origin);
            target.build("PseudoVSETVLI", [unread(zero.into()), RegOperand::read(holder).into(), ty])
        }
    };
    if let Some(next) = position.next {
        inst = inst.located_at(&code.function()[next]);
    }
    code.insert(position, inst)
}

/// A register that still has at `position` the value that `vreg` got at `origin`.
fn holder_at(code: &mut Code, position: Position, vreg: VReg, origin: Option<Origin>) -> VReg {
    let (Some(origin), function) = (origin, code.function()) else { return vreg };
    let next = position.next.into_iter().flat_map(|id| [id].into_iter().chain(function.following(id)));
    let present = match next.into_iter().find(|&id| !function[id].is_debug()) {
        Some(id) => code.origin_at(vreg, id),
        None => code.origin_at_end(vreg, position.block),
    };
    if present == Some(origin) || (present.is_none() && function.only_def(vreg).map(Origin::Inst) == Some(origin)) {
        return vreg;
    }
    let place = match origin {
        Origin::Inst(def) => function.after(def),
        Origin::Merge(block) => function.after_phis_and_labels(block),
    };
    let holder = code.new_length_register();
    code.insert(place, Inst::copy(&code.function().target, RegOperand::write(holder), RegOperand::read(vreg)));
    holder
}

/// A load that may stop early leaves the length that it reached in `$vl`, from where its second result is now read.
pub fn reads_of_new_lengths(code: &mut Code, context: &mut Context) -> Progress {
    let (function, target) = (code.function(), code.function().target.clone());
    let loads: Vec<_> = function.all_insts().filter(|&id| pseudo::shortens_length(&target, &function[id])).collect();
    for id in loads {
        let reached = *code.function()[id].reg(1);
        code.edit(id, reached.reg.virt(), |inst| {
            inst.reg_mut(1).reg = target.reg_named("x0").into();
            inst.add_def(&target, target.reg_named("vl"));
        });
        if !reached.is_dead() {
            let read =
                target.build("PseudoReadVL", [RegOperand::write(reached.reg).into()]).located_at(&code.function()[id]);
            let read = code.insert(code.function().after(id), read);
            context.decide(read, || Configuring::LengthRead { reg: reached.reg, load: id })?;
        }
    }
    Ok(())
}
