//! The dependences among the instructions of a region. Matches `ScheduleDAGInstrs` and its mutations.
//!
//! Nodes are numbered in the order of the input, and one more stands for whatever follows the region. The order of a
//! node's edges is LLVM's, since it becomes the order in which candidates are compared.

mod clusters;
mod copies;
mod fusion;
mod masks;
mod memory;
mod order;
mod registers;

use lanescope_analysis::LiveEditor;
use lanescope_machine::hooks::Fusion;
use lanescope_mir::{Function, InstId, Reg};
use smallvec::SmallVec;

use crate::Subtarget;
use crate::alias::AliasAnalysis;
use crate::region::Region;
use crate::timing::{Cost, Costs};
use memory::MemoryChains;
use order::TopologicalOrder;
pub use registers::RegisterChains;

pub type NodeId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependence {
    /// A read of what was written.
    Data(Reg),
    /// A write after a read.
    Anti(Reg),
    /// A write after a write.
    Output(Reg),
    Barrier,
    Memory,
    /// Binding, though the result would be right without it.
    Artificial,
    /// Only a wish, as is `Cluster`.
    Weak,
    Cluster,
}

impl Dependence {
    pub fn is_weak(self) -> bool {
        matches!(self, Self::Weak | Self::Cluster)
    }

    pub fn is_data(self) -> bool {
        matches!(self, Self::Data(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The other end.
    node: u32,
    pub dependence: Dependence,
    pub latency: u32,
}

impl Edge {
    pub fn node(&self) -> NodeId {
        self.node as NodeId
    }
}

#[derive(Default)]
pub struct Node<'a> {
    pub cost: Cost<'a>,
    pub predecessors: SmallVec<[Edge; 4]>,
    pub successors: SmallVec<[Edge; 4]>,
    /// How many of those edges are weak.
    pub weak_predecessors: u32,
    pub weak_successors: u32,
    /// Whether a physical register carries a value to or from it.
    pub has_physical_data: bool,
    /// The longest latency from the top of the region, and to its bottom.
    pub depth: u32,
    pub height: u32,
    /// Nodes that should be adjacent have the same number.
    pub cluster: Option<u32>,
}

pub struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    /// The instruction of each node. The exit has none at the end of a block.
    pub insts: Vec<InstId>,
    order: TopologicalOrder,
    cluster_count: u32,
}

impl<'a> Graph<'a> {
    pub fn new(
        code: &LiveEditor,
        region: &Region,
        subtarget: &Subtarget<'a>,
        costs: &mut Costs<'a>,
        registers: &mut RegisterChains,
        aliases: &mut AliasAnalysis,
    ) -> Self {
        let (function, policy) = (code.function(), &subtarget.policy);
        let insts: Vec<_> = region.insts.iter().copied().chain(region.exit).collect();
        let mut nodes = Vec::with_capacity(region.insts.len() + 1);
        nodes.resize_with(region.insts.len() + 1, Node::default);
        for (node, &id) in nodes.iter_mut().zip(&insts) {
            node.cost = costs.of(function, &function[id], subtarget);
        }
        let mut graph = Self { order: TopologicalOrder::new(nodes.len()), nodes, insts, cluster_count: 0 };

        let mut memory = MemoryChains::if_needed(function, &region.insts);
        registers.start_region(&graph, function, region);
        for node in (0..graph.exit()).rev() {
            registers.add(&mut graph, function, node, subtarget);
            graph.add_latency_to_exit(function, node);
            if let Some(memory) = &mut memory {
                memory.add(&mut graph, function, node, aliases);
            }
        }

        graph.constrain_copies(code);
        if matches!(policy.fusion, Fusion::Branches | Fusion::BeforeClusters) {
            graph.fuse(function, subtarget);
        }
        graph.cluster_accesses(function, subtarget, aliases);
        if policy.fusion == Fusion::AfterClusters {
            graph.fuse(function, subtarget);
        }
        graph.serialize_masks(function, subtarget);
        graph.measure_paths();
        graph
    }

    /// Also the number of instructions to schedule.
    pub fn exit(&self) -> NodeId {
        self.nodes.len() - 1
    }

    /// False if each instruction must follow the one before it.
    pub fn leaves_a_choice(&self) -> bool {
        let binds = |edge: &Edge, node: NodeId| edge.node() + 1 == node && !edge.dependence.is_weak();
        !(1..self.exit()).all(|node| self.nodes[node].predecessors.iter().any(|edge| binds(edge, node)))
    }

