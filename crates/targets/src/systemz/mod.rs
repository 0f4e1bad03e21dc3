//! SystemZ.

mod allocation;
mod branches;
mod comparisons;
mod copies;
mod folding;
mod memory_forms;
mod pastes;
mod reserved;
mod semantics;
mod two_address;

use lanescope_machine::Named;
use lanescope_machine::hooks::{Hooks, Modes, Scheduling, Spilling};
use lanescope_mir::{Inst, Operand};
use lanescope_target::Target;

use crate::Backend;

pub struct SystemZ;

impl Hooks for SystemZ {}
impl Scheduling for SystemZ {}
impl Backend for SystemZ {}
impl Modes for SystemZ {}

impl Spilling for SystemZ {
    fn copies_slot(&self, target: &Target, inst: &Inst) -> bool {
        use Operand::{Imm, Stack};
        target.name_of(inst) == "MVC" && matches!(*inst.operands, [Stack(_), Imm(0), _, Stack(_), Imm(0)])
    }
}

/// `inst` with the opposite condition. The operand at `index` has the condition codes that can occur, and the next
/// has those that pass.
fn with_opposite_mask(inst: &Inst, index: usize) -> Option<Inst> {
    let mut changed = inst.clone();
    changed.operands[index + 1] = Operand::number(inst.imm_at(index)? ^ inst.imm_at(index + 1)?);
    Some(changed)
}
