//! A topological order that is kept up while edges are added, so that a search for a path stays between its ends.

use super::{Node, NodeId};

pub struct TopologicalOrder {
    nodes: Vec<NodeId>,
    positions: Vec<usize>,
    /// The number of the last search that reached each node.
    visits: Vec<u32>,
    search: u32,
    stack: Vec<NodeId>,
}

impl TopologicalOrder {
    pub fn new(count: usize) -> Self {
        let nodes: Vec<_> = (0..count).collect();
        Self { positions: nodes.clone(), nodes, visits: vec![0; count], search: 0, stack: Vec::new() }
    }

    pub fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    pub fn has_path(&mut self, nodes: &[Node], from: NodeId, to: NodeId) -> bool {
        let limit = self.positions[to];
        if self.positions[from] >= limit {
            return false;
        }
        self.search += 1;
        self.visits[from] = self.search;
        self.stack.clear();
        self.stack.push(from);
        while let Some(node) = self.stack.pop() {
            for next in nodes[node].successors.iter().map(|edge| edge.node()) {
                if next == to {
                    return true;
                }
                if self.positions[next] < limit && self.visits[next] != self.search {
                    self.visits[next] = self.search;
                    self.stack.push(next);
                }
            }
        }
        false
    }

    /// Fails if `first` depends on `second`.
    pub fn put_before(&mut self, nodes: &[Node], first: NodeId, second: NodeId) -> bool {
        let (low, high) = (self.positions[second], self.positions[first]);
        if high < low {
            return true;
        }
        if self.has_path(nodes, second, first) {
            return false;
        }
        // What the search has reached depends on `second`, and goes with it to behind `first`.
        self.nodes[low..=high].sort_by_key(|&node| self.visits[node] == self.search);
        (low..=high).for_each(|position| self.positions[self.nodes[position]] = position);
        true
    }
}
