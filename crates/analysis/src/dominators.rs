//! The dominator tree, by Cooper, Harvey and Kennedy's iteration over the reverse post-order.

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
        let order = reverse_post_order(function);
        let mut ranks = SecondaryMap::<BlockId, Option<usize>>::new();
        order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = Some(rank));

        let mut parents: Vec<Option<usize>> = (0..order.len()).map(|rank| (rank == 0).then_some(0)).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (rank, &block) in order.iter().enumerate().skip(1) {
                let placed = function[block]
                    .predecessors()
                    .iter()
                    .filter_map(|&from| ranks[from])
                    .filter(|&from| parents[from].is_some());
                let parent = placed.reduce(|mut a, mut b| {
                    while a != b {
                        let deeper = if a > b { &mut a } else { &mut b };
                        *deeper = parents[*deeper].expect("a placed block's ancestors are placed");
                    }
                    a
                });
                changed |= std::mem::replace(&mut parents[rank], parent) != parent;
            }
        }

        let parents: Vec<usize> = parents.into_iter().flatten().collect();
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

fn reverse_post_order(function: &Function) -> Vec<BlockId> {
    let mut order = Vec::new();
    let mut seen = SecondaryMap::<BlockId, bool>::new();
    let mut path: Vec<_> =
        function.blocks().first().map(|&entry| (entry, function[entry].successors())).into_iter().collect();
    while let Some((block, successors)) = path.last_mut() {
        seen[*block] = true;
        match successors.find(|&successor| !seen[successor]) {
            Some(successor) => path.push((successor, function[successor].successors())),
            None => order.extend(path.pop().map(|(block, _)| block)),
        }
    }
    order.reverse();
    order
}
