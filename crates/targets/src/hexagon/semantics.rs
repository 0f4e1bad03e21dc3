//! Hexagon's moves, stack accesses and packets, for the checker.

use lanescope_machine::semantics::{Meaning, Unfolded};
use lanescope_machine::{Named, Semantics};
use lanescope_mir::Inst;
use lanescope_target::{PhysReg, Target};

impl Semantics for super::Hexagon {
    fn meaning(&self, target: &Target, inst: &Inst) -> Option<Meaning> {
        let repeats = || inst.reg_at(1).zip(inst.reg_at(2)).is_some_and(|(a, b)| a.reg.is_phys() && a.reg == b.reg);
        match target.name_of(inst) {
            "A2_tfr" | "A2_tfrp" | "V6_vassign" | "A2_tfrrcr" | "A2_tfrcrr" => Some(Meaning::Move(1)),
            // With no old value to keep, the result is the source or else undefined.
            "A2_tfrt" | "A2_tfrf" if inst.operands.len() == 3 => Some(Meaning::Move(2)),
            "C2_or" | "V6_pred_and" if repeats() => Some(Meaning::Move(1)),
            "A2_combinew" | "V6_vcombine" => Some(Meaning::Pair { low: 2, high: 1 }),
            "A2_tfrsi" | "A2_tfrpi" => inst.imm_at(1).map(Meaning::Constant),
            _ => None,
        }
    }

    fn unfolded(&self, target: &Target, inst: &Inst) -> Option<Unfolded> {
        let name = target.name_of(inst).strip_suffix("_io")?;
        let (size, register, offset) = match name.strip_prefix("L2_loadr") {
            Some(size) => (size, 0, 2),
            None => (name.strip_prefix("S2_storer")?, 2, 1),
        };
        let bits = match size {
            "b" | "ub" => 8,
            "h" | "uh" => 16,
            "i" => 32,
            "d" => 64,
            _ => return None,
        };
        Some(Unfolded::plain(target, *inst.reg_at(register)?, bits, !size.starts_with('u'), inst.imm_at(offset)?))
    }

    fn reads_as_zero(&self, _: &Target, _: PhysReg) -> bool {
        false
    }

    fn bundles_are_packets(&self) -> bool {
        true
    }
}
