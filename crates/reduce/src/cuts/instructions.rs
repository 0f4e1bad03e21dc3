//! Cuts of instructions and operands.

use lanescope_machine::Machine;
use lanescope_mir::{Function, Inst, InstFlags, InstId, Reg, RegFlags, RegOperand, VReg};
use lanescope_target::Opcode;

pub fn replace_by_implicit_defs(function: &mut Function, machine: &Machine, id: InstId) {
    let is_read = |def: &&RegOperand| match def.reg {
        Reg::Virt(vreg) => function.users(vreg).any(|user| user != id),
        Reg::Phys(reg) => !def.is_dead() && !machine.is_reserved(reg),
        Reg::None => false,
    };
    let stand_in = |def: &RegOperand| RegOperand::write(def.reg).part(def.sub).with(def.flags & RegFlags::UNDEF);
    let stand_ins: Vec<_> = function[id].defs().filter(is_read).map(stand_in).collect();
    let position =
        if function[id].is_phi() { function.after_phis_and_labels(function.block_of(id)) } else { function.after(id) };
    function.remove(id);
    for def in stand_ins {
        function.insert(position, Inst::new(&function.target, Opcode::IMPLICIT_DEF, [def.into()]));
    }
}

/// Does nothing where that would plainly leave a reader without a def.
pub fn delete(function: &mut Function, machine: &Machine, id: InstId) {
    let inst = function[id].clone();
    let is_needed = |def: &RegOperand| match def.reg {
        Reg::Virt(vreg) => !inst.access(vreg).reads && may_be_read_next(function, id, vreg),
        Reg::Phys(reg) => !def.is_dead() && !machine.is_reserved(reg) && is_read(function, id, def),
        Reg::None => false,
    };
    if inst.defs().any(is_needed) {
        return;
    }
    for vreg in inst.defs().filter_map(|def| def.reg.virt()).filter(|&vreg| !inst.access(vreg).reads) {
        if let Some(next) = next_mention(function, id, vreg) {
            let is_partial_def = |def: &RegOperand| def.is_def() && def.is(vreg) && def.sub.is_part();
            function.edit(next, |next| next.set_flags(RegFlags::UNDEF, true, is_partial_def));
        }
    }
    function.remove(id);
}

fn next_mention(function: &Function, id: InstId, vreg: VReg) -> Option<InstId> {
    if function.users(vreg).all(|user| user == id) {
        return None;
    }
    function.following(id).find(|&next| function[next].regs().any(|operand| operand.is(vreg)))
}

/// A def of a part does not count, since it can be marked `undef`.
fn may_be_read_next(function: &Function, id: InstId, vreg: VReg) -> bool {
    match next_mention(function, id, vreg) {
        Some(next) => function[next].uses().any(|source| source.is(vreg) && source.reads()),
        None => {
            function[function.block_of(id)].successors().len() > 0
                && function.users(vreg).any(|user| function[user].access(vreg).reads)
        }
    }
}

/// The virtual register to which the instruction gives a whole new value, if that is its first operand.
pub fn result(inst: &Inst) -> Option<VReg> {
    inst.reg_at(0).filter(|first| first.is_def() && !first.reads())?.reg.virt()
}

pub fn reuse_source(function: &mut Function, id: InstId) {
    let sources = function[id].uses().filter(|source| source.reads());
    let fitting = sources.filter_map(|source| source.reg.virt()).find(|&source| can_stand_for(function, source, id));
    if let Some(source) = fitting {
        reuse(function, id, source);
    }
}

pub fn reuse_earliest(function: &mut Function, id: InstId) {
    let earlier =
        function.all_insts().take_while(|&other| other != id).filter(|&other| !function[other].is_implicit_def());
    let earliest = earlier.filter_map(|other| result(&function[other])).find(|&vreg| can_stand_for(function, vreg, id));
    if let Some(earliest) = earliest {
        reuse(function, id, earliest);
    }
}

fn can_stand_for(function: &Function, vreg: VReg, id: InstId) -> bool {
    let Some(replaced) = result(&function[id]).filter(|&replaced| replaced != vreg) else { return false };
    // No allocation would be right for an instruction that needs the two apart.
    let needs_them_apart = |user: InstId| {
        let inst = &function[user];
        let virtual_defs = inst.defs().filter(|def| def.reg.is_virt()).count();
        user != id
            && inst.regs().any(|operand| operand.is(vreg))
            && (virtual_defs > 1 || inst.defs().any(RegOperand::is_early_clobber))
    };
    if function.users(replaced).any(needs_them_apart) {
        return false;
    }
    match (function[vreg].class(), function[replaced].class()) {
        (Some(own), Some(needed)) => function.target.common_sub_class(own, needed).is_some(),
        _ => function[vreg].ty == function[replaced].ty && function[vreg].kind == function[replaced].kind,
    }
}

