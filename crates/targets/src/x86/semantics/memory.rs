//! X86's memory operands, and the register forms that do the same.

use lanescope_machine::Named;
use lanescope_machine::semantics::{Address, Sum, Unfolded};
use lanescope_mir::{Inst, Operand, RegOperand};
use lanescope_target::Target;

/// Base, scale, index, displacement and segment.
const ADDRESS_OPERANDS: usize = 5;

/// Loads into half of a vector, and the merges of two registers that they stand for.
const HALF_LOADS: [(&str, &str); 3] = [("MOVLPDrm", "MOVSDrr"), ("MOVHPDrm", "UNPCKLPDrr"), ("MOVHPSrm", "MOVLHPSrr")];

/// The operations that store exactly what their register forms put in a register, with the same width.
const EXACT_STORES: &[&str] = &[
    "ADD",
    "ADC",
    "SUB",
    "SBB",
    "AND",
    "OR",
    "XOR",
    "INC",
    "DEC",
    "NEG",
    "NOT",
    "SHL",
    "SHR",
    "SAR",
    "ROL",
    "ROR",
    "RCL",
    "RCR",
    "SETCC",
    "MOV8",
    "MOV16",
    "MOV32",
    "MOV64",
    "MOVAP",
    "MOVUP",
    "MOVDQ",
    "EXTRACTF",
    "EXTRACTI",
    "EXTRACTPS",
    "PEXTRD",
    "PEXTRQ",
    "PUSH",
];

/// The operations whose memory forms take other bits than their register forms. A bit test reaches beyond its operand,
/// `INSERTPS` ignores its choice of element, and the scalar moves clear what the register forms keep.
const UNLIKE_LOADS: &[&str] =
    &["BT", "INSERTPS", "MOVSS", "MOVSDZ", "MOVSDr", "MOVSH", "MOVHP", "MOVLP", "EXPAND", "PEXPAND", "KMOV", "LEA"];

/// The name without what tells its SSE, AVX and AVX-512 encodings apart: `MOVSSrm` for `VMOVSSZrm_alt`.
pub fn legacy_name(name: &str) -> String {
    let name = name.trim_end_matches("_alt").trim_end_matches("_NOREX").trim_end_matches("_REV");
    let name = if name.starts_with("VMOV") { &name[1..] } else { name };
    name.replace("Zr", "r").replace("Zm", "m")
}

/// How many bits a scalar load or store moves. A load into a wider register clears the rest.
fn scalar_access(name: &str) -> Option<u32> {
    match &*legacy_name(name) {
        "KMOVBkm" | "KMOVBmk" => Some(8),
        "KMOVWkm" | "KMOVWmk" => Some(16),
        "MOVSSrm" | "MOVSSmr" | "MOVDI2PDIrm" | "MOVPDI2DImr" | "KMOVDkm" | "KMOVDmk" => Some(32),
        "MOVSDrm" | "MOVSDmr" | "MOVQI2PQIrm" | "MOVPQI2QImr" | "MOV64toPQIrm" | "MOVPQIto64mr" => Some(64),
        "KMOVQkm" | "KMOVQmk" => Some(64),
        _ => None,
    }
}

pub fn address(inst: &Inst) -> Option<Address> {
    let at = inst.operands.windows(ADDRESS_OPERANDS).position(|address| {
        (address[0].reg().is_some_and(RegOperand::is_use) || address[0].stack().is_some())
            && matches!(address[1].imm(), Some(1 | 2 | 4 | 8))
            && address[2].reg().is_some()
            && address[3].reg().is_none()
            && address[4].reg().is_some()
    })?;
    // A segment register stands for the base of its segment.
    let terms = [(at, 1), (at + 2, inst.imm_at(at + 1)?), (at + 3, 1), (at + 4, 1)];
    Some(Address { operands: at..at + ADDRESS_OPERANDS, sum: Sum::of(inst, terms)? })
}

