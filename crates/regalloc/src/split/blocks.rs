//! Places the copies within one block, given which pieces hold the value at its two ends.

use lanescope_analysis::Slot;
use lanescope_mir::BlockId;
use lanescope_target::Opcode;

use super::{Piece, Splitter, UseBlock};
use crate::interference::Taken;

/// The piece that has the value at one end of a block, and when its register is taken in that block.
#[derive(Clone, Copy)]
pub(crate) struct Border {
    pub piece: Piece,
    pub taken: Taken,
}

impl Border {
    fn first_taken(self) -> Option<Slot> {
        self.taken.map(|(first, _)| first)
    }

    fn last_taken(self) -> Option<Slot> {
        self.taken.map(|(_, last)| last)
    }
}

impl Splitter<'_, '_, '_> {
    /// Gives the uses in a block a piece of their own. A single use gains from that only if it narrows the class.
    pub fn isolate_block_if_useful(&mut self, found: &UseBlock, isolates_single_uses: bool) {
        if found.first.same_instruction(found.last) && !(isolates_single_uses && self.is_worth_isolating(found)) {
            return;
        }
        let piece = self.open_piece();
        let start = self.enter_before(piece, found.first.min(found.last_split_point));
        let end = self.leave_after_uses(piece, found);
        self.cover(piece, start, end);
    }

    fn is_worth_isolating(&self, found: &UseBlock) -> bool {
        if found.is_live_in && found.is_live_out {
            return true;
        }
        let code = &self.allocator.code;
        let inst = &code[self.inst_at(found.first)];
        // An end that an earlier split made would only be moved along.
        let original = &code[self.allocator.allocation.origin(self.usage.vreg)].main;
        let is_original_end = match original.segment_at(found.first) {
            Some(segment) => segment.start == found.first,
            None => original.value_before(found.first).is_some(),
        };
        code.machine().copy_source(inst).is_none() && inst.opcode() != Opcode::SUBREG_TO_REG && is_original_end
    }

    /// If the last use comes after the last place for a copy, the piece and the remainder both have the value there.
    fn leave_after_uses(&mut self, piece: Piece, found: &UseBlock) -> Slot {
        if !found.is_live_out || found.last < found.last_split_point {
            return self.leave_after(found.last);
        }
        let end = self.leave_before(found.last_split_point);
        self.overlap(piece, end, found.last);
        end
    }

    /// For a block that the value is live into and out of. Nothing stands for the remainder.
    pub fn pass_through(&mut self, block: BlockId, entry: Option<Border>, exit: Option<Border>) {
        let (entry, exit) = match (entry, exit) {
            (None, None) => return,
            (Some(entry), None) => return self.leave_at_top(entry.piece, block),
            (None, Some(exit)) => {
                self.enter_at_end(exit.piece, block);
                return;
            }
            (Some(entry), Some(exit)) => (entry, exit),
        };
        let (top, bottom) = (self.allocator.code.slots().start(block), self.allocator.code.slots().end(block));
        match (entry.first_taken(), exit.last_taken()) {
            (None, None) if entry.piece == exit.piece => self.cover(entry.piece, top, bottom),
            // Neither register is free for a while, so the remainder has the value in between.
            (Some(first), Some(last)) if entry.piece == exit.piece || first.base() <= last.dead() => {
                let start = self.enter_after(exit.piece, last);
                self.cover(exit.piece, start, bottom);
                let end = self.leave_before(first);
                self.cover(entry.piece, top, end);
            }
            (first, _) => {
                let switch = match first.filter(|&first| first < self.usage.last_split_point(self.allocator, block)) {
                    Some(first) => {
                        let start = self.enter_before(exit.piece, first);
                        self.cover(exit.piece, start, bottom);
                        start
                    }
                    None => self.enter_at_end(exit.piece, block),
                };
                self.cover(entry.piece, top, switch);
            }
        }
    }

    /// The value arrives in a piece, and either ends here or leaves in the remainder.
    pub fn arrive_in_register(&mut self, found: &UseBlock, entry: Border) {
        let top = self.allocator.code.slots().start(found.block);
        let end = match entry.first_taken() {
            first if !found.is_live_out && first.is_none_or(|first| first >= found.last) => found.last,
            // The register is taken before the last use, so a piece of this block's own carries on.
            Some(first) if first <= found.last.dead() => {
                let local = self.open_piece();
                let overlaps = found.is_live_out && found.last >= found.last_split_point;
                let end = self.leave_after_uses(local, found);
                let start = self.enter_before(local, if overlaps { end.min(first) } else { first });
                self.cover(local, start, end);
                start
            }
            _ => self.leave_after_uses(entry.piece, found),
        };
        self.cover(entry.piece, top, end);
    }

    /// The value leaves in a piece, and either starts here or arrives in the remainder.
    pub fn leave_in_register(&mut self, found: &UseBlock, exit: Border) {
        let bottom = self.allocator.code.slots().end(found.block);
        let start = match exit.last_taken() {
            last if !found.is_live_in && last.is_none_or(|last| last <= found.first) => found.first,
            // The register is still taken at the first use, so a piece of this block's own goes before.
            Some(last) if last >= found.first.base() => {
                let end = self.enter_after(exit.piece, last);
                let local = self.open_piece();
                let start = self.enter_before(local, end.min(found.first));
                self.cover(local, start, end);
                end
            }
            _ => self.enter_before(exit.piece, found.last_split_point.min(found.first)),
        };
        self.cover(exit.piece, start, bottom);
    }
}
