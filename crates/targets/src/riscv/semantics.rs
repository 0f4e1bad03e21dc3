//! RISC-V's moves, extensions and stack accesses, for the checker.

use lanescope_machine::semantics::{
    Address, Arithmetic, Meaning, StackRules, Sum, Temporary, Unfolded, are_one_register, part_of, with_swapped,
};
use lanescope_machine::{Named, Semantics};
use lanescope_mir::{Function, Inst, InstId, RegFlags, RegOperand};
use lanescope_target::{OpcodeFlags, PhysReg, Target};

fn is_zero(target: &Target, inst: &Inst, index: usize) -> bool {
    inst.reg_at(index).and_then(|source| source.reg.phys()).is_some_and(|reg| &target.register_names[reg] == "x0")
}

/// Once `vsetvli`s are inserted, it is `vtype` that gives the width of an element, and no longer the operand.
fn states_element_width(target: &Target, inst: &Inst) -> bool {
    let vtype = target.reg_named("vtype");
    !inst.uses().any(|source| source.is(vtype))
}

fn bits_accessed(name: &str) -> Option<u32> {
    match name {
        "LB" | "LBU" | "SB" => Some(8),
        "LH" | "LHU" | "SH" | "FLH" | "FSH" => Some(16),
        "LW" | "LWU" | "SW" | "FLW" | "FSW" => Some(32),
        "LD" | "SD" | "FLD" | "FSD" => Some(64),
        _ => None,
    }
}

/// A widening instruction that is tied to its wide source equals the untied one with no passthru.
fn untied(target: &Target, inst: &Inst) -> Option<Inst> {
    let opcode = target.opcode_names.find(target.name_of(inst).strip_suffix("_TIED")?)?;
    let tail_is_agnostic = inst.imm_at(inst.explicit_operand_count() - 1)? & 1 != 0;
    if !tail_is_agnostic || !inst.has(OpcodeFlags::CONVERTIBLE_TO_THREE_ADDRESS) {
        return None;
    }
    let mut operands = inst.operands.clone();
    operands.insert(1, RegOperand::read(inst.reg_at(0)?.reg).with(RegFlags::UNDEF).into());
    Some(Inst::new(target, opcode, operands))
}

