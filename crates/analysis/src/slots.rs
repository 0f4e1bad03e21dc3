//! Slot indexes: the points in time of a function.
//!
//! Each instruction and each block boundary has an entry, and each entry has four slots: `B` (before), `e` (early
//! clobber), `r` (registers are read, then written) and `d` (a dead def ends).
//!
//! LLVM numbers entries 16 apart, and renumbers when an insertion finds no room. We keep those numbers, since people
//! compare them with `llc`'s and allocators measure with them. But a [`Slot`] is not such a number: it is a sort key
//! that stays valid across insertions, so live ranges compare plain integers and never need patching.

use std::cmp::Ordering;
use std::fmt;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use lanescope_mir::{BlockId, Function, InstId};
use smallvec::SmallVec;

const SPACING: u32 = 16;
/// Insertions divide the room between keys. With less than this left, it is time to [`SlotIndexes::respace`].
const LOW_ROOM: u64 = 1 << 15;

/// From the top: the entry's group, its place among the entries inserted into that group, and the [`SlotKind`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SlotKind {
    Block,
    EarlyClobber,
    Register,
    Dead,
}

impl Slot {
    const PLACE_BITS: u32 = 42;

    /// Later than any other. It is the def of a value that has been removed.
    pub const NOWHERE: Self = Self(u64::MAX);

    fn of_group(group: usize) -> Self {
        Self((group as u64) << Self::PLACE_BITS)
    }

    fn group(self) -> usize {
        (self.0 >> Self::PLACE_BITS) as usize
    }

    /// About how many instructions come before it. It never falls as the slot rises.
    pub fn rough_position(self) -> usize {
        self.group()
    }

    pub fn kind(self) -> SlotKind {
        [SlotKind::Block, SlotKind::EarlyClobber, SlotKind::Register, SlotKind::Dead][(self.0 & 3) as usize]
    }

    pub(crate) fn with_kind(self, kind: SlotKind) -> Self {
        Self((self.0 & !3) | kind as u64)
    }

    pub fn base(self) -> Self {
        self.with_kind(SlotKind::Block)
    }

    pub fn early(self) -> Self {
        self.with_kind(SlotKind::EarlyClobber)
    }

    pub fn register(self) -> Self {
        self.with_kind(SlotKind::Register)
    }

    pub fn dead(self) -> Self {
        self.with_kind(SlotKind::Dead)
    }

    /// Where an operand is written.
    pub fn def(self, early_clobber: bool) -> Self {
        if early_clobber { self.early() } else { self.register() }
    }

    pub fn is_block(self) -> bool {
        self.kind() == SlotKind::Block
    }

    /// A key that sorts just before this slot, for asking what is live then. It need not belong to an entry.
    pub fn just_before(self) -> Self {
        Self(self.0 - 1)
    }

    pub fn same_instruction(self, other: Self) -> bool {
        self.base() == other.base()
    }
}

/// A slot by LLVM's number, which outlasts the indexes that it came from. It prints as `48r`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotNumber(u32, SlotKind);

impl fmt::Display for SlotNumber {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.0, ['B', 'e', 'r', 'd'][self.1 as usize])
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    slot: Slot,
    number: u32,
    /// Nothing for a block boundary, or for the gap that an erased instruction leaves.
    inst: PackedOption<InstId>,
}

/// An entry that was numbered with the function, and those inserted after it since.
type Group = SmallVec<[Entry; 1]>;

#[derive(Clone, Debug, Default)]
pub struct SlotIndexes {
    groups: Vec<Group>,
    /// Nothing for the end of the function.
    block_of_group: Vec<PackedOption<BlockId>>,
    /// No instruction is at the very first slot, so that stands for none.
    of_inst: SecondaryMap<InstId, Slot>,
    /// A block ends where the next one starts.
    of_block: SecondaryMap<BlockId, (Slot, Slot)>,
    crowded: bool,
}

/// The entries as they were.
pub struct Respacing {
    groups: Vec<Group>,
    /// For each group, the new group of its first entry.
    firsts: Vec<usize>,
}

impl Respacing {
    /// What an old slot has become.
    pub fn moved(&self, slot: Slot) -> Slot {
        let place = self.groups[slot.group()].partition_point(|entry| entry.slot < slot.base());
        Slot::of_group(self.firsts[slot.group()] + place).with_kind(slot.kind())
    }
}

impl SlotIndexes {
    pub fn new(function: &Function) -> Self {
        let entries = function.blocks().iter().flat_map(|&block| {
            let is_numbered = |&id: &InstId| !function[id].is_debug() && !function[id].is_bundled_with_previous();
            let insts = function.insts(block).filter(is_numbered).map(Some);
            std::iter::once(None).chain(insts).map(move |inst| (Some(block), inst))
        });
        let numbered =
            entries.chain([(None, None)]).zip(0..).map(|((block, inst), count)| (block, inst, count * SPACING));
        Self::from_entries(function, numbered)
    }

