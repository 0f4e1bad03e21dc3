//! PowerPC's branches.

use lanescope_machine::Named;
use lanescope_machine::hooks::Branches;
use lanescope_mir::{BlockId, Inst, Operand};
use lanescope_target::Target;

use super::PowerPc;

/// The bits of a predicate that say whether the condition must be set, whether there is a hint, and which it is.
const IF_SET: i64 = 8;
const HAS_HINT: i64 = 2;
const LIKELY: i64 = 1;

impl Branches for PowerPc {
    fn jump(&self, target: &Target, to: BlockId) -> Option<Inst> {
        Some(target.build("B", [Operand::Block(to)]))
    }

    fn reversed(&self, target: &Target, branch: &Inst) -> Option<Inst> {
        if target.name_of(branch) != "BCC" {
            return target.counterpart(branch, &[("BC", "BCn"), ("BDNZ", "BDZ"), ("BDNZ8", "BDZ8")]);
        }
        let predicate = branch.imm_at(0)?;
        let hint = if predicate & HAS_HINT == 0 { 0 } else { LIKELY };
        let mut reversed = branch.clone();
        reversed.operands[0] = Operand::number(predicate ^ IF_SET ^ hint);
        Some(reversed)
    }

    fn is_plain_branch(&self, target: &Target, branch: &Inst) -> bool {
        target.name_of(branch) == "B" || self.reversed(target, branch).is_some()
    }
}
