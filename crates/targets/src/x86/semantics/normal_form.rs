//! One spelling for what X86 has several for: pseudos, pushes, encodings and execution domains.

use lanescope_machine::Named;
use lanescope_machine::semantics::{Temporary, part_of, respelt};
use lanescope_mir::{Inst, Operand, Reg, RegOperand};
use lanescope_target::Target;

use super::restatements::blend_elements;

/// Vector operations that move the same bits as the first of their row, but in another domain or with elements of
/// another size. Without a mask, neither matters.
const SAME_BITS: &[&[&str]] = &[
    &["MOVAPS", "MOVAPD", "MOVDQA", "MOVDQA32", "MOVDQA64"],
    &["MOVUPS", "MOVUPD", "MOVDQU", "MOVDQU8", "MOVDQU16", "MOVDQU32", "MOVDQU64"],
    &["MOVNTPS", "MOVNTPD", "MOVNTDQ"],
    &["MOVLPS", "MOVLPD"],
    &["MOVHPS", "MOVHPD"],
    &["ANDPS", "ANDPD", "PAND", "PANDD", "PANDQ"],
    &["ANDNPS", "ANDNPD", "PANDN", "PANDND", "PANDNQ"],
    &["ORPS", "ORPD", "POR", "PORD", "PORQ"],
    &["XORPS", "XORPD", "PXOR", "PXORD", "PXORQ"],
    &["UNPCKLPS", "PUNPCKLDQ"],
    &["UNPCKHPS", "PUNPCKHDQ"],
    &["UNPCKLPD", "PUNPCKLQDQ", "MOVLHPS"],
    &["UNPCKHPD", "PUNPCKHQDQ"],
    &["EXTRACTPS", "PEXTRD"],
    &["BROADCASTSS", "PBROADCASTD"],
    &["BROADCASTSD", "PBROADCASTQ"],
    &["PERM2F128", "PERM2I128"],
    &["PERMPS", "PERMD"],
    &["PERMPD", "PERMQ"],
    &["EXTRACTF32X4", "EXTRACTI32X4", "EXTRACTF64X2", "EXTRACTI64X2"],
    &["EXTRACTF64X4", "EXTRACTI64X4", "EXTRACTF32X8", "EXTRACTI32X8"],
    &["INSERTF32X4", "INSERTI32X4", "INSERTF64X2", "INSERTI64X2"],
    &["INSERTF64X4", "INSERTI64X4", "INSERTF32X8", "INSERTI32X8"],
    &["BROADCASTF32X4", "BROADCASTI32X4", "BROADCASTF64X2", "BROADCASTI64X2"],
];

/// AVX's operations on 128-bit halves, under the names that AVX-512 gives them.
const HALVES: [(&str, &str); 6] = [
    ("EXTRACTF128", "EXTRACTF32X4"),
    ("EXTRACTI128", "EXTRACTF32X4"),
    ("INSERTF128", "INSERTF32X4"),
    ("INSERTI128", "INSERTF32X4"),
    ("BROADCASTF128", "BROADCASTF32X4"),
    ("BROADCASTI128", "BROADCASTF32X4"),
];

