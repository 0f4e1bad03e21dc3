//! A generic function as a data-flow graph, with what the combiner knows of poison at each node.

use lanescope_mir::{Function, InstId, VReg};

use super::defs_before_uses;
use super::facts::Facts;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub inst: InstId,
    /// Its first virtual result.
    pub result: Option<VReg>,
    /// The defs of its virtual sources, in the order of the operands.
    pub inputs: Vec<InstId>,
    /// For each element of `result`, whether it is guaranteed not to be undef or poison.
    pub guaranteed: Vec<bool>,
    /// Whether `result` may be undef or poison even if no source is.
    pub can_create_poison: bool,
}

/// A node for each reachable instruction. A node comes after its inputs, except round a loop.
pub fn graph(function: &Function) -> Vec<Node> {
    let mut facts = Facts::default();
    let node = |inst: InstId| {
        facts.learn(function, inst);
        let result = function[inst].defs().find_map(|def| def.reg.virt());
        let sources = function[inst].uses().filter_map(|source| source.reg.virt());
        let elements = result.map_or(&[][..], |result| facts.of(result));
        Node {
            inst,
            result,
            inputs: sources.filter_map(|source| facts.def(source).or_else(|| function.only_def(source))).collect(),
            guaranteed: elements.iter().map(|element| element.is_guaranteed).collect(),
            can_create_poison: result.is_some() && facts.can_create_undef_or_poison(function, inst),
        }
    };
    defs_before_uses(function).into_iter().filter(|&id| !function[id].is_debug()).map(node).collect()
}
