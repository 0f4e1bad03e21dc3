//! One instruction against its descriptor: the number of operands, their kinds, classes and ties.

use std::fmt::Display;

use lanescope_target::{Class, Opcode, OpcodeFlags, SubReg};

use super::require;
use crate::{Function, Inst, InstId, Operand, Reg, RegOperand, VRegKind};

type Checked = Result<(), String>;

pub(super) fn check(function: &Function, id: InstId) -> Checked {
    let (inst, name) = (&function[id], name_of(function, id));
    count(function, inst, &name)?;
    for index in 0..inst.operands.len() {
        let checked = kind(function, inst, index).and_then(|()| register(function, inst, index));
        checked.map_err(|fault| format!("operand {index} of {name} {fault}"))?;
    }
    implicit_operands(function, inst, &name)?;
    shape(function, inst, &name)
}

/// Like [`check`], whatever the registers are.
pub(super) fn check_form(function: &Function, id: InstId) -> Checked {
    let (inst, name) = (&function[id], name_of(function, id));
    count(function, inst, &name)?;
    for index in 0..inst.operands.len() {
        kind(function, inst, index).map_err(|fault| format!("operand {index} of {name} {fault}"))?;
    }
    shape(function, inst, &name)
}

/// It is looked up only for a message.
fn name_of(function: &Function, id: InstId) -> impl Display {
    std::fmt::from_fn(move |out| out.write_str(function.opcode_name(id)))
}

fn count(function: &Function, inst: &Inst, name: &dyn Display) -> Checked {
    let expected = function.target.opcode(inst.opcode()).operands.len();
    let is_explicit =
        |operand: &&Operand| operand.mask().is_none() && !operand.reg().is_some_and(RegOperand::is_implicit);
    let found = inst.operands.iter().take_while(is_explicit).count();
    require!(found >= expected, "{name} takes {expected} explicit operands, but has {found}");
    // LLVM tolerates a surplus `$noreg` or non-register operand.
    let surplus =
        inst.operands[expected..].iter().filter_map(Operand::reg).any(|reg| !reg.is_implicit() && reg.reg != Reg::None);
    require!(!surplus || inst.has(OpcodeFlags::VARIADIC), "{name} takes {expected} explicit operands, but has more");
    Ok(())
}

fn kind(function: &Function, inst: &Inst, index: usize) -> Checked {
    let info = function.target.opcode(inst.opcode());
    let operand = &inst.operands[index];
    if inst.is_sub_reg_index(index) && !operand.reg().is_some_and(RegOperand::is_implicit) {
        require!(
            operand.imm().is_some_and(|number| function.target.is_sub_reg_index(number)),
            "must be a subregister index"
        );
    }
    let Some(expected) = info.operands.get(index) else { return Ok(()) };
    let is_def = operand.reg().is_some_and(RegOperand::is_def);
    if index < info.defs && inst.opcode() != Opcode::PATCHPOINT {
        require!(is_def || (expected.optional_def && operand.reg().is_some()), "must be a register that it defines");
    } else if !(inst.has(OpcodeFlags::VARIADIC) && index + 1 == info.operands.len()) && info.defs <= index {
        let may_define = expected.optional_def || inst.has(OpcodeFlags::VARIADIC_OPERANDS_ARE_DEFS);
        require!(!is_def || may_define, "is a source, but is written as a def");
        require!(
            !expected.must_be_register() || operand.reg().is_some() || operand.stack().is_some(),
            "must be a register"
        );
        require!(!expected.must_be_immediate() || operand.reg().is_none(), "must not be a register");
    }
    if let Some(def) = expected.tied_to {
        require!(
            operand.reg().is_some_and(|reg| reg.tied == Some(def as u16)),
            "must be a register tied to operand {def}"
        );
    }
    Ok(())
}

