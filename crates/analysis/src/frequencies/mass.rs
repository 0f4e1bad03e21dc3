//! Sends mass through one level of the control flow at a time, with the rounding of LLVM's `BlockFrequencyInfoImpl`.

use smallvec::SmallVec;

use super::cycles::{Cycle, irreducible_cycles};
use super::scaled::{Fraction, Scaled};

/// A block is numbered by its place in the reverse post-order. Solved cycles follow the blocks.
pub type NodeId = usize;

/// Where mass goes, and in what proportion.
type Edges = SmallVec<[(NodeId, u64); 2]>;

const FULL: u64 = u64::MAX;
/// A loop that never exits is taken to run two to this power times.
const ENDLESS_LOOP_TRIPS: i32 = 12;

struct Node {
    /// The block itself, or a cycle's first header.
    first_block: NodeId,
    edges: Edges,
    /// Its share of one trip of the cycle around it.
    mass: u64,
    /// A solved cycle that holds it. Following these leads to the outermost.
    within: Option<NodeId>,
    /// The last level that has had it as a member.
    level: usize,
    members: Vec<NodeId>,
    trips: Scaled,
}

pub struct MassFlow {
    nodes: Vec<Node>,
    block_count: usize,
    level: usize,
}

impl Node {
    fn new(first_block: NodeId, edges: Edges) -> Self {
        Self { first_block, edges, mass: 0, within: None, level: 0, members: Vec::new(), trips: Scaled::new(1, 0) }
    }
}

impl MassFlow {
    pub fn new(blocks: impl Iterator<Item = Edges>) -> Self {
        let nodes: Vec<_> = blocks.enumerate().map(|(block, edges)| Node::new(block, edges)).collect();
        Self { block_count: nodes.len(), nodes, level: 0 }
    }

    /// Makes one node of a loop or, without a header, of the function. The loops inside must be nodes already.
    pub fn solve(&mut self, mut members: Vec<NodeId>, header: Option<NodeId>) -> NodeId {
        members.sort_unstable_by_key(|&member| self.nodes[member].first_block);
        for Cycle { headers, others } in self.find_cycles(&members, header) {
            let nodes = |positions: Vec<usize>| positions.into_iter().map(|at| members[at]).collect::<Vec<_>>();
            self.collapse(&nodes(headers), &nodes(others));
        }
        let mut remaining: Vec<_> = members.into_iter().map(|member| self.outermost(member)).collect();
        remaining.sort_unstable_by_key(|&member| self.nodes[member].first_block);
        remaining.dedup();
        let (first, others) = remaining.split_at(remaining.len().min(1));
        self.collapse(first, others)
    }

    /// The cycles among `members` that do not pass through `header`. Each has several entries, or it would be a loop.
    fn find_cycles(&mut self, members: &[NodeId], header: Option<NodeId>) -> Vec<Cycle> {
        let mut successors = Vec::with_capacity(members.len());
        for &member in members {
            let mut positions = SmallVec::<[usize; 2]>::new();
            for edge in 0..self.nodes[member].edges.len() {
                let to = self.outermost(self.nodes[member].edges[edge].0);
                let first = |node: NodeId| self.nodes[node].first_block;
                if Some(to) != header {
                    positions.extend(members.binary_search_by_key(&first(to), |&other| first(other)).ok());
                }
            }
            successors.push(positions);
        }
        irreducible_cycles(&successors)
    }

    fn outermost(&mut self, node: NodeId) -> NodeId {
        let mut outermost = node;
        while let Some(around) = self.nodes[outermost].within {
            outermost = around;
        }
        if outermost != node {
            self.nodes[node].within = Some(outermost);
        }
        outermost
    }

    fn collapse(&mut self, headers: &[NodeId], others: &[NodeId]) -> NodeId {
        let members = [headers, others].concat();
        self.level += 1;
        members.iter().for_each(|&member| self.nodes[member].level = self.level);
        self.share_among(headers, std::iter::repeat(1));

        let (mut returned, mut exits) = (vec![0_u64; headers.len()], Edges::new());
        for &member in &members {
            let mut edges = std::mem::take(&mut self.nodes[member].edges);
            edges.iter_mut().for_each(|(to, weight)| (*to, *weight) = (self.outermost(*to), (*weight).max(1)));
            edges.sort_unstable_by_key(|&(to, _)| self.nodes[to].first_block);
            for (to, mass) in divide(self.nodes[member].mass, edges) {
                if let Some(header) = headers.iter().position(|&header| header == to) {
                    returned[header] = returned[header].saturating_add(mass);
                } else if self.nodes[to].level == self.level {
                    self.nodes[to].mass = self.nodes[to].mass.saturating_add(mass);
                } else {
                    exits.push((to, mass));
                }
            }
        }
        if headers.len() > 1 {
            self.share_among(headers, returned.iter().copied());
        }

        let trips = match returned.into_iter().fold(FULL, u64::saturating_sub) {
            0 => Scaled::new(1, ENDLESS_LOOP_TRIPS),
            leaving => Scaled::new(1, 0).divided_by(Scaled::of_mass(leaving)),
        };
        let id = self.nodes.len();
        members.iter().for_each(|&member| self.nodes[member].within = Some(id));
        let first_block = headers.first().map_or(0, |&header| self.nodes[header].first_block);
        self.nodes.push(Node { members, trips, ..Node::new(first_block, exits) });
        id
    }

    /// Shares the whole of the mass among the headers that have a weight.
    fn share_among(&mut self, headers: &[NodeId], weights: impl Iterator<Item = u64>) {
        let weighted = headers.iter().copied().zip(weights).filter(|&(_, weight)| weight > 0).collect();
        divide(FULL, weighted).into_iter().for_each(|(header, mass)| self.nodes[header].mass = mass);
    }

    /// How often each block runs for one run of `whole`.
    pub fn runs(&self, whole: NodeId) -> Vec<Scaled> {
        let mut runs = vec![Scaled::new(1, 0); self.nodes.len()];
        for cycle in (self.block_count..=whole).rev() {
            for &member in &self.nodes[cycle].members {
                let Node { trips, mass, .. } = self.nodes[member];
                runs[member] = runs[cycle].times(trips).times(Scaled::of_mass(mass));
            }
        }
        runs.truncate(self.block_count);
        runs
    }
}

/// Divides `mass` in proportion to the weights, and loses none of it. Edges to the same node must be neighbours.
fn divide(mut mass: u64, mut edges: Edges) -> Edges {
    let total: u128 = edges.iter().map(|&(_, weight)| u128::from(weight)).sum();
    edges.dedup_by(|later, first| {
        if later.0 == first.0 {
            first.1 = first.1.saturating_add(later.1);
        }
        later.0 == first.0
    });
    // The weights must add up within 32 bits.
    if total > u32::MAX.into() {
        let shift = (97 - total.leading_zeros()).min(33);
        edges.iter_mut().for_each(|(_, weight)| *weight = ((*weight >> shift) + ((*weight >> (shift - 1)) & 1)).max(1));
    }
    let mut remaining: u64 = edges.iter().map(|&(_, weight)| weight).sum();
    for (_, weight) in &mut edges {
        let share = Fraction::new(*weight as u32, remaining as u32).of(mass);
        (remaining, mass, *weight) = (remaining - *weight, mass - share, share);
    }
    edges
}
