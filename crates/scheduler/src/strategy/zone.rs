//! One end of the region: what has been scheduled there, its clock, and the nodes that may come next. Matches
//! `SchedBoundary`.

use lanescope_machine::hooks::Direction;

use super::bookings::Bookings;
use crate::graph::{Edge, Graph, Node, NodeId};
use crate::{End, Subtarget};

/// No more candidates than this are compared.
const MAX_AVAILABLE: usize = 256;

/// The work of some instructions, in ticks. Entry 0 is for issuing them, and each other is for that resource.
pub type Work = Vec<u32>;

pub struct Zone<'a> {
    pub end: End,
    graph: &'a Graph<'a>,
    subtarget: &'a Subtarget<'a>,
    /// The nodes that can issue now, and those that wait for a result, a resource or room among the former.
    pub available: Vec<NodeId>,
    pending: Vec<NodeId>,
    should_check_pending: bool,
    /// Only an issue can give an available node a hazard.
    should_check_available: bool,
    any_reserves_resource: bool,
    /// The longest path ahead of a node in the two queues, if it is known.
    longest_waiting: Option<u32>,
    pub progress: Vec<NodeProgress>,
    pub cycle: u32,
    /// Those of the current cycle.
    pub micro_ops: u32,
    earliest_ready: u32,
    /// The longest path from this end to a scheduled node, and what is left of the longest from one to the other end.
    latency_behind: u32,
    latency_ahead: u32,
    pub work: Work,
    /// The busiest entry of `work`.
    pub critical_resource: usize,
    pub is_resource_limited: bool,
    /// That of the last node.
    pub cluster: Option<u32>,
    bookings: Bookings<'a>,
}

/// A node as this end sees it.
#[derive(Clone, Copy, Default)]
pub struct NodeProgress {
    pub ready_cycle: u32,
    /// The edges to nodes that must, or should, be scheduled at this end before it.
    pub waits_for: u32,
    pub would_wait_for: u32,
    /// The longest latency from it to this end, and to the other.
    pub path_behind: u32,
    pub path_ahead: u32,
}

impl End {
    /// The edges that lead from a node towards this end, and away from it.
    pub(crate) fn edges<'a>(self, node: &'a Node) -> (&'a [Edge], &'a [Edge]) {
        match self {
            Self::Top => (&node.predecessors, &node.successors),
            Self::Bottom => (&node.successors, &node.predecessors),
        }
    }
}

impl<'a> Zone<'a> {
    pub fn new(end: End, graph: &'a Graph<'a>, subtarget: &'a Subtarget<'a>) -> Self {
        let mut any_reserves_resource = false;
        let progress = graph.nodes.iter().map(|node| {
            any_reserves_resource |= node.cost.reserves_resource;
            let (weak, path_behind, path_ahead) = match end {
                End::Top => (node.weak_predecessors, node.depth, node.height),
                End::Bottom => (node.weak_successors, node.height, node.depth),
            };
            let waits_for = end.edges(node).0.len() as u32 - weak;
            NodeProgress { ready_cycle: 0, waits_for, would_wait_for: weak, path_behind, path_ahead }
        });
        Self {
            end,
            graph,
            subtarget,
            available: Vec::new(),
            pending: Vec::new(),
            should_check_pending: false,
            progress: progress.collect(),
            should_check_available: false,
            any_reserves_resource,
            longest_waiting: None,
            cycle: 0,
            micro_ops: 0,
            earliest_ready: u32::MAX,
            latency_behind: 0,
            latency_ahead: 0,
            work: vec![0; subtarget.model.resources.len().max(1)],
            critical_resource: 0,
            is_resource_limited: false,
            cluster: None,
            bookings: Bookings::new(subtarget.model, end),
        }
    }

    pub fn scheduled_latency(&self) -> u32 {
        self.latency_behind.max(self.cycle)
    }

    /// The longest path that is still to be covered towards the other end.
    pub fn remaining_latency(&mut self) -> u32 {
        let waiting = self.available.iter().chain(&self.pending).map(|&node| self.progress[node].path_ahead);
        self.latency_ahead.max(*self.longest_waiting.get_or_insert_with(|| waiting.fold(0, u32::max)))
    }

    /// The cycles for which the node would hold up the pipeline.
    pub fn stall(&self, node: NodeId) -> u32 {
        let is_unbuffered = self.graph.nodes[node].cost.is_unbuffered;
        if is_unbuffered { self.progress[node].ready_cycle.saturating_sub(self.cycle) } else { 0 }
    }

    pub fn release_roots(&mut self, nodes: impl ExactSizeIterator<Item = NodeId>) {
        self.available.reserve(nodes.len().min(MAX_AVAILABLE));
        for node in nodes {
            if self.progress[node].waits_for == 0 {
                self.release(node);
            }
        }
    }

    /// Takes in a node that waits for no other.
    pub fn release(&mut self, node: NodeId) {
        self.longest_waiting = self.longest_waiting.map(|longest| longest.max(self.progress[node].path_ahead));
        self.earliest_ready = self.earliest_ready.min(self.progress[node].ready_cycle);
        if self.available.len() < MAX_AVAILABLE && self.can_issue(node) {
            self.available.push(node);
        } else {
            self.pending.push(node);
        }
    }

    pub fn remove(&mut self, node: NodeId) {
        self.longest_waiting = self.longest_waiting.filter(|&longest| longest > self.progress[node].path_ahead);
        for queue in [&mut self.available, &mut self.pending] {
            if let Some(position) = queue.iter().position(|&own| own == node) {
                queue.swap_remove(position);
                return;
            }
        }
    }