fn register(function: &Function, inst: &Inst, index: usize) -> Checked {
    let Some(operand) = inst.reg_at(index) else { return Ok(()) };
    if inst.is_debug() {
        return Ok(());
    }
    let target = &function.target;
    let shown = || function.part_text(operand.reg, operand.sub);
    let class_name = |class: Class| &target.class_names[class];
    if let Some(def) = inst.tied_to(operand).filter(|def| operand.is_use() && def.reg.is_phys()) {
        let agrees = !operand.reg.is_phys() || def.reg == operand.reg;
        require!(agrees, "is tied to {}, but is {}", function.reg_text(def.reg), shown());
    }

    let demanded = if operand.is_implicit() { None } else { target.operand_class(inst.opcode(), index) };
    match operand.reg {
        Reg::None => {}
        Reg::Phys(reg) => {
            if let Some(demanded) = demanded {
                require!(
                    target.members(demanded).contains(reg),
                    "must be in class {}, and {} is not",
                    class_name(demanded),
                    shown()
                );
            }
        }
        Reg::Virt(vreg) => {
            let VRegKind::Class(class) = function[vreg].kind else {
                require!(function[vreg].ty.is_some(), "is the generic register {}, which needs a type", shown());
                require!(operand.sub.is_whole(), "is the generic register {}, which has no subregisters", shown());
                return Ok(());
            };
            let has = || class_name(class);
            require!(
                target.class(class).allocatable,
                "is {}, but class {} is not for virtual registers",
                shown(),
                has()
            );
            require!(
                target.sub_class_with(class, operand.sub) == Some(class),
                "is {}, but class {} lacks that subregister",
                shown(),
                has()
            );
            if let Some(demanded) = demanded {
                let fits = fits(function, class, operand.sub, demanded);
                require!(fits, "must be in class {}, but {} is in {}", class_name(demanded), shown(), has());
            }
        }
    }
    Ok(())
}

fn fits(function: &Function, class: Class, sub: SubReg, demanded: Class) -> bool {
    match sub {
        SubReg::WHOLE => function.target.is_sub_class(class, demanded),
        _ => function.target.matching_super_class(class, sub, demanded) == Some(class),
    }
}

/// A call's implicit operands depend on its calling convention, so there is nothing to hold them to.
fn implicit_operands(function: &Function, inst: &Inst, name: &dyn Display) -> Checked {
    let info = function.target.opcode(inst.opcode());
    let demanded =
        (info.implicit_defs.iter().map(|&reg| (reg, true))).chain(info.implicit_uses.iter().map(|&reg| (reg, false)));
    // On ARM an optional def stands in for the implicit one.
    let is_optional = |is_def: bool| inst.is_call() || (is_def && inst.has(OpcodeFlags::HAS_OPTIONAL_DEF));
    for (reg, is_def) in demanded.filter(|&(_, is_def)| !is_optional(is_def)) {
        // AMDGPU narrows `$vcc` to `$vcc_lo` in 32-lane code.
        let stands_for =
            |operand: &RegOperand| operand.reg.phys().is_some_and(|found| function.target.includes(reg, found));
        let present = inst.regs().any(|operand| operand.is_def() == is_def && stands_for(operand));
        require!(
            present,
            "{name} lacks its operand 'implicit{} {}'",
            if is_def { "-def" } else { "" },
            function.reg_text(reg)
        );
    }
    Ok(())
}

/// The operands of LLVM's own opcodes, which their descriptors leave open.
fn shape(function: &Function, inst: &Inst, name: &dyn Display) -> Checked {
    let count = inst.explicit_operand_count();
    let is_source = |index: usize| inst.reg_at(index).is_some_and(|reg| reg.is_use() && reg.reg != Reg::None);
    let defines = inst.reg_at(0).is_some_and(|reg| reg.reg != Reg::None);
    let defines_vreg = inst.reg_at(0).is_some_and(|reg| reg.reg.is_virt() && reg.sub.is_whole());
    match inst.opcode() {
        Opcode::COPY => require!(defines && inst.reg_at(1).is_some(), "COPY takes a register to a register"),
        Opcode::EXTRACT_SUBREG => require!(defines && is_source(1), "{name} takes a register and an index"),
        Opcode::INSERT_SUBREG => {
            require!(defines && is_source(1) && is_source(2), "{name} takes two registers and an index")
        }

        Opcode::REG_SEQUENCE => {
            let paired = count % 2 == 1 && (1..count).step_by(2).all(is_source);
            require!(defines_vreg && paired, "{name} defines a virtual register from pairs of a register and an index");
        }
        _ if inst.is_phi() => {
            let is_pair =
                |index| is_source(index) && inst.reg(index).reg.is_virt() && inst.operands[index + 1].block().is_some();
            let paired = count == inst.operands.len() && count % 2 == 1 && (1..count).step_by(2).all(is_pair);
            require!(
                defines_vreg && paired,
                "PHI defines a virtual register from pairs of a virtual register and a block"
            );
        }
        Opcode::INLINEASM | Opcode::INLINEASM_BR => {
            require!(inst.imm_at(1).is_some(), "{name} starts with its text and a number");
            for group in inst.asm_groups() {
                require!(group.end() <= inst.operands.len(), "{name} has fewer operands than its flag words count");
                let known = group.class().is_none_or(|class| class.index() < function.target.all_classes().len());
                require!(known, "operand {} of {name} names a register class that does not exist", group.first - 1);
            }
        }
        _ => {}
    }
    Ok(())
}
