//! AArch64's loads and stores of one register.

use lanescope_machine::Named;
use lanescope_machine::semantics::{Address, Sum, Unfolded};
use lanescope_mir::Inst;
use lanescope_target::Target;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// `LDRXui`
    Scaled,
    /// `LDURXi`
    ByteOffset,
    /// `LDRXroX`
    Register,
}

/// The bits that are moved, and whether they are sign-extended, from the letters of an opcode such as `LDRSHWui`.
pub fn width(letters: &str) -> Option<(u32, bool)> {
    Some(match letters {
        "B" | "BB" => (8, false),
        "H" | "HH" => (16, false),
        "W" | "S" => (32, false),
        "X" | "D" => (64, false),
        "Q" => (128, false),
        "SBW" | "SBX" => (8, true),
        "SHW" | "SHX" => (16, true),
        "SW" => (32, true),
        _ => return None,
    })
}

fn parse(name: &str) -> Option<(u32, bool, Mode)> {
    let rest = name.strip_prefix("LD").or(name.strip_prefix("ST"))?;
    let (letters, mode) = match rest.strip_prefix("UR") {
        Some(rest) => (rest.strip_suffix('i')?, Mode::ByteOffset),
        None => match rest.strip_prefix('R')?.strip_suffix("ui") {
            Some(letters) => (letters, Mode::Scaled),
            None => (rest[1..].strip_suffix("roX")?, Mode::Register),
        },
    };
    let (bits, signed) = width(letters)?;
    Some((bits, signed, mode))
}

pub fn address(target: &Target, inst: &Inst) -> Option<Address> {
    let name = target.name_of(inst);
    let scalable = |unit: i64| {
        let sum = Sum { scalable: inst.imm_at(2)?.checked_mul(unit)?, ..Sum::of(inst, [(1, 1)])? };
        Some(Address { operands: 1..3, sum })
    };
    match name {
        "LDR_ZXI" | "STR_ZXI" => return scalable(16),
        "LDR_PXI" | "STR_PXI" => return scalable(2),
        _ => {}
    }
    let (bits, _, mode) = parse(name)?;
    let bytes = i64::from(bits / 8);
    match mode {
        Mode::Scaled => Address::with_offset(inst, 1, 2, bytes),
        Mode::ByteOffset => Address::with_offset(inst, 1, 2, 1),
        Mode::Register => {
            let scale = if inst.imm_at(4)? == 0 { 1 } else { bytes };
            Some(Address { operands: 1..5, sum: Sum::of(inst, [(1, 1), (2, scale)])? })
        }
    }
}

pub fn unfolded(target: &Target, inst: &Inst) -> Option<Unfolded> {
    let (bits, signed, _) = parse(target.name_of(inst))?;
    Some(Unfolded::plain(target, *inst.reg_at(0)?, bits, signed))
}
