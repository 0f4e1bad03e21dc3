//! SystemZ's branches.

use lanescope_machine::Named;
use lanescope_machine::hooks::Branches;
use lanescope_mir::{BlockId, Inst, Operand};
use lanescope_target::Target;

use super::{SystemZ, with_opposite_mask};

impl Branches for SystemZ {
    fn jump(&self, target: &Target, to: BlockId) -> Option<Inst> {
        Some(target.build("J", [Operand::Block(to)]))
    }

    fn reversed(&self, _: &Target, branch: &Inst) -> Option<Inst> {
        with_opposite_mask(branch, 0)
    }

    fn is_plain_branch(&self, target: &Target, branch: &Inst) -> bool {
        matches!(target.name_of(branch), "J" | "JG" | "BRC" | "BRCL")
    }
}
