//! Where one register holds every mask, a mask is not computed until the last has been used. Pressure sets do not show
//! that limit. Matches `RISCVVectorMaskDAGMutation`.

use lanescope_mir::{Function, Inst};
use lanescope_target::PhysReg;

use super::{Dependence, Graph, NodeId};
use crate::Subtarget;

impl Graph<'_> {
    pub(super) fn serialize_masks(&mut self, function: &Function, subtarget: &Subtarget) {
        let Some(register) = subtarget.policy.mask_register else { return };
        let mut last_reader = None;
        for node in 0..self.exit() {
            let inst = &function[self.insts[node]];
            if inst.uses().filter_map(|source| source.reg.phys()).any(|reg| function.target.overlap(reg, register)) {
                last_reader = Some(node);
            }
            if let Some(reader) = last_reader
                && self.sole_successor(function, node).is_some_and(|next| is_copy_to(next, register))
                && subtarget.rules.waits_for_mask_register(function, inst)
            {
                self.try_link(reader, node, Dependence::Artificial);
            }
        }
    }

    fn sole_successor<'a>(&self, function: &'a Function, node: NodeId) -> Option<&'a Inst> {
        let [edge] = &self.nodes[node].successors[..] else { return None };
        (!edge.dependence.is_weak() && edge.node() != self.exit()).then(|| &function[self.insts[edge.node()]])
    }
}

fn is_copy_to(inst: &Inst, register: PhysReg) -> bool {
    inst.is_full_copy() && inst.reg(0).is(register) && inst.reg(1).reg.is_virt()
}
