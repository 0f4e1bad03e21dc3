//! X86's ways round a tie.

use lanescope_machine::hooks::TwoAddress;
use lanescope_machine::{Named, with_opposite_condition};
use lanescope_mir::{Function, Inst, InstId, Operand};
use lanescope_target::{Swap, Target};

use super::{X86, lea};

impl TwoAddress for X86 {
    /// Equal, unequal, ordered and unordered do not care which side is which.
    fn allows_swap(&self, target: &Target, inst: &Inst, _: Swap) -> bool {
        target.name_of(inst).starts_with("CMP") && inst.imm_at(3).is_some_and(|test| matches!(test & 7, 0 | 3 | 4 | 7))
    }

    fn adjusted_for_swap(&self, target: &Target, inst: &Inst, a: usize, b: usize) -> Option<Inst> {
        let immediate = inst.imm_at(3).filter(|_| (a, b) == (1, 2))?;
        let with_immediate = |mut inst: Inst, value: i64| {
            inst.operands[3] = Operand::number(value);
            Some(inst)
        };
        let double_shift = |bits: i64| {
            let opposite = target.counterpart(inst, &[(&format!("SHLD{bits}rri8"), &format!("SHRD{bits}rri8"))])?;
            with_immediate(opposite, bits - Some(immediate).filter(|count| (1..bits).contains(count))?)
        };
        match target.name_of(inst) {
            "CMOV16rr" | "CMOV32rr" | "CMOV64rr" => with_opposite_condition(inst, 3),
            "SHLD16rri8" | "SHRD16rri8" => double_shift(16),
            "SHLD32rri8" | "SHRD32rri8" => double_shift(32),
            "SHLD64rri8" | "SHRD64rri8" => double_shift(64),
            "BLENDPDrri" => with_immediate(inst.clone(), !immediate & 0x3),
            "BLENDPSrri" => with_immediate(inst.clone(), !immediate & 0xf),
            "PBLENDWrri" => with_immediate(inst.clone(), (!immediate as i8).into()),
            _ => None,
        }
    }

    fn three_address_form(&self, function: &mut Function, id: InstId) -> Option<Vec<Inst>> {
        lea::convert(function, id)
    }
}
