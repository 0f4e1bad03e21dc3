//! One instruction's place in the graph of its region, for a reader. The scheduler itself keeps no graph.

use lanescope_machine::Machine;
use lanescope_mir::InstId;
use lanescope_pass::{Context, Listen, Round, Snapshot};

use crate::Subtarget;
use crate::alias::AliasAnalysis;
use crate::graph::{Dependence, Edge, Graph, RegisterChains};
use crate::region::regions;
use crate::timing::Costs;

pub struct Neighbours {
    pub latency: u32,
    /// The longest latency from the top of the region, and to its bottom.
    pub depth: u32,
    pub height: u32,
    /// Each with the other instruction and the latency between the two.
    pub predecessors: Vec<(InstId, Dependence, u32)>,
    pub successors: Vec<(InstId, Dependence, u32)>,
}

/// `input` is what the scheduler starts from. Nothing for an instruction that it would not schedule.
pub fn neighbours(input: &Snapshot, machine: &Machine, id: InstId) -> Option<Neighbours> {
    let function = &input.function;
    let subtarget = Subtarget::new(function, machine, &mut Context::new(machine, Round::EVERYTHING, Listen::No))?;
    let region = regions(function, function.block_of(id), &subtarget, |_, _| {})
        .into_iter()
        .find(|region| region.insts.contains(&id))?;
    let mut found = None;
    _ = input.clone().edit(machine, |code, _| {
        let mut aliases = AliasAnalysis::new(&function.header.ir, &subtarget);
        let graph =
            Graph::new(&code, &region, &subtarget, &mut Costs::default(), &mut RegisterChains::default(), &mut aliases);
        let listed = |edges: &[Edge]| {
            let entry = |edge: &Edge| Some((*graph.insts.get(edge.node())?, edge.dependence, edge.latency));
            edges.iter().filter_map(entry).collect()
        };
        found = graph.insts.iter().zip(&graph.nodes).find(|&(&other, _)| other == id).map(|(_, node)| Neighbours {
            latency: node.cost.latency,
            depth: node.depth,
            height: node.height,
            predecessors: listed(&node.predecessors),
            successors: listed(&node.successors),
        });
        Ok(())
    });
    found
}
