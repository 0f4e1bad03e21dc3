//! Dependences through memory and side effects.
//!
//! Accesses are listed by the object that they point into, so that those to different objects are never compared. A
//! barrier, such as a volatile access, is ordered against everything and starts the lists afresh.

use indexmap::IndexMap;
use lanescope_mir::{Function, Inst, InstId, MemoryOperand};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Dependence, Graph, NodeId};
use crate::alias::{Access, AliasAnalysis, Object};

/// When the lists hold so many accesses, the lower half of them is put behind a barrier, which bounds the work.
const MAX_LISTED: usize = 1000;

#[derive(Default)]
pub struct MemoryChains {
    /// The nearest barrier below.
    barrier: Option<NodeId>,
    /// What the IR may point to, and what it cannot, such as spill slots.
    shared: Accesses,
    private: Accesses,
    /// Instructions that may raise an exception, which need only stay between their barriers.
    trapping: Accesses,
    described: Vec<Access>,
}

#[derive(Default)]
struct Accesses {
    stores: Lists,
    loads: Lists,
}

/// Nodes from the bottom up, each with its position in `described`.
type List = SmallVec<[(NodeId, usize); 4]>;

/// The key `None` is for an unknown object.
#[derive(Default)]
struct Lists {
    by_object: IndexMap<Option<Object>, List, FxBuildHasher>,
    count: usize,
}

impl MemoryChains {
    /// Nothing if memory and side effects put no two of `insts` in order, which saves reading the IR for them.
    pub fn if_needed(function: &Function, insts: &[InstId]) -> Option<Self> {
        let is_involved = |inst: &&Inst| {
            inst.may_load() || inst.may_store() || inst.has_side_effects() || inst.may_raise_fp_exception()
        };
        let mut involved = insts.iter().map(|&id| &function[id]).filter(is_involved);
        let count = involved.clone().count();
        let is_needed =
            count >= MAX_LISTED || (count > 1 && involved.any(|inst| inst.may_store() || is_barrier(function, inst)));
        is_needed.then(|| Self { described: Vec::with_capacity(count), ..Self::default() })
    }

    pub fn add(&mut self, graph: &mut Graph, function: &Function, node: NodeId, aliases: &mut AliasAnalysis) {
        let inst = &function[graph.insts[node]];
        let is_barrier = is_barrier(function, inst);
        let accesses_memory = inst.may_store() || (inst.may_load() && !inst.is_constant_load(&function.frame));
        if let Some(barrier) = self.barrier
            && (is_barrier || accesses_memory || inst.may_raise_fp_exception())
        {
            order(graph, function, node, barrier);
        }
        if is_barrier {
            self.barrier = Some(node);
            for accesses in [&mut self.shared, &mut self.private, &mut self.trapping] {
                accesses.put_behind(graph, function, node);
            }
            return;
        }
        if inst.may_raise_fp_exception() {
            self.trapping.stores.push(None, node, 0);
        }
        if accesses_memory {
            self.described.push(aliases.describe(function, inst));
            self.add_access(graph, function, node, aliases);
        }
        for accesses in [&mut self.trapping, &mut self.shared, &mut self.private] {
            if accesses.stores.count + accesses.loads.count >= MAX_LISTED {
                accesses.halve(graph, function, &mut self.barrier);
            }
        }
    }

    fn add_access(&mut self, graph: &mut Graph, function: &Function, node: NodeId, aliases: &mut AliasAnalysis) {
        let (described, position) = (&self.described, self.described.len() - 1);
        let access = &described[position];
        // A load waits a cycle for a store that it may read.
        let mut compare = |list: &List, latency| {
            for &(other, position) in list.iter().filter(|&&(other, _)| other != node) {
                if aliases.may_conflict(access, &described[position]) {
                    graph.link(node, other, Dependence::Memory, latency);
                }
            }
        };

        let Some(objects) = &access.objects else {
            let (shared, private) = (&self.shared, &self.private);
            shared.stores.lists().chain(private.stores.lists()).for_each(|list| compare(list, 0));
            if access.stores {
                shared.loads.lists().chain(private.loads.lists()).for_each(|list| compare(list, 1));
            }
            return self.shared.of_kind(access).push(None, node, position);
        };
        for &object in objects {
            let accesses = if object.is_shared(&function.frame) { &mut self.shared } else { &mut self.private };
            accesses.stores.of(Some(object)).for_each(|list| compare(list, 0));
            if access.stores {
                accesses.loads.of(Some(object)).for_each(|list| compare(list, 1));
            }
            accesses.of_kind(access).push(Some(object), node, position);
        }
        if access.stores {
            self.shared.loads.of(None).for_each(|list| compare(list, 1));
        }
        self.shared.stores.of(None).for_each(|list| compare(list, 0));
    }
}

impl Accesses {
    fn of_kind(&mut self, access: &Access) -> &mut Lists {
        if access.stores { &mut self.stores } else { &mut self.loads }
    }

    fn halve(&mut self, graph: &mut Graph, function: &Function, barrier: &mut Option<NodeId>) {
        let listed = self.stores.lists().chain(self.loads.lists()).flatten();
        let mut nodes: Vec<_> = listed.map(|&(node, _)| node).collect();
        nodes.sort_unstable();
        let middle = nodes[nodes.len() - MAX_LISTED / 2];
        if let Some(old) = barrier.filter(|&old| middle < old) {
            order(graph, function, middle, old);
        }
        let new = barrier.map_or(middle, |old| old.min(middle));
        *barrier = Some(new);
        self.put_behind(graph, function, new);
    }

    /// Orders the nodes below `barrier` after it, and forgets them.
    fn put_behind(&mut self, graph: &mut Graph, function: &Function, barrier: NodeId) {
        for lists in [&mut self.stores, &mut self.loads].into_iter().filter(|lists| lists.count > 0) {
            lists.by_object.retain(|_, list| {
                let below = list.partition_point(|&(node, _)| node >= barrier);
                lists.count -= below;
                for (node, _) in list.drain(..below).filter(|&(node, _)| node != barrier) {
                    order(graph, function, barrier, node);
                }
                !list.is_empty()
            });
        }
    }
}

impl Lists {
    fn lists(&self) -> impl Iterator<Item = &List> {
        self.by_object.values()
    }

    fn of(&self, object: Option<Object>) -> impl Iterator<Item = &List> {
        self.by_object.get(&object).into_iter()
    }

    fn push(&mut self, object: Option<Object>, node: NodeId, position: usize) {
        self.by_object.entry(object).or_default().push((node, position));
        self.count += 1;
    }
}

fn order(graph: &mut Graph, function: &Function, first: NodeId, second: NodeId) {
    let is_forwarded = function[graph.insts[first]].may_store() && function[graph.insts[second]].may_load();
    graph.link(first, second, Dependence::Barrier, u32::from(is_forwarded));
}

fn is_barrier(function: &Function, inst: &Inst) -> bool {
    let is_ordered = inst.memory.is_empty() || inst.memory.iter().any(MemoryOperand::is_ordered);
    inst.has_side_effects()
        || ((inst.may_load() || inst.may_store()) && is_ordered && !inst.is_constant_load(&function.frame))
}
