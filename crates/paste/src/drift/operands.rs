//! Operands that LLVM 22's descriptor has and another release's lacks, or the other way round.

use lanescope_machine::repair::Repair;
use lanescope_mir::{Operand, Reg, RegFlags, RegOperand};
use lanescope_target::{Opcode, OpcodeFlags};
use lanescope_targets::hooks_for;

/// Says whether the operands fit in the end. `written_as` is the opcode in the text, if that was another.
pub(super) fn fit(repair: &mut Repair, written_as: Option<&str>) -> bool {
    let (hooks, inst) = (hooks_for(&repair.function.target), repair.inst());
    let missing = repair.missing_operands();
    if missing == 1 && inst.opcode() == Opcode::SUBREG_TO_REG && inst.reg_at(1).is_some() && inst.imm_at(2).is_some() {
        repair.edit(|inst| inst.insert_operand(1, Operand::number(0)));
        (repair.note)("SUBREG_TO_REG has a leading 0 in LLVM 22".to_owned());
    } else if missing == 1 && repair.name().starts_with("ADJCALLSTACKDOWN") {
        repair.add_zero();
    } else if missing != 0 {
        let name = repair.name();
        hooks.fit_operands(repair, written_as.unwrap_or(&name));
    }
    // LLVM lets surplus operands pass, unless they are registers.
    let (inst, missing) = (repair.inst(), repair.missing_operands());
    let surplus = inst.operands[..inst.explicit_operand_count()].iter().rev().take(missing.min(0).unsigned_abs());
    let fits = missing <= 0 && surplus.filter_map(Operand::reg).all(|operand| operand.reg == Reg::None);
    if fits {
        hooks.meet_constraints(repair);
        add_implicit(repair);
    }
    fits
}

/// Such as `implicit $fpcr`. A call's implicit operands depend on its convention, and an optional def stands for one.
fn add_implicit(repair: &mut Repair) {
    let target = repair.function.target.clone();
    let info = target.opcode(repair.inst().opcode());
    if info.flags.contains(OpcodeFlags::CALL) {
        return;
    }
    let defs = if info.flags.contains(OpcodeFlags::HAS_OPTIONAL_DEF) { &[] } else { &info.implicit_defs[..] };
    let uses = info.implicit_uses.iter().map(|&reg| (reg, RegFlags::empty()));
    for (position, (reg, access)) in defs.iter().map(|&reg| (reg, RegFlags::DEF)).chain(uses).enumerate() {
        let is_it = |operand: &RegOperand| {
            operand.flags & RegFlags::DEF == access
                && operand.reg.phys().is_some_and(|found| target.includes(reg, found))
        };
        if !repair.inst().regs().any(is_it) {
            let operand = RegOperand::read(reg).with(RegFlags::IMPLICIT | access);
            repair.edit(|inst| {
                inst.insert_operand(inst.operands.len().min(inst.explicit_operand_count() + position), operand.into())
            });
            let word = if access.is_empty() { "implicit" } else { "implicit-def" };
            let message = format!("'{word} {}' is added where LLVM 22 requires it", repair.function.reg_text(reg));
            (repair.note)(message);
        }
    }
}
