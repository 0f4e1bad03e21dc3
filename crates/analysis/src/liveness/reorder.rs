//! Intervals for code whose instructions have been reordered within their blocks, and numbered anew.
//!
//! This is the net effect of a scheduler's calls of `LiveIntervals::handleMove`, for when only its result is known. Each
//! value keeps its number and the readers that it reached, so lanes that the coalescer left undefined stay so.

use lanescope_mir::{Function, VReg};
use lanescope_target::LaneMask;

use super::{LiveInterval, LiveRange, Liveness, Segment, SubRange};
use crate::{Slot, SlotIndexes, SlotKind};

impl Liveness {
    /// `self` is of `function` before it was reordered. An interval that cannot be carried over is computed afresh.
    pub fn reordered(&self, function: &Function, slots: SlotIndexes) -> Self {
        let fresh = Self::compute(function, slots, self.sub_reg_liveness, function.vregs());
        let mut carried = fresh.clone();
        let mover = Mover { function, old: &self.slots, new: &fresh.slots };
        for vreg in function.vregs().filter(|&vreg| !function.is_unused(vreg)) {
            let candidates = mover.intervals(vreg, &self[vreg], &fresh[vreg].main);
            let is_kept = candidates.into_iter().any(|interval| {
                carried.intervals[vreg] = interval;
                carried.find_fault(function, vreg, &fresh[vreg].main).is_none()
            });
            if !is_kept {
                carried.intervals[vreg] = fresh[vreg].clone();
            }
        }
        carried
    }
}

struct Mover<'a> {
    function: &'a Function,
    old: &'a SlotIndexes,
    new: &'a SlotIndexes,
}

impl Mover<'_> {
    /// The likeliest first.
    fn intervals(&self, vreg: VReg, interval: &LiveInterval, fresh_main: &LiveRange) -> Vec<LiveInterval> {
        let subrange = |&SubRange { lanes, ref range }: &SubRange| {
            Some(SubRange { lanes, range: self.range(vreg, Some(lanes), range)? })
        };
        let Some(subranges) = interval.subranges.iter().map(subrange).collect::<Option<Vec<_>>>() else {
            return Vec::new();
        };
        let covers = |main: &LiveRange| {
            let is_covered = |segment: &Segment| {
                let ends = std::iter::successors(Some(segment.start), |&slot| Some(main.segment_at(slot)?.end));
                ends.into_iter().any(|slot| slot >= segment.end)
            };
            subranges.iter().flat_map(|subrange| &subrange.range.segments).all(is_covered)
        };
        // Defs of different lanes may have changed places, and then the main range has other values.
        let mains = self.range(vreg, None, &interval.main).into_iter().chain([fresh_main.clone()]);
        mains.filter(covers).map(|main| LiveInterval { main, subranges: subranges.clone() }).collect()
    }

    /// `lanes` are those of a subrange. Nothing if the values would no longer follow one another.
    fn range(&self, vreg: VReg, lanes: Option<LaneMask>, range: &LiveRange) -> Option<LiveRange> {
        let function = self.function;
        let reads = function.operands_of(vreg).filter(|(id, _, operand)| {
            let is_read = match lanes {
                Some(lanes) => operand.is_use() && function.lanes_of(vreg, operand.sub).overlaps(lanes),
                None => operand.is_use() || operand.sub.is_part(),
            };
            is_read && !operand.is_undef() && !function[*id].is_debug()
        });
        let mut reads: Vec<_> =
            reads.map(|(id, ..)| Some((self.old.find(id)?, self.new.find(id)?))).collect::<Option<_>>()?;
        reads.sort_unstable();

        let mut moved = LiveRange { segments: Vec::new(), defs: range.defs.clone() };
        for (value, def) in range.values() {
            moved.defs[value] = self.slot(def)?;
        }
        for &Segment { start, end, value } in &range.segments {
            let mut new_end = self.slot(end)?;
            if !end.is_block() && end.kind() != SlotKind::Dead {
                let reached = &reads[reads.partition_point(|&(old, _)| old < start)
                    ..reads.partition_point(|&(old, _)| old < end.base())];
                new_end = reached.iter().map(|&(_, new)| new.register()).fold(new_end, Slot::max);
            }
            moved.segments.push(Segment { start: self.slot(start)?, end: new_end, value });
        }
        moved.segments.sort_unstable_by_key(|segment| segment.start);
        let is_in_order = moved.segments.iter().flat_map(|segment| [segment.start, segment.end]).is_sorted();
        (is_in_order && moved.segments.iter().all(|segment| segment.start < segment.end)).then_some(moved)
    }

    /// Nothing for the slot of an erased instruction.
    fn slot(&self, slot: Slot) -> Option<Slot> {
        if slot == self.old.function_end() {
            return Some(self.new.function_end());
        }
        let block = self.old.block_at(slot);
        let entry = if self.old.start(block) == slot.base() {
            self.new.start(block)
        } else {
            self.new.find(self.old.inst_at(slot)?)?
        };
        Some(match slot.kind() {
            SlotKind::Block => entry,
            SlotKind::EarlyClobber => entry.early(),
            SlotKind::Register => entry.register(),
            SlotKind::Dead => entry.dead(),
        })
    }
}
