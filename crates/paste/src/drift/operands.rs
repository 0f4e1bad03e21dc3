//! Operands that LLVM 22's descriptor has and another release's lacks, or the other way round.

use lanescope_mir::{Operand, Reg, RegFlags, RegOperand};
use lanescope_target::{Opcode, OpcodeFlags};

use super::{Site, riscv};
use crate::note::NoteKind;
use crate::text::regex;

/// How many explicit operands the instruction lacks. Negative if it has too many.
pub(super) fn shortfall(site: &Site) -> isize {
    let inst = site.inst();
    let found =
        inst.operands[..inst.explicit_operand_count()].iter().take_while(|operand| operand.mask().is_none()).count();
    let missing = site.function.target.opcode(inst.opcode()).operands.len() as isize - found as isize;
    if inst.has(OpcodeFlags::VARIADIC) { missing.max(0) } else { missing }
}

/// Says whether the operands fit in the end.
pub(super) fn repair(site: &mut Site) -> bool {
    if shortfall(site) != 0 {
        match &*site.function.target.name {
            "riscv" if site.name().starts_with("PseudoV") => riscv::add_operands(site, &site.name()),
            _ => repair_explicit(site),
        }
    }
    // LLVM lets surplus operands pass, unless they are registers.
    let inst = site.inst();
    let surplus =
        inst.operands[..inst.explicit_operand_count()].iter().rev().take(shortfall(site).min(0).unsigned_abs());
    let fits = shortfall(site) <= 0 && surplus.filter_map(Operand::reg).all(|operand| operand.reg == Reg::None);
    if fits && site.function.target.name == "riscv" && site.function.opcode_name(site.id).starts_with("PseudoV") {
        riscv::meet_constraints(site);
    }
    if fits {
        add_implicit(site);
    }
    fits
}

fn repair_explicit(site: &mut Site) {
    let (name, inst) = (site.name(), site.inst());
    let count = inst.explicit_operand_count();
    let gained_zero = regex!(
        r"^(ADJCALLSTACKDOWN\d*|FCVT_D_[HSW]\w*|FCVT_S_H\w*|V_[A-Z0-9_]+_[FIU]16(_gfx9)?_e64|BUFFER_WBL2|S_ENDPGM)$"
    );
    let gained_source = regex!(r"^(BS[FR]\d\dr[rm]|VCVT[BT][SD]H|\w+_MPPZZ?_[SD]|EXTRACT_ZPMXI\w+|INSERT_MXIPZ\w+)$");
    let what = match shortfall(site) {
        1 if inst.opcode() == Opcode::SUBREG_TO_REG && inst.reg_at(1).is_some() && inst.imm_at(2).is_some() => {
            site.edit(|inst| inst.insert_operand(1, Operand::number(0)));
            "has a leading 0"
        }
        1 if gained_zero.is_match(&name) => {
            site.edit(|inst| inst.insert_operand(count, Operand::number(0)));
            "has one more immediate, taken to be 0,"
        }
        1 if gained_source.is_match(&name) => match add_tied_source(site, false) {
            true => "has a tied source, taken to be undefined,",
            false => return,
        },
        -1 if name.contains("BUFFER_") && site.function.target.name == "amdgpu" => {
            // The last immediates were `cpol`, `tfe` and `swz`. With `tfe` set, it is now another opcode.
            let swizzle = (0..count).rfind(|&index| inst.imm_at(index).is_some());
            let Some(tfe) = swizzle.and_then(|index| index.checked_sub(1)).filter(|&tfe| inst.imm_at(tfe) == Some(0))
            else {
                return;
            };
            site.edit(|inst| inst.remove_operand(tfe));
            site.set_opcode(site.inst().opcode());
            "has no 'tfe' operand"
        }
        _ => return,
    };
    site.note(NoteKind::Repaired, format!("{name} {what} in LLVM 22"));
}

/// Adds the source that is tied to the first result, as one whose value does not matter. In SSA form it cannot be the
/// result itself: it is `$noreg` if the target `allows_none`, and else a register of its own.
pub(super) fn add_tied_source(site: &mut Site, allows_none: bool) -> bool {
    let info = site.function.target.opcode(site.inst().opcode());
    let index = info.operands.iter().position(|operand| operand.tied_to == Some(0));
    let (Some(index), Some(&result)) =
        (index.filter(|&index| index <= site.inst().explicit_operand_count()), site.inst().reg_at(0))
    else {
        return false;
    };
    let source = match result.reg {
        Reg::Virt(_) if site.function.properties.is_ssa && allows_none => RegOperand::read(Reg::None),
        Reg::Virt(vreg) if site.function.properties.is_ssa => {
            RegOperand::read(site.function.new_vreg_like(vreg)).with(RegFlags::UNDEF)
        }
        reg => RegOperand::read(reg).part(result.sub).with(RegFlags::UNDEF | (result.flags & RegFlags::RENAMABLE)),
    };
    site.edit(|inst| {
        // The parser has tied whatever stood in that place.
        inst.untie(0);
        inst.insert_operand(index, source.into());
    });
    site.set_opcode(site.inst().opcode());
    true
}

/// Such as `implicit $fpcr`. A call's implicit operands depend on its convention, and an optional def stands for one.
fn add_implicit(site: &mut Site) {
    let target = site.function.target.clone();
    let info = target.opcode(site.inst().opcode());
    let defs = info.implicit_defs.iter().filter(|_| !info.flags.contains(OpcodeFlags::HAS_OPTIONAL_DEF));
    let demanded =
        defs.map(|&reg| (reg, RegFlags::DEF)).chain(info.implicit_uses.iter().map(|&reg| (reg, RegFlags::empty())));
    for (position, (reg, access)) in demanded.enumerate().filter(|_| !info.flags.contains(OpcodeFlags::CALL)) {
        let is_it = |operand: &RegOperand| {
            operand.flags & RegFlags::DEF == access
                && operand.reg.phys().is_some_and(|found| target.includes(reg, found))
        };
        if !site.inst().regs().any(is_it) {
            let operand = RegOperand::read(reg).with(RegFlags::IMPLICIT | access);
            site.edit(|inst| {
                inst.insert_operand(inst.operands.len().min(inst.explicit_operand_count() + position), operand.into())
            });
            let word = if access.is_empty() { "implicit" } else { "implicit-def" };
            let message = format!("'{word} {}' is added where LLVM 22 requires it", site.function.reg_text(reg));
            site.note(NoteKind::Repaired, message);
        }
    }
}
