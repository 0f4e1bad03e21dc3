//! Generic MIR as a graph.

use lanescope_mir::VReg;
use lanescope_passes::generic_combiner::{Node, graph};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Scene;

/// A larger graph cannot be read, so only the part around the cursor is drawn.
const NODES_DRAWN: usize = 300;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct FlowNode {
    pub instruction: u32,
    pub opcode: String,
    pub text: String,
    pub result: Option<String>,
    /// By position in the list.
    pub inputs: Vec<usize>,
    /// For each element of the result, whether it is never undef or poison.
    pub guaranteed: Vec<bool>,
    pub can_create_poison: bool,
    /// What the result is in the step's counterexample.
    pub value: Option<String>,
}

impl Scene {
    pub fn data_flow(&self, cursor: Option<lanescope_mir::InstId>, values: &[(VReg, String)]) -> Vec<FlowNode> {
        let function = &self.function;
        let mut nodes = graph(function);
        nodes.retain(|node| node.result.is_some() || !node.inputs.is_empty());
        let middle = nodes.iter().position(|node| Some(node.inst) == cursor).unwrap_or(0);
        nodes.drain(..middle.saturating_sub(NODES_DRAWN / 2));
        nodes.truncate(NODES_DRAWN);

        let positions: FxHashMap<_, _> = nodes.iter().map(|node| node.inst).zip(0..).collect();
        let view = |Node { inst, result, inputs, guaranteed, can_create_poison }| FlowNode {
            instruction: self.public_id(inst),
            opcode: function.opcode_name(inst).to_owned(),
            text: function.inst_text(inst),
            result: result.map(|vreg| function.reg_text(vreg)),
            inputs: inputs.iter().filter_map(|input| positions.get(input).copied()).collect(),
            guaranteed,
            can_create_poison,
            value: values.iter().find(|(vreg, _)| Some(*vreg) == result).map(|(_, value)| value.clone()),
        };
        nodes.into_iter().map(view).collect()
    }
}
