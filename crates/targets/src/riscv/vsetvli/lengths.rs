//! The virtual registers that hold lengths.

use lanescope_analysis::ValueId;
use lanescope_machine::Named;
use lanescope_mir::{BlockId, InstId, VReg};

use crate::code::Code;

/// Where a register got its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Inst(InstId),
    Merge(BlockId),
}

impl Code<'_> {
    /// The origin of the value that `vreg` brings to `id`.
    pub fn origin_at(&self, vreg: VReg, id: InstId) -> Option<Origin> {
        let editor = self.intervals()?;
        self.origin_of(vreg, editor[vreg].main.value_before(editor.slots().of(id))?)
    }

    pub fn origin_at_end(&self, vreg: VReg, block: BlockId) -> Option<Origin> {
        let editor = self.intervals()?;
        self.origin_of(vreg, editor[vreg].main.value_before(editor.slots().end(block))?)
    }

    fn origin_of(&self, vreg: VReg, value: ValueId) -> Option<Origin> {
        let editor = self.intervals()?;
        let (_, def) = editor[vreg].main.values().find(|&(other, _)| other == value)?;
        if def.is_block() {
            Some(Origin::Merge(editor.slots().block_at(def)))
        } else {
            editor.slots().inst_at(def).map(Origin::Inst)
        }
    }

    /// A register that can hold a length, which `$x0` cannot.
    pub fn new_length_register(&mut self) -> VReg {
        self.declare(|function| function.new_vreg(function.target.class_named("gprnox0")))
    }

    /// Removes the `ADDI` that made a length which nothing reads any more, and returns it.
    pub fn remove_if_idle(&mut self, vreg: VReg) -> Option<InstId> {
        let function = self.function();
        let def = function.only_def(vreg).filter(|&def| function.opcode_name(def) == "ADDI")?;
        if function.uses_of(vreg).next().is_some() || function[def].imm_at(2).is_none() {
            return None;
        }
        self.remove(def);
        Some(def)
    }
}
