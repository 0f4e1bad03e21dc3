//! The order of blocks and instructions, kept apart from their contents.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::block_order::BlockOrder;
use crate::{BlockId, Function, InstId};

#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub order: BlockOrder,
    ends: SecondaryMap<BlockId, Ends>,
    links: PrimaryMap<InstId, Links>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Ends {
    first: PackedOption<InstId>,
    last: PackedOption<InstId>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Links {
    block: PackedOption<BlockId>,
    previous: PackedOption<InstId>,
    next: PackedOption<InstId>,
}

/// A gap between instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub block: BlockId,
    /// The instruction after the gap; none at the end of the block.
    pub next: Option<InstId>,
}

impl Position {
    pub fn end_of(block: BlockId) -> Self {
        Self { block, next: None }
    }
}

impl Layout {
    pub fn reserve(&mut self, insts: usize) {
        self.links.reserve(insts);
    }

    /// `id` is that of the newest instruction.
    pub fn add(&mut self, id: InstId, position: Position) {
        self.links.push(Links::default());
        self.link(id, position);
    }

    pub fn link(&mut self, id: InstId, Position { block, next }: Position) {
        let following = match next {
            Some(next) => &mut self.links[next].previous,
            None => &mut self.ends[block].last,
        };
        let previous = std::mem::replace(following, id.into());
        match previous.expand() {
            Some(previous) => self.links[previous].next = id.into(),
            None => self.ends[block].first = id.into(),
        }
        self.links[id] = Links { block: block.into(), previous, next: next.into() };
    }

    pub fn unlink(&mut self, id: InstId) {
        let Links { block, previous, next } = std::mem::take(&mut self.links[id]);
        let block = block.expect("an instruction is removed only once");
        match previous.expand() {
            Some(previous) => self.links[previous].next = next,
            None => self.ends[block].first = next,
        }
        match next.expand() {
            Some(next) => self.links[next].previous = previous,
            None => self.ends[block].last = previous,
        }
    }
}

/// The instructions of a block, from either end.
#[derive(Clone)]
pub struct Insts<'a> {
    layout: &'a Layout,
    remaining: Option<(InstId, InstId)>,
}

impl Iterator for Insts<'_> {
    type Item = InstId;
    fn next(&mut self) -> Option<InstId> {
        let (first, last) = self.remaining?;
        self.remaining =
            if first == last { None } else { self.layout.links[first].next.expand().map(|next| (next, last)) };
        Some(first)
    }
}

impl DoubleEndedIterator for Insts<'_> {
    fn next_back(&mut self) -> Option<InstId> {
        let (first, last) = self.remaining?;
        let previous = self.layout.links[last].previous.expand();
        self.remaining = if first == last { None } else { previous.map(|previous| (first, previous)) };
        Some(last)
    }
}

impl Function {
    /// The blocks in the order of the code. The first is the entry.
    pub fn blocks(&self) -> &[BlockId] {
        self.layout.order.blocks()
    }

    /// Its index in [`Function::blocks`].
    pub fn block_position(&self, block: BlockId) -> usize {
        self.layout.order.position(block).expect("the block is in the function")
    }

    /// The block that `block` would fall into.
    pub fn block_after(&self, block: BlockId) -> Option<BlockId> {
        self.blocks().get(self.block_position(block) + 1).copied()
    }

    pub fn move_block_after(&mut self, block: BlockId, previous: BlockId) {
        self.layout.order.remove(block);
        self.layout.order.insert(self.block_position(previous) + 1, block);
    }

