//! A tile is spilled row by row, and the distance between the rows has to be in a register.

use std::sync::LazyLock;

use lanescope_machine::Named;
use lanescope_mir::{Function, Inst, Operand, RegOperand};
use lanescope_target::SpillRecipe;

/// The bytes in the longest row.
const STRIDE: i64 = 64;

pub static RECIPE: LazyLock<SpillRecipe> = LazyLock::new(|| SpillRecipe {
    store: "TILESTORED %stack.0, 1, $noreg, 0, $noreg, killed %0 :: (store (s8192) into %stack.0)".to_owned(),
    load: "%0 = TILELOADD %stack.0, 1, $noreg, 0, $noreg :: (load (s8192) from %stack.0)".to_owned(),
    narrows_to: None,
    size: 1024,
    alignment: 1024,
    stack_id: "default".to_owned(),
});

/// Completes the one instruction of [`RECIPE`], which takes the stride as the index of its address.
pub fn add_stride(function: &mut Function, code: &mut Vec<Inst>) {
    let stride = function.new_vreg(function.target.class_named("gr64_nosp"));
    let base =
        code[0].operands.iter().position(|operand| operand.stack().is_some()).expect("the recipe names its slot");
    code[0].reg_mut(base + 2).reg = stride.into();
    code.insert(0, function.target.build("MOV64ri", [RegOperand::write(stride).into(), Operand::number(STRIDE)]));
}
