//! Basic blocks and the edges between them.

use lanescope_target::{LaneMask, PhysReg};

use crate::{Function, Operand, Probability};

/// A block's identity. Blocks that were read have ids in the order of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);
cranelift_entity::entity_impl!(BlockId);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    /// The N of `bb.N`.
    pub number: u32,
    /// The name of the IR block, as in `bb.0.entry`.
    pub name: Option<String>,
    /// What stands in parentheses after the label, such as `landing-pad` or `align 16`.
    pub attributes: Vec<String>,
    pub live_ins: Vec<(PhysReg, LaneMask)>,
    pub(crate) successors: Vec<Successor>,
    pub(crate) predecessors: Vec<BlockId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Successor {
    pub block: BlockId,
    pub probability: Option<Probability>,
}

impl Block {
    #[inline]
    pub fn has_attribute(&self, keyword: &str) -> bool {
        self.attributes.iter().any(|attribute| {
            attribute.strip_prefix(keyword).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
        })
    }

    #[inline]
    pub fn is_landing_pad(&self) -> bool {
        self.has_attribute("landing-pad")
    }

    /// Whether an `asm goto` may jump here.
    #[inline]
    pub fn is_asm_goto_target(&self) -> bool {
        self.has_attribute("inlineasm-br-indirect-target")
    }

    pub fn edges(&self) -> &[Successor] {
        &self.successors
    }

    pub fn successors(&self) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + Clone + '_ {
        self.successors.iter().map(|edge| edge.block)
    }

    pub fn predecessors(&self) -> &[BlockId] {
        &self.predecessors
    }

    pub fn has_successor(&self, block: BlockId) -> bool {
        self.successors().any(|successor| successor == block)
    }

    /// In the order of the edges.
    pub fn set_probabilities(&mut self, probabilities: impl IntoIterator<Item = Probability>) {
        self.successors.iter_mut().zip(probabilities).for_each(|(edge, new)| edge.probability = Some(new));
    }

    /// The chance of taking each edge. They add up to 1, whatever the text said.
    pub fn probabilities(&self) -> impl Iterator<Item = (BlockId, f64)> + '_ {
        let weight = |edge: &Successor| f64::from(edge.probability.unwrap_or(0));
        let total: f64 = self.successors.iter().map(weight).sum();
        let even = 1.0 / self.successors.len() as f64;
        self.successors.iter().map(move |edge| (edge.block, if total > 0.0 { weight(edge) / total } else { even }))
    }
}

impl Function {
    pub fn add_edge(&mut self, from: BlockId, to: BlockId, probability: Option<Probability>) {
        self[from].successors.push(Successor { block: to, probability });
        self[to].predecessors.push(from);
    }

    pub fn remove_edge(&mut self, from: BlockId, to: BlockId) {
        self[from].successors.retain(|edge| edge.block != to);
        self[to].predecessors.retain(|&block| block != from);
    }

    /// Takes the values that come from `from` out of the PHIs of `to`.
    pub fn remove_phi_inputs(&mut self, from: BlockId, to: BlockId) {
        for phi in self.phis(to).collect::<Vec<_>>() {
            self.edit(phi, |phi| {
                while let Some(index) = phi.operands.iter().position(|operand| operand.block() == Some(from)) {
                    phi.operands.drain(index - 1..=index);
                }
            });
        }
    }

    /// Makes the edge to `old`, and the branches that take it, lead to `new`.
    pub fn redirect_edge(&mut self, from: BlockId, old: BlockId, new: BlockId) {
        for id in self.terminators(from).collect::<Vec<_>>() {
            self.edit(id, |inst| {
                let targets = inst.operands.iter_mut().filter(|operand| operand.block() == Some(old));
                targets.for_each(|operand| operand.set_block(new));
            });
        }
        let edges = &mut self[from].successors;
        let Some(position) = edges.iter().position(|edge| edge.block == old) else { return };
        let moved = edges[position].probability;
        if let Some(existing) = edges.iter_mut().find(|edge| edge.block == new) {
            existing.probability = existing.probability.zip(moved).map(|(a, b)| a.saturating_add(b).min(1 << 31));
        } else {
            edges[position].block = new;
            self[new].predecessors.push(from);
        }
        self.remove_edge(from, old);
    }

    /// The successors that a reader infers when the text lists none: the blocks named, then the one fallen into.
    pub(crate) fn implied_successors(&self, block: BlockId, next: Option<BlockId>) -> Vec<BlockId> {
        let insts = || self.insts(block).map(|id| &self[id]).filter(|inst| !inst.is_phi());
        let named = insts().flat_map(|inst| &inst.operands).filter_map(Operand::block);
        let last = self.insts(block).rev().find(|&id| !self[id].is_debug());
        let stops =
            last.is_some_and(|id| self.bundle(id).any(|id| self[id].has(lanescope_target::OpcodeFlags::BARRIER)));
        let fallen_into = if stops { None } else { next };
        let mut seen = rustc_hash::FxHashSet::default();
        named.chain(fallen_into).filter(|&successor| seen.insert(successor)).collect()
    }
}
