//! X86's branches.

use lanescope_machine::hooks::Branches;
use lanescope_machine::{Named, with_opposite_condition};
use lanescope_mir::{BlockId, Inst, Operand};
use lanescope_target::Target;

use super::X86;

impl Branches for X86 {
    fn jump(&self, target: &Target, to: BlockId) -> Option<Inst> {
        Some(target.build("JMP_1", [Operand::Block(to)]))
    }

    fn reversed(&self, _: &Target, branch: &Inst) -> Option<Inst> {
        with_opposite_condition(branch, 1)
    }

    fn is_plain_branch(&self, target: &Target, branch: &Inst) -> bool {
        matches!(target.name_of(branch), "JMP_1" | "JCC_1")
    }
}