    /// Each entry has its block, its instruction and its number. A block boundary and a gap have no instruction, and
    /// the last entry, the end of the function, has no block.
    pub fn from_entries(
        function: &Function,
        entries: impl Iterator<Item = (Option<BlockId>, Option<InstId>, u32)>,
    ) -> Self {
        let mut indexes = Self::default();
        indexes.of_inst.resize(function.inst_capacity());
        indexes.of_block.resize(function.block_capacity());
        indexes.groups.reserve(function.inst_capacity() + function.blocks().len() + 1);
        entries.for_each(|(block, inst, number)| {
            let slot = Slot::of_group(indexes.groups.len());
            let previous = indexes.block_of_group.last().and_then(|block| block.expand());
            if previous != block {
                previous.inspect(|&previous| indexes.of_block[previous].1 = slot);
                block.inspect(|&block| indexes.of_block[block].0 = slot);
            }
            inst.inspect(|&head| function.bundle(head).for_each(|id| indexes.of_inst[id] = slot));
            indexes.groups.push(Group::from_buf([Entry { slot, number, inst: inst.into() }]));
            indexes.block_of_group.push(block.into());
        });
        indexes
    }

    /// How many entries erased instructions have left behind.
    pub fn gap_count(&self, function: &Function) -> usize {
        let without_inst = self.groups.iter().flatten().filter(|entry| entry.inst.is_none());
        without_inst.count() - function.blocks().len() - 1
    }

    /// Numbers all entries 16 apart again, the gaps too: LLVM's `packIndexes`. Every [`Slot`] stays valid.
    pub(crate) fn pack(&mut self) {
        self.groups.iter_mut().flatten().zip(0..).for_each(|(entry, count)| entry.number = count * SPACING);
    }

    /// Whether insertions have nearly used up the keys somewhere.
    pub(crate) fn is_crowded(&self) -> bool {
        self.crowded
    }

    /// Gives the same entries, with the same numbers, new keys. Every [`Slot`] from before must be moved.
    pub(crate) fn respace(&mut self, function: &Function) -> Respacing {
        let entries = (self.groups.iter().zip(&self.block_of_group))
            .flat_map(|(group, block)| group.iter().map(|entry| (block.expand(), entry.inst.expand(), entry.number)));
        let respaced = Self::from_entries(function, entries);
        let groups = std::mem::replace(self, respaced).groups;
        let firsts = groups.iter().scan(0, |count, group| Some(std::mem::replace(count, *count + group.len())));
        Respacing { firsts: firsts.collect(), groups }
    }

    /// The `B` slot of an instruction, or of its bundle. A debug instruction has none.
    #[inline]
    pub fn find(&self, id: InstId) -> Option<Slot> {
        let slot = self.of_inst[id];
        (slot != Slot::default()).then_some(slot)
    }

    pub fn of(&self, id: InstId) -> Slot {
        self.find(id).expect("the instruction has a slot index")
    }

    pub fn start(&self, block: BlockId) -> Slot {
        self.of_block[block].0
    }

    pub fn end(&self, block: BlockId) -> Slot {
        self.of_block[block].1
    }

    /// The last slot that belongs to `block`.
    pub fn last_in(&self, block: BlockId) -> Slot {
        self.previous_entry(self.end(block)).dead()
    }

    pub fn function_end(&self) -> Slot {
        Slot::of_group(self.groups.len() - 1)
    }

    pub fn block_at(&self, slot: Slot) -> BlockId {
        self.block_of_group[slot.group()].expect("the slot is before the end of the function")
    }

    /// The block of the moment just before `slot`, which is how the end of a segment belongs to a block.
    pub fn block_before(&self, slot: Slot) -> BlockId {
        self.block_at(Slot(slot.0 - 1))
    }

    #[inline]
    fn place(&self, slot: Slot) -> usize {
        if slot.base() == Slot::of_group(slot.group()) {
            return 0;
        }
        self.groups[slot.group()].partition_point(|entry| entry.slot < slot.base())
    }

    #[inline]
    fn entry(&self, slot: Slot) -> &Entry {
        let group = &self.groups[slot.group()];
        if slot.base() == Slot::of_group(slot.group()) { &group[0] } else { &group[self.place(slot)] }
    }

    /// The instruction at `slot`; for a bundle, its first.
    #[inline]
    pub fn inst_at(&self, slot: Slot) -> Option<InstId> {
        self.entry(slot).inst.expand()
    }

    /// LLVM's number for the slot's entry, plus 0 to 3 for its kind.
    #[inline]
    pub fn number(&self, slot: Slot) -> u32 {
        self.entry(slot).number + slot.kind() as u32
    }

    pub fn numbered(&self, slot: Slot) -> SlotNumber {
        SlotNumber(self.entry(slot).number, slot.kind())
    }

