//! ARM's moves and stack accesses, for the checker.

use lanescope_machine::semantics::{Address, Meaning, Unfolded, are_one_register};
use lanescope_machine::{Named, Semantics};
use lanescope_mir::Inst;
use lanescope_target::Target;

use super::predicates::is_conditional;

impl Semantics for super::Arm {
    fn pass_prefixes(&self) -> &'static [&'static str] {
        &["arm", "mve", "t2-", "thumb", "a15"]
    }

    fn meaning(&self, target: &Target, inst: &Inst) -> Option<Meaning> {
        let sets_flags = || inst.defs().any(|def| def.is(target.reg_named("cpsr")));
        let meaning = match target.name_of(inst) {
            "MOVr" | "t2MOVr" | "tMOVr" | "VMOVS" | "VMOVD" | "VMOVRS" | "VMOVSR" => Meaning::Move(1),
            "VORRd" | "VORRq" if are_one_register(inst, 1, 2) => Meaning::Move(1),
            "VMOVDRR" => Meaning::Pair { low: 1, high: 2 },
            _ => return None,
        };
        (!is_conditional(target, inst) && !sets_flags()).then_some(meaning)
    }

    fn address(&self, target: &Target, inst: &Inst) -> Option<Address> {
        let (_, scale) = access(target, inst)?;
        // A floating-point access keeps the sign of its offset in bit 8.
        if scale > 1 && inst.imm_at(2)? > 255 {
            return None;
        }
        Address::with_offset(inst, 1, 2, scale)
    }

    fn unfolded(&self, target: &Target, inst: &Inst) -> Option<Unfolded> {
        let (bits, scale) = access(target, inst)?;
        let alignment = if target.name_of(inst).starts_with('V') { scale as u64 } else { 1 };
        Some(Unfolded { alignment, ..Unfolded::plain(target, *inst.reg_at(0)?, bits, false) })
    }

    fn is_big_endian(&self, target: &Target) -> bool {
        target.spec.triple.split('-').next().is_some_and(|arch| arch.contains("eb"))
    }
}

/// The bits that an unconditional load or store moves, and the bytes that its offset counts.
fn access(target: &Target, inst: &Inst) -> Option<(u32, i64)> {
    let access = match target.name_of(inst) {
        "LDRBi12" | "STRBi12" | "t2LDRBi12" | "t2STRBi12" => (8, 1),
        "t2LDRHi12" | "t2STRHi12" => (16, 1),
        "LDRi12" | "STRi12" | "t2LDRi12" | "t2STRi12" => (32, 1),
        "VLDRS" | "VSTRS" | "tLDRspi" | "tSTRspi" => (32, 4),
        "VLDRD" | "VSTRD" => (64, 4),
        _ => return None,
    };
    (!is_conditional(target, inst)).then_some(access)
}
