//! PowerPC's ways round a tie.

use lanescope_machine::Named;
use lanescope_machine::hooks::TwoAddress;
use lanescope_mir::{Inst, Operand};
use lanescope_target::Target;

use super::PowerPc;

impl TwoAddress for PowerPc {
    /// Without a rotation, inserting one word under a mask is inserting the other under the opposite mask.
    fn adjusted_for_swap(&self, target: &Target, inst: &Inst, a: usize, b: usize) -> Option<Inst> {
        if !matches!(target.name_of(inst), "RLWIMI" | "RLWIMI_rec") || (a, b) != (1, 2) || inst.imm_at(3) != Some(0) {
            return None;
        }
        let (first, last) = (inst.imm_at(4)?, inst.imm_at(5)?);
        // The empty mask cannot be written.
        if (last + 1) & 31 == first {
            return None;
        }
        let mut swapped = inst.clone();
        swapped.operands[4] = Operand::number((last + 1) & 31);
        swapped.operands[5] = Operand::number((first - 1) & 31);
        Some(swapped)
    }
}
