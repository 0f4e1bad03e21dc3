//! How often each block runs for one run of the function, going by the branch probabilities.

use cranelift_entity::SecondaryMap;
use lanescope_mir::{BlockId, Function};

use crate::{Dominators, LoopId, Loops};

/// The trip count that LLVM assumes for a loop that never exits.
const ENDLESS_LOOP_TRIPS: f64 = 4096.0;
/// A cycle with several entries has no header to scale, so flow is sent round it this many times.
const IRREDUCIBLE_SWEEPS: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Frequencies(SecondaryMap<BlockId, f64>);

impl Frequencies {
    pub fn new(function: &Function, dominators: &Dominators, loops: &Loops) -> Self {
        let mut flow = Flow {
            dominators,
            incoming: SecondaryMap::new(),
            trips: SecondaryMap::with_default(1.0),
            mass: SecondaryMap::new(),
        };
        let mut bodies = SecondaryMap::<LoopId, Vec<BlockId>>::new();
        for &block in dominators.reverse_post_order() {
            function[block].probabilities().for_each(|(to, chance)| flow.incoming[to].push((block, chance)));
            loops.around(block).for_each(|id| bodies[id].push(block));
        }
        for (id, natural) in loops.iter() {
            flow.spread(&bodies[id]);
            let back_edges = flow.incoming[natural.header].iter().filter(|&&(from, _)| loops.contains(id, from));
            let leaves = 1.0 - back_edges.map(|&(from, chance)| flow.mass[from] * chance).sum::<f64>();
            flow.trips[natural.header] = if leaves > 1e-12 { 1.0 / leaves } else { ENDLESS_LOOP_TRIPS };
        }
        flow.spread(dominators.reverse_post_order());
        Self(flow.mass)
    }

    /// 1 for the entry block.
    pub fn of(&self, block: BlockId) -> f64 {
        self.0[block]
    }
}

struct Flow<'a> {
    dominators: &'a Dominators,
    incoming: SecondaryMap<BlockId, Vec<(BlockId, f64)>>,
    /// For the header of a loop that is done, how often it runs each time the loop is entered.
    trips: SecondaryMap<BlockId, f64>,
    mass: SecondaryMap<BlockId, f64>,
}

impl Flow<'_> {
    /// Sends one unit of flow into the first of `blocks`, which are in reverse post-order and dominated by it.
    fn spread(&mut self, blocks: &[BlockId]) {
        let Some((&first, rest)) = blocks.split_first() else { return };
        blocks.iter().for_each(|&block| self.mass[block] = 0.0);
        self.mass[first] = self.trips[first];
        for _ in 0..IRREDUCIBLE_SWEEPS {
            let mut irreducible = false;
            for &block in rest {
                let entering =
                    self.incoming[block].iter().filter(|&&(from, _)| !self.dominators.dominates(block, from));
                irreducible |=
                    entering.clone().any(|&(from, _)| self.dominators.rank(from) > self.dominators.rank(block));
                self.mass[block] =
                    self.trips[block] * entering.map(|&(from, chance)| self.mass[from] * chance).sum::<f64>();
            }
            if !irreducible {
                break;
            }
        }
    }
}
