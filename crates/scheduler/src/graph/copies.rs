//! Weak edges that keep a short-lived end of a copy within a hole in the other end's interval, so that the allocator can
//! give both one register. Matches `CopyConstrain`.
//!
//! ```text
//! %next = ADD %i, 1     <- should come after the load, which is the last other read of %i
//! LOAD %i
//! %i = COPY %next
//! ```

use lanescope_analysis::{LiveEditor, Slot};
use lanescope_mir::VReg;
use smallvec::SmallVec;

use super::{Dependence, Edge, Graph, NodeId};

impl Graph<'_> {
    pub(super) fn constrain_copies(&mut self, code: &LiveEditor) {
        let first = code.slots().of(self.insts[0]);
        let last = code.slots().of(self.insts[self.exit() - 1]).dead();
        let is_local = |vreg: VReg| code[vreg].main.extent().is_some_and(|(start, end)| first < start && end < last);
        for node in 0..self.exit() {
            let copy = &code[self.insts[node]];
            if copy.is_copy()
                && let (Some(result), Some(source)) = (copy.reg(0).reg.virt(), copy.reg(1).reg.virt())
                && copy.reg(1).reads()
                && !copy.reg(0).is_dead()
            {
                if is_local(source) {
                    self.fit_into_hole(code, source, result);
                } else if is_local(result) {
                    self.fit_into_hole(code, result, source);
                }
            }
        }
    }

    /// The node whose instruction has the slot, before anything has moved.
    pub fn node_at(&self, code: &LiveEditor, slot: Slot) -> Option<NodeId> {
        self.insts[..self.exit()].binary_search_by_key(&slot.base(), |&id| code.slots().of(id)).ok()
    }

    fn fit_into_hole(&mut self, code: &LiveEditor, local: VReg, global: VReg) -> Option<()> {
        let (start, end) = code[local].main.extent()?;
        let segments = &code[global].main.segments;
        let (before, after) = segments.split_at(segments.partition_point(|segment| segment.start <= start));
        let hole_end = after.first()?.start;
        if before.last().is_some_and(|own| own.end.same_instruction(hole_end) || own.start.same_instruction(start)) {
            return None;
        }
        let global_def = self.node_at(code, hole_end)?;
        let first_local_def = self.node_at(code, start)?;
        let last_local_def = self.node_at(code, code[local].main.defs[code[local].main.value_before(end)?])?;

        let ends = |edges: &[Edge], dependence, to: NodeId| -> SmallVec<[(NodeId, NodeId); 4]> {
            let fitting = edges.iter().filter(|edge| edge.dependence == dependence && edge.node() != to);
            fitting.map(|edge| (edge.node(), to)).collect()
        };
        let mut wishes = ends(&self.nodes[last_local_def].successors, Dependence::Data(local.into()), global_def);
        wishes.extend(ends(&self.nodes[global_def].predecessors, Dependence::Anti(global.into()), first_local_def));
        if wishes.iter().all(|&(reader, writer)| !self.reaches(writer, reader)) {
            wishes.into_iter().for_each(|(reader, writer)| _ = self.try_link(reader, writer, Dependence::Weak));
        }
        Some(())
    }
}
