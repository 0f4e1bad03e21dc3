//! ARM, Thumb-1 and Thumb-2.

mod allocation;
mod branches;
mod copies;
mod folding;
mod moves;
mod pastes;
mod predicates;
mod reserved;
mod scheduling;
mod semantics;
mod spilling;
mod two_address;

use lanescope_machine::hooks::{Hooks, Modes};
use lanescope_mir::{Inst, Operand};

use crate::Backend;

pub struct Arm;

impl Hooks for Arm {}
impl Backend for Arm {}
impl Modes for Arm {}

const ALWAYS: usize = 14;

fn condition(code: usize) -> Operand {
    Operand::Imm(code as i64)
}

fn with_opposite_condition(inst: &Inst, index: usize) -> Option<Inst> {
    let code = usize::try_from(inst.imm_at(index)?).ok().filter(|&code| code < ALWAYS)?;
    let mut changed = inst.clone();
    changed.operands[index] = condition(code ^ 1);
    Some(changed)
}