pub fn of(target: &Target, inst: &Inst, temporary: &mut Temporary) -> Option<Vec<Inst>> {
    let name = target.name_of(inst);
    let explicit = &inst.operands[..inst.explicit_operand_count()];
    let as_one = |name: &str, operands: &[Operand]| Some(vec![respelt(target, inst, name, operands.iter().cloned())?]);
    match (name, explicit) {
        ("RET64" | "RET32", _) => as_one("RET", &[&[Operand::number(0)], explicit].concat()),
        ("RETI64" | "RETI32", _) => as_one("RET", explicit),
        (_, [destination, Operand::Imm(0), rest @ ..])
            if name.starts_with("TCRETURNdi") || name.starts_with("TCRETURNri") =>
        {
            let jump = name.replace("TCRETURN", "TAILJMP").replace('i', "");
            as_one(&jump, &[std::slice::from_ref(destination), rest].concat())
        }
        // The prefix only tells Windows' unwinder that this jump leaves the function.
        ("TAILJMPr64_REX", _) => as_one("TAILJMPr64", explicit),
        ("MOV32ri64", [Operand::Reg(result), value]) if result.reg.is_phys() => {
            let low = target.sub_reg(result.reg.phys()?, target.sub_reg_named("sub_32bit"))?;
            Some(vec![part_of(target, inst, "MOV32ri", [RegOperand::write(low).into(), value.clone()])?])
        }
        // Picking a double is picking two floats side by side.
        ("SHUFPDrri" | "VSHUFPDrri" | "SHUFPDrmi" | "VSHUFPDrmi", [sources @ .., Operand::Imm(choice)]) => {
            let floats = |double: i64| if double & 1 == 0 { 0b0100 } else { 0b1110 };
            let choice = Operand::number(floats(*choice) | floats(choice >> 1) << 4);
            as_one(&name.replace("PD", "PS"), &[sources, &[choice]].concat())
        }
        // `llc` writes a byte with its top bit set now as a negative number, now as a positive one.
        (_, [sources @ .., Operand::Imm(choice @ -128..0)]) if name.contains("SHUFPS") => {
            as_one(name, &[sources, &[Operand::number(choice & 0xff)]].concat())
        }
        ("VZEROUPPER", []) => {
            let clear = |number| {
                let reg = target.reg_named(&format!("xmm{number}"));
                part_of(target, inst, "VMOVAPSrr", [RegOperand::write(reg).into(), RegOperand::read(reg).into()])
            };
            (0..16).map(clear).collect()
        }
        // The operands have no bit in common, so an OR is one way to add them.
        _ if name.ends_with("_DB") => as_one(&name.replace("ADD", "OR").replace("_DB", ""), explicit),
        _ if name.starts_with("PUSH") || name.starts_with("POP") => push_or_pop(target, inst, name, temporary),
        _ => Some(vec![as_word_blend(target, inst, name).or_else(|| in_first_domain(target, inst, name))?]),
    }
}

fn push_or_pop(target: &Target, inst: &Inst, name: &str, temporary: &mut Temporary) -> Option<Vec<Inst>> {
    let (bits, bytes, pointer) = if name.contains("64") { (64, 8, "rsp") } else { (32, 4, "esp") };
    let pointer = target.reg_named(pointer);
    let none = || Operand::from(RegOperand::read(Reg::None));
    let top = |offset| [RegOperand::read(pointer).into(), Operand::number(1), none(), Operand::number(offset), none()];
    let part = |form: &str, operands: &[&[Operand]]| {
        part_of(target, inst, &form.replace('N', &bits.to_string()), operands.concat())
    };
    let adjust = |offset| part("LEANr", &[&[RegOperand::write(pointer).into()], &top(offset)]);
    let explicit = &inst.operands[..inst.explicit_operand_count()];
    let form = name.replace(&bits.to_string(), "N");
    match (&*form, explicit) {
        ("PUSHNr" | "POPNr", [Operand::Reg(operand)]) if operand.is(pointer) => None,
        // This is the short way to move the stack pointer.
        ("PUSHNr", [Operand::Reg(source)]) if source.is_undef() => Some(vec![adjust(-bytes)?]),
        ("PUSHNr", _) => Some(vec![adjust(-bytes)?, part("MOVNmr", &[&top(0), explicit])?]),
        ("PUSHNi" | "PUSHNi8" | "PUSHNi32", _) => {
            let store = if bits == 64 { "MOVNmi32" } else { "MOVNmi" };
            Some(vec![adjust(-bytes)?, part(store, &[&top(0), explicit])?])
        }
        ("PUSHNrmm", _) => {
            let value = temporary(&format!("gr{bits}"));
            let load = part("MOVNrm", &[&[RegOperand::write(value).into()], explicit])?;
            Some(vec![load, adjust(-bytes)?, part("MOVNmr", &[&top(0), &[RegOperand::read(value).into()]])?])
        }
        ("POPNr", _) => Some(vec![part("MOVNrm", &[explicit, &top(0)])?, adjust(bytes)?]),
        _ => None,
    }
}

