//! The reloads that RISC-V folds. Matches `RISCVInstrInfo::foldMemoryOperandImpl`.
//!
//! An instruction that takes only the low bits of a reloaded register becomes a narrower load from the slot.

use lanescope_machine::Named;
use lanescope_machine::Semantics;
use lanescope_machine::hooks::{Fold, MemoryFolding};
use lanescope_mir::{Function, Inst, Operand, RegOperand, StackRef};
use lanescope_target::Target;

use super::RiscV;

impl MemoryFolding for RiscV {
    fn fold_slot(&self, function: &mut Function, fold: Fold, slot: StackRef) -> Option<Vec<Inst>> {
        let (inst, target) = (&function[fold.id], &function.target);
        if fold.operands != [1] || self.is_big_endian(target) {
            return None;
        }
        let load = narrow_load(target, inst)?;
        let operands = [RegOperand::write(inst.reg(0).reg).into(), Operand::Stack(slot), Operand::Imm(0)];
        Some(vec![target.build(load, operands).located_at(inst)])
    }
}

fn narrow_load(target: &Target, inst: &Inst) -> Option<&'static str> {
    let name = target.name_of(inst);
    // A vector instruction has the logarithm of its element's width here.
    let element_bits = || 1_u32.checked_shl(inst.imm_at(2)?.try_into().ok()?);
    match name {
        "ADDIW" if inst.imm_at(2) == Some(0) => Some("LW"),
        "ADD_UW" if inst.reg_at(2)?.is(target.reg_named("x0")) => Some("LWU"),
        "ANDI" if inst.imm_at(2) == Some(255) => Some("LBU"),
        "SEXT_B" => Some("LB"),
        "SEXT_H" => Some("LH"),
        "ZEXT_H_RV32" | "ZEXT_H_RV64" => Some("LHU"),
        "PseudoVMV_X_S" => match element_bits()? {
            8 => Some("LB"),
            16 => Some("LH"),
            32 => Some("LW"),
            64 if target.has_feature("64bit") => Some("LD"),
            _ => None,
        },
        "PseudoVFMV_FPR16_S" | "PseudoVFMV_FPR32_S" | "PseudoVFMV_FPR64_S" => match element_bits()? {
            16 => Some("FLH"),
            32 => Some("FLW"),
            64 => Some("FLD"),
            _ => None,
        },
        _ => None,
    }
}
