//! ARM's branches.

use lanescope_machine::Named;
use lanescope_machine::hooks::Branches;
use lanescope_mir::{BlockId, Inst, Operand, Reg, RegOperand};
use lanescope_target::Target;

use super::{ALWAYS, Arm, condition, predicates, with_opposite_condition};

impl Branches for Arm {
    fn jump(&self, target: &Target, to: BlockId) -> Option<Inst> {
        let predicated = [Operand::Block(to), condition(ALWAYS), RegOperand::read(Reg::None).into()];
        Some(match (target.has_feature("thumb-mode"), target.has_feature("thumb2")) {
            (true, true) => target.build("t2B", predicated),
            (true, false) => target.build("tB", predicated),
            (false, _) => target.build("B", [Operand::Block(to)]),
        })
    }

    fn reversed(&self, _: &Target, branch: &Inst) -> Option<Inst> {
        with_opposite_condition(branch, 1)
    }

    fn is_plain_branch(&self, target: &Target, branch: &Inst) -> bool {
        match target.name_of(branch) {
            "B" | "Bcc" | "tBcc" | "t2Bcc" => true,
            "tB" | "t2B" => branch.imm_at(1) == Some(ALWAYS as i64),
            _ => false,
        }
    }

    fn is_predicated(&self, target: &Target, inst: &Inst) -> bool {
        predicates::is_conditional(target, inst)
    }

    /// A conditional Thumb-2 instruction belongs to an `it` that may stand before it.
    fn may_start_block(&self, target: &Target, inst: &Inst) -> bool {
        !target.has_feature("thumb-mode")
            || inst.is_terminator() && self.is_plain_branch(target, inst)
            || !predicates::is_conditional(target, inst)
    }
}
