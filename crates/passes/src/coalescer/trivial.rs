//! Copies that can go without a join: nothing reads them, they copy nothing, or they copy a register to itself.

use lanescope_analysis::{CopyEnds, JoinPair};
use lanescope_mir::{Inst, InstId, RegFlags, VReg};
use lanescope_pass::Halt;
use lanescope_target::Opcode;

use super::reason::Coalescing;
use super::{Coalescer, Verdict};

impl Coalescer<'_, '_> {
    pub(super) fn remove_trivial(
        &mut self,
        id: InstId,
        ends: CopyEnds,
        pair: &JoinPair,
    ) -> Result<Option<Verdict>, Halt> {
        let (source, destination) = (pair.source.vreg, pair.destination.vreg);
        let (interval, slot) = (&self.code[source], self.code.slots().of(id));
        let is_live = if ends.source.sub.is_whole() {
            interval.main.is_live_at(slot)
        } else {
            interval.lanes_at(slot).overlaps(self.machine.target.lanes(ends.source.sub))
        };
        if self.code[id].all_defs_are_dead() {
            self.remove_dead(vec![id])?;
        } else if !is_live {
            self.remove_undefined(id, destination);
            self.context.decide(id, || Coalescing::CopiesNothing { source: source.into() })?;
            return Ok(Some(Verdict::Stays));
        } else if source == destination {
            self.code.remove_identity_copy(id, source);
            self.context.decide(id, || Coalescing::CopiesItself { reg: source.into() })?;
        } else {
            return Ok(None);
        }
        Ok(Some(Verdict::Removed))
    }

    /// The copy must stay, as an `IMPLICIT_DEF`, if it is the only def on some path to a reader.
    fn remove_undefined(&mut self, id: InstId, destination: VReg) {
        let (range, slots) = (&self.code[destination].main, self.code.slots());
        let (slot, end) = (slots.of(id), range.at(slots.of(id)).end.expect("the copy defines a value"));
        let is_update = range.is_live_at(slot);
        let feeds_merge = range.value_at(end).map(|next| range.is_merge(next));
        let leaves_block = !is_update && end >= slots.end(slots.block_at(slot));
        if feeds_merge.unwrap_or(!is_update) || leaves_block {
            let placeholder =
                Inst::new(&self.machine.target, Opcode::IMPLICIT_DEF, [self.code[id].operands[0].clone()]);
            return self.code.edit(id, |inst| *inst = placeholder.located_at(inst));
        }
        if is_update {
            return self.code.remove_undefined_update(id, destination);
        }
        let readers =
            self.code.function().users(destination).filter(|&user| slot < slots.of(user) && slots.of(user) < end);
        for reader in readers.collect::<Vec<_>>() {
            self.code.edit(reader, |inst| {
                inst.set_flags(RegFlags::UNDEF, true, |operand| operand.is(destination) && operand.reads())
            });
        }
        self.code.remove(id);
        self.recompute(destination);
    }
}