    /// Lets time pass until some node is available, and gives that node if it is the only one.
    pub fn only_choice(&mut self) -> Option<NodeId> {
        if self.should_check_pending {
            self.release_pending();
        }
        if self.should_check_available {
            self.hold_back_hazards();
        }
        while self.available.is_empty() {
            assert!(!self.pending.is_empty(), "a graph without cycles has a node that waits for no other");
            self.advance_to(self.cycle + 1);
            self.release_pending();
        }
        if let [only] = self.available[..] { Some(only) } else { None }
    }

    fn hold_back_hazards(&mut self) {
        let mut position = 0;
        while let Some(&node) = self.available.get(position) {
            if self.has_hazard(node) {
                self.pending.push(self.available.swap_remove(position));
            } else {
                position += 1;
            }
        }
        self.should_check_available = false;
    }

    fn release_pending(&mut self) {
        if self.available.is_empty() {
            self.earliest_ready = u32::MAX;
        }
        let mut position = 0;
        while let Some(&node) = self.pending.get(position) {
            self.earliest_ready = self.earliest_ready.min(self.progress[node].ready_cycle);
            if self.available.len() >= MAX_AVAILABLE {
                break;
            }
            if self.can_issue(node) {
                self.available.push(self.pending.swap_remove(position));
            } else {
                position += 1;
            }
        }
        self.should_check_pending = false;
    }

    fn can_issue(&self, node: NodeId) -> bool {
        (self.subtarget.model.buffer_size > 0 || self.progress[node].ready_cycle <= self.cycle)
            && !self.has_hazard(node)
    }

    fn has_hazard(&self, node: NodeId) -> bool {
        let cost = &self.graph.nodes[node].cost;
        let opens_group = if self.end == End::Top { cost.begins_group } else { cost.ends_group };
        (self.micro_ops > 0 && (opens_group || self.micro_ops + cost.micro_ops > self.subtarget.model.issue_width))
            || (cost.reserves_resource && self.bookings.free_at(cost.uses(), self.cycle) > self.cycle)
    }

    /// Accounts for a node that has been scheduled here, and takes its work off what `remains`.
    pub fn issue(&mut self, id: NodeId, remains: &mut Work) {
        let (node, model) = (&self.graph.nodes[id], self.subtarget.model);
        let (cost, ready) = (&node.cost, self.progress[id].ready_cycle.max(self.cycle));
        self.progress[id].ready_cycle = ready;
        self.cluster = node.cluster;
        let stalls = model.buffer_size == 1 || (model.buffer_size > 1 && cost.is_unbuffered);
        let mut cycle = if stalls { ready } else { self.cycle };

        self.count_work(node, remains);
        if cost.reserves_resource {
            cycle = cycle.max(self.bookings.free_at(cost.uses(), self.cycle));
            self.bookings.book(cost.uses(), self.cycle, cycle);
        }
        self.latency_behind = self.latency_behind.max(self.progress[id].path_behind);
        self.latency_ahead = self.latency_ahead.max(self.progress[id].path_ahead);
        if cycle > self.cycle {
            self.advance_to(cycle);
        } else {
            self.check_resource_limit();
        }

        self.micro_ops += cost.micro_ops;
        let mut closes_group = if self.end == End::Top { cost.ends_group } else { cost.begins_group };
        while std::mem::take(&mut closes_group) || self.micro_ops >= model.issue_width {
            cycle += 1;
            self.advance_to(cycle);
        }
        self.should_check_available = self.micro_ops > 0 || self.any_reserves_resource;
    }

    fn count_work(&mut self, node: &Node, remains: &mut Work) {
        let subtarget = self.subtarget;
        for (resource, ticks) in work_of(node, subtarget) {
            self.work[resource] += ticks;
            remains[resource] -= ticks;
            // Issue becomes the limit only when it leads by a whole cycle.
            let lead = if resource == 0 { subtarget.ticks_per_cycle } else { 1 };
            if self.work[resource] >= self.work[self.critical_resource] + lead {
                self.critical_resource = resource;
            }
        }
    }

    fn advance_to(&mut self, mut cycle: u32) {
        if self.subtarget.model.buffer_size == 0 && self.earliest_ready != u32::MAX {
            cycle = cycle.max(self.earliest_ready);
        }
        let passed = cycle.wrapping_sub(self.cycle);
        self.micro_ops = self.micro_ops.saturating_sub(self.subtarget.model.issue_width.saturating_mul(passed));
        self.latency_ahead = self.latency_ahead.saturating_sub(passed);
        self.cycle = cycle;
        self.should_check_pending = true;
        self.check_resource_limit();
    }

    fn check_resource_limit(&mut self) {
        let limit = (u64::from(self.scheduled_latency()) + 1) * u64::from(self.subtarget.ticks_per_cycle);
        self.is_resource_limited = u64::from(self.work[self.critical_resource]) >= limit;
    }
}

/// The entries of [`Work`] that a node adds to, with their ticks.
pub fn work_of<'a>(node: &Node<'a>, subtarget: &'a Subtarget) -> impl Iterator<Item = (usize, u32)> + use<'a> {
    let issue = (0, node.cost.micro_ops * subtarget.ticks_per_micro_op);
    // Resources count only where two ends are weighed against each other.
    let uses = if subtarget.policy.direction == Direction::Bidirectional { node.cost.uses() } else { &[] };
    let ticks = uses.iter().map(|own| {
        (own.resource.into(), subtarget.ticks_per_use[usize::from(own.resource)] * (own.release - own.acquire))
    });
    std::iter::once(issue).chain(ticks)
}
