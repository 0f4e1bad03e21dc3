//! The control-flow graph, with the lanes that are live into each block.

use std::ops::Range;

use lanescope_analysis::LiveRange;
use lanescope_mir::{BlockId, Reg};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Scene;

const LIVE_INS_LISTED: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct BlockView {
    pub name: String,
    pub first_instruction: Option<u32>,
    /// By position in the list.
    pub successors: Vec<usize>,
    /// The first few, starting with the selected register.
    pub live_in: Vec<LiveIn>,
    pub live_in_count: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct LiveIn {
    pub register: String,
    /// The stripes that are live. Empty if all are.
    pub lanes: Vec<String>,
}

/// All the blocks, without what takes time to work out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct BlockGraph {
    pub names: Vec<String>,
    /// Each block's, by position.
    pub successors: Vec<Vec<usize>>,
}

impl Scene {
    pub fn block_graph(&self) -> BlockGraph {
        let names = self.function.blocks().iter().map(|&block| self.block_name(block)).collect();
        BlockGraph { names, successors: self.successors() }
    }

    fn successors(&self) -> Vec<Vec<usize>> {
        let function = &self.function;
        let positions: FxHashMap<BlockId, usize> = function.blocks().iter().copied().zip(0..).collect();
        let successors = |&block: &BlockId| function[block].successors().map(|next| positions[&next]).collect();
        function.blocks().iter().map(successors).collect()
    }

    /// Those at these positions, as far as there are any.
    pub fn blocks(&self, selected: Option<Reg>, positions: Range<usize>) -> Vec<BlockView> {
        let function = &self.function;
        let blocks = function.blocks().iter().zip(self.successors()).take(positions.end).skip(positions.start);
        let view = |(&block, successors): (&BlockId, _)| {
            let first_instruction = function.first_inst(block).map(|id| self.public_id(id));
            let name = self.block_name(block);
            let view = BlockView { name, first_instruction, successors, live_in: Vec::new(), live_in_count: 0 };
            (self.liveness.slots.start(block), view)
        };
        let (starts, mut views): (Vec<_>, Vec<_>) = blocks.map(view).unzip();

        let entered = |range: &LiveRange| {
            let before = |slot| starts.partition_point(|&start| start < slot);
            range.segments.iter().flat_map(|segment| before(segment.start)..before(segment.end)).collect::<Vec<_>>()
        };
        let crosses_blocks = |&vreg: &_| !entered(&self.liveness[vreg].main).is_empty();
        let physical = self.physical.iter().map(|ribbon| Reg::from(ribbon.reg));
        let regs = physical.chain(function.vregs().filter(crosses_blocks).map(Reg::from));
        let (first, others): (Vec<_>, Vec<_>) = regs.partition(|&reg| Some(reg) == selected);
        for reg in first.into_iter().chain(others) {
            let lane_ranges = self.lane_ranges(reg);
            let mut blocks: Vec<_> = lane_ranges.iter().flat_map(|lane_range| entered(lane_range.range)).collect();
            blocks.sort_unstable();
            for run in blocks.chunk_by(PartialEq::eq) {
                let (view, is_partial) = (&mut views[run[0]], run.len() < lane_ranges.len());
                view.live_in_count += 1;
                if view.live_in.len() < LIVE_INS_LISTED {
                    let live = lane_ranges
                        .iter()
                        .filter(|lane_range| is_partial && lane_range.range.is_live_at(starts[run[0]]));
                    let lanes = live.map(|lane_range| lane_range.name.clone()).collect();
                    view.live_in.push(LiveIn { register: function.reg_text(reg), lanes });
                }
            }
        }
        views
    }
}