/// Removes the instruction, and puts `vreg` wherever its result stood.
fn reuse(function: &mut Function, id: InstId, vreg: VReg) {
    let Some(replaced) = result(&function[id]) else { return };
    function.remove(id);
    if let (Some(_), Some(needed)) = (function[vreg].class(), function[replaced].class()) {
        function.constrain(vreg, needed);
    }
    let renamed: Vec<_> = function.users(replaced).collect();
    function.edit_operands_of(replaced, |_, operand| operand.reg = vreg.into());
    // A copy of a register to itself has faults of its own, to which the search must not stray.
    for id in renamed {
        let inst = &function[id];
        if inst.is_copy() && (inst.reg(0).reg, inst.reg(0).sub) == (inst.reg(1).reg, inst.reg(1).sub) {
            function.remove(id);
        }
    }
    function.edit_operands_of(vreg, |_, operand| operand.flags.remove(RegFlags::KILL | RegFlags::DEAD));
}

pub fn forward_copy(function: &mut Function, id: InstId) {
    let (Some(to), Some(from)) = (function[id].reg(0).reg.virt(), function[id].reg(1).reg.virt()) else { return };
    if function.only_def(to).is_some() && function.only_def(from).is_some() && function[to].kind == function[from].kind
    {
        reuse(function, id, from);
    }
}

pub fn drop_implicit_def(function: &mut Function, id: InstId) {
    let only = function[id].reg(0).reg.virt().filter(|&vreg| function.only_def(vreg).is_some());
    function.remove(id);
    if let Some(vreg) = only {
        function.edit_operands_of(vreg, |_, source| source.flags = (source.flags | RegFlags::UNDEF) - RegFlags::KILL);
    }
}

pub fn drop_extras(function: &mut Function, id: InstId) {
    let info = function.target.opcode(function[id].opcode());
    let is_demanded = |reg| info.implicit_defs.contains(&reg) || info.implicit_uses.contains(&reg);
    let extras: Vec<_> = (function[id].indexed_regs().rev())
        .filter(|(_, operand)| operand.is_implicit() && !operand.reg.phys().is_some_and(is_demanded))
        .map(|(index, _)| index)
        .collect();
    function.edit(id, |edited| {
        edited.annotations.clear();
        for index in extras {
            edited.remove_operand(index);
        }
    });
}

pub fn unbundle(function: &mut Function, header: InstId) {
    for member in function.bundle(header).skip(1).collect::<Vec<_>>() {
        function.edit(member, |member| {
            member.flags.remove(InstFlags::BUNDLED);
            member.set_flags(RegFlags::INTERNAL, false, |_| true);
        });
    }
    function.remove(header);
}

/// Whether the instruction is the header of a bundle, or a member whose results a header repeats.
pub fn is_bound_to_header(function: &Function, id: InstId) -> bool {
    let header = function.bundle_head(id);
    function[header].opcode() == Opcode::BUNDLE && (id == header || function[id].defs().next().is_some())
}

pub fn is_spill(function: &Function, inst: &Inst) -> bool {
    let is_slot = |object| function.frame.get(object).is_some_and(|object| object.is_spill_slot());
    !inst.is_call() && inst.operands.iter().filter_map(|operand| operand.stack()).any(is_slot)
}

/// Whether nothing reads what `id` writes. For a slot, that means nothing anywhere.
pub fn is_unused(function: &Function, id: InstId) -> bool {
    let inst = &function[id];
    let is_reloaded = |slot| {
        function.all_insts().any(|other| {
            function[other].may_load() && function[other].operands.iter().any(|operand| operand.stack() == Some(slot))
        })
    };
    let feeds_reload = inst.may_store() && inst.operands.iter().filter_map(|operand| operand.stack()).any(is_reloaded);
    !(feeds_reload || inst.defs().any(|def| is_read(function, id, def)))
}

/// A physical register that reaches the end of its block counts as read if anything anywhere reads it.
fn is_read(function: &Function, id: InstId, def: &RegOperand) -> bool {
    let target = &function.target;
    match def.reg {
        Reg::Virt(vreg) => function.uses_of(vreg).any(|(user, _, source)| user != id && !source.is_undef()),
        Reg::Phys(reg) => {
            let reads = |other: InstId| {
                function[other]
                    .uses()
                    .any(|source| !source.is_undef() && source.reg.phys().is_some_and(|read| target.overlap(read, reg)))
            };
            let replaces = |other: InstId| {
                function[other].defs().any(|def| {
                    !def.is_implicit() && def.reg.phys().is_some_and(|written| target.includes(written, reg))
                })
            };
            match function.following(id).find(|&other| reads(other) || replaces(other)) {
                Some(other) => reads(other),
                None => function[function.block_of(id)].successors().len() > 0 && function.all_insts().any(reads),
            }
        }
        Reg::None => false,
    }
}
