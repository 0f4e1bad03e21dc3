//! Decides on which edges a value should be in a register: LLVM's `SpillPlacement`.
//!
//! Edges that leave one block, or enter one, must agree on where the value is, and form a *junction*. A block that uses
//! the value pulls its junctions towards "register", a block where the register is taken pushes them towards
//! "memory", and a free block in between makes its two junctions want to agree. All pull by the block's frequency.
//! Each junction follows the stronger side until none changes.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use lanescope_analysis::UnionFind;
use lanescope_mir::{BlockId, Function};
use smallvec::SmallVec;

/// A pull weaker than this, in runs of the entry block, decides nothing.
const THRESHOLD: f64 = 1.0 / 8192.0;
/// A junction of very many blocks starts with a push this strong, which keeps regions from flooding through it.
const CROWDED_JUNCTION: (usize, f64) = (100, 1.0 / 16.0);

pub(super) type Junction = usize;

/// What a block wants at one of its ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wish {
    Indifferent,
    Register,
    Memory,
    /// The register is taken right at that end.
    MustBeMemory,
}

#[derive(Clone, Default)]
struct Node {
    is_active: bool,
    is_queued: bool,
    /// Positive for "register".
    bias: f64,
    side: i8,
    links: SmallVec<[(Junction, f64); 3]>,
}

#[derive(Default)]
pub(in crate::greedy) struct Placement {
    /// At `2 * block` for its start, and one further for its end.
    junctions: Vec<Junction>,
    blocks: Vec<Vec<BlockId>>,
    nodes: Vec<Node>,
    active: Vec<Junction>,
    queue: Vec<Junction>,
}

impl Placement {
    pub fn new(function: &Function) -> Self {
        let mut ends = UnionFind::new(2 * function.block_capacity());
        for &block in function.blocks() {
            function[block].successors().for_each(|to| ends.join(2 * block.index() + 1, 2 * to.index()));
        }
        let (junctions, count) = ends.into_groups();
        let mut blocks = vec![Vec::new(); count];
        for &block in function.blocks() {
            let (entry, exit) = (junctions[2 * block.index()], junctions[2 * block.index() + 1]);
            blocks[entry].push(block);
            blocks[exit].extend(Some(block).filter(|_| entry != exit));
        }
        Self { junctions, blocks, nodes: vec![Node::default(); count], active: Vec::new(), queue: Vec::new() }
    }

    pub(super) fn ends(&self, block: BlockId) -> [Junction; 2] {
        [0, 1].map(|end| self.junctions[2 * block.index() + end])
    }

    pub(super) fn blocks_at(&self, junction: Junction) -> &[BlockId] {
        &self.blocks[junction]
    }

    pub(super) fn reset(&mut self) {
        self.queue.clear();
        for junction in self.active.drain(..) {
            let node = &mut self.nodes[junction];
            node.links.clear();
            (node.is_active, node.is_queued, node.bias, node.side) = (false, false, 0.0, 0);
        }
    }

    fn wake(&mut self, junction: Junction) -> &mut Node {
        let node = &mut self.nodes[junction];
        if !std::mem::replace(&mut node.is_active, true) {
            self.active.push(junction);
            node.bias = if self.blocks[junction].len() > CROWDED_JUNCTION.0 { -CROWDED_JUNCTION.1 } else { 0.0 };
        }
        if !std::mem::replace(&mut node.is_queued, true) {
            self.queue.push(junction);
        }
        node
    }

    pub(super) fn wish(&mut self, block: BlockId, wishes: [Wish; 2], strength: f64) {
        for (junction, wish) in self.ends(block).into_iter().zip(wishes) {
            match wish {
                Wish::Indifferent => {}
                Wish::Register => self.wake(junction).bias += strength,
                Wish::Memory => self.wake(junction).bias -= strength,
                Wish::MustBeMemory => self.wake(junction).bias = f64::NEG_INFINITY,
            }
        }
    }

    pub(super) fn link(&mut self, block: BlockId, strength: f64) {
        let [entry, exit] = self.ends(block);
        if entry != exit {
            self.wake(entry).links.push((exit, strength));
            self.wake(exit).links.push((entry, strength));
        }
    }

    /// Lets the junctions settle, and adds those that turn to "register" to `turned`.
    pub(super) fn settle(&mut self, turned: &mut Vec<Junction>) {
        // Updating one node at a time never raises the total strain, but ties could go round for long.
        for _ in 0..10 * self.nodes.len() {
            let Some(junction) = self.queue.pop() else { break };
            let node = &self.nodes[junction];
            let pull = node.bias
                + node.links.iter().map(|&(other, strength)| strength * f64::from(self.nodes[other].side)).sum::<f64>();
            let side = i8::from(pull >= THRESHOLD) - i8::from(pull <= -THRESHOLD);
            let flips = (side > 0) != (node.side > 0);
            (self.nodes[junction].side, self.nodes[junction].is_queued) = (side, false);
            for link in 0..if flips { self.nodes[junction].links.len() } else { 0 } {
                let (other, _) = self.nodes[junction].links[link];
                if self.nodes[other].side != side {
                    self.wake(other);
                }
            }
            turned.extend(Some(junction).filter(|_| flips && side > 0));
        }
    }

    pub(super) fn wants_register(&self, junction: Junction) -> bool {
        self.nodes[junction].side > 0
    }

    pub(super) fn in_register(&self) -> FixedBitSet {
        let mut junctions = FixedBitSet::with_capacity(self.nodes.len());
        junctions.extend(self.active.iter().copied().filter(|&junction| self.wants_register(junction)));
        junctions
    }
}
