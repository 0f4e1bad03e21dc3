//! Natural loops: a header, and the blocks that reach one of its back edges without passing through it.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use lanescope_mir::{BlockId, Function};

use crate::Dominators;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LoopId(u32);
cranelift_entity::entity_impl!(LoopId);

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Loops {
    /// Each loop comes before the loops around it.
    loops: PrimaryMap<LoopId, Loop>,
    innermost: SecondaryMap<BlockId, Option<LoopId>>,
}

impl Loops {
    pub fn new(function: &Function, dominators: &Dominators) -> Self {
        let mut found = Self::default();
        for &header in dominators.reverse_post_order().iter().rev() {
            let reachable_predecessors = |block: BlockId| {
                function[block].predecessors().iter().copied().filter(|&from| dominators.is_reachable(from))
            };
            let mut pending: Vec<_> =
                reachable_predecessors(header).filter(|&from| dominators.dominates(header, from)).collect();
            if pending.is_empty() {
                continue;
            }
            let id = found.loops.push(Loop { header, parent: None, depth: 1 });
            found.innermost[header] = Some(id);
            while let Some(block) = pending.pop() {
                match found.around(block).last() {
                    None => {
                        found.innermost[block] = Some(id);
                        pending.extend(reachable_predecessors(block));
                    }
                    Some(inner) if inner != id => {
                        found.loops[inner].parent = Some(id);
                        pending.extend(reachable_predecessors(found.loops[inner].header));
                    }
                    Some(_) => {}
                }
            }
        }
        for id in found.loops.keys().rev() {
            found.loops[id].depth = found.loops[id].parent.map_or(1, |parent| found.loops[parent].depth + 1);
        }
        found
    }

    /// Inner loops first.
    pub fn iter(&self) -> impl Iterator<Item = (LoopId, &Loop)> {
        self.loops.iter()
    }

    pub fn get(&self, id: LoopId) -> &Loop {
        &self.loops[id]
    }

    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block]
    }

    /// The loops that hold `block`, from the inside out.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> + '_ {
        std::iter::successors(self.innermost(block), |&id| self.loops[id].parent)
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.around(block).find(|&other| self.loops[other].depth <= self.loops[id].depth) == Some(id)
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost(block).map_or(0, |id| self.loops[id].depth)
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.innermost(block).is_some_and(|id| self.loops[id].header == block)
    }

    /// Whether `block` can leave its innermost loop.
    pub fn is_exiting(&self, function: &Function, block: BlockId) -> bool {
        self.innermost(block).is_some_and(|id| function[block].successors().any(|to| !self.contains(id, to)))
    }

    /// Records a new block on the edge from `from` to `to`: it is in the loops that hold both.
    pub fn add_edge_block(&mut self, block: BlockId, from: BlockId, to: BlockId) {
        let shared = self.around(from).find(|&id| self.contains(id, to));
        self.innermost[block] = shared;
    }
}