    /// The instructions of a block, those inside bundles included.
    pub fn insts(&self, block: BlockId) -> Insts<'_> {
        Insts { layout: &self.layout, remaining: self.first_inst(block).zip(self.last_inst(block)) }
    }

    pub fn all_insts(&self) -> impl Iterator<Item = InstId> + '_ {
        self.blocks().iter().flat_map(|&block| self.insts(block))
    }

    pub fn first_inst(&self, block: BlockId) -> Option<InstId> {
        self.layout.ends[block].first.expand()
    }

    pub fn last_inst(&self, block: BlockId) -> Option<InstId> {
        self.layout.ends[block].last.expand()
    }

    pub fn next(&self, id: InstId) -> Option<InstId> {
        self.layout.links[id].next.expand()
    }

    pub fn previous(&self, id: InstId) -> Option<InstId> {
        self.layout.links[id].previous.expand()
    }

    /// The instructions after `id` in its block, nearest first.
    pub fn following(&self, id: InstId) -> impl Iterator<Item = InstId> + '_ {
        std::iter::successors(self.next(id), |&id| self.next(id))
    }

    /// The instructions before `id` in its block, nearest first.
    pub fn preceding(&self, id: InstId) -> impl Iterator<Item = InstId> + '_ {
        std::iter::successors(self.previous(id), |&id| self.previous(id))
    }

    /// False for an instruction that has been removed.
    pub fn contains(&self, id: InstId) -> bool {
        self.layout.links.get(id).is_some_and(|links| links.block.is_some())
    }

    pub fn block_of(&self, id: InstId) -> BlockId {
        self.layout.links[id].block.expect("the instruction is in the function")
    }

    /// The first instruction of the bundle that holds `id`; `id` itself outside bundles.
    pub fn bundle_head(&self, id: InstId) -> InstId {
        if !self[id].is_bundled_with_previous() {
            return id;
        }
        self.preceding(id).find(|&id| !self[id].is_bundled_with_previous()).unwrap_or(id)
    }

    /// Every instruction of the bundle that holds `id`; just `id` outside bundles.
    pub fn bundle(&self, id: InstId) -> impl Iterator<Item = InstId> + '_ {
        let next = |&id: &InstId| self.next(id).filter(|&next| self[next].is_bundled_with_previous());
        std::iter::successors(Some(self.bundle_head(id)), next)
    }

    pub fn is_bundled(&self, id: InstId) -> bool {
        self[id].is_bundled_with_previous() || self.next(id).is_some_and(|next| self[next].is_bundled_with_previous())
    }

    /// The gap before `id` and its bundle.
    pub fn before(&self, id: InstId) -> Position {
        Position { block: self.block_of(id), next: Some(self.bundle_head(id)) }
    }

    /// The gap after `id` and its bundle.
    pub fn after(&self, id: InstId) -> Position {
        Position { block: self.block_of(id), next: self.following(id).find(|&id| !self[id].is_bundled_with_previous()) }
    }

    /// The first gap in which ordinary code may stand.
    pub fn after_phis_and_labels(&self, block: BlockId) -> Position {
        Position { block, next: self.insts(block).find(|&id| !self[id].is_phi() && !self[id].is_position()) }
    }

    /// The last gap in which ordinary code may stand.
    pub fn before_terminators(&self, block: BlockId) -> Position {
        let (mut next, mut ends_block) = (None, false);
        for id in self.insts(block).rev() {
            let inst = &self[id];
            ends_block |= inst.is_terminator();
            if inst.is_bundled_with_previous() || inst.is_debug() {
                continue;
            }
            if !std::mem::take(&mut ends_block) {
                break;
            }
            next = Some(id);
        }
        Position { block, next }
    }

    pub fn terminators(&self, block: BlockId) -> impl Iterator<Item = InstId> + '_ {
        let tail = std::iter::successors(self.before_terminators(block).next, |&id| self.next(id));
        tail.filter(|&id| !self[id].is_debug())
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = InstId> + '_ {
        self.insts(block).take_while(|&id| self[id].is_phi())
    }

    pub fn move_to(&mut self, id: InstId, position: Position) {
        if position.next != Some(id) {
            self.layout.unlink(id);
            self.layout.link(id, position);
        }
    }
}
