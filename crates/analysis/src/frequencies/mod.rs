//! How often each block runs, going by the branch probabilities. The integers are those of LLVM's
//! `MachineBlockFrequencyInfo`.
//!
//! Cycles are solved from the inside out. A unit of mass is sent through one, and what comes back to its headers gives
//! its trip count. From then on it is a single node, whose edges are its exits.

mod cycles;
mod mass;
mod scaled;

use cranelift_entity::SecondaryMap;
use lanescope_mir::{BlockId, Function};

use crate::{Dominators, LoopId, Loops};
use mass::{MassFlow, NodeId};
pub use scaled::Fraction;
use scaled::Scaled;

/// The hottest block gets two to this power, which leaves room to add frequencies up.
const HOTTEST: i32 = 54;

#[derive(Clone, Debug, Default)]
pub struct Frequencies {
    counts: SecondaryMap<BlockId, u64>,
    entry: u64,
}

impl Frequencies {
    pub fn new(function: &Function, dominators: &Dominators, loops: &Loops) -> Self {
        let blocks = dominators.reverse_post_order();
        let rank = |block| dominators.rank(block).expect("a reachable block leads to reachable ones");
        let edges = |&block: &BlockId| {
            function[block].successors().map(rank).zip(function[block].edge_probabilities().map(u64::from)).collect()
        };
        let mut flow = MassFlow::new(blocks.iter().map(edges));

        let (mut bodies, mut outermost) = (SecondaryMap::<LoopId, Vec<NodeId>>::new(), Vec::new());
        for (node, &block) in blocks.iter().enumerate() {
            loops.innermost(block).map_or(&mut outermost, |id| &mut bodies[id]).push(node);
        }
        for (id, found) in loops.iter() {
            let node = flow.solve(std::mem::take(&mut bodies[id]), Some(rank(found.header)));
            found.parent.map_or(&mut outermost, |parent| &mut bodies[parent]).push(node);
        }
        let whole = flow.solve(outermost, None);

        let runs = flow.runs(whole);
        let Some(&most) = runs.iter().max() else { return Self::default() };
        let factor = Scaled::new(1, HOTTEST).divided_by(most);
        let counts: SecondaryMap<_, _> =
            blocks.iter().zip(runs).map(|(&block, runs)| (block, runs.times(factor).to_integer().max(1))).collect();
        Self { entry: counts[blocks[0]], counts }
    }

    /// LLVM's integer. It is 0 for an unreachable block.
    pub fn count(&self, block: BlockId) -> u64 {
        self.counts[block]
    }

    pub fn entry_count(&self) -> u64 {
        self.entry
    }

    /// A count as runs for one run of the function.
    pub fn per_call(&self, count: u64) -> f64 {
        count as f64 / self.entry as f64
    }

    /// 1 for the entry block.
    pub fn of(&self, block: BlockId) -> f64 {
        self.per_call(self.counts[block])
    }
}
