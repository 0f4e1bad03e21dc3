//! Whether an out-of-order processor can overlap the rounds of a loop well enough to hide their latency.

use lanescope_analysis::LiveEditor;
use lanescope_mir::{BlockId, VReg};

use crate::Subtarget;
use crate::graph::Graph;

/// The longest latency from one round of a block that is its own successor to the next. Matches
/// `computeCyclicCriticalPath`.
pub fn cyclic_path(code: &LiveEditor, block: BlockId, graph: &Graph, live_outs: impl Iterator<Item = VReg>) -> u32 {
    if !code.function()[block].has_successor(block) {
        return 0;
    }
    let carried_by = |vreg: VReg| {
        let range = &code[vreg].main;
        let def = &graph.nodes[graph.node_at(code, range.defs[range.value_before(code.slots().end(block))?])?];
        let readers = code.function().users(vreg).filter(|&id| code[id].access(vreg).reads);
        let slots = readers.filter_map(|id| code.slots().find(id));
        let of_merge = slots.filter(|&slot| range.at(slot).incoming.is_some_and(|value| range.is_merge(value)));
        // A path through two rounds is taken for a cycle, and measured from both ends.
        let cycles = of_merge.filter_map(|slot| graph.node_at(code, slot)).map(|reader| {
            let (reader, latency) = (&graph.nodes[reader], def.cost.latency);
            (def.depth + latency).saturating_sub(reader.depth).min((reader.height + latency).saturating_sub(def.height))
        });
        cycles.max()
    };
    live_outs.filter_map(carried_by).max().unwrap_or(0)
}

/// Whether more micro-operations would have to be in flight than the processor can hold. Matches `checkAcyclicLatency`.
pub fn outruns_buffer(cyclic_path: u32, critical_path: u32, issue_ticks: u32, subtarget: &Subtarget) -> bool {
    if cyclic_path == 0 || cyclic_path >= critical_path {
        return false;
    }
    let ticks = |cycles: u32| u64::from(cycles) * u64::from(subtarget.ticks_per_cycle);
    let round = ticks(cyclic_path).max(issue_ticks.into());
    let in_flight = (ticks(critical_path) * u64::from(issue_ticks)).div_ceil(round);
    in_flight > u64::from(subtarget.model.buffer_size * subtarget.ticks_per_micro_op)
}
