//! Gives a piece its value: by running a cheap def again, or by copying the lanes that are live.

use lanescope_analysis::{Slot, ValueId};
use lanescope_mir::{Inst, InstId, Position};

use super::{Piece, REMAINDER, Splitter};

impl Splitter<'_, '_, '_> {
    /// Makes `piece` hold `value`, which the range has at `slot`, from `position` on. Returns the new def.
    pub(super) fn define(&mut self, piece: Piece, value: ValueId, slot: Slot, position: Position) -> Slot {
        let (code, vreg) = (&self.allocator.code, self.pieces[piece]);
        let lanes = code[self.allocator.allocation.origin(vreg)].lanes_at(slot);
        let cheap_def = self.cheap_def(slot);
        let insts = if let Some(def) = cheap_def {
            self.rematerialized.push(value);
            vec![self.allocator.rematerializer.instance_into(code.function(), def, vreg, position)]
        } else if lanes.is_empty() {
            vec![Inst::implicit_def(&code.machine().target, vreg)]
        } else {
            self.allocator.copies_of_lanes(vreg, self.usage.vreg, lanes)
        };
        // A piece starts as late as it can, in case what it avoids ends at an instruction that has been erased.
        let ids: Vec<_> = insts
            .into_iter()
            .map(|inst| self.allocator.code.insert_among_gaps(position, inst, piece != REMAINDER))
            .collect();
        if cheap_def.is_none() && self.allocator.code[ids[0]].reg(0).sub.is_part() {
            self.allocator.part_copies.extend(&ids);
        }
        let def = self.allocator.code.slots().of(ids[0]).def(self.allocator.code[ids[0]].reg(0).is_early_clobber());
        if piece == REMAINDER {
            self.back_copies.push((def, value));
        }
        def
    }

    /// The original def of the value at `slot`, if it is as cheap as a copy and can be run again there.
    fn cheap_def(&self, slot: Slot) -> Option<InstId> {
        let (code, machine) = (&self.allocator.code, self.allocator.machine);
        let def = code.def_reaching(self.allocator.allocation.origin(self.usage.vreg), slot)?;
        let is_cheap = machine.hooks.is_cheap_as_move(code.function(), &code[def]);
        (is_cheap && self.allocator.rematerializer.can_repeat(code, def, slot) && !self.would_narrow_class(def, slot))
            .then_some(def)
    }

    /// Whether the def could write fewer registers than the instruction at `slot` can read.
    fn would_narrow_class(&self, def: InstId, slot: Slot) -> bool {
        let (code, target) = (&self.allocator.code, &self.allocator.machine.target);
        let (Some(reader), Some(written), Some(result)) =
            (code.slots().inst_at(slot), code[def].operand_class(target, 0), code[def].reg(0).reg.virt())
        else {
            return false;
        };
        let largest = target.largest_legal_super_class(code.function().class(self.usage.vreg));
        let read = code.function().bundle(reader).try_fold(largest, |class, id| code[id].narrow(target, result, class));
        read.is_some_and(|read| read != written && target.is_sub_class(written, read))
    }
}
