//! Folding a reload or a store into the instruction that needs it.

use lanescope_mir::{Function, Inst, InstId, Operand, StackRef, VReg};
use lanescope_target::{Opcode, PhysReg, Target};

use crate::Machine;

/// The operands of an instruction that are to become an access to memory. They all name one virtual register.
#[derive(Clone, Copy)]
pub struct Fold<'a> {
    pub machine: &'a Machine,
    pub id: InstId,
    /// Their positions, in order. A source that is tied to a folded result is not among them.
    pub operands: &'a [usize],
    pub context: &'a dyn FoldContext,
}

/// What a target may ask the allocator while it folds.
pub trait FoldContext {
    fn assignment(&self, vreg: VReg) -> Option<PhysReg>;

    /// Whether `reg` is live at the slot where `id` writes its results.
    fn is_live_at(&self, reg: PhysReg, id: InstId) -> bool;
}

pub trait MemoryFolding {
    /// The opcode by which the pack's table of plain loads and stores knows `inst`. That table is for the default CPU.
    fn slot_access_model(&self, _target: &Target, inst: &Inst) -> Opcode {
        inst.opcode()
    }

    /// `isSubregFoldable`: whether an operand with a subregister index may be offered for folding.
    fn folds_subregisters(&self) -> bool {
        false
    }

    /// `foldMemoryOperandImpl` with a frame index. The caller gives the last instruction its memory operands.
    /// It may narrow the classes of registers, even where it folds nothing.
    fn fold_slot(&self, _function: &mut Function, _fold: Fold, _slot: StackRef) -> Option<Vec<Inst>> {
        None
    }

    /// `foldMemoryOperandImpl` with the instruction that loads the operands' value.
    fn fold_load(&self, _function: &mut Function, _fold: Fold, _load: InstId) -> Option<Vec<Inst>> {
        None
    }

    /// The operands by which inline asm addresses a slot, on a target that folds into it.
    fn slot_address(&self, _slot: StackRef) -> Option<Vec<Operand>> {
        None
    }
}
