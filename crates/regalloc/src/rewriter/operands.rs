//! Puts physical registers into one instruction.

use lanescope_analysis::Slot;
use lanescope_mir::{InstId, RegFlags, RegOperand, VReg};
use lanescope_target::{LaneMask, OpcodeFlags, PhysReg};
use smallvec::SmallVec;

use super::Rewriter;
use crate::matrix::range_of_unit;

/// The implicit operands that an instruction is to get.
#[derive(Default)]
struct Implied {
    kills: SmallVec<[PhysReg; 2]>,
    dead: SmallVec<[PhysReg; 2]>,
    defs: SmallVec<[PhysReg; 2]>,
}

impl Rewriter<'_> {
    pub(super) fn rewrite(&mut self, id: InstId) {
        let (inst, target) = (&self.code[id], &self.code.machine().target);
        let (mut rewritten, mut implied) = (SmallVec::<[_; 4]>::new(), Implied::default());
        for (index, &operand) in inst.indexed_regs() {
            let Some((vreg, reg)) = self.assignment(&operand) else { continue };
            let mut new = RegOperand { reg: reg.into(), ..operand };
            if !inst.is_debug() {
                if operand.sub.is_part() {
                    new.flags |= self.account_for_part(id, &operand, vreg, reg, &mut implied);
                }
                let constraints = if operand.is_def() {
                    OpcodeFlags::EXTRA_DEF_CONSTRAINTS
                } else {
                    OpcodeFlags::EXTRA_SOURCE_CONSTRAINTS
                };
                new.flags.set(RegFlags::RENAMABLE, !inst.has(constraints));
            }
            new.make_physical(target);
            rewritten.push((index, new));
        }
        rewritten.iter().for_each(|&(index, new)| self.code.set_physical_operand(id, index, new));
        if implied.kills.is_empty() && implied.dead.is_empty() && implied.defs.is_empty() {
            return;
        }
        self.code.edit(id, |inst| {
            implied.kills.into_iter().rev().for_each(|reg| inst.add_kill(target, reg));
            implied.dead.into_iter().rev().for_each(|reg| inst.add_dead(target, reg));
            implied.defs.into_iter().rev().for_each(|reg| inst.add_def(target, reg));
        });
    }

    /// Notes what an operand that names a part says of the rest of `reg`, and returns the flags that it gains.
    fn account_for_part(
        &self,
        id: InstId,
        operand: &RegOperand,
        vreg: VReg,
        reg: PhysReg,
        implied: &mut Implied,
    ) -> RegFlags {
        let (slot, target) = (self.code.slots().of(id), &self.code.machine().target);
        if !self.code.tracks_lanes(vreg) {
            if (operand.reads() && (operand.is_def() || operand.is_kill()))
                || (operand.is_def() && self.is_named_across(reg, slot))
            {
                implied.kills.push(reg);
            }
            if operand.is_def() {
                (if operand.is_dead() { &mut implied.dead } else { &mut implied.defs }).push(reg);
            }
        } else if operand.is_use() {
            if !self.code[vreg].lanes_at(slot).overlaps(target.lanes(operand.sub)) {
                return RegFlags::UNDEF;
            }
        } else if operand.is_undef() && !operand.is_dead() && !self.relies_on_zeroes(vreg, operand) {
            let lanes = self.undefined_lanes_entering_successors(id, vreg, reg, !target.lanes(operand.sub));
            let parts = target.covering_indices(self.code.function().class(vreg), lanes).unwrap_or_default();
            implied.defs.extend(parts.into_iter().filter_map(|part| target.sub_reg(reg, part)));
        }
        RegFlags::empty()
    }

    /// Where `SUBREG_TO_REG` is coalesced, the lanes that such a write zeroes are not undefined.
    fn relies_on_zeroes(&self, vreg: VReg, def: &RegOperand) -> bool {
        let (function, machine) = (self.code.function(), self.code.machine());
        machine.coalesces_subreg_to_reg && machine.zeroes_other_lanes(function, function.class(vreg), def.sub)
    }

    /// Whether the code itself keeps some of `reg` live across the instruction at `slot`.
    fn is_named_across(&self, reg: PhysReg, slot: Slot) -> bool {
        let mut ranges = self.code.machine().target.units(reg).map(|unit| self.code.units().range(unit));
        ranges.any(|range| range.is_live_at(slot) && range.is_live_at(slot.dead()))
    }

    /// Of `lanes`, those that a successor lists as live-in although they leave this block undefined. They need a def,
    /// unless another register is in them.
    fn undefined_lanes_entering_successors(&self, id: InstId, vreg: VReg, reg: PhysReg, lanes: LaneMask) -> LaneMask {
        let (function, slots) = (self.code.function(), self.code.slots());
        let (block, slot) = (function.block_of(id), slots.of(id));
        let entering = self.code[vreg].subranges.iter().filter(|subrange| {
            subrange.lanes.overlaps(lanes)
                && subrange.range.value_before(slots.end(block)).is_none()
                && function[block].successors().any(|to| subrange.range.is_live_at(slots.start(to)))
        });
        let mut missing: LaneMask = entering.map(|subrange| subrange.lanes & lanes).collect();
        if missing.is_empty() {
            return missing;
        }
        let target = &function.target;
        let rivals = self.by_register.iter().filter(|&(&held, _)| target.overlap(held, reg));
        let rivals = rivals.flat_map(|(&held, others)| others.iter().map(move |&other| (other, held)));
        for (other, held) in rivals.filter(|&(other, _)| self.code[other].main.overlaps_span(slot, slot.register())) {
            for &(unit, held_lanes) in target.unit_lanes(held) {
                if range_of_unit(&self.code[other], held_lanes)
                    .is_some_and(|range| range.overlaps_span(slot, slot.register()))
                {
                    missing = missing
                        .without(target.unit_lanes(reg).iter().filter(|own| own.0 == unit).map(|own| own.1).collect());
                }
            }
        }
        missing
    }
}