impl Semantics for super::RiscV {
    fn pass_prefixes(&self) -> &'static [&'static str] {
        &["risc"]
    }

    fn own_proof(&self, before: &Function, after: &Function) -> Option<Result<(), (Option<InstId>, String)>> {
        super::vector_config_proof::check(before, after)
    }

    fn followed_passes(&self) -> &'static [&'static str] {
        &["riscv-dead-defs", "riscv-post-ra-expand-pseudo", "riscv-make-compressible"]
    }

    fn meaning(&self, target: &Target, inst: &Inst) -> Option<Meaning> {
        match (target.name_of(inst), inst.imm_at(2)) {
            ("ADDI", Some(value)) if is_zero(target, inst, 1) => Some(Meaning::Constant(value)),
            ("ADDI", Some(0)) if inst.reg_at(1).is_some() => Some(Meaning::Move(1)),
            ("LUI", _) => Some(Meaning::Constant(i64::from((inst.imm_at(1)? << 12) as i32))),
            ("FMV_D_X" | "FMV_X_D" | "FMV_W_X", _) => Some(Meaning::Move(1)),
            ("FMV_X_W", _) => Some(Meaning::sign_extension(1, 32)),
            ("FSGNJ_H" | "FSGNJ_S" | "FSGNJ_D", _) if are_one_register(inst, 1, 2) => Some(Meaning::Move(1)),
            ("VMV1R_V" | "VMV2R_V" | "VMV4R_V" | "VMV8R_V", _) => Some(Meaning::Move(1)),
            // The spiller folds each of these with a reload, into a narrow load.
            ("ADDIW", Some(0)) => Some(Meaning::sign_extension(1, 32)),
            ("ANDI", Some(255)) => Some(Meaning::zero_extension(1, 8)),
            ("SEXT_B", _) => Some(Meaning::sign_extension(1, 8)),
            ("SEXT_H", _) => Some(Meaning::sign_extension(1, 16)),
            ("ZEXT_H_RV32" | "ZEXT_H_RV64", _) => Some(Meaning::zero_extension(1, 16)),
            ("ADD_UW", _) if is_zero(target, inst, 2) => Some(Meaning::zero_extension(1, 32)),
            ("PseudoVMV_X_S", Some(log_width @ 3..=6)) if states_element_width(target, inst) => {
                Some(Meaning::sign_extension(1, 1 << log_width))
            }
            ("PseudoVFMV_FPR16_S", Some(4)) | ("PseudoVFMV_FPR32_S", Some(5)) | ("PseudoVFMV_FPR64_S", Some(6)) => {
                states_element_width(target, inst).then_some(Meaning::Move(1))
            }
            _ => None,
        }
    }

    fn arithmetic(&self, target: &Target, inst: &Inst) -> Option<Arithmetic> {
        let scaled = |factor| Sum::of(inst, [(1, factor), (2, 1)]);
        let sum = match target.name_of(inst) {
            "ADD" | "ADDI" => scaled(1),
            "SH1ADD" => scaled(2),
            "SH2ADD" => scaled(4),
            "SH3ADD" => scaled(8),
            "SUB" => Sum::of(inst, [(1, 1), (2, -1)]),
            "SLLI" => Sum::of(inst, [(1, 1_i64.checked_shl(inst.imm_at(2)?.try_into().ok()?)?)]),
            "PseudoReadVLENB" => Some(Sum { scalable: 8, ..Sum::default() }),
            "ANDI" => return Some(Arithmetic::Masked { source: 1, keep: inst.imm_at(2)?, flip: 0 }),
            "MUL" => return Some(Arithmetic::Product(1, 2)),
            _ => None,
        };
        sum.map(Arithmetic::Sum)
    }

    fn normal_form(&self, target: &Target, inst: &Inst, _: &mut Temporary) -> Option<Vec<Inst>> {
        let ("PseudoMovAddr", [result, high, low, ..]) = (target.name_of(inst), &*inst.operands) else { return None };
        let upper = RegOperand::read(result.reg()?.reg).into();
        Some(vec![
            part_of(target, inst, "LUI", [result.clone(), high.clone()])?,
            part_of(target, inst, "ADDI", [result.clone(), upper, low.clone()])?,
        ])
    }

    fn simplifies_after_forwarding(&self) -> bool {
        true
    }

    fn address(&self, target: &Target, inst: &Inst) -> Option<Address> {
        let name = target.name_of(inst);
        let is_contiguous = |start| {
            name.strip_prefix(start).is_some_and(|rest| rest.starts_with(char::is_numeric) && !rest.contains("FF"))
        };
        if is_contiguous("PseudoVLE") || is_contiguous("PseudoVSE") {
            let base = if inst.may_load() { 2 } else { 1 };
            return Some(Address { operands: base..base + 1, sum: Sum::of(inst, [(base, 1)])? });
        }
        bits_accessed(name)?;
        Address::with_offset(inst, 1, 2, 1)
    }

    fn unfolded(&self, target: &Target, inst: &Inst) -> Option<Unfolded> {
        let name = target.name_of(inst);
        Some(Unfolded::plain(target, *inst.reg_at(0)?, bits_accessed(name)?, !name.ends_with('U')))
    }

    fn is_big_endian(&self, target: &Target) -> bool {
        target.spec.triple.split('-').next().is_some_and(|arch| arch.ends_with("be"))
    }

    fn stack_rules(&self, target: &Target) -> Option<StackRules> {
        let alignment = match (target.has_feature("e"), target.has_feature("64bit")) {
            (true, false) => 4,
            (true, true) => 8,
            (false, _) => 16,
        };
        let least_vscale = if target.has_feature("zvl128b") { 2 } else { 1 };
        let pointer = target.reg_named("x2");
        Some(StackRules { pointer, return_address: 0, alignment, red_zone: 0, vscale: least_vscale..=1024 })
    }

    /// A narrow float fills the rest of its register with ones, which make it a NaN in every wider format.
    fn overwritten_with(&self, target: &Target, reg: PhysReg) -> Option<PhysReg> {
        let (number, format) = target.register_names[reg].strip_prefix('f')?.split_once('_')?;
        if format == "q" { None } else { target.register_names.find(&format!("f{number}_q")) }
    }

    fn restatements(&self, target: &Target, inst: &Inst) -> Vec<Inst> {
        if matches!(target.name_of(inst), "BEQ" | "BNE") {
            return vec![with_swapped(inst, 0, 1)];
        }
        untied(target, inst).into_iter().collect()
    }
}
