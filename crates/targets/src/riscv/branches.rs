//! RISC-V's branches.

use lanescope_machine::Named;
use lanescope_machine::hooks::Branches;
use lanescope_mir::{BlockId, Inst, Operand};
use lanescope_target::Target;

use super::RiscV;

impl Branches for RiscV {
    fn jump(&self, target: &Target, to: BlockId) -> Option<Inst> {
        Some(target.build("PseudoBR", [Operand::Block(to)]))
    }

    fn reversed(&self, target: &Target, branch: &Inst) -> Option<Inst> {
        target.counterpart(branch, &[("BEQ", "BNE"), ("BLT", "BGE"), ("BLTU", "BGEU")])
    }
}