    /// A result that nothing in the region reads should still be ready when the region ends.
    fn add_latency_to_exit(&mut self, function: &Function, node: NodeId) {
        let (inst, Node { cost, successors, .. }) = (&function[self.insts[node]], &self.nodes[node]);
        let has_result = || inst.may_load() || inst.defs().any(|def| def.reg.is_virt());
        if cost.latency > 1 && !successors.iter().any(|edge| edge.dependence.is_data()) && has_result() {
            self.link(node, self.exit(), Dependence::Artificial, cost.latency - 1);
        }
    }

    /// Adds an edge while the graph is built from the bottom up, when any twin of it is among the newest edges.
    fn link(&mut self, from: NodeId, to: NodeId, dependence: Dependence, latency: u32) {
        let mut newest = self.nodes[to].predecessors.iter_mut().rev().take_while(|edge| edge.node() == from);
        match newest.find(|edge| edge.dependence == dependence) {
            None => self.push_edge(from, to, dependence, latency),
            Some(twin) if twin.latency < latency => {
                twin.latency = latency;
                let is_twin = |edge: &&mut Edge| edge.node() == to && edge.dependence == dependence;
                self.nodes[from].successors.iter_mut().rfind(is_twin).expect("an edge has two ends").latency = latency;
            }
            Some(_) => {}
        }
    }

    fn push_edge(&mut self, from: NodeId, to: NodeId, dependence: Dependence, latency: u32) {
        if matches!(dependence, Dependence::Data(reg) if reg.is_phys()) {
            (self.nodes[from].has_physical_data, self.nodes[to].has_physical_data) = (true, true);
        }
        self.nodes[to].weak_predecessors += u32::from(dependence.is_weak());
        self.nodes[from].weak_successors += u32::from(dependence.is_weak());
        self.nodes[to].predecessors.push(Edge { node: from as u32, dependence, latency });
        self.nodes[from].successors.push(Edge { node: to as u32, dependence, latency });
    }

    fn edges_between(&self, from: NodeId, to: NodeId) -> impl Iterator<Item = &Edge> {
        let (out, into) = (&self.nodes[from].successors, &self.nodes[to].predecessors);
        let (shorter, other) = if out.len() < into.len() { (out, to) } else { (into, from) };
        shorter.iter().filter(move |edge| edge.node() == other)
    }

    /// Whether a path leads from one node to the other.
    fn reaches(&mut self, from: NodeId, to: NodeId) -> bool {
        self.order.has_path(&self.nodes, from, to)
    }

    /// Adds an edge to the finished graph, unless it would close a cycle. Says whether it would not.
    fn try_link(&mut self, from: NodeId, to: NodeId, dependence: Dependence) -> bool {
        if from == to || from == self.exit() || !self.order.put_before(&self.nodes, from, to) {
            return false;
        }
        let makes_it_needless = |edge: &Edge| dependence == Dependence::Artificial || edge.dependence == dependence;
        if !self.edges_between(from, to).any(makes_it_needless) {
            self.push_edge(from, to, dependence, 0);
        }
        true
    }

    fn new_cluster(&mut self) -> u32 {
        self.cluster_count += 1;
        self.cluster_count
    }

    /// Also puts each node's deepest source first among its predecessors.
    fn measure_paths(&mut self) {
        let nodes = &mut self.nodes;
        for &node in self.order.nodes() {
            let edges = &nodes[node].predecessors;
            let depth = edges.iter().map(|edge| nodes[edge.node()].depth + edge.latency).max();
            let sources = || edges.iter().enumerate().filter(|(_, edge)| edge.dependence.is_data());
            if sources().count() > 1 {
                let depth_at = |index: usize| nodes[edges[index].node()].depth;
                let deepest =
                    sources().fold(0, |best, (index, _)| if depth_at(index) > depth_at(best) { index } else { best });
                nodes[node].predecessors.swap(0, deepest);
            }
            nodes[node].depth = depth.unwrap_or(0);
        }
        for &node in self.order.nodes().iter().rev() {
            let heights = nodes[node].successors.iter().map(|edge| nodes[edge.node()].height + edge.latency);
            nodes[node].height = heights.max().unwrap_or(0);
        }
    }
}
