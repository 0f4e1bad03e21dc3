//! Scheduling regions: the stretches of a block that no call, label or terminator interrupts.

use lanescope_mir::{BlockId, Function, Inst, InstId, Operand, Position};
use lanescope_target::Opcode;
use smallvec::SmallVec;

use crate::Subtarget;

pub struct Region {
    pub block: BlockId,
    /// Without the debug instructions.
    pub insts: SmallVec<[InstId; 16]>,
    /// The boundary that follows, unless the block ends here.
    pub exit: Option<InstId>,
    /// Each debug value with the instruction before it, which it follows wherever that goes.
    pub debug_values: Vec<(InstId, Option<InstId>)>,
}

impl Region {
    pub fn end(&self) -> Position {
        Position { block: self.block, next: self.exit }
    }
}

/// The regions that have more than one order, the last first. `visit` sees each instruction of the block.
pub fn regions(
    function: &Function,
    block: BlockId,
    subtarget: &Subtarget,
    mut visit: impl FnMut(InstId, &Inst),
) -> Vec<Region> {
    let empty = || Region { block, insts: SmallVec::new(), exit: None, debug_values: Vec::new() };
    let (mut regions, mut open) = (Vec::new(), empty());
    for id in function.insts(block) {
        let inst = &function[id];
        visit(id, inst);
        if inst.is_debug() {
            if matches!(inst.opcode(), Opcode::DBG_VALUE | Opcode::DBG_VALUE_LIST | Opcode::DBG_PHI) {
                open.debug_values.push((id, function.previous(id)));
            }
        } else if !is_boundary(function, id, subtarget) {
            open.insts.push(id);
        } else if open.insts.len() > 1 {
            regions.push(Region { exit: Some(id), ..std::mem::replace(&mut open, empty()) });
        } else {
            open.insts.clear();
            open.debug_values.clear();
        }
    }
    if open.insts.len() > 1 {
        regions.push(open);
    }
    regions.reverse();
    regions
}

/// LLVM would move a bundle as a whole. Before allocation nearly all of them are calls.
fn is_boundary(function: &Function, id: InstId, subtarget: &Subtarget) -> bool {
    let inst = &function[id];
    let stands_in_the_way = |operand: &Operand| match operand {
        Operand::Reg(operand) => {
            let is_stack_pointer = |reg| function.target.overlap(reg, subtarget.policy.stack_pointer);
            operand.is_def() && operand.reg.phys().is_some_and(is_stack_pointer)
        }
        other => other.mask().is_some(),
    };
    inst.is_call()
        || inst.is_terminator()
        || inst.is_position()
        || matches!(inst.opcode(), Opcode::INLINEASM_BR | Opcode::FAKE_USE)
        || function.is_bundled(id)
        || inst.operands.iter().any(stands_in_the_way)
        || subtarget.rules.is_boundary(function, id)
}
