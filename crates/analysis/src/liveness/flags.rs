//! Keeps the `dead`, `undef` and `killed` flags of a register's operands true to its interval.

use lanescope_mir::{Function, InstId, RegFlags, VReg};
use smallvec::SmallVec;

use super::Liveness;

impl Liveness {
    /// Recomputes `vreg` after an edit and corrects its flags. Says whether it has a dead def.
    pub fn refresh(&mut self, function: &mut Function, vreg: VReg) -> bool {
        self.recompute(function, vreg);
        self.update_flags(function, vreg)
    }

    /// Reads that nothing reaches become `undef`; defs are `dead` just if nothing reads them; kill flags go.
    pub(super) fn update_flags(&mut self, function: &mut Function, vreg: VReg) -> bool {
        let mut has_dead_def = false;
        let mut changes = SmallVec::<[(InstId, usize, RegFlags); 4]>::new();
        for (id, index, operand) in function.operands_of(vreg) {
            let mut flags = operand.flags - RegFlags::KILL;
            if operand.reads() && self[vreg].main.value_before(self.read_slot(&function[id], id, index)).is_none() {
                flags |= RegFlags::UNDEF;
            }
            if operand.is_def() {
                let is_dead = self[vreg].main.at(self.slots.of(id)).is_dead_def();
                // Within a bundle, a def may have readers that the interval does not show.
                flags.set(
                    RegFlags::DEAD,
                    is_dead && (operand.is_dead() || !function.is_bundled(id) || !reads_internally(function, id, vreg)),
                );
                has_dead_def |= is_dead;
            }
            changes.extend((flags != operand.flags).then_some((id, index, flags)));
        }
        let undefines = changes
            .iter()
            .any(|&(id, index, flags)| flags.contains(RegFlags::UNDEF) && !function[id].reg(index).is_undef());
        changes.into_iter().for_each(|(id, index, flags)| function.set_operand_flags(id, index, flags));
        if undefines {
            self.recompute(function, vreg);
        }
        has_dead_def
    }

    /// Marks `undef` each read of a part none of whose lanes is live. That may shorten the main range, so the
    /// register is refreshed. Says whether there was such a read.
    pub fn mark_undefined_reads(&mut self, function: &mut Function, vreg: VReg) -> bool {
        let interval = &self[vreg];
        if interval.subranges.is_empty() {
            return false;
        }
        let undefined: Vec<_> = function
            .operands_of(vreg)
            .filter(|&(id, _, operand)| {
                let lanes = function.lanes_of(vreg, operand.sub);
                let read = if operand.is_def() { !lanes } else { lanes };
                operand.reads() && !interval.lanes_at(self.slots.of(id)).overlaps(read)
            })
            .map(|(id, index, _)| (id, index))
            .collect();
        undefined
            .iter()
            .for_each(|&(id, index)| function.edit(id, |inst| inst.reg_mut(index).flags |= RegFlags::UNDEF));
        if !undefined.is_empty() {
            self.refresh(function, vreg);
        }
        !undefined.is_empty()
    }
}

fn reads_internally(function: &Function, id: InstId, vreg: VReg) -> bool {
    let mut operands = function.bundle(id).flat_map(|member| function[member].regs());
    operands.any(|operand| operand.is(vreg) && operand.flags.contains(RegFlags::INTERNAL))
}
