//! Cuts an interval back to the reads that remain, as LLVM's `shrinkToUses` does. The values stay what they were.

use cranelift_entity::SecondaryMap;
use lanescope_mir::{BlockId, Function, InstId, RegFlags, VReg};
use lanescope_target::LaneMask;
use smallvec::SmallVec;

use super::LiveEditor;
use crate::{LiveRange, Segment, Slot, SlotIndexes, SlotKind, ValueId};

pub struct Shrunk {
    /// The instructions that have no result left that anything reads.
    pub dead: SmallVec<[InstId; 2]>,
    /// Whether a value has lost its last read, so that the others may have nothing to do with each other.
    pub may_be_disconnected: bool,
}

/// For each block, the last walk that has been through its start and through its end.
#[derive(Default)]
pub(super) struct Visited {
    walks: SecondaryMap<BlockId, [u32; 2]>,
    walk: u32,
}

impl Visited {
    fn is_first_visit(&mut self, block: BlockId, is_end: bool) -> bool {
        std::mem::replace(&mut self.walks[block][usize::from(is_end)], self.walk) != self.walk
    }
}

impl LiveEditor<'_> {
    pub fn shrink(&mut self, vreg: VReg) -> Shrunk {
        self.shrink_lanes(vreg, LaneMask::ALL);
        let (function, slots) = (&*self.function, &self.liveness.slots);
        let reads = function.users(vreg).filter(|&id| function[id].access(vreg).reads).map(|id| slots.of(id));
        let main = &mut self.liveness.intervals[vreg].main;
        let may_be_disconnected = shrink_range(function, slots, &mut self.visited, main, reads);
        let mut shrunk = Shrunk { dead: SmallVec::new(), may_be_disconnected };

        let tracks_lanes = self.tracks_lanes(vreg);
        for value in 0..self[vreg].main.defs.len() {
            let def = self[vreg].main.defs[value];
            if def == Slot::NOWHERE || def.is_block() {
                continue;
            }
            let (id, seen) = (self.slots().inst_at(def).expect("a value has a def"), self[vreg].main.at(def));
            if tracks_lanes && seen.incoming.is_none() {
                self.mark_partial_defs_undef(id, vreg);
            }
            if seen.is_dead_def() {
                self.mark_dead(id, vreg);
                shrunk.may_be_disconnected = true;
                if self[id].all_defs_are_dead() {
                    shrunk.dead.push(id);
                }
            }
        }
        shrunk
    }

    /// Shrinks `vreg`, and gives registers of their own to the values that have come loose.
    pub fn shrink_and_separate(&mut self, vreg: VReg) -> Shrunk {
        let shrunk = self.shrink(vreg);
        if shrunk.may_be_disconnected {
            self.split_components(vreg);
        }
        shrunk
    }

    /// Shrinks the subranges that have any of `lanes`, and says whether there was one.
    pub(super) fn shrink_lanes(&mut self, vreg: VReg, lanes: LaneMask) -> bool {
        let (function, slots, interval) = (&*self.function, &self.liveness.slots, &mut self.liveness.intervals[vreg]);
        if !interval.subranges.iter().any(|subrange| subrange.lanes.overlaps(lanes)) {
            return false;
        }
        let reads: SmallVec<[_; 16]> = (function.uses_of(vreg).filter(|(_, _, operand)| operand.reads()))
            .map(|(id, _, operand)| (slots.of(id), function.target.lanes(operand.sub)))
            .collect();
        for subrange in interval.subranges.iter_mut().filter(|subrange| subrange.lanes.overlaps(lanes)) {
            let own = reads.iter().filter(|(_, read)| read.overlaps(subrange.lanes)).map(|&(slot, _)| slot);
            shrink_range(function, slots, &mut self.visited, &mut subrange.range, own);
        }
        interval.drop_empty_subranges();
        true
    }

    pub fn mark_partial_defs_undef(&mut self, id: InstId, vreg: VReg) {
        for index in 0..self[id].operands.len() {
            if self[id].reg_at(index).is_some_and(|def| def.is_def() && def.is(vreg) && def.sub.is_part()) {
                self.set_flag(id, index, RegFlags::UNDEF, true);
            }
        }
    }
}

/// Says whether a merge has gone.
fn shrink_range(
    function: &Function,
    slots: &SlotIndexes,
    visited: &mut Visited,
    range: &mut LiveRange,
    reads: impl Iterator<Item = Slot>,
) -> bool {
    let mut pieces: Vec<_> =
        range.values().map(|(value, def)| Segment { start: def, end: def.dead(), value }).collect();
    let mut pending: SmallVec<[(Slot, ValueId); 16]> = reads
        .filter_map(|slot| {
            let seen = range.at(slot);
            // A read that an early clobber replaces ends where that starts.
            Some((seen.defined.map_or(slot.register(), |value| range.defs[value]), seen.incoming?))
        })
        .collect();
    visited.walk += 1;
    while let Some((end, value)) = pending.pop() {
        let (block, def) = (slots.block_before(end), range.defs[value]);
        let top = slots.start(block);
        let start = if top < def && def < end { def } else { top };
        pieces.push(Segment { start, end, value });
        if start == top && visited.is_first_visit(block, false) {
            for &from in function[block].predecessors() {
                if visited.is_first_visit(from, true) {
                    pending.extend(range.value_before(slots.end(from)).map(|value| (slots.end(from), value)));
                }
            }
        }
    }
    pieces.sort_unstable_by_key(|piece| piece.start);
    range.segments.clear();
    range.add_all(pieces);

    let (count, defs) = (range.segments.len(), &mut range.defs);
    range.segments.retain(|segment| {
        let is_dead_merge = defs[segment.value].is_block()
            && segment.end.kind() == SlotKind::Dead
            && segment.end.same_instruction(defs[segment.value]);
        if is_dead_merge {
            defs[segment.value] = Slot::NOWHERE;
        }
        !is_dead_merge
    });
    range.segments.len() < count
}
