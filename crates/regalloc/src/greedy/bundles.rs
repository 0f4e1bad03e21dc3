//! Edge bundles: the ends of blocks that are joined by edges, and so must agree on where a value is.

use cranelift_entity::EntityRef;
use lanescope_analysis::{Frequencies, UnionFind};
use lanescope_mir::{BlockId, Function};

pub(super) type Bundle = usize;

/// All that a region's search needs to know of a block, in one place.
#[derive(Clone, Copy, Default)]
pub(super) struct BlockEnds {
    entry: u32,
    exit: u32,
    /// In the order of the code.
    pub place: u32,
    pub frequency: u64,
}

impl BlockEnds {
    #[inline]
    pub fn entry(&self) -> Bundle {
        self.entry as Bundle
    }

    #[inline]
    pub fn exit(&self) -> Bundle {
        self.exit as Bundle
    }
}

/// Numbered as by LLVM's `EdgeBundles`, since the order decides among placements of equal cost.
pub(super) struct EdgeBundles {
    /// By block.
    ends: Vec<BlockEnds>,
    /// Those of each bundle in turn, and where each bundle's start.
    blocks: Vec<BlockId>,
    offsets: Vec<u32>,
}

impl EdgeBundles {
    pub fn new(function: &Function, frequencies: &Frequencies) -> Self {
        let mut borders = UnionFind::new(2 * function.block_capacity());
        for &block in function.blocks() {
            function[block].successors().for_each(|to| borders.join(2 * block.index() + 1, 2 * to.index()));
        }
        let (of_border, count) = borders.into_groups();
        let (mut ends, mut members) = (vec![BlockEnds::default(); function.block_capacity()], Vec::new());
        for (&block, place) in function.blocks().iter().zip(0..) {
            let (entry, exit) = (of_border[2 * block.index()] as u32, of_border[2 * block.index() + 1] as u32);
            ends[block.index()] = BlockEnds { entry, exit, place, frequency: frequencies.count(block) };
            members.extend([(entry, block), (exit, block)]);
        }
        members.sort();
        members.dedup();
        let offset = |bundle| members.partition_point(|&(own, _)| own < bundle) as u32;
        let offsets = (0..=count as u32).map(offset).collect();
        Self { ends, offsets, blocks: members.into_iter().map(|(_, block)| block).collect() }
    }

    pub fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub fn ends(&self, block: BlockId) -> BlockEnds {
        self.ends[block.index()]
    }

    /// The blocks that start or end in `bundle`, by their ids.
    #[inline]
    pub fn blocks(&self, bundle: Bundle) -> &[BlockId] {
        &self.blocks[self.offsets[bundle] as usize..self.offsets[bundle + 1] as usize]
    }
}
