//! The dominator tree, by Georgiadis's Semi-NCA. Simple iteration is quadratic in a deep nest or a wide join.

use cranelift_entity::SecondaryMap;
use lanescope_mir::{BlockId, Function};

#[derive(Clone, Debug, Default)]
pub struct Dominators {
    order: Vec<BlockId>,
    nodes: SecondaryMap<BlockId, Option<Node>>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    /// The position in the reverse post-order.
    rank: usize,
    parent: Option<BlockId>,
    /// The blocks that this one dominates have their `first` in `first..first + size`.
    first: usize,
    size: usize,
}

impl Dominators {
    pub fn new(function: &Function) -> Self {
        let search = DepthFirst::new(function);
        let order: Vec<_> = search.finished.iter().rev().map(|&number| search.visited[number].0).collect();
        let mut ranks = vec![0; order.len()];
        search.finished.iter().rev().enumerate().for_each(|(rank, &number)| ranks[number] = rank);
        let gates = search.immediate_dominators(function);
        let parents: Vec<_> = search.finished.iter().rev().map(|&number| ranks[gates[number]]).collect();

        let mut sizes = vec![1; order.len()];
        (1..order.len()).rev().for_each(|rank| sizes[parents[rank]] += sizes[rank]);
        let mut next_free = vec![1; order.len()];
        let mut nodes = SecondaryMap::new();
        for (rank, &block) in order.iter().enumerate() {
            let first = if rank == 0 { 0 } else { next_free[parents[rank]] };
            next_free[parents[rank]] += if rank == 0 { 0 } else { sizes[rank] };
            next_free[rank] = first + 1;
            nodes[block] =
                Some(Node { rank, parent: (rank > 0).then(|| order[parents[rank]]), first, size: sizes[rank] });
        }
        Self { order, nodes }
    }

    /// The reachable blocks, each before its successors except along cycles.
    pub fn reverse_post_order(&self) -> &[BlockId] {
        &self.order
    }

    /// The position in the reverse post-order; nothing for an unreachable block.
    pub fn rank(&self, block: BlockId) -> Option<usize> {
        Some(self.nodes[block]?.rank)
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.nodes[block].is_some()
    }

    /// The nearest other block that every path to `block` goes through.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block]?.parent
    }

    /// Whether every path to `block` goes through `gate`. True if they are the same.
    pub fn dominates(&self, gate: BlockId, block: BlockId) -> bool {
        self.nodes[block].is_none_or(|block| {
            self.nodes[gate].is_some_and(|gate| (gate.first..gate.first + gate.size).contains(&block.first))
        })
    }
}

/// A depth-first search from the entry. A block's number is its place in the order of the first visits.
#[derive(Default)]
struct DepthFirst {
    /// Each block, with the number of the one from which it was reached.
    visited: Vec<(BlockId, usize)>,
    numbers: SecondaryMap<BlockId, Option<usize>>,
    /// In post-order.
    finished: Vec<usize>,
}

impl DepthFirst {
    fn new(function: &Function) -> Self {
        let (mut search, mut path) = (Self::default(), Vec::new());
        let mut next = function.blocks().first().map(|&entry| (entry, 0));
        loop {
            if let Some((block, from)) = next {
                search.numbers[block] = Some(search.visited.len());
                path.push((search.visited.len(), function[block].successors()));
                search.visited.push((block, from));
            }
            let Some((number, successors)) = path.last_mut() else { return search };
            next = successors.find(|&to| search.numbers[to].is_none()).map(|to| (to, *number));
            if next.is_none() {
                search.finished.extend(path.pop().map(|(number, _)| number));
            }
        }
    }

    /// By number. The entry's is itself.
    fn immediate_dominators(&self, function: &Function) -> Vec<usize> {
        let mut gates: Vec<_> = self.visited.iter().map(|&(_, from)| from).collect();
        // The earliest block from which a path leads here through later ones only.
        let mut semidominators: Vec<_> = (0..gates.len()).collect();
        // An ancestor, and the least semidominator on the way up to it. Paths are halved as they are walked.
        let mut links: Vec<_> = gates.iter().copied().zip(0..).collect();
        for (number, &(block, _)) in self.visited.iter().enumerate().skip(1).rev() {
            for mut from in function[block].predecessors().iter().filter_map(|&from| self.numbers[from]) {
                let mut least = from;
                while from > number {
                    let (above, so_far) = links[from];
                    if above > number {
                        links[from] = (links[above].0, links[above].1.min(so_far));
                    }
                    (from, least) = (links[from].0, links[from].1.min(least));
                }
                semidominators[number] = semidominators[number].min(least);
            }
            links[number].1 = semidominators[number];
        }
        for number in 1..gates.len() {
            while gates[number] > semidominators[number] {
                gates[number] = gates[gates[number]];
            }
        }
        gates
    }
}
