//! AArch64's branches.

use lanescope_machine::hooks::Branches;
use lanescope_machine::{Named, with_opposite_condition};
use lanescope_mir::{BlockId, Inst, Operand};
use lanescope_target::Target;

use super::AArch64;

impl Branches for AArch64 {
    fn jump(&self, target: &Target, to: BlockId) -> Option<Inst> {
        Some(target.build("B", [Operand::Block(to)]))
    }

    fn reversed(&self, target: &Target, branch: &Inst) -> Option<Inst> {
        match target.name_of(branch) {
            "Bcc" => with_opposite_condition(branch, 0),
            _ => target
                .counterpart(branch, &[("CBZW", "CBNZW"), ("CBZX", "CBNZX"), ("TBZW", "TBNZW"), ("TBZX", "TBNZX")]),
        }
    }
}
