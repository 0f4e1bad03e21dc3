//! One spelling for what AArch64 has several for: pseudos, pairs and accesses that update their base.

use lanescope_machine::Named;
use lanescope_machine::semantics::{part_of, respelt};
use lanescope_mir::{Inst, MemoryFlags, MemoryOperand, Operand, Pointer, RegOperand};
use lanescope_target::Target;

use super::memory;

/// The system register that holds the thread pointer.
const TPIDR_EL0: i64 = 56962;

pub fn of(target: &Target, inst: &Inst) -> Option<Vec<Inst>> {
    let name = target.name_of(inst);
    let explicit = &inst.operands[..inst.explicit_operand_count()];
    let as_one = |name: &str, operands: Vec<Operand>| Some(vec![respelt(target, inst, name, operands)?]);
    let picked = |positions: [usize; 4]| positions.map(|index| explicit[index].clone()).to_vec();
    match (name, explicit) {
        ("RET", [Operand::Reg(link)]) if link.is(target.reg_named("lr")) => as_one("RET_ReallyLR", Vec::new()),
        ("MRS", [result, Operand::Imm(TPIDR_EL0)]) => {
            Some(vec![part_of(target, inst, "MOVbaseTLS", [result.clone()])?])
        }
        ("MOVaddr" | "MOVaddrJT" | "MOVaddrCP" | "MOVaddrBA" | "MOVaddrTLS" | "MOVaddrEXT", [result, page, offset]) => {
            from_page(target, inst, result, page.clone(), "ADDXri", vec![offset.clone(), Operand::number(0)])
        }
        ("LOADgot", [result, Operand::Flagged(symbol)]) => {
            let flagged = |flags: String| Operand::Flagged((flags, symbol.1.clone()).into());
            let page = flagged(format!("aarch64-page, {}", symbol.0));
            let offset = format!("aarch64-pageoff, {}, aarch64-nc", symbol.0);
            let offset = flagged(offset.replace("aarch64-tls, aarch64-nc", "aarch64-nc, aarch64-tls"));
            let mut code = from_page(target, inst, result, page, "LDRXui", vec![offset])?;
            let mut entry = MemoryOperand::default();
            (entry.flags, entry.pointer) = (MemoryFlags::LOAD, Pointer::GlobalOffsetTable);
            code[1].memory = [entry].into_iter().collect();
            Some(code)
        }
        // These three differ only in which source of the selection is tied to the result.
        ("BSLv8i8" | "BSLv16i8", [_, _, _, _]) => as_one(&name.replace("BSL", "BSP"), picked([0, 1, 2, 3])),
        ("BITv8i8" | "BITv16i8", [_, _, _, _]) => as_one(&name.replace("BIT", "BSP"), picked([0, 3, 2, 1])),
        ("BIFv8i8" | "BIFv16i8", [_, _, _, _]) => as_one(&name.replace("BIF", "BSP"), picked([0, 3, 1, 2])),
        _ if has_shifted_form(name) => {
            as_one(&name.replace("rr", "rs"), explicit.iter().cloned().chain([Operand::number(0)]).collect())
        }
        _ if inst.may_load() || inst.may_store() => single_accesses(target, inst, name),
        _ => None,
    }
}

fn has_shifted_form(name: &str) -> bool {
    let operation = name.strip_suffix("Wrr").or(name.strip_suffix("Xrr")).unwrap_or_default();
    matches!(operation.trim_end_matches('S'), "ADD" | "SUB" | "AND" | "BIC" | "EON" | "EOR" | "ORN" | "ORR")
}

/// An `ADRP`, and the instruction `second` that reads it.
fn from_page(
    target: &Target,
    inst: &Inst,
    result: &Operand,
    page: Operand,
    second: &str,
    rest: Vec<Operand>,
) -> Option<Vec<Inst>> {
    let operands = [result.clone(), RegOperand::read(result.reg()?.reg).into()].into_iter().chain(rest);
    Some(vec![part_of(target, inst, "ADRP", [result.clone(), page])?, part_of(target, inst, second, operands)?])
}

/// A pair as two accesses, an update of the base as an addition, and a store of zeroes byte by byte, since
/// `aarch64-ldst-opt` merges narrow ones.
fn single_accesses(target: &Target, inst: &Inst, name: &str) -> Option<Vec<Inst>> {
    let (direction, rest) = name.split_at_checked(2)?;
    let (is_pair, is_unscaled) = (rest.starts_with('P'), rest.starts_with("UR"));
    let rest = ["P", "R", "UR"].iter().find_map(|kind| rest.strip_prefix(kind))?;
    let (letters, mode) = rest.split_at(rest.find(char::is_lowercase)?);
    let bytes = i64::from(memory::width(letters)?.0 / 8);
    let updates_base = matches!(mode, "pre" | "post");
    if !matches!(direction, "LD" | "ST") || !(updates_base || matches!(mode, "i" | "ui")) {
        return None;
    }

    let first = usize::from(updates_base);
    let [registers @ .., base, Operand::Imm(offset)] = inst.operands.get(first..inst.explicit_operand_count())? else {
        return None;
    };
    let is_scaled = is_pair || !(updates_base || is_unscaled);
    let offset = if is_scaled { offset.checked_mul(bytes)? } else { *offset };
    let is_ordered = inst.memory.iter().any(|access| access.is_ordered());
    let is_zero =
        |operand: &Operand| operand.reg().and_then(|own| own.reg.phys()).is_some_and(|reg| target.is_constant(reg));
    let is_split = |register: &Operand| direction == "ST" && !is_ordered && is_zero(register);
    if !is_pair && !updates_base && !registers.iter().any(is_split) {
        return None;
    }

    let mut code = Vec::new();
    for (position, register) in (0..).zip(registers) {
        let start = if updates_base { 0 } else { offset } + position * bytes;
        let access =
            |name: &str, at| part_of(target, inst, name, [register.clone(), base.clone(), Operand::number(at)]);
        if is_split(register) {
            code.extend((start..start + bytes).filter_map(|at| access("STURBBi", at)));
        } else {
            code.push(access(&format!("{direction}UR{letters}i"), start)?);
        }
    }
    // A load into the base must come last.
    let base_reg = base.reg().and_then(|base| base.reg.phys());
    let first_result = code[0].defs().next().and_then(|result| result.reg.phys());
    if first_result.zip(base_reg).is_some_and(|(result, base)| target.overlap(result, base)) {
        code.reverse();
    }
    if updates_base {
        let operands = [inst.operands[0].clone(), base.clone(), Operand::number(offset), Operand::number(0)];
        let update = part_of(target, inst, "ADDXri", operands)?;
        code.insert(if mode == "pre" { 0 } else { code.len() }, update);
    }
    Some(code)
}
