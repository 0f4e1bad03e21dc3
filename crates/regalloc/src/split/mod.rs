//! Cuts a range into pieces that are joined by copies, with the result of LLVM's `SplitEditor`.
//!
//! A caller opens pieces, and says in which stretches of the code each stands for the range. Whatever is left over
//! belongs to the remainder. At the end each operand is renamed by where it stands.

mod back_copies;
mod blocks;
mod copies;
mod inherit;
mod parts;
mod usage;

use lanescope_analysis::{Slot, ValueId};
use lanescope_mir::{BlockId, InstId, Position, Reg, VReg};
use lanescope_pass::Progress;

use crate::allocator::Allocator;
use crate::insert_points::position_at;
use crate::{AllocationReason, SplitKind};
pub(crate) use blocks::Border;
pub(crate) use usage::{Usage, UseBlock, count_live_blocks};

pub(crate) type Piece = usize;
pub(crate) const REMAINDER: Piece = 0;

/// What is done with several copies of one value into the remainder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BackCopies {
    LeftInPlace,
    /// The remainder is to be spilled, so one copy in a dominator makes one store of them.
    Hoisted,
    /// The same, unless the dominator runs more often than they do.
    HoistedWhereColder,
}

pub(crate) struct Splitter<'s, 'a, 'c> {
    pub allocator: &'s mut Allocator<'a, 'c>,
    usage: &'s Usage,
    mode: BackCopies,
    /// How many registers there were before the split.
    earlier: usize,
    pieces: Vec<VReg>,
    /// Disjoint, in no order until the end.
    stretches: Vec<(Slot, Slot, Piece)>,
    /// The defs that have been added to the remainder, each with the value that it stands for.
    back_copies: Vec<(Slot, ValueId)>,
    rematerialized: Vec<ValueId>,
    /// The values that a piece has only as far as it reads them. That holds of every piece for a value that is
    /// rematerialized, and for a range with subranges.
    recomputed: Vec<(Piece, ValueId)>,
}

pub(crate) struct SplitOutcome {
    parent: VReg,
    /// Each new register, with the piece that it is or has come loose from.
    pub pieces: Vec<(VReg, Option<Piece>)>,
    removed: Vec<(InstId, Reg)>,
}

impl<'s, 'a, 'c> Splitter<'s, 'a, 'c> {
    pub fn new(allocator: &'s mut Allocator<'a, 'c>, usage: &'s Usage, mode: BackCopies) -> Self {
        let earlier = allocator.code.function().vregs().len();
        let (pieces, back_copies, rematerialized, recomputed) = Default::default();
        let stretches = Vec::with_capacity(usage.live_blocks + usage.blocks.len());
        Self { allocator, usage, mode, earlier, pieces, stretches, back_copies, rematerialized, recomputed }
    }

    pub fn has_pieces(&self) -> bool {
        !self.pieces.is_empty()
    }

    pub fn open_piece(&mut self) -> Piece {
        for _ in 0..if self.has_pieces() { 1 } else { 2 } {
            self.pieces.push(self.allocator.new_piece(self.usage.vreg, self.usage.vreg));
        }
        self.pieces.len() - 1
    }

    /// A new piece for the instructions from `first` to `last`.
    pub fn isolate(&mut self, first: Slot, last: Slot) -> Piece {
        let piece = self.open_piece();
        let start = self.enter_before(piece, first);
        let end = self.leave_after(last);
        self.cover(piece, start, end);
        piece
    }

    fn cover(&mut self, piece: Piece, start: Slot, end: Slot) {
        if start < end {
            self.stretches.push((start, end, piece));
        }
    }

    fn value_at(&self, slot: Slot) -> Option<ValueId> {
        self.allocator.code[self.usage.vreg].main.value_at(slot)
    }

    fn inst_at(&self, slot: Slot) -> InstId {
        self.allocator.code.slots().inst_at(slot).expect("a range is cut only at an instruction")
    }

    /// Each of these returns the slot from which the piece, or else the remainder, has the value. Where the range is
    /// not live, nothing is copied.
    fn enter_before(&mut self, piece: Piece, slot: Slot) -> Slot {
        let Some(value) = self.value_at(slot.base()) else { return slot.base() };
        let position = self.allocator.code.function().before(self.inst_at(slot));
        self.define(piece, value, slot.base(), position)
    }

    fn enter_after(&mut self, piece: Piece, slot: Slot) -> Slot {
        let Some(value) = self.value_at(slot.dead()) else { return slot.dead() };
        self.define(piece, value, slot.dead(), self.position_after(slot))
    }

    /// Interference can end at a gap, where the coalescer has erased a dead copy.
    fn position_after(&self, mut slot: Slot) -> Position {
        let (code, slots) = (&self.allocator.code, self.allocator.code.slots());
        if let Some(id) = slots.inst_at(slot) {
            return code.function().after(id);
        }
        let block = slots.block_at(slot);
        while slot < slots.end(block) && slots.inst_at(slot).is_none() {
            slot = slots.next_entry(slot);
        }
        position_at(code, block, slot)
    }

    fn enter_at_end(&mut self, piece: Piece, block: BlockId) -> Slot {
        let code = &self.allocator.code;
        let (end, point) = (code.slots().end(block), self.usage.last_split_point(self.allocator, block));
        let last = point.min(code.slots().last_in(block));
        let Some(value) = self.value_at(end.just_before()).and(self.value_at(last)) else { return end };
        let def = self.define(piece, value, last, position_at(code, block, point));
        self.cover(piece, def, end);
        def
    }

