//! RISC-V's moves, extensions and stack accesses, for the checker.

use lanescope_machine::semantics::{Meaning, Unfolded, with_swapped};
use lanescope_machine::{Named, Semantics};
use lanescope_mir::{Inst, Operand, RegOperand};
use lanescope_target::{OpcodeFlags, Target};

fn is_zero(target: &Target, inst: &Inst, index: usize) -> bool {
    inst.reg_at(index).and_then(|source| source.reg.phys()).is_some_and(|reg| &target.register_names[reg] == "x0")
}

impl Semantics for super::RiscV {
    fn meaning(&self, target: &Target, inst: &Inst) -> Option<Meaning> {
        let first = inst.reg_at(1)?;
        let repeats = || first.reg.is_phys() && inst.reg_at(2).is_some_and(|second| second.reg == first.reg);
        match (target.name_of(inst), inst.imm_at(2)) {
            ("ADDI", Some(value)) if is_zero(target, inst, 1) => Some(Meaning::Constant(value)),
            ("ADDI", Some(0)) => Some(Meaning::Move(1)),
            ("FSGNJ_H" | "FSGNJ_S" | "FSGNJ_D", _) if repeats() => Some(Meaning::Move(1)),
            ("VMV1R_V" | "VMV2R_V" | "VMV4R_V" | "VMV8R_V", _) => Some(Meaning::Move(1)),
            // The spiller folds each of these with a reload, into a narrow load.
            ("ADDIW", Some(0)) => Some(Meaning::sign_extension(1, 32)),
            ("ANDI", Some(255)) => Some(Meaning::zero_extension(1, 8)),
            ("SEXT_B", _) => Some(Meaning::sign_extension(1, 8)),
            ("SEXT_H", _) => Some(Meaning::sign_extension(1, 16)),
            ("ZEXT_H_RV32" | "ZEXT_H_RV64", _) => Some(Meaning::zero_extension(1, 16)),
            ("ADD_UW", _) if is_zero(target, inst, 2) => Some(Meaning::zero_extension(1, 32)),
            _ => None,
        }
    }

    fn unfolded(&self, target: &Target, inst: &Inst) -> Option<Unfolded> {
        let name = target.name_of(inst);
        let bits = match name {
            "LB" | "LBU" | "SB" => 8,
            "LH" | "LHU" | "SH" | "FLH" | "FSH" => 16,
            "LW" | "LWU" | "SW" | "FLW" | "FSW" => 32,
            "LD" | "SD" | "FLD" | "FSD" => 64,
            _ => return None,
        };
        Some(Unfolded::plain(target, *inst.reg_at(0)?, bits, !name.ends_with('U'), inst.imm_at(2)?))
    }

    fn restatements(&self, target: &Target, inst: &Inst) -> Vec<Inst> {
        let name = target.name_of(inst);
        if matches!(name, "BEQ" | "BNE") {
            return vec![with_swapped(inst, 0, 1)];
        }
        // A widening instruction that is tied to its wide source equals the untied one with no passthru.
        let untied = name.strip_suffix("_TIED").and_then(|name| target.opcode_names.find(name));
        let untied = untied.filter(|_| inst.has(OpcodeFlags::CONVERTIBLE_TO_THREE_ADDRESS)).and_then(|opcode| {
            let passthru = RegOperand::read(inst.reg_at(0)?.reg).with(lanescope_mir::RegFlags::UNDEF);
            let mut operands: Vec<Operand> = inst.operands.to_vec();
            operands.insert(1, passthru.into());
            let tail_is_agnostic = inst.imm_at(inst.explicit_operand_count() - 1)? & 1 != 0;
            tail_is_agnostic.then(|| Inst::new(target, opcode, operands))
        });
        untied.into_iter().collect()
    }
}
