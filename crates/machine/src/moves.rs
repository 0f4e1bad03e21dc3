//! Instructions that copy one physical register to another.

use lanescope_mir::{Inst, RegOperand};
use lanescope_target::PhysReg;

use crate::{Bug, Machine};

/// One of a target's own instructions that copies a register to its first operand.
#[derive(Clone, Copy, Debug)]
pub struct MoveForm {
    /// The position of the register that is copied.
    pub source: usize,
    /// Whether it also clears the bits above its destination, as a 32-bit move does on a 64-bit machine.
    pub zero_extends: bool,
    /// It may not run, does something more, or moves only some bits. `llc-22` takes it for a copy all the same.
    pub is_partial: bool,
}

impl MoveForm {
    pub fn plain(source: usize) -> Self {
        Self { source, zero_extends: false, is_partial: false }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub to: PhysReg,
    pub from: PhysReg,
    pub form: MoveForm,
}

impl Machine {
    /// What a `COPY`, or one of the target's moves, copies to its first operand: LLVM's `isCopyInstr`.
    pub fn copy_source<'a>(&self, inst: &'a Inst) -> Option<&'a RegOperand> {
        if inst.is_copy() {
            return inst.reg_at(1);
        }
        inst.reg_at(self.hooks.move_form(&self.target, inst)?.source)
    }

    pub fn is_full_copy(&self, inst: &Inst) -> bool {
        self.copy_source(inst).is_some_and(|source| source.sub.is_whole() && inst.reg(0).sub.is_whole())
    }

    /// What a `COPY` copies or, under `-mcp-use-is-copy-instr`, one of the target's moves.
    pub fn as_move(&self, inst: &Inst) -> Option<Move> {
        let form = match inst.is_copy() {
            // Such a copy may be all that is left to carry out a coalesced SUBREG_TO_REG.
            true => {
                MoveForm { zero_extends: self.coalesces_subreg_to_reg && inst.defs().count() > 1, ..MoveForm::plain(1) }
            }
            false if self.options.moves_are_copies => self.hooks.move_form(&self.target, inst)?,
            false => return None,
        };
        if form.is_partial && !self.replays(Bug::PartialMovesAsCopies) {
            return None;
        }
        Some(Move { to: inst.reg_at(0)?.reg.phys()?, from: inst.reg_at(form.source)?.reg.phys()?, form })
    }
}
