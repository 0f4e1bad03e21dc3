//! Keeps loads, or stores, of neighbouring addresses together. Matches `BaseMemOpClusterMutation`.

use lanescope_machine::hooks::{Address, AddressBase, ClusterProposal};
use lanescope_mir::{Function, Inst, Reg};
use smallvec::SmallVec;

use super::{Dependence, Edge, Graph, NodeId};
use crate::Subtarget;
use crate::alias::{AliasAnalysis, address_of};

/// From this product of accesses and instructions on, no path is looked for between two accesses. Those that follow the
/// same barrier or store are then taken to be independent.
const TOO_MANY_FOR_PATHS: usize = 1_001_000;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Loads,
    Stores,
}

struct Member {
    node: NodeId,
    address: Address,
    /// Only members of one group are clustered.
    group: Option<NodeId>,
    /// Its cluster, and how many it is from the first of that.
    cluster: Option<u32>,
    predecessors: usize,
}

impl Graph<'_> {
    pub(super) fn cluster_accesses(&mut self, function: &Function, subtarget: &Subtarget, aliases: &mut AliasAnalysis) {
        if subtarget.policy.clusters_loads {
            self.cluster(Kind::Loads, function, subtarget, aliases);
        }
        if subtarget.policy.clusters_stores {
            self.cluster(Kind::Stores, function, subtarget, aliases);
        }
    }

    fn cluster(&mut self, kind: Kind, function: &Function, subtarget: &Subtarget, aliases: &mut AliasAnalysis) {
        let is_of_kind = if kind == Kind::Loads { Inst::may_load } else { Inst::may_store };
        if self.insts[..self.exit()].iter().filter(|&&id| is_of_kind(&function[id])).nth(1).is_none() {
            return;
        }
        let member = |node: NodeId| {
            let inst = Some(&function[self.insts[node]]).filter(|inst| is_of_kind(inst))?;
            Some(Member {
                node,
                address: address_of(subtarget.tables, inst)?,
                group: None,
                cluster: None,
                predecessors: 0,
            })
        };
        let mut members: SmallVec<[_; 4]> = (0..self.exit()).filter_map(member).collect();
        let is_huge = members.len().saturating_mul(self.exit()) >= TOO_MANY_FOR_PATHS;
        if is_huge {
            members.iter_mut().for_each(|member| member.group = self.first_ordering(function, member.node, kind));
        }
        members.sort_unstable_by_key(|own| (own.group, rank(own.address.base), own.address.offset, own.node));

        for group in members.chunk_by_mut(|a, b| a.group == b.group) {
            for index in 1..group.len() {
                let [first, later @ ..] = &mut group[index - 1..] else { unreachable!() };
                let Some(second) = self.first_independent(first.node, later, is_huge) else { continue };
                let insts = [first.node, second.node].map(|node| &function[self.insts[node]]);
                let (addresses, length) = ([first.address, second.address], first.predecessors + 2);
                let would_cluster = |share_object| {
                    subtarget
                        .rules
                        .should_cluster(function, &ClusterProposal { insts, addresses, length, share_object })
                };
                // The IR is asked only where its answer counts.
                let should_cluster = would_cluster(false) || (would_cluster(true) && aliases.share_object(insts));
                let mut pair = [first.node, second.node];
                if !subtarget.policy.sorts_clusters {
                    pair.sort_unstable();
                }
                if should_cluster && self.try_join(pair, kind) {
                    let cluster = Some(first.cluster.unwrap_or_else(|| self.new_cluster()));
                    (second.cluster, second.predecessors) = (cluster, first.predecessors + 1);
                    pair.into_iter().for_each(|node| self.nodes[node].cluster = cluster);
                }
            }
        }
    }

    /// The first of `later` that is in no cluster yet, and has no path to or from `node`.
    fn first_independent<'m>(
        &mut self,
        node: NodeId,
        later: &'m mut [Member],
        is_huge: bool,
    ) -> Option<&'m mut Member> {
        let mut free = later.iter_mut().filter(|other| other.predecessors == 0);
        let next = free.next()?;
        if is_huge || !(self.reaches(node, next.node) || self.reaches(next.node, node)) {
            return Some(next);
        }
        // Where one depends on it, many do, and one search finds them all.
        let is_relative = self.order.relatives(&self.nodes, node);
        free.find(|other| !is_relative(other.node))
    }

    fn first_ordering(&self, function: &Function, node: NodeId, kind: Kind) -> Option<NodeId> {
        let orders = |edge: &&Edge| {
            !edge.dependence.is_data()
                && edge.dependence != Dependence::Artificial
                && (kind == Kind::Loads || function[self.insts[edge.node()]].may_store())
        };
        self.nodes[node].predecessors.iter().find(orders).map(Edge::node)
    }

    /// What uses the first load waits for the second, and what feeds the second store comes before the first.
    fn try_join(&mut self, [first, second]: [NodeId; 2], kind: Kind) -> bool {
        if !self.try_link(first, second, Dependence::Cluster) {
            return false;
        }
        if kind == Kind::Loads {
            for edge in self.nodes[first].successors.clone() {
                self.try_link(second, edge.node(), Dependence::Artificial);
            }
        } else {
            for edge in self.nodes[second].predecessors.clone() {
                self.try_link(edge.node(), first, Dependence::Artificial);
            }
        }
        true
    }
}

/// Registers come first, and then the stack objects by rising address.
fn rank(base: AddressBase) -> (Option<i64>, Reg) {
    match base {
        AddressBase::Register(reg, _) => (None, reg),
        AddressBase::Object(object) if object.fixed => (Some(i64::from(object.id) + 1), Reg::None),
        AddressBase::Object(object) => (Some(-i64::from(object.id)), Reg::None),
    }
}
