//! The copies that AArch64 folds into a store or a reload. Matches `AArch64InstrInfo::foldMemoryOperandImpl`.
//!
//! Registers of one size share a layout in memory, so a copy between classes can go through the slot.

use lanescope_machine::Named;
use lanescope_machine::hooks::{Fold, MemoryFolding};
use lanescope_mir::{Function, Inst, Reg, RegFlags, RegOperand, StackRef};

use super::AArch64;

impl MemoryFolding for AArch64 {
    fn folds_subregisters(&self) -> bool {
        true
    }

    fn fold_slot(&self, function: &mut Function, fold: Fold, slot: StackRef) -> Option<Vec<Inst>> {
        let (inst, machine) = (&function[fold.id], fold.machine);
        let target = &machine.target;
        let &[position @ (0 | 1)] = fold.operands else { return None };
        if !inst.is_copy() {
            return None;
        }
        let (result, source) = (*inst.reg(0), *inst.reg(1));
        let (folded, other) = if position == 0 { (result, source) } else { (source, result) };
        let is_named = |name| other.is(target.reg_named(name));
        if inst.is_full_copy() {
            let class = match other.reg {
                // No store can name the stack pointer. Without it in the class, the copy stays as it is.
                _ if is_named("sp") => {
                    function.constrain(folded.reg.virt()?, target.class_named("gpr64"));
                    return None;
                }
                Reg::Phys(reg) => machine.spill_class_of(reg)?,
                Reg::Virt(vreg) => function.class(vreg),
                Reg::None => return None,
            };
            return machine.spill_code_as(class, function, other, slot);
        }
        if !result.is_undef() || source.sub.is_part() {
            return None;
        }
        if position == 0 {
            // Zeroes in the low half of an otherwise undefined register may as well fill it.
            let is_zero = is_named("wzr") && target.bits(function.class(result.reg.virt()?)) == 64;
            let zero = RegOperand { reg: target.reg_named("xzr").into(), ..source };
            return if is_zero {
                machine.spill_code_as(target.class_named("gpr64"), function, zero, slot)
            } else {
                None
            };
        }
        let class = match &target.sub_reg_names[result.sub] {
            "sub_32" => "gpr32",
            "ssub" => "fpr32",
            "dsub" => "fpr64",
            _ => return None,
        };
        let mut code =
            machine.spill_code_as(target.class_named(class), function, RegOperand::write(result.reg), slot)?;
        *code.last_mut()?.reg_mut(0) = RegOperand::write(result.reg).part(result.sub).with(RegFlags::UNDEF);
        Some(code)
    }
}
