//! How often each block runs for one run of the function, going by the branch probabilities.
//!
//! Loops are solved from the inside out. One that is done counts as a single node of the loop around it, whose edges
//! are its exits, so the work does not grow with the depth of a nest.

use cranelift_entity::SecondaryMap;
use lanescope_mir::{BlockId, Function};

use crate::{Dominators, LoopId, Loops};

/// The trip count that LLVM assumes for a loop that never exits.
const ENDLESS_LOOP_TRIPS: f64 = 4096.0;
/// A cycle with several entries has no header to scale, so flow is sent round it this many times.
const IRREDUCIBLE_SWEEPS: usize = 64;
/// No header runs more often. A spill weight must stay finite however deep the nest, or it means "unspillable".
const MAX_FREQUENCY: f64 = (1u64 << 60) as f64;

#[derive(Clone, Debug, Default)]
pub struct Frequencies(SecondaryMap<BlockId, f64>);

impl Frequencies {
    pub fn new(function: &Function, dominators: &Dominators, loops: &Loops) -> Self {
        let mut flow =
            Flow { loops, edges: SecondaryMap::new(), pending: SecondaryMap::new(), shares: SecondaryMap::new() };
        let (mut bodies, mut outermost) = (SecondaryMap::<LoopId, Vec<BlockId>>::new(), Vec::new());
        for &block in dominators.reverse_post_order() {
            flow.edges[block] = function[block].probabilities().collect();
            if let Some(id) = loops.innermost(block).filter(|_| loops.is_header(block)) {
                bodies[id].push(block);
            }
            flow.level_of(block).map_or(&mut outermost, |id| &mut bodies[id]).push(block);
        }
        let trips: SecondaryMap<LoopId, f64> =
            loops.iter().map(|(id, _)| (id, flow.collapse(id, &bodies[id]))).collect();
        flow.spread(None, &outermost);

        let mut frequencies = SecondaryMap::new();
        for &block in dominators.reverse_post_order() {
            let around = flow.level_of(block).map_or(1.0, |id| frequencies[loops.get(id).header]);
            let own_trips = loops.innermost(block).filter(|_| loops.is_header(block)).map_or(1.0, |id| trips[id]);
            frequencies[block] = f64::min(around * flow.shares[block] * own_trips, MAX_FREQUENCY);
        }
        Self(frequencies)
    }

    /// 1 for the entry block.
    pub fn of(&self, block: BlockId) -> f64 {
        self.0[block]
    }
}

/// Where flow goes, and how much of it.
type Edges = Vec<(BlockId, f64)>;

struct Flow<'a> {
    loops: &'a Loops,
    /// For the header of a loop that is done, the exits of that loop.
    edges: SecondaryMap<BlockId, Edges>,
    pending: SecondaryMap<BlockId, f64>,
    /// How often a node is entered on one trip of its level.
    shares: SecondaryMap<BlockId, f64>,
}

impl Flow<'_> {
    /// The loop of which `block` is a node. A header stands for its loop in the one around it.
    fn level_of(&self, block: BlockId) -> Option<LoopId> {
        let id = self.loops.innermost(block)?;
        if self.loops.is_header(block) { self.loops.get(id).parent } else { Some(id) }
    }

    /// Makes a loop one node, and returns its trip count.
    fn collapse(&mut self, id: LoopId, nodes: &[BlockId]) -> f64 {
        let (header, mut exits) = (nodes[0], self.spread(Some(id), nodes));
        let leaves = 1.0 - exits.extract_if(.., |&mut (to, _)| to == header).map(|(_, flow)| flow).sum::<f64>();
        let trips = if leaves > 1e-12 { 1.0 / leaves } else { ENDLESS_LOOP_TRIPS };
        exits.sort_by_key(|&(to, _)| to);
        let total = |same: &[(BlockId, f64)]| (same[0].0, trips * same.iter().map(|&(_, flow)| flow).sum::<f64>());
        self.edges[header] = exits.chunk_by(|a, b| a.0 == b.0).map(total).collect();
        self.shares[header] = 0.0;
        trips
    }

    /// Sends one unit of flow into the first of `nodes`, which are in reverse post-order. Returns what leaves them,
    /// or comes back to the header.
    fn spread(&mut self, level: Option<LoopId>, nodes: &[BlockId]) -> Edges {
        let mut leaving = Vec::new();
        nodes.iter().take(1).for_each(|&first| self.pending[first] = 1.0);
        for _ in 0..IRREDUCIBLE_SWEEPS {
            for &node in nodes {
                let flow = std::mem::take(&mut self.pending[node]);
                self.shares[node] += flow;
                for &(to, chance) in self.edges[node].iter().filter(|_| flow > 0.0) {
                    match self.level_of(to) == level {
                        true => self.pending[to] += flow * chance,
                        false => leaving.push((to, flow * chance)),
                    }
                }
            }
            if nodes.iter().all(|&node| self.pending[node] == 0.0) {
                break;
            }
        }
        nodes.iter().for_each(|&node| self.pending[node] = 0.0);
        leaving
    }
}
