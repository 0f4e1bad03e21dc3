//! Where lanes are not tracked, looks down a block for a read of the lanes that a join would overwrite.

use super::JoinConflict;
use super::values::{Fate, Judge, Side, ValueMap, Verdict};
use crate::{Slot, SlotKind};
use lanescope_target::LaneMask;

impl Judge<'_> {
    /// Matches LLVM's `JoinVals::resolveConflicts`.
    pub(super) fn settle_replacements(&self, map: &mut ValueMap) -> Result<(), JoinConflict> {
        if self.subrange.is_some() {
            return Ok(());
        }
        for side in 0..2 {
            for (value, &def) in self.ranges[side].defs.iter().enumerate() {
                if let Verdict { fate: Fate::MayReplace, other: Some(other), written, .. } = map.verdicts[side][value] {
                    let lanes = written & map.verdicts[1 - side][other].valid;
                    if self.is_read_again(map, 1 - side, def, lanes) {
                        return Err(self.conflict(def, lanes));
                    }
                    map.verdicts[side][value].fate = Fate::Replaces;
                }
            }
        }
        Ok(())
    }

    /// Whether `lanes` of a side are read after `def`, or leave the block, before that side writes them anew.
    fn is_read_again(&self, map: &mut ValueMap, side: Side, def: Slot, mut lanes: LaneMask) -> bool {
        let (function, slots, part) = (self.code.function(), self.code.slots(), self.parts[side]);
        let (bottom, writer) =
            (slots.end(slots.block_at(def)), slots.inst_at(def).expect("a merge overwrites nothing"));
        // An early clobber is written before its own instruction reads.
        let own = (def.kind() == SlotKind::EarlyClobber).then_some(writer);
        let mut insts =
            own.into_iter().chain(function.following(writer)).filter(|&id| !function[id].is_debug()).peekable();
        for (position, segment) in self.ranges[side].segments_from(def).iter().enumerate() {
            self.complete(map, side, segment.value);
            let verdict = map.verdicts[side][segment.value];
            if position > 0 {
                lanes = lanes.without(verdict.written);
                if segment.start >= bottom || !verdict.is_update || lanes.is_empty() {
                    break;
                }
            }
            if segment.end >= bottom {
                return true;
            }
            // A value that has taken in a dead copy also ends at a dead slot, and may well be read before that.
            if segment.end.kind() == SlotKind::Dead && segment.start.same_instruction(segment.end) {
                break;
            }
            while let Some(id) = insts.next_if(|&id| slots.of(id) < segment.end) {
                let mut reads = function[id].uses().filter(|operand| operand.is(part.vreg) && operand.reads());
                if reads.any(|operand| part.lanes(&function.target, operand.sub).overlaps(lanes)) {
                    return true;
                }
            }
        }
        false
    }
}
