//! Gives a piece its value: by running a cheap def again, or by copying the lanes that are live.

use lanescope_analysis::{Slot, ValueId};
use lanescope_machine::Bug;
use lanescope_mir::{Inst, InstFlags, InstId, Position, RegFlags, RegOperand};
use lanescope_target::{LaneMask, SubReg};

use super::{Piece, REMAINDER, Splitter};

impl Splitter<'_, '_, '_> {
    /// Makes `piece` hold `value`, which the range has at `slot`, from `position` on. Returns the new def.
    pub(super) fn define(&mut self, piece: Piece, value: ValueId, slot: Slot, position: Position) -> Slot {
        let (code, vreg) = (&self.allocator.code, self.pieces[piece]);
        let lanes = code[self.allocator.allocation.origin(vreg)].lanes_at(slot);
        let insts = if let Some(def) = self.cheap_def(slot) {
            self.rematerialized.push(value);
            vec![self.allocator.rematerializer.instance_into(code.function(), def, vreg, position)]
        } else if lanes.is_empty() {
            vec![Inst::implicit_def(&code.machine().target, vreg)]
        } else {
            self.copies(piece, lanes)
        };
        // A piece starts as late as it can, in case what it avoids ends at an instruction that has been erased.
        let ids: Vec<_> = insts
            .into_iter()
            .map(|inst| self.allocator.code.insert_among_gaps(position, inst, piece != REMAINDER))
            .collect();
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
        let is_cheap = machine.hooks.is_cheap_as_move(&machine.target, &code[def]);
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

    /// One copy, or a bundle of copies of parts.
    fn copies(&self, piece: Piece, lanes: LaneMask) -> Vec<Inst> {
        let (function, machine, parent) = (self.allocator.code.function(), self.allocator.machine, self.usage.vreg);
        let opcode = machine.hooks.split_copy_opcode(function, parent);
        let copy = |(position, part): (usize, SubReg)| {
            let flags = if position > 0 { RegFlags::INTERNAL } else { RegFlags::UNDEF };
            let result = RegOperand::write(self.pieces[piece]).part(part).with_if(part.is_part(), flags);
            let mut inst =
                Inst::complete(&machine.target, opcode, [result.into(), RegOperand::read(parent).part(part).into()]);
            inst.flags.set(InstFlags::BUNDLED, position > 0);
            inst
        };
        self.parts_to_copy(lanes).into_iter().enumerate().map(copy).collect()
    }

    fn parts_to_copy(&self, live: LaneMask) -> Vec<SubReg> {
        let (function, machine) = (self.allocator.code.function(), self.allocator.machine);
        let (target, class) = (&machine.target, function.class(self.usage.vreg));
        let all = target.class(class).lanes;
        if live.covers(all) {
            return vec![SubReg::WHOLE];
        }
        // No instruction can move the bits that only an artificial register names.
        let is_real = |part: SubReg| {
            target
                .members(class)
                .iter()
                .next()
                .and_then(|reg| target.sub_reg(reg, part))
                .is_some_and(|reg| !target.is_artificial(reg))
        };
        let copies_artificial = machine.hooks.artificial_parts_are_empty() || machine.replays(Bug::CopyArtificialLanes);
        // A coalesced SUBREG_TO_REG leaves zeroes above a part, which are needed although their lanes are not live.
        let loses_zeroes = |part| machine.coalesces_subreg_to_reg && machine.zeroes_other_lanes(function, class, part);
        let is_fit = |&part: &SubReg| (is_real(part) || copies_artificial) && !loses_zeroes(part);
        if let Some(exact) = target.covering_indices(class, live & all).filter(|parts| parts.iter().all(is_fit)) {
            return exact;
        }

        // Otherwise the parts that waste least, and all of it if no parts will do.
        let (mut parts, mut taken) = (Vec::new(), LaneMask::NONE);
        while !taken.covers(live & all) {
            let is_useful = |&part: &SubReg| target.lanes(part).overlaps(live) && !target.lanes(part).overlaps(taken);
            let waste = |&part: &SubReg| {
                (target.lanes(part).without(live).count(), std::cmp::Reverse(target.lanes(part).count()))
            };
            let Some(part) = target.sub_reg_indices(class).filter(is_useful).filter(is_fit).min_by_key(waste) else {
                return vec![SubReg::WHOLE];
            };
            taken |= target.lanes(part);
            parts.push(part);
        }
        parts
    }
}
