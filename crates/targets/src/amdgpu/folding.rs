//! AMDGPU has no memory forms, but keeps some copies from being folded. Matches `SIInstrInfo::foldMemoryOperandImpl`.

use lanescope_machine::Named;
use lanescope_machine::hooks::{Fold, MemoryFolding};
use lanescope_mir::{Function, Inst, Reg, StackRef};

use super::Amdgpu;

impl MemoryFolding for Amdgpu {
    /// `$m0` and `$exec` cannot be spilled. A copy of one is not folded once the other register's class leaves it out.
    fn fold_slot(&self, function: &mut Function, fold: Fold, _: StackRef) -> Option<Vec<Inst>> {
        let (inst, target) = (&function[fold.id], &fold.machine.target);
        let is_copy = inst.is_copy() || fold.machine.hooks.move_form(target, inst).is_some();
        if !is_copy || inst.regs().take(2).any(|operand| operand.sub.is_part()) {
            return None;
        }
        let ((Reg::Virt(vreg), Reg::Phys(_)) | (Reg::Phys(_), Reg::Virt(vreg))) =
            (inst.reg_at(0)?.reg, inst.reg_at(1)?.reg)
        else {
            return None;
        };
        for (wide, narrow) in [("sreg_32", "sreg_32_xm0_xexec"), ("sreg_64", "sreg_64_xexec")] {
            if target.is_sub_class(function.class(vreg), target.class_named(wide)) {
                function.constrain(vreg, target.class_named(narrow));
            }
        }
        None
    }
}