    fn leave_before(&mut self, slot: Slot) -> Slot {
        if self.value_at(slot.base()).is_none() {
            return slot.early();
        }
        self.enter_before(REMAINDER, slot)
    }

    fn leave_after(&mut self, slot: Slot) -> Slot {
        let code = &self.allocator.code;
        let Some(value) = self.value_at(slot.dead()) else { return code.slots().next_entry(slot) };
        let (id, def) = (self.inst_at(slot), code[self.usage.vreg].main.defs[value]);
        // If the remainder is to be spilled, a copy above the last read keeps the piece shorter.
        if self.mode != BackCopies::LeftInPlace && !def.same_instruction(slot) && code[id].access(self.usage.vreg).reads
        {
            self.recomputed.push((REMAINDER, value));
            self.define(REMAINDER, value, slot, code.function().before(id));
            return slot;
        }
        self.enter_after(REMAINDER, slot)
    }

    fn leave_at_top(&mut self, piece: Piece, block: BlockId) {
        let code = &self.allocator.code;
        let top = code.slots().start(block);
        if let Some(value) = self.value_at(top) {
            let position = code.machine().block_start(code.function(), block, self.usage.vreg.into());
            let def = self.define(REMAINDER, value, top, position);
            self.cover(piece, top, def);
        }
    }

    /// Lets `piece` serve the reads up to `end` although the remainder has the value again.
    fn overlap(&mut self, piece: Piece, start: Slot, end: Slot) {
        self.recomputed.extend(self.value_at(start).map(|value| (REMAINDER, value)));
        let is_tied = |id: InstId| {
            self.allocator.code[id].uses().any(|source| source.is(self.usage.vreg) && source.tied.is_some())
        };
        if !self.allocator.code.slots().inst_at(end).is_some_and(is_tied) {
            self.cover(piece, start, end);
        }
    }

    fn piece_at(&self, slot: Slot) -> Piece {
        piece_in(&self.stretches, slot)
    }

    /// The range that was split keeps its interval, by which its pieces find the defs that they stem from.
    pub fn finish(mut self) -> SplitOutcome {
        let parent = self.usage.vreg;
        self.stretches.sort_unstable();
        if self.mode != BackCopies::LeftInPlace {
            self.hoist_back_copies();
        }
        for (id, index) in self.allocator.code.function().operands_in_order(parent) {
            let (operand, slot) = (self.allocator.code[id].reg(index), self.allocator.code.slots().of(id));
            // An undefined source may be tied, and then goes with the result.
            let slot = if operand.is_def() || operand.is_undef() { slot.def(operand.is_early_clobber()) } else { slot };
            let piece = self.pieces[self.piece_at(slot)];
            self.allocator.code.rename_operand(id, index, piece);
        }

        let dead = self.give_pieces_intervals();
        let Self { allocator, pieces, earlier, .. } = self;
        let removed = allocator.remove_dead(dead, &[]);

        let made = allocator.pieces_since(earlier);
        let mut outcome: Vec<_> = made.into_iter().map(|vreg| (vreg, pieces.binary_search(&vreg).ok())).collect();
        for position in 0..outcome.len() {
            let (vreg, piece) = outcome[position];
            for part in allocator.code.renumber_and_split_components(vreg) {
                allocator.allocation.split_from[part] = allocator.allocation.split_from[vreg];
                outcome.push((part, piece));
            }
        }
        allocator.finish_pieces(earlier);
        SplitOutcome { parent, pieces: outcome, removed }
    }

    /// Returns the defs that have lost their readers.
    fn give_pieces_intervals(&mut self) -> Vec<InstId> {
        let (parent, code, mut with_dead_defs) = (self.usage.vreg, &mut self.allocator.code, Vec::new());
        let origin = self.allocator.allocation.origin(parent);
        for &piece in &self.pieces {
            if code.compute_piece(piece, parent, origin, |slot| self.pieces[piece_in(&self.stretches, slot)] == piece) {
                with_dead_defs.push(piece);
            }
        }
        if code[parent].subranges.is_empty() {
            for (&piece, surplus) in self.pieces.iter().zip(self.inheritance()) {
                self.allocator.code.add_surplus(piece, &surplus);
            }
            if self.rematerialized.is_empty() && self.recomputed.is_empty() {
                return Vec::new();
            }
        }
        let (code, mut dead) = (&self.allocator.code, Vec::new());
        for range in with_dead_defs.into_iter().map(|piece| &code[piece].main) {
            let unread = range.segments.iter().filter(|segment| segment.end == range.defs[segment.value].dead());
            let defs = unread.filter_map(|segment| code.slots().inst_at(segment.start));
            dead.extend(defs.filter(|&id| code[id].all_defs_are_dead()));
        }
        dead
    }
}

/// `stretches` must be sorted.
fn piece_in(stretches: &[(Slot, Slot, Piece)], slot: Slot) -> Piece {
    let next = stretches.get(stretches.partition_point(|&(_, end, _)| end <= slot));
    next.filter(|&&(start, ..)| start <= slot).map_or(REMAINDER, |&(.., piece)| piece)
}

impl SplitOutcome {
    pub fn report(self, allocator: &mut Allocator, kind: SplitKind, new: &mut Vec<VReg>) -> Progress {
        let made = self.pieces.iter().map(|&(vreg, _)| vreg);
        new.extend(made.clone());
        allocator.decide(self.parent, |allocator| AllocationReason::Split {
            vreg: self.parent,
            kind,
            pieces: made.filter(|&vreg| !allocator.code.function().is_unused(vreg)).collect(),
        })?;
        allocator.report_removed(self.removed)
    }
}
