//! The two functions side by side: a graph in which each edge is code that they run at the same time.
//!
//! It is found by walking both from their entries and pairing each event with the next one in the other. So it does
//! not matter how the code is cut into blocks: edges may be split, tails merged or duplicated, branches reversed.

use cranelift_entity::PrimaryMap;
use lanescope_mir::InstId;
use lanescope_target::OpcodeFlags;
use rustc_hash::FxHashMap;

use crate::Doubt;
use crate::flow::{Flow, IdleBranches, Stop};
use crate::model::{Step, Version};

#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub before: &'a Version<'a>,
    pub after: &'a Version<'a>,
}

/// A point in both functions at which ways part or meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Junction(u32);
cranelift_entity::entity_impl!(Junction);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StretchId(u32);
cranelift_entity::entity_impl!(StretchId);

/// Code without a choice in it.
pub struct Stretch {
    pub from: Junction,
    pub before: Vec<Step>,
    pub after: Vec<Step>,
}

pub struct Product {
    /// Each comes after one that leads to it.
    pub stretches: PrimaryMap<StretchId, Stretch>,
    /// The stretches that end at each junction. The first is on a shortest way from the entry.
    pub arrivals: PrimaryMap<Junction, Vec<StretchId>>,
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
    pub const ENTRY: Junction = Junction(0);

    pub fn new(versions: Versions, idle: &IdleBranches) -> Result<Self, Doubt> {
        let mut nodes = pair_events(versions, idle)?;
        let mut product = Self { stretches: PrimaryMap::new(), arrivals: [Vec::new()].into_iter().collect() };
        let (mut junctions, mut order) = (FxHashMap::from_iter([(0, Self::ENTRY)]), vec![0]);
        let is_junction: Vec<_> = nodes.iter().map(|node| node.arrivals != 1 || node.edges.len() != 1).collect();
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            next += 1;
            for Edge { mut before, mut after, mut to } in std::mem::take(&mut nodes[node].edges) {
                while let Some(mut edge) = to.filter(|&to| !is_junction[to]).and_then(|to| nodes[to].edges.pop()) {
                    before.append(&mut edge.before);
                    after.append(&mut edge.after);
                    to = edge.to;
                }
                let stretch = product.stretches.push(Stretch { from: junctions[&node], before, after });
                let Some(to) = to else { continue };
                let junction = *junctions.entry(to).or_insert_with(|| {
                    order.push(to);
                    product.arrivals.push(Vec::new())
                });
                product.arrivals[junction].push(stretch);
            }
        }
        Ok(product)
    }
}

fn pair_events(versions: Versions, idle: &IdleBranches) -> Result<Vec<Node>, Doubt> {
    let (before, after) = (Flow::new(versions.before), Flow::new(versions.after));
    let mut stops = vec![(Stop::Start, Stop::Start)];
    let (mut nodes, mut numbers) = (vec![Node::default()], FxHashMap::default());
    // Code is walked once for each way into it. Far more than that means that the events are paired wrongly.
    let mut allowance =
        64 * (versions.before.function.inst_capacity() + versions.after.function.inst_capacity()) + 100_000;
    let mut current = 0;
    while let Some(&(old, new)) = stops.get(current) {
        let (old_ways, mut new_ways) = (before.ways(old), after.ways(new));
        match correspondence(&before, old, &after, new).filter(|_| old_ways.len() == new_ways.len()) {
            Some(Correspondence::Same) => {}
            Some(Correspondence::Reversed) => new_ways.reverse(),
            None => return Err(unpaired(&before, old, &after, new)),
        }
        let run = |stop| if let Stop::Event(head) = stop { vec![Step::Run(head)] } else { Vec::new() };
        let leaving = || Edge { before: run(old), after: run(new), to: None };
        let mut edges = Vec::from_iter(old_ways.is_empty().then(leaving));
        for (index, (&old_way, &new_way)) in old_ways.iter().zip(&new_ways).enumerate() {
            if old_ways[..index].iter().zip(&new_ways).any(|earlier| earlier == (&old_way, &new_way)) {
                continue;
            }
            let mut edge = leaving();
            let next = (before.advance(old_way, idle, &mut edge.before), after.advance(new_way, idle, &mut edge.after));
            allowance = allowance
                .checked_sub(1 + edge.before.len() + edge.after.len())
                .ok_or_else(|| Doubt::new("the two functions' branches do not line up"))?;
            // Anything may stand where the earlier function cannot get any further.
            edge.to = (next.0 != Stop::Nowhere).then(|| {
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
        (Stop::Start, Stop::Start) | (Stop::Fork(_), Stop::Fork(_)) => return Some(Correspondence::Same),
        (Stop::Event(old), Stop::Event(new)) => (old, new),
        _ => return None,
    };
    let Version { decoder, function, objects, .. } = before.version;
    let signatures = |flow: &Flow, head| {
        flow.events(head).map(|id| flow.version.decoded(id).signature).collect::<smallvec::SmallVec<[_; 2]>>()
    };
    let wanted = signatures(after, new);
    if signatures(before, old) == wanted {
        return Some(Correspondence::Same);
    }
    let (hooks, target, branch) = (decoder.machine.hooks, &decoder.machine.target, &function[old]);
    let is_test =
        branch.has(OpcodeFlags::BRANCH) && !branch.has(OpcodeFlags::BARRIER) && hooks.is_plain_branch(target, branch);
    let reversed = (is_test && !function.is_bundled(old)).then(|| hooks.reversed(target, branch))??;
    (*wanted == [decoder.signature(&reversed, objects)]).then_some(Correspondence::Reversed)
}

fn unpaired(before: &Flow, old: Stop, after: &Flow, new: Stop) -> Doubt {
    let event = |flow: &Flow, stop| if let Stop::Event(head) = stop { flow.events(head).next() } else { None };
    let (old, new) = (event(before, old), event(after, new));
    let name = |flow: &Flow, event: Option<InstId>| {
        event.map_or("the end of a block".to_owned(), |id| crate::explain::mention(flow.version.function, id))
    };
    let reason = format!(
        "the step changed stores, calls or branches: where it had {}, it now has {}",
        name(before, old),
        name(after, new)
    );
    Doubt { reason, before: old, after: new }
}
