//! Debug values, which follow their register, and then its stack slot.

use lanescope_mir::{InstId, Reg, RegFlags, RegOperand, StackRef, VReg};
use lanescope_target::{Opcode, PhysReg};
use rustc_hash::FxHashMap;

use super::Fast;
use super::instruction::{Site, substitute};

/// How far above a debug value its register may be chosen, for the allocator still to check that it survives.
const HORIZON: usize = 20;

#[derive(Default)]
pub(super) struct DebugReaders {
    /// In this block, those below the last read of their register.
    dangling: FxHashMap<VReg, Vec<InstId>>,
    /// Those met since their register was last stored, with the positions at which they name it.
    unstored: FxHashMap<VReg, Vec<(InstId, Vec<usize>)>>,
}

impl Fast<'_, '_> {
    pub(super) fn visit_debug(&mut self, id: InstId) {
        let mut vregs: Vec<_> = self.function[id].regs().filter_map(|operand| self.due(operand)).collect();
        vregs.sort_unstable();
        vregs.dedup();
        for vreg in vregs {
            let inst = &self.function[id];
            let named = inst.indexed_regs().filter(|(_, operand)| operand.is(vreg));
            let positions: Vec<_> = named.map(|(index, _)| index).collect();
            if matches!(inst.opcode(), Opcode::DBG_VALUE | Opcode::DBG_VALUE_LIST) {
                if let Some(slot) = self.allocation.spill_slots[vreg] {
                    self.function.edit(id, |inst| inst.describe_in_slot(&positions, slot));
                    continue;
                }
                self.debug.unstored.entry(vreg).or_default().push((id, positions));
            }
            match self.file.home_of(vreg) {
                Some(reg) => self.describe(id, vreg, Some(reg)),
                None => self.debug.dangling.entry(vreg).or_default().push(id),
            }
        }
    }

    /// `vreg` has been given `reg` at `at`.
    pub(super) fn resolve_dangling_debug_values(&mut self, at: InstId, vreg: VReg, reg: PhysReg) {
        for id in self.debug.dangling.remove(&vreg).unwrap_or_default() {
            let (function, target) = (&*self.function, &self.machine.target);
            let overwrites = |other: InstId| {
                let mut written = function[other].defs().filter_map(|def| def.reg.phys());
                written.any(|written| target.overlap(written, reg))
                    || function[other].masks().any(|mask| mask.clobbers(target, reg))
            };
            let survives =
                function.following(at).take(HORIZON).find(|&other| other == id || overwrites(other)) == Some(id);
            self.describe(id, vreg, survives.then_some(reg));
        }
    }

    pub(super) fn drop_dangling_debug_values(&mut self) {
        for (vreg, readers) in std::mem::take(&mut self.debug.dangling) {
            readers.into_iter().for_each(|id| self.describe(id, vreg, None));
        }
    }

    /// Says, after `store` and at the end of a block that the value outlives, that its variables are in `slot`.
    pub(super) fn describe_stored(
        &mut self,
        site: &Site,
        store: InstId,
        vreg: VReg,
        slot: StackRef,
        is_live_out: bool,
    ) {
        let position = self.function.after(store);
        for (id, positions) in self.debug.unstored.remove(&vreg).unwrap_or_default() {
            let mut in_slot = self.function[id].clone();
            let was_lost =
                in_slot.opcode() == Opcode::DBG_VALUE && in_slot.reg_at(0).is_some_and(|at| at.reg == Reg::None);
            in_slot.describe_in_slot(&positions, slot);
            if is_live_out {
                self.function
                    .insert(self.function.before_terminators(self.function.block_of(site.id)), in_slot.clone());
            }
            if was_lost {
                self.function.edit(id, |inst| *inst = in_slot.clone());
            }
            self.function.insert(position, in_slot);
        }
    }

    fn describe(&mut self, id: InstId, vreg: VReg, reg: Option<PhysReg>) {
        self.function.edit(id, |inst| match reg {
            Some(reg) => substitute(&self.machine.target, inst, vreg, reg, RegFlags::RENAMABLE),
            None => {
                inst.regs_mut().filter(|operand| operand.is(vreg)).for_each(|lost| *lost = RegOperand::read(Reg::None))
            }
        });
    }
}
