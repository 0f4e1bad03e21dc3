//! Keeps together the pairs that the processor runs as one instruction. Matches `MacroFusion`.

use lanescope_machine::hooks::Fusion;
use lanescope_mir::Function;
use smallvec::SmallVec;

use super::{Dependence, Edge, Graph, NodeId};
use crate::Subtarget;

impl Graph<'_> {
    pub(super) fn fuse(&mut self, function: &Function, subtarget: &Subtarget) {
        let start = if subtarget.policy.fusion == Fusion::Branches { self.exit() } else { 0 };
        for second in start..self.insts.len() {
            let second_inst = &function[self.insts[second]];
            if !subtarget.rules.may_end_pair(function, second_inst) {
                continue;
            }
            for first in bound_by(&self.nodes[second].predecessors) {
                if subtarget.rules.fuses(function, &function[self.insts[first]], second_inst)
                    && self.try_pair(first, second)
                {
                    break;
                }
            }
        }
    }

    fn try_pair(&mut self, first: NodeId, second: NodeId) -> bool {
        let is_taken = self.nodes[first].cluster.is_some() || self.nodes[second].cluster.is_some();
        if is_taken || !self.try_link(first, second, Dependence::Cluster) {
            return false;
        }
        let (cluster, exit) = (Some(self.new_cluster()), self.exit());
        (self.nodes[first].cluster, self.nodes[second].cluster) = (cluster, cluster);
        let clear_latency = |edges: &mut [Edge], other| {
            edges.iter_mut().filter(|edge| edge.node() == other).for_each(|edge| edge.latency = 0);
        };
        clear_latency(&mut self.nodes[first].successors, second);
        clear_latency(&mut self.nodes[second].predecessors, first);

        // Nothing may come between the two.
        for later in bound_by(&self.nodes[first].successors).into_iter().filter(|&later| later != exit) {
            self.try_link(second, later, Dependence::Artificial);
        }
        for earlier in bound_by(&self.nodes[second].predecessors) {
            self.try_link(earlier, first, Dependence::Artificial);
        }
        if second == exit {
            for node in 0..exit {
                if self.nodes[node].successors.is_empty() {
                    self.try_link(node, first, Dependence::Artificial);
                }
            }
        }
        true
    }
}

/// The other ends of the edges that neither are weak nor come only from the reuse of a register.
fn bound_by(edges: &[Edge]) -> SmallVec<[NodeId; 8]> {
    let is_reuse = |edge: &Edge| matches!(edge.dependence, Dependence::Anti(_) | Dependence::Output(_));
    edges.iter().filter(|edge| !edge.dependence.is_weak() && !is_reuse(edge)).map(Edge::node).collect()
}
