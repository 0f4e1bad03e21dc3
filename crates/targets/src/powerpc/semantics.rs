//! PowerPC's moves, constants, extensions, loads and stores, for the checker.

use lanescope_machine::semantics::{Address, Arithmetic, Meaning, Sum, Unfolded, are_one_register};
use lanescope_machine::{Named, Semantics};
use lanescope_mir::Inst;
use lanescope_target::Target;

/// The bits that a load or store moves, whether they are sign-extended, and whether its offset is a register.
fn access(name: &str) -> Option<(u32, bool, bool)> {
    // An `8` marks the same instruction on a 64-bit register.
    let name = name.trim_end_matches('8');
    let plain = name.trim_end_matches('X');
    let (bits, signed) = match plain {
        "LBZ" | "STB" => (8, false),
        "LHZ" | "STH" => (16, false),
        "LHA" => (16, true),
        "LWZ" | "STW" => (32, false),
        "LWA" => (32, true),
        "LD" | "STD" | "LFD" | "STFD" => (64, false),
        _ => return None,
    };
    Some((bits, signed, plain != name))
}

impl Semantics for super::PowerPc {
    fn pass_prefixes(&self) -> &'static [&'static str] {
        &["ppc", "powerpc"]
    }

    fn meaning(&self, target: &Target, inst: &Inst) -> Option<Meaning> {
        match target.name_of(inst) {
            "OR" | "OR8" | "VOR" | "XXLOR" | "XXLORf" | "CROR" if are_one_register(inst, 1, 2) => {
                Some(Meaning::Move(1))
            }
            "FMR" | "MCRF" => Some(Meaning::Move(1)),
            "LI" | "LI8" => Some(Meaning::Constant((inst.imm_at(1)? as i16).into())),
            "LIS" | "LIS8" => Some(Meaning::Constant(i64::from(inst.imm_at(1)? as i16) << 16)),
            "XXLXORz" | "XXLXORdpz" | "XXLXORspz" | "V_SET0" | "V_SET0B" | "V_SET0H" => Some(Meaning::Constant(0)),
            "EXTSB" | "EXTSB8" | "EXTSB8_32_64" => Some(Meaning::sign_extension(1, 8)),
            "EXTSH" | "EXTSH8" | "EXTSH8_32_64" => Some(Meaning::sign_extension(1, 16)),
            "EXTSW" | "EXTSW_32_64" => Some(Meaning::sign_extension(1, 32)),
            _ => None,
        }
    }

    fn arithmetic(&self, target: &Target, inst: &Inst) -> Option<Arithmetic> {
        match target.name_of(inst) {
            "ADD4" | "ADD8" => Sum::of(inst, [(1, 1), (2, 1)]).map(Arithmetic::Sum),
            "SUBF" | "SUBF8" => Sum::of(inst, [(1, -1), (2, 1)]).map(Arithmetic::Sum),
            _ => None,
        }
    }

    fn address(&self, target: &Target, inst: &Inst) -> Option<Address> {
        let (.., is_indexed) = access(target.name_of(inst))?;
        if is_indexed { Address::with_offset(inst, 1, 2, 1) } else { Address::with_offset(inst, 2, 1, 1) }
    }

    fn unfolded(&self, target: &Target, inst: &Inst) -> Option<Unfolded> {
        let (bits, signed, _) = access(target.name_of(inst))?;
        Some(Unfolded::plain(target, *inst.reg_at(0)?, bits, signed))
    }

    fn is_big_endian(&self, target: &Target) -> bool {
        !target.spec.triple.split('-').next().is_some_and(|arch| arch.ends_with("le"))
    }
}
