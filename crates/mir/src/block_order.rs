//! The blocks of a function in the order of the code.

use cranelift_entity::SecondaryMap;

use crate::BlockId;

/// Between the ranks of neighbours. A gap can be halved 32 times before all are spread out again.
const SPACING: u64 = 1 << 32;

#[derive(Clone, Debug, Default)]
pub(crate) struct BlockOrder {
    blocks: Vec<BlockId>,
    /// They rise along `blocks`, so that a block is found by bisection. Unlike positions, they outlast an insertion.
    ranks: SecondaryMap<BlockId, u64>,
}

impl BlockOrder {
    pub fn blocks(&self) -> &[BlockId] {
        &self.blocks
    }

    pub fn position(&self, block: BlockId) -> Option<usize> {
        let position = self.blocks.partition_point(|&other| self.ranks[other] < self.ranks[block]);
        (self.blocks.get(position) == Some(&block)).then_some(position)
    }

    pub fn insert(&mut self, position: usize, block: BlockId) {
        let below = self.blocks[..position].last().map_or(0, |&previous| self.ranks[previous]);
        let above = self.blocks.get(position).map_or(below + 2 * SPACING, |&next| self.ranks[next]);
        self.blocks.insert(position, block);
        self.ranks[block] = below.midpoint(above);
        if self.ranks[block] == below {
            self.blocks.iter().zip(1..).for_each(|(&block, place)| self.ranks[block] = place * SPACING);
        }
    }

    pub fn remove(&mut self, block: BlockId) {
        if let Some(position) = self.position(block) {
            self.blocks.remove(position);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_found_after_many_insertions_at_one_place() {
        let (mut order, mut expected) = (BlockOrder::default(), Vec::new());
        for number in 0..200 {
            let (block, position) = (BlockId::from_u32(number), expected.len().min(number as usize / 100 * 3));
            order.insert(position, block);
            expected.insert(position, block);
        }
        order.remove(expected.remove(50));
        assert_eq!(order.blocks(), expected);
        assert!(expected.iter().enumerate().all(|(position, &block)| order.position(block) == Some(position)));
    }
}