    /// The slot as LLVM prints it: `48r`.
    pub fn text(&self, slot: Slot) -> String {
        self.numbered(slot).to_string()
    }

    /// The `B` slot of the entry after that of `slot`, be it an instruction, a gap or a block boundary.
    pub fn next_entry(&self, slot: Slot) -> Slot {
        let following = self.groups[slot.group()].get(self.place(slot) + 1);
        following.map_or(Slot::of_group(slot.group() + 1), |entry| entry.slot)
    }

    fn previous_entry(&self, slot: Slot) -> Slot {
        let entries = &self.groups[Slot(slot.base().0 - 1).group()];
        entries[entries.partition_point(|entry| entry.slot < slot.base()) - 1].slot
    }

    /// The slot of the first instruction from `id` on that has one, or else the end of its block.
    pub fn at_or_after(&self, function: &Function, id: InstId) -> Slot {
        let mut onwards = std::iter::once(id).chain(function.following(id));
        onwards.find_map(|id| self.find(id)).unwrap_or_else(|| self.end(function.block_of(id)))
    }

    /// The slot of the last instruction before `id` that has one, or else the start of its block.
    pub fn before(&self, function: &Function, id: InstId) -> Slot {
        function.preceding(id).find_map(|id| self.find(id)).unwrap_or_else(|| self.start(function.block_of(id)))
    }

    /// Whether an instruction stands strictly between the entries of `from` and `to`.
    pub fn has_instruction_between(&self, from: Slot, to: Slot) -> bool {
        let entries = std::iter::successors(Some(from), |&slot| Some(self.next_entry(slot))).skip(1);
        entries.take_while(|&slot| slot < to.base()).any(|slot| self.inst_at(slot).is_some())
    }

    /// Gives a slot to an instruction that has been put into the function. Where erased instructions have left gaps,
    /// it goes before them, or after them if `late`.
    pub(crate) fn insert(&mut self, function: &Function, id: InstId, late: bool) -> Slot {
        if function[id].is_bundled_with_previous() {
            let slot = self.of(function.bundle_head(id));
            self.of_inst[id] = slot;
            return slot;
        }
        let before = if late { self.previous_entry(self.at_or_after(function, id)) } else { self.before(function, id) };
        let after = self.next_entry(before);
        let slot = self.key_between(before, after);
        assert!(slot > before, "slot indexes are respaced before they run out of room");
        self.crowded |= after.0 - before.0 < LOW_ROOM;

        let (low, high) = (self.number(before), self.number(after));
        let number = low + (((high - low) / 2) & !3);
        let place = self.place(before) + 1;
        self.groups[slot.group()].insert(place, Entry { slot, number, inst: id.into() });
        self.of_inst[id] = slot;
        if number == low {
            self.renumber_from(slot, low);
        }
        slot
    }

    /// Code is mostly added next to what was added last, so the key is near the newer neighbour, and leaves the room on
    /// its far side. The more has been added here, the likelier is a long run, and the less room each takes.
    fn key_between(&self, before: Slot, after: Slot) -> Slot {
        let newness = |slot: Slot| (slot != Slot::of_group(slot.group())).then(|| self.inst_at(slot));
        let room = after.0 - before.0;
        let shares = 2 + (self.groups[before.group()].len() as u64).pow(2) / 48;
        let stride = (room / shares).max(room.min(LOW_ROOM) / 2);
        let key = match newness(before).cmp(&newness(after)) {
            Ordering::Greater => before.0 + stride,
            Ordering::Less => after.0 - stride,
            Ordering::Equal => before.0 + room / 2,
        };
        Slot(key).base()
    }

    /// Spaces entries at half the usual distance, until that catches up with the old numbers.
    fn renumber_from(&mut self, slot: Slot, mut number: u32) {
        let place = self.place(slot);
        for entry in self.groups[slot.group()..].iter_mut().flatten().skip(place) {
            if entry.number > number {
                break;
            }
            number += SPACING / 2;
            entry.number = number;
        }
    }

    /// Takes the slot from an instruction that is about to be removed. Its entry stays, as a gap.
    pub(crate) fn remove(&mut self, function: &Function, id: InstId) {
        let heir = function.next(id).filter(|&next| function[next].is_bundled_with_previous());
        self.hand_over(id, heir);
    }

    /// Gives the slot of `old` to `new`.
    pub(crate) fn replace(&mut self, old: InstId, new: InstId) {
        self.of_inst[new] = self.of_inst[old];
        self.hand_over(old, Some(new));
    }

    fn hand_over(&mut self, id: InstId, heir: Option<InstId>) {
        let slot = std::mem::take(&mut self.of_inst[id]);
        if self.inst_at(slot) == Some(id) {
            let place = self.place(slot);
            self.groups[slot.group()][place].inst = heir.into();
        }
    }
}
