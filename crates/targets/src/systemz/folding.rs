//! The reloads and stores that SystemZ folds into instructions. Matches `SystemZInstrInfo::foldMemoryOperandImpl`.

use lanescope_machine::Named;
use lanescope_machine::hooks::{Fold, MemoryFolding};
use lanescope_mir::{Function, Inst, InstFlags, MemoryFlags, Operand, Reg, RegFlags, RegOperand, StackRef};
use lanescope_target::Target;

use super::{SystemZ, memory_forms};

/// Bits of an opcode's target flags: a plain load or store with a base, a displacement and an index.
const SIMPLE_LOAD: u64 = 1 << 0;
const SIMPLE_STORE: u64 = 1 << 1;

impl MemoryFolding for SystemZ {
    fn fold_slot(&self, function: &mut Function, fold: Fold, slot: StackRef) -> Option<Vec<Inst>> {
        let (inst, target) = (&function[fold.id], &fold.machine.target);
        // Like LLVM, this asks in every case, which drops the kill flags of `$cc`.
        let keeps_flags = fold.context.is_live_at(target.reg_named("cc"), fold.id);
        let folded = match *fold.operands {
            [0, 1] if !keeps_flags => address_increment(target, inst, slot)?,
            [position] => with_immediate(target, inst, slot)
                .or_else(|| across_register_files(target, inst, position, slot))
                .or_else(|| memory_to_memory(function, inst, position, slot))
                .or_else(|| memory_forms::fold(function, fold, position, slot))?,
            _ => return None,
        };
        Some(vec![folded.located_at(&function[fold.id])])
    }
}

fn on_slot(target: &Target, opcode: &str, slot: StackRef, immediate: i64) -> Inst {
    target.build(opcode, [Operand::Stack(slot), Operand::Imm(0), Operand::Imm(immediate)])
}

/// Marks the condition code that `new` writes as dead, unless `old` wrote one that is read.
pub(super) fn inherit_dead_condition(target: &Target, old: &Inst, new: &mut Inst) {
    let cc = target.reg_named("cc");
    let is_read = old.defs().any(|def| def.is(cc) && !def.is_dead());
    new.set_flags(RegFlags::DEAD, !is_read, |operand| operand.is_def() && operand.is(cc));
}

/// `LA` of a register to itself adds a constant to it.
fn address_increment(target: &Target, inst: &Inst, slot: StackRef) -> Option<Inst> {
    if !matches!(target.name_of(inst), "LA" | "LAY") || inst.reg_at(3)?.reg != Reg::None {
        return None;
    }
    let mut folded = on_slot(target, "AGSI", slot, i8::try_from(inst.imm_at(2)?).ok()?.into());
    inherit_dead_condition(target, inst, &mut folded);
    Some(folded)
}

/// An addition, a move or a comparison of a constant, if that is small enough for the form that works on memory.
fn with_immediate(target: &Target, inst: &Inst, slot: StackRef) -> Option<Inst> {
    let value = inst.imm_at(inst.explicit_operand_count().checked_sub(1)?)?;
    let byte = |value: i64| i8::try_from(value).ok().map(i64::from);
    let halfword = || u16::try_from(value).ok().map(i64::from);
    let (opcode, immediate) = match target.name_of(inst) {
        "AHI" => ("ASI", byte(value)?),
        "AGHI" => ("AGSI", byte(value)?),
        "ALFI" => ("ALSI", byte((value as i32).into())?),
        "ALGFI" => ("ALGSI", byte(value)?),
        "SLFI" => ("ALSI", byte((value.wrapping_neg() as i32).into())?),
        "SLGFI" => ("ALGSI", byte(value.wrapping_neg())?),
        "LHI" | "LHIMux" => ("MVHI", value),
        "LGHI" => ("MVGHI", value),
        "CHI" | "CHIMux" => ("CHSI", value),
        "CGHI" => ("CGHSI", value),
        "CLFI" | "CLFIMux" => ("CLFHSI", halfword()?),
        "CLGFI" => ("CLGHSI", halfword()?),
        _ => return None,
    };
    let mut folded = on_slot(target, opcode, slot, immediate);
    if opcode.starts_with('A') {
        inherit_dead_condition(target, inst, &mut folded);
        folded.flags = inst.flags & InstFlags::NO_SIGNED_WRAP;
    }
    Some(folded)
}

/// A move between a general and a floating-point register becomes a store or a load of its other register.
fn across_register_files(target: &Target, inst: &Inst, position: usize, slot: StackRef) -> Option<Inst> {
    let opcode = match (target.name_of(inst), position) {
        ("LDGR", 0) => "STG",
        ("LGDR", 0) => "STD",
        ("LDGR", 1) => "LD",
        ("LGDR", 1) => "LG",
        _ => return None,
    };
    let other = inst.operands[1 - position].clone();
    Some(target.build(opcode, [other, Operand::Stack(slot), Operand::Imm(0), RegOperand::read(Reg::None).into()]))
}

/// A plain load of the register, or a store of it, becomes `MVC`. That copies byte by byte, so the access must allow it.
fn memory_to_memory(function: &Function, inst: &Inst, position: usize, slot: StackRef) -> Option<Inst> {
    let (target, size) = (&function.target, function.frame[slot].size);
    let kind = target.opcode(inst.opcode()).target_flags & (SIMPLE_LOAD | SIMPLE_STORE);
    let [access] = &inst.memory[..] else { return None };
    // A pointer has eight bytes.
    let bytes = access.size().or(access.ty.map(|_| 8));
    if position != 0 || kind == 0 || bytes != Some(size) {
        return None;
    }
    let displacement = inst.imm_at(2).filter(|displacement| (0..1 << 12).contains(displacement))?;
    if access.flags.contains(MemoryFlags::VOLATILE) || access.ordering.is_some() || inst.reg_at(3)?.reg != Reg::None {
        return None;
    }
    let elsewhere = [inst.operands[1].clone(), Operand::Imm(displacement)];
    let in_slot = [Operand::Stack(slot), Operand::Imm(0)];
    let (to, from) = if kind == SIMPLE_LOAD { (in_slot, elsewhere) } else { (elsewhere, in_slot) };
    Some(target.build("MVC", to.into_iter().chain([Operand::Imm(size as i64)]).chain(from)))
}
