//! Moves many instructions within one stretch of a block, and then patches the intervals once. The slots and the
//! intervals come out as from a call of LLVM's `handleMove` for each move.
//!
//! Each write of a register must keep its place among that register's other writes and reads. Then the segments keep
//! their order and their values, and only their ends move.

use lanescope_mir::{Function, InstId, Position, VReg};
use lanescope_target::LaneMask;

use super::LiveEditor;
use crate::{LiveRange, Slot};

pub struct Reordering<'a, 'b> {
    editor: &'a mut LiveEditor<'b>,
    /// The instructions of the stretch in their old order, with their old slots.
    old: Vec<(InstId, Slot)>,
    has_moved: bool,
}

/// An operand of a virtual register in the stretch.
#[derive(Clone, Copy)]
struct Mention {
    vreg: VReg,
    old: Slot,
    new: Slot,
    /// The lanes that it reads as a source.
    reads: LaneMask,
}

impl<'b> LiveEditor<'b> {
    /// Lets `work` permute `stretch`, which lists consecutive instructions but for debug instructions. The kill flags of
    /// physical registers are left to the caller.
    pub fn reorder<T>(&mut self, stretch: &[InstId], work: impl FnOnce(&mut Reordering<'_, 'b>) -> T) -> T {
        let old = stretch.iter().map(|&id| (id, self.slots().of(id))).collect();
        let mut reordering = Reordering { editor: self, old, has_moved: false };
        let result = work(&mut reordering);
        if reordering.has_moved {
            reordering.patch_intervals();
        }
        result
    }
}

impl Reordering<'_, '_> {
    pub fn function(&self) -> &Function {
        self.editor.function
    }

    /// The instruction gets a new slot even if it stands at `position` already.
    pub fn move_to(&mut self, id: InstId, position: Position) {
        let editor = &mut *self.editor;
        let position = if position.next == Some(id) { editor.function.after(id) } else { position };
        if editor.function[id].is_debug() {
            return editor.function.move_to(id, position);
        }
        self.has_moved = true;
        editor.liveness.slots.remove(editor.function, id);
        editor.function.move_to(id, position);
        editor.liveness.slots.insert(editor.function, id, false);
        if let Some(respacing) = editor.respace_if_crowded() {
            self.old.iter_mut().for_each(|(_, slot)| *slot = respacing.moved(*slot));
        }
    }

    fn patch_intervals(self) {
        let editor = self.editor;
        editor.forget_units();
        editor.liveness.is_fresh = false;
        let mut mentions = Vec::with_capacity(3 * self.old.len());
        for &(id, old) in &self.old {
            let (function, new) = (&*editor.function, editor.slots().of(id));
            for operand in function[id].regs().filter(|operand| operand.is_def() || operand.reads()) {
                if let Some(vreg) = operand.reg.virt() {
                    let reads = if operand.is_use() { function.lanes_of(vreg, operand.sub) } else { LaneMask::NONE };
                    mentions.push(Mention { vreg, old, new, reads });
                }
            }
        }
        // They are in their old order already, and plain numbers sort fastest.
        let key = |(mention, position): (&Mention, u64)| u64::from(mention.vreg.as_u32()) << 32 | position;
        let mut keys: Vec<_> = mentions.iter().zip(0..).map(key).collect();
        keys.sort_unstable();
        let mentions: Vec<_> = keys.into_iter().map(|key| mentions[key as u32 as usize]).collect();

        let span = (self.old[0].1, self.old[self.old.len() - 1].1.dead());
        for mentions in mentions.chunk_by(|a, b| a.vreg == b.vreg) {
            if mentions.iter().all(|mention| mention.old == mention.new) {
                continue;
            }
            let vreg = mentions[0].vreg;
            let interval = &mut editor.liveness.intervals[vreg];
            let mut ranges = interval.subranges.iter_mut().map(|subrange| (subrange.lanes, &mut subrange.range));
            let is_patched = patch_range(&mut interval.main, LaneMask::ALL, mentions, span).is_some()
                && ranges.all(|(lanes, range)| patch_range(range, lanes, mentions, span).is_some());
            if !is_patched {
                editor.recompute(vreg);
            }
        }
    }
}

/// Gives up on a segment that starts or ends within the stretch but not at an operand of its register.
fn patch_range(
    range: &mut LiveRange,
    lanes: LaneMask,
    mentions: &[Mention],
    (first, last): (Slot, Slot),
) -> Option<()> {
    let at = |slot: Slot| mentions.binary_search_by_key(&slot.base(), |mention| mention.old).ok();
    let from = range.segments.partition_point(|segment| segment.end < first);
    for segment in range.segments[from..].iter_mut().take_while(|segment| segment.start <= last) {
        let (start, end) = (segment.start, segment.end);
        if start >= first {
            segment.start = mentions[at(start)?].new.with_kind(start.kind());
            range.defs[segment.value] = segment.start;
        }
        if end <= last {
            let index = at(end)?;
            let earlier = mentions[..index].iter().rev().take_while(|mention| mention.old > start);
            let readers = earlier.filter(|mention| mention.reads.overlaps(lanes) && mention.old != end.base());
            let own = mentions[index].new.with_kind(end.kind());
            segment.end = readers.map(|mention| mention.new.register()).fold(own, Slot::max);
        }
    }
    Some(())
}
