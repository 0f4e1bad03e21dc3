//! X86's moves, zeroing writes, memory operands and sums, for the checker.

use lanescope_machine::semantics::{Meaning, Unfolded, Zeroing};
use lanescope_machine::{Named, Semantics};
use lanescope_mir::{BlockId, Inst, Operand, Reg, RegOperand};
use lanescope_target::{OpcodeFlags, PhysReg, Target};

/// Base, scale, index, displacement and segment.
const ADDRESS_OPERANDS: usize = 5;

/// Loads into half of a vector, and the merges of two registers that they stand for.
const HALF_LOADS: [(&str, &str); 3] = [("MOVLPDrm", "MOVSDrr"), ("MOVHPDrm", "UNPCKLPDrr"), ("MOVHPSrm", "MOVLHPSrr")];

/// The name without what tells its SSE, AVX and AVX-512 encodings apart: `MOVSSrm` for `VMOVSSZrm_alt`.
fn legacy_name(name: &str) -> String {
    let name = name.trim_end_matches("_alt").trim_end_matches("_NOREX").trim_end_matches("_REV");
    let name = name.strip_prefix('V').filter(|rest| rest.starts_with("MOV")).unwrap_or(name);
    name.replace("Zr", "r").replace("Zm", "m")
}

/// How many bits a scalar load or store moves. A load into a wider register clears the rest.
fn scalar_access(name: &str) -> Option<u32> {
    match &*legacy_name(name) {
        "MOVSSrm" | "MOVSSmr" | "MOVDI2PDIrm" | "MOVPDI2DImr" => Some(32),
        "MOVSDrm" | "MOVSDmr" | "MOVQI2PQIrm" | "MOVPQI2QImr" | "MOV64toPQIrm" | "MOVPQIto64mr" => Some(64),
        _ => None,
    }
}

fn address_position(inst: &Inst) -> Option<usize> {
    inst.operands.windows(ADDRESS_OPERANDS).position(|address| {
        (address[0].reg().is_some_and(RegOperand::is_use) || address[0].stack().is_some())
            && matches!(address[1].imm(), Some(1 | 2 | 4 | 8))
            && address[2].reg().is_some()
            && address[3].reg().is_none()
            && address[4].reg().is_some()
    })
}

/// The operands `base, scale, index, displacement` of the `LEA` that gives the same low bits as `inst`.
fn as_address(name: &str, inst: &Inst) -> Option<[Operand; 4]> {
    let name = name.trim_end_matches("_DB");
    let form = name.get(3..)?.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let operand = |index: usize| inst.operands.get(index).cloned();
    let (none, number) = (|| Operand::from(RegOperand::read(Reg::None)), Operand::number);
    let displaced = |by| Some([operand(1)?, number(1), none(), by]);
    match (&name[..3], form) {
        ("LEA", "r" | "_32r") => Some([operand(1)?, operand(2)?, operand(3)?, operand(4)?]),
        ("INC", "r") => displaced(number(1)),
        ("DEC", "r") => displaced(number(-1)),
        ("ADD", "ri" | "ri8" | "ri32") => displaced(operand(2)?),
        ("SUB", "ri" | "ri8" | "ri32") => displaced(number(inst.imm_at(2)?.checked_neg()?)),
        ("ADD", "rr") => Some([operand(1)?, number(1), operand(2)?, number(0)]),
        ("SHL", "ri") => {
            let count = inst.imm_at(2).filter(|count| (1..=3).contains(count))?;
            Some([none(), number(1 << count), operand(1)?, number(0)])
        }
        _ => None,
    }
}

