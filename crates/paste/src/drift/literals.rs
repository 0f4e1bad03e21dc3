//! Types and floating-point literals as releases after LLVM 22 print them: `(load (f32))`, `float +inf`, `f0x3F800000`.

use std::borrow::Cow;
use std::sync::Arc;

use lanescope_mir::{Function, Operand, Symbol, SymbolKind};
use regex_lite::Captures;

use super::Site;
use crate::note::{NoteKind, Notes};
use crate::text::regex;

const TYPES: &str = "types such as i32 and f32 are s32 in LLVM 22";
const FLOATS: &str = "floating-point literals are respelt for LLVM 22";

pub(super) fn repair_function(function: &mut Function, notes: &mut Notes) {
    for vreg in function.vregs() {
        if let Some(Cow::Owned(ty)) = function[vreg].ty.as_deref().map(scalars) {
            function[vreg].ty = Some(ty.into());
            notes.repaired(TYPES);
        }
    }
    for constant in &mut function.constants {
        if let Some(value) = floats(&constant.value) {
            constant.value = value.into();
            notes.repaired(FLOATS);
        }
    }
}

pub(super) fn repair_inst(site: &mut Site) {
    for index in 0..site.inst().operands.len() {
        if let Operand::Symbol(symbol) = &site.inst().operands[index]
            && symbol.kind == SymbolKind::Constant
            && let Some(text) = floats(&symbol.text)
        {
            site.edit(|inst| {
                inst.operands[index] = Operand::Symbol(Arc::new(Symbol { kind: SymbolKind::Constant, text }))
            });
            site.note(NoteKind::Repaired, FLOATS);
        }
    }
}

pub(crate) fn repair_ir(text: &mut Arc<String>, notes: &mut Notes) {
    let has_literals = ["f0x", "+inf", "-inf", "qnan"].iter().any(|mark| text.contains(mark));
    if let Some(repaired) = has_literals.then(|| floats(text)).flatten() {
        *text = repaired.into();
        notes.repaired(FLOATS);
    }
}

pub(super) fn scalars(ty: &str) -> Cow<'_, str> {
    if ty.contains(['i', 'f']) { regex!(r"\b(?:i|f|bf|ppcf|x86_fp)(\d+)\b").replace_all(ty, "s$1") } else { ty.into() }
}

/// LLVM 22 takes the bits of a `double` for any narrower type, provided that the value fits it exactly.
fn floats(text: &str) -> Option<String> {
    // Building the pattern takes longer than reading a small function does.
    if !["f0x", "inf", "qnan", "half ", "float "].iter().any(|mark| text.contains(mark)) {
        return None;
    }
    let literal =
        regex!(r"(?:\b(half|bfloat|float) | |^)([+-](?:inf|qnan)|f0x[0-9A-Fa-f]+|-?\d+\.\d+(?:e[+-]?\d+)?)\b");
    let respelt = literal.replace_all(text, |found: &Captures| {
        let (ty, literal) = (found.get(1).map_or("", |ty| ty.as_str()), &found[2]);
        let bits = |value: f64| format!("0x{:016X}", value.to_bits());
        let sign = if literal.starts_with('-') { -1.0 } else { 1.0 };
        let new = match literal.strip_prefix("f0x") {
            Some(digits) if digits.len() == 4 => Some(format!("0x{}{digits}", if ty == "bfloat" { 'R' } else { 'H' })),
            Some(digits) if digits.len() == 8 => {
                u32::from_str_radix(digits, 16).ok().map(|own| bits(f32::from_bits(own).into()))
            }
            Some(digits) if digits.len() == 16 => Some(format!("0x{digits}")),
            Some(digits) if digits.len() == 20 => Some(format!("0xK{digits}")),
            Some(digits) if digits.len() == 32 => Some(format!("0xL{}{}", &digits[16..], &digits[..16])),
            Some(_) => None,
            None if literal.ends_with("inf") => Some(bits(f64::INFINITY.copysign(sign))),
            None if literal.ends_with("qnan") => Some(bits(f64::from_bits(0x7ff8 << 48).copysign(sign))),
            None => {
                literal.parse().ok().and_then(|value| Some(rounded(value, ty)?).filter(|&near| near != value)).map(bits)
            }
        };
        new.map_or_else(|| found[0].to_owned(), |new| found[0].replace(literal, &new))
    });
    (respelt != text).then(|| respelt.into_owned())
}

/// The nearest value of the type.
fn rounded(value: f64, ty: &str) -> Option<f64> {
    let (fraction_bits, least_exponent) = match ty {
        "half" => (10, -14),
        "bfloat" => (7, -126),
        "float" => (23, -126),
        _ => return None,
    };
    let exponent = ((value.to_bits() >> 52) & 0x7ff) as i32 - 1023;
    let step = 2_f64.powi(exponent.max(least_exponent) - fraction_bits);
    Some((value / step).round_ties_even() * step)
}
