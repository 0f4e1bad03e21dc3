//! A topological order that is kept up while edges are added, so that a search for a path stays between its ends.

use super::{Node, NodeId};

pub struct TopologicalOrder {
    nodes: Vec<NodeId>,
    /// Empty until the first search, which most regions never need.
    positions: Vec<usize>,
    /// The number of the last search that reached each node.
    visits: Vec<u32>,
    search: u32,
    stack: Vec<NodeId>,
}

impl TopologicalOrder {
    pub fn new(count: usize) -> Self {
        Self { nodes: (0..count).collect(), positions: Vec::new(), visits: Vec::new(), search: 0, stack: Vec::new() }
    }

    fn prepare(&mut self) {
        if self.positions.is_empty() {
            (self.positions, self.visits) = (self.nodes.clone(), vec![0; self.nodes.len()]);
        }
    }

    pub fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    pub fn has_path(&mut self, nodes: &[Node], from: NodeId, to: NodeId) -> bool {
        self.prepare();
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

    /// Says of each node whether a path leads to it from `node`, or from it to `node`.
    pub fn relatives(&mut self, nodes: &[Node], node: NodeId) -> impl Fn(NodeId) -> bool {
        self.prepare();
        self.search += 1;
        for is_downwards in [true, false] {
            self.stack.clear();
            self.stack.push(node);
            while let Some(node) = self.stack.pop() {
                for edge in if is_downwards { &nodes[node].successors } else { &nodes[node].predecessors } {
                    if std::mem::replace(&mut self.visits[edge.node()], self.search) != self.search {
                        self.stack.push(edge.node());
                    }
                }
            }
        }
        |other| self.visits[other] == self.search
    }

    /// Fails if `first` depends on `second`.
    pub fn put_before(&mut self, nodes: &[Node], first: NodeId, second: NodeId) -> bool {
        self.prepare();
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