impl Semantics for super::X86 {
    fn meaning(&self, target: &Target, inst: &Inst) -> Option<Meaning> {
        let name = target.name_of(inst);
        match name {
            "MOV32r0" | "V_SET0" | "AVX_SET0" | "FsFLD0SS" | "FsFLD0SD" => return Some(Meaning::Constant(0)),
            "MOV32r1" => return Some(Meaning::Constant(1)),
            "MOV32r_1" | "V_SETALLONES" | "AVX2_SETALLONES" => return Some(Meaning::Constant(-1)),
            "MOV8ri" | "MOV16ri" | "MOV32ri" | "MOV64ri" | "MOV64ri32" => return inst.imm_at(1).map(Meaning::Constant),
            "MOV32ri64" => return Some(Meaning::Constant(inst.imm_at(1)? & 0xffff_ffff)),
            _ if !name.starts_with("MOV") && !name.starts_with("VMOV") => return None,
            _ => {}
        }
        if let Some((to, from)) =
            name.split_once("rr").filter(|(to, _)| to.starts_with("MOVSX") || to.starts_with("MOVZX"))
        {
            let bits = from.trim_end_matches("_NOREX").parse().ok()?;
            return Some(Meaning::Extension { source: 1, bits, signed: to.starts_with("MOVSX") });
        }
        match &*legacy_name(name) {
            "MOVDI2PDIrr" => Some(Meaning::zero_extension(1, 32)),
            "MOV64toPQIrr" | "MOVZPQILo2PQIrr" => Some(Meaning::zero_extension(1, 64)),
            "MOVDI2SSrr" | "MOVSS2DIrr" | "MOV64toSDrr" | "MOVSDto64rr" | "MOVPDI2DIrr" | "MOVPQIto64rr" => {
                Some(Meaning::Move(1))
            }
            _ => inst.has(OpcodeFlags::MOVE_REGISTER).then_some(Meaning::Move(1)),
        }
    }

    /// An opcode with `m` in its name does what the one with `r` there does.
    fn unfolded(&self, target: &Target, inst: &Inst) -> Option<Unfolded> {
        let (name, at) = (target.name_of(inst), address_position(inst)?);
        let address = at..at + ADDRESS_OPERANDS;
        let is_indexed = inst.reg(at + 2).reg != Reg::None;
        let offset = inst.imm_at(at + 3).filter(|_| !is_indexed).unwrap_or(-1);
        if let Some(bits) = scalar_access(name) {
            let register = *inst.reg_at(if at == 0 { ADDRESS_OPERANDS } else { 0 })?;
            return Some(Unfolded { address: Some(address), ..Unfolded::plain(target, register, bits, false, offset) });
        }

        let half = HALF_LOADS.iter().find(|(load, _)| name.trim_start_matches('V') == *load);
        let register_form =
            half.map_or(name.replace("rmm", "m").replacen('m', "r", 1), |(load, merge)| name.replace(load, merge));
        let opcode = target.opcode_names.find(&register_form).filter(|&opcode| opcode != inst.opcode())?;
        let (written, read) = (RegOperand::write(Unfolded::memory()), RegOperand::read(Unfolded::memory()));
        let stores = inst.may_store() && target.opcode(opcode).defs == 1 && at == 0;
        let memory = [stores.then_some(written), inst.may_load().then_some(read)];
        let mut operands = inst.operands.to_vec();
        operands.splice(address.clone(), memory.into_iter().flatten().map(Operand::from));
        operands.iter_mut().filter_map(Operand::reg_mut).for_each(|operand| operand.tied = None);
        let unfolded = Inst::new(target, opcode, operands);
        let explicit = unfolded.operands.iter().take_while(|operand| operand.mask().is_none()).count();
        if explicit.min(unfolded.explicit_operand_count()) != target.opcode(opcode).operands.len() {
            return None;
        }
        // `ADDSSrm_Int` loads 32 bits where its register form names 128.
        let stated =
            inst.memory.first().and_then(|access| access.byte_range()).map(|bytes| (bytes.end - bytes.start) * 8);
        let register = target.bits(target.operand_class(opcode, at)?);
        let is_narrow = name.ends_with("_Int") || inst.operands[at].stack().is_none();
        let bits = stated.filter(|_| is_narrow).map_or(register, |stated| stated.min(register.into()) as u32);
        let bits = if half.is_some() { 64 } else { bits };
        Some(Unfolded { inst: unfolded, meaning: None, offset, bits, address: Some(address) })
    }