/// An opcode with `m` in its name does what the one with `r` there does, but for the exceptions above.
pub fn unfolded(target: &Target, inst: &Inst) -> Option<Unfolded> {
    let (name, address) = (target.name_of(inst), address(inst)?.operands);
    let at = address.start;
    if let Some(bits) = scalar_access(name) {
        let register = *inst.reg_at(if at == 0 { ADDRESS_OPERANDS } else { 0 })?;
        return Some(Unfolded::plain(target, register, bits, false));
    }

    let operation = name.trim_start_matches('V');
    let half = HALF_LOADS.iter().find(|(load, _)| operation == *load);
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| operation.starts_with(start));
    // A `b` after the `m` is a broadcast, and after an `r` a rounding mode. A `k` is a mask.
    let modifiers = name.split_once('m')?.1.split('_').next()?;
    let is_exact = if inst.may_store() && !inst.is_call() {
        starts_with_any(EXACT_STORES) && !modifiers.contains('k')
    } else {
        half.is_some() || !(starts_with_any(UNLIKE_LOADS) || modifiers.contains('b'))
    };
    if !is_exact {
        return None;
    }

    let register_form = match half {
        Some((load, merge)) => name.replace(load, merge),
        None => name.replace("rmm", "m").replacen('m', "r", 1),
    };
    let opcode = target.opcode_names.find(&register_form)?;
    let mut memory = Vec::new();
    if inst.may_store() && target.opcode(opcode).defs == 1 && at == 0 {
        memory.push(Operand::from(RegOperand::write(Unfolded::memory())));
    }
    if inst.may_load() {
        memory.push(RegOperand::read(Unfolded::memory()).into());
    }
    let mut operands = inst.operands.to_vec();
    operands.splice(address, memory);
    operands.iter_mut().filter_map(Operand::reg_mut).for_each(|operand| operand.tied = None);
    let unfolded = Inst::new(target, opcode, operands);
    let explicit = unfolded.operands.iter().take_while(|operand| operand.mask().is_none()).count();
    if explicit.min(unfolded.explicit_operand_count()) != target.opcode(opcode).operands.len() {
        return None;
    }

    let bits_of = |index| Some(target.bits(target.operand_class(opcode, index)?));
    let register = bits_of(at)?;
    let bits = if half.is_some() { 64 } else { bits_used(operation, bits_of(0)).unwrap_or(register).min(register) };
    let alignment = if needs_alignment(target, name, bits) { u64::from(bits / 8) } else { 1 };
    Some(Unfolded { inst: unfolded, meaning: None, bits, alignment })
}

/// How much a memory form loads, where the register form takes only the low bits of a wider register.
fn bits_used(operation: &str, result_bits: Option<u32>) -> Option<u32> {
    let element = |letters: &str| match letters.get(..1)? {
        "B" => Some(8),
        "W" | "H" => Some(16),
        "D" => Some(32),
        "Q" => Some(64),
        _ => None,
    };
    let scalar = |letters: &str| match letters.get(..2)? {
        "SH" => Some(16),
        "SS" => Some(32),
        "SD" => Some(64),
        _ => None,
    };
    let after = |starts: &[&str]| starts.iter().find_map(|start| operation.strip_prefix(start));
    if let Some(sizes) = after(&["PMOVSX", "PMOVZX"]) {
        return Some(result_bits? * element(sizes)? / element(&sizes[1..])?);
    }
    if let Some(size) = after(&["PBROADCAST", "PINSR"]) {
        return element(size);
    }
    if after(&["CVTDQ2PD", "CVTUDQ2PD", "CVTPS2PD", "CVTPH2PS"]).is_some() {
        return Some(result_bits? / 2);
    }
    if operation.starts_with("MOVDDUP") && result_bits == Some(128) {
        return Some(64);
    }
    if let Some(source) = after(&["BROADCAST", "CVTT", "CVT"]) {
        return scalar(source);
    }
    let stem = operation[..operation.find(char::is_lowercase)?].trim_end_matches(['Z', 'I']);
    if operation.contains("_Int") { scalar(stem.get(stem.len().checked_sub(2)?..)?) } else { None }
}

/// SSE needs all its 16-byte operands aligned, and AVX only those of the moves that say so.
fn needs_alignment(target: &Target, name: &str, bits: u32) -> bool {
    let is_any = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let is_lenient =
        name.starts_with('V') || is_any(&["MOVUP", "MOVDQU", "STR"]) || target.has_feature("sse-unaligned-mem");
    bits >= 128 && (is_any(&["MOVAP", "MOVDQA"]) || !is_lenient)
}
