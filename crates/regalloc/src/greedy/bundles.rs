//! Edge bundles: the ends of blocks that are joined by edges, and so must agree on where a value is.

use cranelift_entity::EntityRef;
use lanescope_analysis::UnionFind;
use lanescope_mir::{BlockId, Function};
use smallvec::SmallVec;

pub(super) type Bundle = usize;

/// Numbered as by LLVM's `EdgeBundles`, since the order decides among placements of equal cost.
pub(super) struct EdgeBundles {
    /// For each block, at its start and at its end.
    of_border: Vec<Bundle>,
    blocks: Vec<SmallVec<[BlockId; 4]>>,
}

impl EdgeBundles {
    pub fn new(function: &Function) -> Self {
        let mut borders = UnionFind::new(2 * function.block_capacity());
        let mut in_order = function.blocks().to_vec();
        in_order.sort_unstable();
        for &block in &in_order {
            function[block].successors().for_each(|to| borders.join(2 * block.index() + 1, 2 * to.index()));
        }
        let (of_border, count) = borders.into_groups();
        let mut bundles = Self { of_border, blocks: vec![SmallVec::new(); count] };
        for block in in_order {
            let (entry, exit) = (bundles.entry(block), bundles.exit(block));
            bundles.blocks[entry].push(block);
            if exit != entry {
                bundles.blocks[exit].push(block);
            }
        }
        bundles
    }

    pub fn count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    pub fn entry(&self, block: BlockId) -> Bundle {
        self.of_border[2 * block.index()]
    }

    #[inline]
    pub fn exit(&self, block: BlockId) -> Bundle {
        self.of_border[2 * block.index() + 1]
    }

    /// The blocks that start or end in `bundle`.
    pub fn blocks(&self, bundle: Bundle) -> &[BlockId] {
        &self.blocks[bundle]
    }
}
