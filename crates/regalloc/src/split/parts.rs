//! Chooses the subregisters by which a split copies the lanes that are live.
//!
//! LLVM takes the fewest that have just those lanes. One of them may be artificial, such as the upper half of `$q1`,
//! which no instruction can move. That does no harm where both pieces get the same register, since the copy then goes.
//! So we choose as LLVM does, and replace only the copies that would stay.

use lanescope_machine::Bug;
use lanescope_mir::{Inst, InstFlags, InstId, RegFlags, RegOperand, VReg};
use lanescope_pass::{Halt, Progress};
use lanescope_target::{LaneMask, SubReg};

use crate::AllocationReason;
use crate::allocator::Allocator;

impl Allocator<'_, '_> {
    /// One copy, or a bundle of copies of parts.
    pub(super) fn copies_of_lanes(&self, to: VReg, from: VReg, lanes: LaneMask) -> Vec<Inst> {
        let opcode = self.machine.hooks.split_copy_opcode(self.code.function(), from);
        let copy = |(position, part): (usize, SubReg)| {
            let flags = if position > 0 { RegFlags::INTERNAL } else { RegFlags::UNDEF };
            let result = RegOperand::write(to).part(part).with_if(part.is_part(), flags);
            let mut inst =
                Inst::complete(&self.machine.target, opcode, [result.into(), RegOperand::read(from).part(part).into()]);
            inst.flags.set(InstFlags::BUNDLED, position > 0);
            inst
        };
        self.parts_to_copy(from, lanes).into_iter().enumerate().map(copy).collect()
    }

    fn parts_to_copy(&self, vreg: VReg, live: LaneMask) -> Vec<SubReg> {
        let (function, machine) = (self.code.function(), self.machine);
        let (target, class) = (&machine.target, function.class(vreg));
        let all = target.class(class).lanes;
        if live.covers(all) {
            return vec![SubReg::WHOLE];
        }
        // A coalesced SUBREG_TO_REG leaves zeroes above a part, which are needed although their lanes are not live.
        let loses_zeroes = |part| machine.coalesces_subreg_to_reg && machine.zeroes_other_lanes(function, class, part);
        let is_fit =
            |&part: &SubReg| (self.may_copy_artificial || !self.is_artificial(vreg, part)) && !loses_zeroes(part);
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

    fn is_artificial(&self, vreg: VReg, part: SubReg) -> bool {
        let target = &self.machine.target;
        let example = target.members(self.code.function().class(vreg)).iter().next();
        example.and_then(|reg| target.sub_reg(reg, part)).is_none_or(|reg| target.is_artificial(reg))
    }

    /// Call this when every range has its register. Says whether some have been queued again.
    pub fn replace_artificial_copies(&mut self) -> Result<bool, Halt> {
        if self.machine.hooks.artificial_parts_are_empty() || self.machine.replays(Bug::CopyArtificialLanes) {
            return Ok(false);
        }
        self.may_copy_artificial = false;
        let function = self.code.function();
        let staying = self.part_copies.iter().copied().filter(|&id| self.moves_artificial_part(id));
        let mut heads: Vec<_> = staying.map(|id| function.bundle_head(id)).collect();
        heads.dedup();
        for &head in &heads {
            self.copy_real_parts_instead(head)?;
        }
        Ok(!heads.is_empty())
    }

    fn moves_artificial_part(&self, id: InstId) -> bool {
        // A spill may have turned it into a store or a reload.
        if !self.code.function().contains(id) {
            return false;
        }
        let (to, from) = (self.code[id].reg(0), self.code[id].reg(1));
        self.register_of(to.reg) != self.register_of(from.reg)
            && from.reg.virt().is_some_and(|vreg| self.is_artificial(vreg, from.sub))
    }

    fn copy_real_parts_instead(&mut self, head: InstId) -> Progress {
        self.make_room_for_slots();
        let members: Vec<_> = self.code.function().bundle(head).collect();
        let [to, from] = [0, 1].map(|index| self.code[head].reg(index).reg.virt().expect("both ends are pieces"));
        let lanes = members.iter().map(|&id| self.machine.target.lanes(self.code[id].reg(0).sub)).collect();
        let mut copies = self.copies_of_lanes(to, from, lanes).into_iter();
        self.reassign(to, None);
        self.reassign(from, None);

        members[1..].iter().for_each(|&id| self.code.remove(id));
        let first = self.code.replace(head, copies.next().expect("some lane is copied"));
        let position = self.code.function().after(first);
        copies.for_each(|copy| _ = self.code.insert(position, copy));
        for vreg in [to, from] {
            self.code.recompute(vreg);
            self.weigh(vreg);
            self.enqueue(vreg);
        }
        self.context.decide(first, || AllocationReason::CopyWidened { vreg: to, source: from })
    }
}
