//! Operands that LLVM 22's descriptor has and another release's lacks, or the other way round.

use lanescope_machine::Hooks;
use lanescope_machine::repair::Repair;
use lanescope_mir::{Inst, Operand, Reg, RegFlags, RegOperand};
use lanescope_target::{Opcode, OpcodeFlags, PhysReg, Target};

/// Says whether the operands fit in the end. `written_as` is the opcode in the text, if that was another.
pub(super) fn fit(repair: &mut Repair, hooks: &dyn Hooks, written_as: Option<&str>) -> bool {
    let fits = repair.missing_operands() == 0 || fit_count(repair, hooks, written_as);
    if fits {
        hooks.meet_constraints(repair);
        add_implicit(repair);
    }
    fits
}

fn fit_count(repair: &mut Repair, hooks: &dyn Hooks, written_as: Option<&str>) -> bool {
    let (inst, missing) = (repair.inst(), repair.missing_operands());
    if missing == 1 && inst.opcode() == Opcode::SUBREG_TO_REG && inst.reg_at(1).is_some() && inst.imm_at(2).is_some() {
        repair.edit(|inst| inst.insert_operand(1, Operand::number(0)));
        (repair.note)("SUBREG_TO_REG has a leading 0 in LLVM 22".to_owned());
    } else if missing == 1 && repair.name().starts_with("ADJCALLSTACKDOWN") {
        repair.add_zero();
    } else {
        let name = repair.name();
        hooks.fit_operands(repair, written_as.unwrap_or(&name));
    }
    // LLVM lets surplus operands pass, unless they are registers.
    let (inst, missing) = (repair.inst(), repair.missing_operands());
    let surplus = inst.operands[..inst.explicit_operand_count()].iter().rev().take(missing.min(0).unsigned_abs());
    missing <= 0 && surplus.filter_map(Operand::reg).all(|operand| operand.reg == Reg::None)
}

/// Such as `implicit $fpcr`.
fn add_implicit(repair: &mut Repair) {
    while let Some((position, (reg, access))) = first_missing_implicit(&repair.function.target, repair.inst()) {
        let operand = RegOperand::read(reg).with(RegFlags::IMPLICIT | access);
        repair.edit(|inst| {
            inst.insert_operand(inst.operands.len().min(inst.explicit_operand_count() + position), operand.into())
        });
        let word = if access.is_empty() { "implicit" } else { "implicit-def" };
        let message = format!("'{word} {}' is added where LLVM 22 requires it", repair.function.reg_text(reg));
        (repair.note)(message);
    }
}

/// A call's implicit operands depend on its convention, and an optional def stands for one.
fn first_missing_implicit(target: &Target, inst: &Inst) -> Option<(usize, (PhysReg, RegFlags))> {
    let info = target.opcode(inst.opcode());
    if info.flags.contains(OpcodeFlags::CALL) {
        return None;
    }
    let defs = if info.flags.contains(OpcodeFlags::HAS_OPTIONAL_DEF) { &[] } else { &info.implicit_defs[..] };
    let uses = info.implicit_uses.iter().map(|&reg| (reg, RegFlags::empty()));
    defs.iter().map(|&reg| (reg, RegFlags::DEF)).chain(uses).enumerate().find(|&(_, (reg, access))| {
        let is_it = |operand: &RegOperand| {
            operand.flags & RegFlags::DEF == access
                && operand.reg.phys().is_some_and(|found| target.includes(reg, found))
        };
        !inst.regs().any(is_it)
    })
}