/// A blend with the smallest elements that all blends of its width can be written with.
fn as_word_blend(target: &Target, inst: &Inst, name: &str) -> Option<Inst> {
    let elements = blend_elements(name)?;
    let (prefix, form) = (if name.starts_with('V') { "V" } else { "" }, &name[name.len() - 3..]);
    let operation = match (name.contains('Y'), name.contains("BLENDW")) {
        (false, _) => "PBLENDW",
        (true, false) => "BLENDPSY",
        (true, true) => "PBLENDWY",
    };
    let mut explicit = inst.operands[..inst.explicit_operand_count()].to_vec();
    let mask = explicit.pop()?.imm()?;
    let widened = (0..8).map(|bit| ((mask >> (bit * elements / 8)) & 1) << bit).sum();
    explicit.push(Operand::number(widened));
    respelt(target, inst, &format!("{prefix}{operation}{form}"), explicit)
}

/// An unmasked vector instruction in the first domain that has it, and in AVX's encoding if that has it too.
fn in_first_domain(target: &Target, inst: &Inst, name: &str) -> Option<Inst> {
    let (stem, form) = name.split_at(name.find(char::is_lowercase)?);
    // With a mask or a broadcast, the size of the elements matters.
    if form.split('_').next()?.contains(['k', 'b']) {
        return None;
    }
    let (prefix, stem) = stem.split_at(usize::from(stem.starts_with('V')));
    let sizes = ["Z128", "Z256", "Z", "Y", ""];
    let (mut own_name, mut size) = sizes.into_iter().find_map(|size| Some((stem.strip_suffix(size)?, size)))?;
    if let Some(&(_, wide_name)) = HALVES.iter().find(|(own, _)| *own == own_name) {
        (own_name, size) = (wide_name, "Z256");
    }
    let operation = SAME_BITS.iter().find(|row| row.contains(&own_name)).map_or(own_name, |row| row[0]);
    let operation = match operation {
        "PERMILPS" if form.ends_with('i') => "PSHUFD",
        "MOVSD" if form == "mr" => "MOVLPS",
        "MOVPQI2QI" if form == "mr" => "MOVLPS",
        other => other,
    };
    let has_wide_operand = inst.regs().filter_map(|operand| operand.reg.phys()).any(|reg| {
        let name = &target.register_names[reg];
        name.starts_with("zmm") || name.starts_with('k')
    });
    let is_physical = inst.regs().all(|operand| !operand.reg.is_virt());
    // `Z` alone marks 512 bits, or else an operation that has only one size.
    let shorter = match size {
        _ if has_wide_operand || !is_physical => size,
        "Z128" => "",
        "Z256" => "Y",
        "Z" if is_scalar(operation) => "",
        _ => size,
    };
    let explicit = &inst.operands[..inst.explicit_operand_count()];
    let fits = |new: &Inst| target.opcode(new.opcode()).operands.len() == explicit.len();
    let spelt = |(operation, size)| {
        respelt(target, inst, &format!("{prefix}{operation}{size}{form}"), explicit.iter().cloned())
    };
    [(operation, shorter), (own_name, shorter), (operation, size)]
        .into_iter()
        .filter_map(spelt)
        .find(fits)
        .filter(|new| new.opcode() != inst.opcode())
}

fn is_scalar(operation: &str) -> bool {
    let starts = ["MOVDI2", "MOVPDI2", "MOV64to", "MOVPQI", "MOVQI2", "MOVZPQI", "MOVSS", "MOVSD", "MOVLP", "MOVHP"];
    let elements =
        ["PINSR", "PEXTR", "EXTRACTPS", "INSERTPS", "CVTSI", "CVTSS", "CVTSD", "CVTTSS", "CVTTSD", "MOVHLPS"];
    let is_packed = operation.starts_with('P') || operation.starts_with("BROADCAST");
    starts.iter().chain(&elements).any(|start| operation.starts_with(start))
        || !is_packed && (operation.ends_with("SS") || operation.ends_with("SD"))
}
