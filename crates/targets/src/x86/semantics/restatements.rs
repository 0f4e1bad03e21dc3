//! The other ways to write an X86 instruction that commuting it, or making it three-address, can give.

use lanescope_machine::Named;
use lanescope_machine::semantics::with_swapped;
use lanescope_mir::{Inst, Operand, Reg, RegOperand};
use lanescope_target::Target;

pub fn of(target: &Target, inst: &Inst) -> Vec<Inst> {
    let name = target.name_of(inst);
    let forms = as_comparison(target, inst, name)
        .or_else(|| as_shuffle(target, inst, name))
        .or_else(|| as_blends(inst, name))
        .or_else(|| as_accumulations(target, inst, name))
        .or_else(|| as_addresses(target, inst, name));
    forms.unwrap_or_default()
}

/// Testing a register against itself is comparing it with zero.
fn as_comparison(target: &Target, inst: &Inst, name: &str) -> Option<Vec<Inst>> {
    let bits = name.strip_prefix("TEST")?.strip_suffix("rr")?;
    let [a, b] = [inst.reg_at(0)?, inst.reg_at(1)?];
    if (a.reg, a.sub) != (b.reg, b.sub) {
        return None;
    }
    let compare = if bits == "64" { "CMP64ri32".to_owned() } else { format!("CMP{bits}ri") };
    let operands = [(*a).into(), Operand::number(0)].into_iter().chain(inst.operands[2..].iter().cloned());
    Some(vec![Inst::new(target, target.opcode_names.find(&compare)?, operands)])
}

/// Taking the low half from one source is taking the high half from the other.
fn as_shuffle(target: &Target, inst: &Inst, name: &str) -> Option<Vec<Inst>> {
    let ("MOVSDrr", [result, high, low]) = (name, &*inst.operands) else { return None };
    let operands = [result.clone(), low.clone(), high.clone(), Operand::number(2)];
    Some(vec![Inst::new(target, target.opcode_named("SHUFPDrri"), operands)])
}

/// How many bits of a blend's mask count.
pub fn blend_elements(name: &str) -> Option<u32> {
    match name.trim_start_matches('V').strip_suffix("rri").or(name.trim_start_matches('V').strip_suffix("rmi"))? {
        "BLENDPD" => Some(2),
        "BLENDPS" | "BLENDPDY" | "PBLENDD" => Some(4),
        "BLENDPSY" | "PBLENDDY" | "PBLENDW" | "PBLENDWY" => Some(8),
        _ => None,
    }
}

/// A blend's sources trade places if its mask is inverted. The form with the smaller mask comes first.
fn as_blends(inst: &Inst, name: &str) -> Option<Vec<Inst>> {
    let all = (1 << blend_elements(name)?) - 1;
    let mask = inst.imm_at(3)? & all;
    let mut forms = vec![inst.clone(), with_swapped(inst, 1, 2)];
    forms[0].operands[3] = Operand::number(mask);
    forms[1].operands[3] = Operand::number(mask ^ all);
    forms.sort_by_key(|form| form.imm_at(3));
    Some(forms)
}

/// The digits of `VFMADD132PSr` say which sources are multiplied and which is added. Each is restated as `231`.
fn as_accumulations(target: &Target, inst: &Inst, name: &str) -> Option<Vec<Inst>> {
    // A masked or `_Int` form also keeps bits of its first source.
    if !(name.starts_with("VFM") || name.starts_with("VFNM")) || !name.ends_with('r') {
        return None;
    }
    let orders = [("132", [1, 3, 2]), ("213", [2, 1, 3]), ("231", [2, 3, 1])];
    let (digits, [a, b, addend]) = orders.into_iter().find(|(digits, _)| name.contains(digits))?;
    let opcode = target.opcode_names.find(&name.replace(digits, "231"))?;
    let form = |a: usize, b: usize| {
        let positions = [0, addend, a, b].into_iter().chain(4..inst.operands.len());
        Inst::new(target, opcode, positions.map(|index| inst.operands[index].clone()))
    };
    Some(vec![form(a, b), form(b, a)])
}

/// The `LEA64r`s that give the same low bits.
fn as_addresses(target: &Target, inst: &Inst, name: &str) -> Option<Vec<Inst>> {
    let name = name.trim_end_matches("_DB");
    let form = name.get(3..)?.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let operand = |index: usize| inst.operands.get(index).cloned();
    let (none, number) = (|| Operand::from(RegOperand::read(Reg::None)), Operand::number);
    let displaced = |by| Some([operand(1)?, number(1), none(), by]);
    let [base, scale, index, displacement] = match (&name[..3], form) {
        ("LEA", "r" | "_32r") => [operand(1)?, operand(2)?, operand(3)?, operand(4)?],
        ("INC", "r") => displaced(number(1))?,
        ("DEC", "r") => displaced(number(-1))?,
        ("ADD", "ri" | "ri8" | "ri32") => displaced(operand(2)?)?,
        ("SUB", "ri" | "ri8" | "ri32") => displaced(number(inst.imm_at(2)?.checked_neg()?))?,
        ("ADD", "rr") => [operand(1)?, number(1), operand(2)?, number(0)],
        ("SHL", "ri") => {
            let count = inst.imm_at(2).filter(|count| (1..=3).contains(count))?;
            [none(), number(1 << count), operand(1)?, number(0)]
        }
        _ => return None,
    };
    let lea = |base: &Operand, index: &Operand| {
        let operands = [&inst.operands[0], base, &scale, index, &displacement, &none()].map(Operand::clone);
        Inst::new(target, target.opcode_named("LEA64r"), operands)
    };
    let mut forms = vec![lea(&base, &index)];
    let is_register = |term: &Operand| term.reg().is_some_and(|term| term.reg != Reg::None);
    if scale.imm() == Some(1) && is_register(&base) && is_register(&index) {
        forms.push(lea(&index, &base));
    }
    Some(forms)
}
