//! ARM's moves and stack accesses, for the checker.

use lanescope_machine::semantics::{Meaning, Unfolded};
use lanescope_machine::{Named, Semantics};
use lanescope_mir::Inst;
use lanescope_target::Target;

use super::predicates::is_conditional;

impl Semantics for super::Arm {
    fn meaning(&self, target: &Target, inst: &Inst) -> Option<Meaning> {
        let repeats = || inst.reg_at(1).zip(inst.reg_at(2)).is_some_and(|(a, b)| a.reg.is_phys() && a.reg == b.reg);
        let sets_flags = || inst.defs().any(|def| def.is(target.reg_named("cpsr")));
        let meaning = match target.name_of(inst) {
            "MOVr" | "t2MOVr" | "tMOVr" | "VMOVS" | "VMOVD" | "VMOVRS" | "VMOVSR" => Meaning::Move(1),
            "VORRd" | "VORRq" if repeats() => Meaning::Move(1),
            "VMOVDRR" => Meaning::Pair { low: 1, high: 2 },
            _ => return None,
        };
        (!is_conditional(target, inst) && !sets_flags()).then_some(meaning)
    }

    fn unfolded(&self, target: &Target, inst: &Inst) -> Option<Unfolded> {
        // The offsets of floating-point and 16-bit Thumb accesses count words.
        let (bits, scale) = match target.name_of(inst) {
            "LDRBi12" | "STRBi12" | "t2LDRBi12" | "t2STRBi12" => (8, 1),
            "t2LDRHi12" | "t2STRHi12" => (16, 1),
            "LDRi12" | "STRi12" | "t2LDRi12" | "t2STRi12" => (32, 1),
            "VLDRS" | "VSTRS" | "tLDRspi" | "tSTRspi" => (32, 4),
            "VLDRD" | "VSTRD" => (64, 4),
            _ => return None,
        };
        let offset = inst.imm_at(2).filter(|_| !is_conditional(target, inst))?.checked_mul(scale)?;
        Some(Unfolded::plain(target, *inst.reg_at(0)?, bits, false, offset))
    }
}
