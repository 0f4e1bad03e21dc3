//! The control flow in a few flat tables, since the search for values spends its time looking it up.

use cranelift_entity::SecondaryMap;
use lanescope_mir::{BlockId, Function};

use crate::{Slot, SlotIndexes};

/// A block's place in the layout.
pub type Place = u32;

#[derive(Clone, Debug, Default)]
pub struct Graph {
    blocks: Vec<BlockId>,
    places: SecondaryMap<BlockId, Place>,
    /// The end of the function comes last.
    starts: Vec<Slot>,
    /// Each block's predecessors, and then its successors.
    neighbours: Vec<Place>,
    /// Where each of those lists starts.
    offsets: Vec<u32>,
}

impl Graph {
    pub fn new(function: &Function, slots: &SlotIndexes) -> Self {
        let blocks = function.blocks().to_vec();
        let places: SecondaryMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let (mut neighbours, mut offsets) = (Vec::new(), vec![0]);
        for &block in &blocks {
            neighbours.extend(function[block].predecessors().iter().map(|&from| places[from]));
            offsets.push(neighbours.len() as u32);
            neighbours.extend(function[block].successors().map(|to| places[to]));
            offsets.push(neighbours.len() as u32);
        }
        let starts = blocks.iter().map(|&block| slots.start(block)).chain([slots.function_end()]).collect();
        Self { blocks, places, starts, neighbours, offsets }
    }

    pub fn places(&self) -> std::ops::Range<Place> {
        0..self.blocks.len() as Place
    }

    pub fn place(&self, block: BlockId) -> Place {
        self.places[block]
    }

    pub fn block(&self, place: Place) -> BlockId {
        self.blocks[place as usize]
    }

    /// The place after the last block starts at the end of the function.
    pub fn start(&self, place: Place) -> Slot {
        self.starts[place as usize]
    }

    pub fn predecessors(&self, place: Place) -> &[Place] {
        self.list(2 * place as usize)
    }

    pub fn successors(&self, place: Place) -> &[Place] {
        self.list(2 * place as usize + 1)
    }

    fn list(&self, index: usize) -> &[Place] {
        &self.neighbours[self.offsets[index] as usize..self.offsets[index + 1] as usize]
    }
}
