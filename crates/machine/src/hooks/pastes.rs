//! What the reader of pasted text asks: about other releases, and about what a dump or a fragment leaves unsaid.

use lanescope_mir::{Function, Inst};
use lanescope_target::{PhysReg, Target};

use crate::repair::Repair;

/// A regular expression for a name in another release, and what replaces the match in LLVM 22's name.
pub type Renaming = (&'static str, &'static str);

/// What a text's names call for, where that differs from the pack's usual triple.
#[derive(Default)]
pub struct Subtarget {
    pub triple: Option<&'static str>,
    pub cpu: &'static str,
    pub features: &'static str,
}

pub trait Pastes {
    /// The plainest subtarget for a text. What matters is what changes the size of a register, or reserves it.
    ///
    /// `has` says whether a regular expression matches the start of one of the text's names. An opcode stands as it
    /// is, a register after `$`, a class after `:`, and the bits of a memory operand after `(`.
    fn subtarget(&self, _pack: &str, _has: &dyn Fn(&str) -> bool) -> Subtarget {
        Subtarget::default()
    }

    /// A renaming only proposes a name. That counts if the pack has it, and lacks the one in the text.
    fn opcode_renamings(&self) -> &'static [Renaming] {
        &[]
    }

    fn class_renamings(&self) -> &'static [Renaming] {
        &[]
    }

    fn mask_renamings(&self) -> &'static [Renaming] {
        &[]
    }

    /// Further proposals for an unknown opcode, which depend on its operands.
    fn opcodes_for_operands(&self, _name: &str, _inst: &Inst) -> Vec<String> {
        Vec::new()
    }

    /// For an opcode whose name held what is now its last explicit operand: the name without that, and the operand.
    fn split_opcode(&self, _name: &str) -> Option<(String, i64)> {
        None
    }

    /// Gives an instruction with too few or too many explicit operands those of LLVM 22, if it is known how.
    /// `written_as` is its opcode in the text.
    fn fit_operands(&self, _repair: &mut Repair, _written_as: &str) {}

    /// Makes an instruction whose operands fit meet the constraints that LLVM 22 has added.
    fn meet_constraints(&self, _repair: &mut Repair) {}

    /// The registers that older releases preserved across a call with this mask, and LLVM 22 may not.
    fn once_preserved(&self, _target: &Target, _mask: &str) -> Vec<PhysReg> {
        Vec::new()
    }

    /// Works out from the code of a dump or a fragment what a file would say under `machineFunctionInfo`.
    fn infer_function_info(&self, _function: &mut Function) {}

    /// The calling convention of a function that passes scalable vectors, if it preserves more than the usual one.
    fn vector_convention(&self, _target: &Target) -> Option<&'static str> {
        None
    }
}
