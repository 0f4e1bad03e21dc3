//! The two functions side by side: a graph in which each edge is code that they run at the same time.
//!
//! It is found by walking both from their entries and pairing each event with the next one in the other. So it does
//! not matter how the code is cut into blocks: edges may be split, tails merged or duplicated, branches reversed.

use cranelift_entity::PrimaryMap;
use lanescope_target::OpcodeFlags;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::flow::{Continuation, Flow, Stop};
use crate::model::{Step, Version};

/// Why two functions cannot be put side by side.
#[derive(Clone, Copy)]
pub enum Mismatch {
    /// Where one stops, the other stops at something else.
    Stops(Stop, Stop),
    TooManyPaths,
}

/// A point in both functions at which ways part or meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CutPoint(u32);
cranelift_entity::entity_impl!(CutPoint);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StretchId(u32);
cranelift_entity::entity_impl!(StretchId);

/// Code without a choice in it.
pub struct Stretch {
    pub from: CutPoint,
    pub before: Vec<Step>,
    pub after: Vec<Step>,
}

pub struct Product {
    /// Each comes after one that leads to it.
    pub stretches: PrimaryMap<StretchId, Stretch>,
    /// The stretches that end at each cut point. The first is on a shortest way from the entry.
    pub arrivals: PrimaryMap<CutPoint, Vec<StretchId>>,
}

/// A stop in each function.
#[derive(Default)]
struct Node {
    edges: Vec<Edge>,
    arrivals: usize,
}

#[derive(Default)]
struct Edge {
    before: Vec<Step>,
    after: Vec<Step>,
    to: Option<usize>,
}

impl Product {
    pub const ENTRY: CutPoint = CutPoint(0);

    pub fn new(before: &mut Flow, after: &mut Flow) -> Result<Self, Mismatch> {
        let mut nodes = pair_within_limits(before, after)?;
        let mut product = Self { stretches: PrimaryMap::new(), arrivals: [Vec::new()].into_iter().collect() };
        let (mut points, mut order) = (FxHashMap::from_iter([(0, Self::ENTRY)]), vec![0]);
        let is_cut_point: Vec<_> = nodes.iter().map(|node| node.arrivals != 1 || node.edges.len() != 1).collect();
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            next += 1;
            for Edge { mut before, mut after, mut to } in std::mem::take(&mut nodes[node].edges) {
                while let Some(mut edge) = to.filter(|&to| !is_cut_point[to]).and_then(|to| nodes[to].edges.pop()) {
                    before.append(&mut edge.before);
                    after.append(&mut edge.after);
                    to = edge.to;
                }
                let stretch = product.stretches.push(Stretch { from: points[&node], before, after });
                let Some(to) = to else { continue };
                let point = *points.entry(to).or_insert_with(|| {
                    order.push(to);
                    product.arrivals.push(Vec::new())
                });
                product.arrivals[point].push(stretch);
            }
        }
        Ok(product)
    }
}

/// Code without events is walked once for each way into it, which takes quadratic time in a deep nest of loops. Cutting
/// it at each join prevents that, but needs the same joins in both functions.
fn pair_within_limits(before: &mut Flow, after: &mut Flow) -> Result<Vec<Node>, Mismatch> {
    let size = before.version.function.inst_capacity() + after.version.function.inst_capacity();
    let mut attempt = |stops_at_joins, budget| {
        (before.stops_at_joins, after.stops_at_joins) = (stops_at_joins, stops_at_joins);
        pair_events(before, after, budget)
    };
    let most = 64 * size + 100_000;
    match attempt(false, 8 * size + 10_000) {
        Err(Mismatch::TooManyPaths) => attempt(true, most).or_else(|_| attempt(false, most)),
        outcome => outcome,
    }
}

/// `budget` is the most steps that the edges may have together.
fn pair_events(before: &Flow, after: &Flow, mut budget: usize) -> Result<Vec<Node>, Mismatch> {
    let mut stops = vec![(Stop::Start, Stop::Start)];
    let (mut nodes, mut numbers) = (vec![Node::default()], FxHashMap::default());
    let mut current = 0;
    while let Some(&(old, new)) = stops.get(current) {
        let (old_ways, mut new_ways) = (before.continuations(old), after.continuations(new));
        match correspondence(before, old, after, new) {
            Some(Correspondence::Same) if old_ways.len() == new_ways.len() => {}
            Some(Correspondence::Reversed) if old_ways.len() == new_ways.len() => new_ways.reverse(),
            _ => return Err(Mismatch::Stops(old, new)),
        }
        let run = |stop| if let Stop::Event(head) = stop { vec![Step::Run(head)] } else { Vec::new() };
        let leaving = || Edge { before: run(old), after: run(new), to: None };
        let mut edges = Vec::from_iter(old_ways.is_empty().then(leaving));
        let mut seen = FxHashSet::default();
        for (&old_way, &new_way) in old_ways.iter().zip(&new_ways) {
            if let (Continuation::Into { block: old, .. }, Continuation::Into { block: new, .. }) = (old_way, new_way)
                && !seen.insert((old, new))
            {
                continue;
            }
            let mut edge = leaving();
            let next = (before.advance(old_way, &mut edge.before), after.advance(new_way, &mut edge.after));
            budget = budget.checked_sub(1 + edge.before.len() + edge.after.len()).ok_or(Mismatch::TooManyPaths)?;
            // Anything may stand where the earlier function cannot get any further.
            edge.to = (next.0 != Stop::Unreachable).then(|| {
                *numbers.entry(next).or_insert_with(|| {
                    stops.push(next);
                    nodes.push(Node::default());
                    nodes.len() - 1
                })
            });
            edge.to.inspect(|&to| nodes[to].arrivals += 1);
            edges.push(edge);
        }
        nodes[current].edges = edges;
        current += 1;
    }
    Ok(nodes)
}

enum Correspondence {
    Same,
    /// Each branch is taken when the other is not.
    Reversed,
}

fn correspondence(before: &Flow, old: Stop, after: &Flow, new: Stop) -> Option<Correspondence> {
    let (old, new) = match (old, new) {
        (Stop::Start, Stop::Start) | (Stop::Fork(_), Stop::Fork(_)) | (Stop::Join(_), Stop::Join(_)) => {
            return Some(Correspondence::Same);
        }
        (Stop::EndlessLoop, Stop::EndlessLoop) => return Some(Correspondence::Same),
        (Stop::Event(old), Stop::Event(new)) => (old, new),
        _ => return None,
    };
    let Version { decoder, function, objects, .. } = before.version;
    let signatures = |flow: &Flow, head| {
        flow.events(head).map(|id| flow.version.decoded(id).event_signature).collect::<SmallVec<[_; 2]>>()
    };
    let wanted = signatures(after, new);
    if signatures(before, old) == wanted {
        let [old, new] = [(before, old), (after, new)].map(|(flow, head)| flow.indirect_destinations(head));
        return old.iter().map(|(name, _)| name).eq(new.iter().map(|(name, _)| name)).then_some(Correspondence::Same);
    }
    let (hooks, target, branch) = (decoder.machine.hooks, &decoder.machine.target, &function[old]);
    let is_test =
        branch.has(OpcodeFlags::BRANCH) && !branch.has(OpcodeFlags::BARRIER) && hooks.is_plain_branch(target, branch);
    if !is_test || function.is_bundled(old) {
        return None;
    }
    let reversed = hooks.reversed(target, branch)?;
    (*wanted == [decoder.signature(&reversed, objects)]).then_some(Correspondence::Reversed)
}
