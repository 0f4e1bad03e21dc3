//! The greatest fixed point of goals that each hold if all the subgoals of one of their alternatives do.
//!
//! Goals are explored depth first and on demand. One that is still open counts as holding, and those that relied on it
//! are revisited if it turns out not to.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::rules::{Goal, Link, Rules};
use crate::product::{CutPoint, Product};

/// Keeps a proof within what a browser tab can hold.
const MAX_GOALS: usize = 5_000_000;
/// A proof has a goal for each value at each cut point, so a short function that needs many more than this is going
/// round its loops without end.
const GOALS_FOR_ANY_FUNCTION: usize = 300_000;

pub struct Exhausted;

#[derive(Default)]
pub struct Solver {
    /// A goal is large, and comes up at many points, so it is stored once without its cut point.
    claims: Vec<Goal>,
    claim_numbers: FxHashMap<Goal, u32>,
    numbers: FxHashMap<(u32, CutPoint), u32>,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// For each node, the alternatives that have failed: their edges, and the first of them to fail.
    refuted: FxHashMap<u32, Vec<(Range<u32>, u32)>>,
    open: Vec<u32>,
}

struct Node {
    claim: u32,
    at: CutPoint,
    state: NodeState,
    /// Those of the alternative being tried, and the first that has not been looked at.
    edges: Range<u32>,
    next: u32,
    /// The last edge that relies on this node. Each names the one before it.
    dependent: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum NodeState {
    Unvisited,
    Holding { alternative: u8 },
    Failed,
}

#[derive(Clone, Copy)]
struct Edge {
    from: u32,
    to: u32,
    link: Link,
    earlier_dependent: Option<u32>,
}

impl Solver {
    /// With room for the goals of a usual proof.
    pub fn new(rules: &Rules) -> Self {
        let mut solver = Self::default();
        solver.claim_numbers.reserve(rules.terms().runs.len() / 2);
        solver.numbers.reserve(rules.terms().runs.len() / 2);
        solver
    }

    pub fn holds(&mut self, goal: Goal, rules: &mut Rules) -> Result<bool, Exhausted> {
        let most_goals = rules
            .instructions()
            .saturating_pow(2)
            .saturating_mul(2)
            .saturating_add(GOALS_FOR_ANY_FUNCTION)
            .min(MAX_GOALS);
        let root = self.number(goal);
        self.visit(root, rules);
        while let Some(&current) = self.open.last() {
            let node = &mut self.nodes[current as usize];
            if node.state == NodeState::Failed || node.next == node.edges.end {
                self.open.pop();
                continue;
            }
            let edge = node.next;
            node.next += 1;
            let to = self.edges[edge as usize].to;
            if self.nodes[to as usize].state == NodeState::Failed {
                self.refute(vec![edge], rules);
            } else {
                self.edges[edge as usize].earlier_dependent = self.nodes[to as usize].dependent.replace(edge);
                self.visit(to, rules);
            }
            if self.nodes.len() > most_goals || rules.has_too_many_terms() {
                return Err(Exhausted);
            }
        }
        Ok(self.nodes[root as usize].state != NodeState::Failed)
    }

    /// The subgoals to blame for a failed goal, each followed by its own.
    pub fn cause(&mut self, goal: Goal, rules: &mut Rules) -> Result<Vec<(Link, Goal)>, Exhausted> {
        let (mut current, mut chain) = (self.number(goal), Vec::new());
        while let Some(alternatives) = self.refuted.get(&current).cloned() {
            // Of two ways to pair the operands, the one with fewer differences is the one that was meant.
            let mut best = (usize::MAX, alternatives[0].1);
            let is_event = matches!(self.goal(current), Goal::Event { .. });
            let rivals = if alternatives.len() > 1 && !is_event { &alternatives[..] } else { &[] };
            for (edges, failed) in rivals {
                let mut wrong_reads = Vec::new();
                for edge in edges.clone() {
                    let Edge { to, link, .. } = self.edges[edge as usize];
                    if !self.holds(self.goal(to), rules)? {
                        wrong_reads.push(link.read());
                    }
                }
                wrong_reads.dedup();
                best = if wrong_reads.len() < best.0 { (wrong_reads.len(), *failed) } else { best };
            }
            let Edge { to, link, .. } = self.edges[best.1 as usize];
            chain.push((link, self.goal(to)));
            current = to;
        }
        Ok(chain)
    }

    fn number(&mut self, mut goal: Goal) -> u32 {
        let at = goal.relocate(Product::ENTRY);
        let claim = *self.claim_numbers.entry(goal).or_insert_with(|| {
            self.claims.push(goal);
            self.claims.len() as u32 - 1
        });
        *self.numbers.entry((claim, at)).or_insert_with(|| {
            self.nodes.push(Node { claim, at, state: NodeState::Unvisited, edges: 0..0, next: 0, dependent: None });
            self.nodes.len() as u32 - 1
        })
    }

    fn goal(&self, node: u32) -> Goal {
        let Node { claim, at, .. } = self.nodes[node as usize];
        let mut goal = self.claims[claim as usize];
        goal.relocate(at);
        goal
    }

    fn visit(&mut self, node: u32, rules: &mut Rules) {
        if self.nodes[node as usize].state == NodeState::Unvisited {
            let mut broken = Vec::new();
            self.try_alternative(node, 0, rules, &mut broken);
            self.refute(broken, rules);
        }
    }

    /// If there is no such alternative, the node fails and the edges that relied on it are added to `broken`.
    fn try_alternative(&mut self, node: u32, alternative: u8, rules: &mut Rules, broken: &mut Vec<u32>) {
        let Some(subgoals) = rules.reduce(self.goal(node), alternative.into()) else {
            self.nodes[node as usize].state = NodeState::Failed;
            let earlier = |&edge: &u32| self.edges[edge as usize].earlier_dependent;
            return broken.extend(std::iter::successors(self.nodes[node as usize].dependent, earlier));
        };
        let start = self.edges.len() as u32;
        for (link, goal) in subgoals {
            let to = self.number(goal);
            self.edges.push(Edge { from: node, to, link, earlier_dependent: None });
        }
        let entry = &mut self.nodes[node as usize];
        (entry.state, entry.edges, entry.next) =
            (NodeState::Holding { alternative }, start..self.edges.len() as u32, start);
        self.open.push(node);
    }

    fn refute(&mut self, mut broken: Vec<u32>, rules: &mut Rules) {
        while let Some(edge) = broken.pop() {
            let from = self.edges[edge as usize].from;
            if let Node { state: NodeState::Holding { alternative }, ref edges, .. } = self.nodes[from as usize]
                && edges.contains(&edge)
            {
                self.refuted.entry(from).or_default().push((edges.clone(), edge));
                self.try_alternative(from, alternative + 1, rules, &mut broken);
            }
        }
    }
}