    fn restatements(&self, target: &Target, inst: &Inst) -> Vec<Inst> {
        let name = target.name_of(inst);
        let build = |name: &str, operands: Vec<Operand>| Inst::new(target, target.opcode_named(name), operands);
        if let Some(bits) = name.strip_prefix("TEST").and_then(|rest| rest.strip_suffix("rr")) {
            let [a, b] = [0, 1].map(|index| inst.reg(index));
            let compare = if bits == "64" { "CMP64ri32".to_owned() } else { format!("CMP{bits}ri") };
            let operands = [(*a).into(), Operand::number(0)].into_iter().chain(inst.operands[2..].iter().cloned());
            return ((a.reg, a.sub) == (b.reg, b.sub))
                .then(|| build(&compare, operands.collect()))
                .into_iter()
                .collect();
        }
        // Taking the low half from one source is taking the high half from the other.
        if let ("MOVSDrr", [result, high, low]) = (name, &*inst.operands) {
            return vec![build("SHUFPDrri", vec![result.clone(), low.clone(), high.clone(), Operand::number(2)])];
        }
        let Some([base, scale, index, displacement]) = as_address(name, inst) else { return Vec::new() };
        let sum = |base: &Operand, index: &Operand| {
            let address = [base, &scale, index, &displacement].map(Operand::clone);
            build(
                "LEA64r",
                [inst.operands[0].clone()]
                    .into_iter()
                    .chain(address)
                    .chain([RegOperand::read(Reg::None).into()])
                    .collect(),
            )
        };
        let is_symmetric = scale.imm() == Some(1)
            && [&base, &index].iter().all(|term| term.reg().is_some_and(|term| term.reg != Reg::None));
        [Some(sum(&base, &index)), is_symmetric.then(|| sum(&index, &base))].into_iter().flatten().collect()
    }

    fn conditional_exit(&self, target: &Target, inst: &Inst, to: BlockId) -> Option<(Inst, Inst)> {
        let plain = target.name_of(inst).strip_suffix("cc").filter(|name| name.starts_with("TCRETURN"))?;
        let mut exit = inst.clone();
        let condition = exit.operands.remove(2);
        // Each register that is live if the call is not made has been added as a use and a def.
        while let [.., Operand::Reg(source), Operand::Reg(def)] = &*exit.operands
            && (source.reg, def.is_def()) == (def.reg, true)
        {
            exit.operands.truncate(exit.operands.len() - 2);
        }
        let flags = target.reg_named("eflags");
        exit.operands.retain(|operand| !operand.reg().is_some_and(|source| source.is(flags)));
        exit.set_opcode(target, target.opcode_names.find(plain)?);
        Some((target.build("JCC_1", [Operand::Block(to), condition]), exit))
    }

    /// These merge their sources, and commute by becoming blends.
    fn commutes_plainly(&self, target: &Target, inst: &Inst) -> bool {
        !["MOV", "UNPCK"].iter().any(|merge| target.name_of(inst).contains(merge))
    }

    fn zeroing(&self, target: &Target, reg: PhysReg) -> Option<Zeroing> {
        let name = &target.register_names[reg];
        if let Some(number) = name.strip_prefix("xmm").or(name.strip_prefix("ymm")) {
            return Some(Zeroing { wide: target.register_names.find(&format!("zmm{number}"))?, is_lasting: false });
        }
        let wide = target.matching_super_reg(reg, target.sub_reg_named("sub_32bit"), target.class_named("gr64"))?;
        Some(Zeroing { wide, is_lasting: true })
    }

    /// Only the AVX encodings clear the top of a vector register.
    fn keeps_upper_bits(&self, target: &Target, inst: &Inst, written: Zeroing) -> bool {
        let name = target.name_of(inst);
        let may_become_avx = inst.has(OpcodeFlags::PSEUDO) && target.has_feature("avx");
        let is_avx = name.starts_with('V') && !name.starts_with("V_");
        !(written.is_lasting || is_avx || may_become_avx)
    }
}
