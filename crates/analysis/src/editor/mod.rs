//! Edits code and live intervals together. While intervals exist, a pass changes its function through this alone.
//!
//! Intervals are patched where LLVM patches them, since its later choices depend on the result: a patched interval may
//! be longer than its operands need, and it keeps the numbers of its values. The steps in this file keep the slots and
//! the physical registers right. The caller then says what became of each virtual register: it was joined, shrunk,
//! split up, or is to be recomputed. A debug build holds the outcome against a fresh computation.

mod audit;
mod changes;
mod components;
mod extend;
mod join;
mod recompute;
mod reorder;
mod shrink;

use std::cell::OnceCell;
use std::ops::Index;

use cranelift_entity::SecondaryMap;
use lanescope_machine::Machine;
use lanescope_mir::{Function, Inst, InstId, Position, RegFlags, RegOperand, VReg};
use lanescope_target::{Class, PhysReg};

use crate::{Dominators, LiveInterval, Liveness, Respacing, Slot, SlotIndexes, UnitLiveness};
use changes::{Changes, Scope};
pub use join::{CopyEnd, CopyEnds, JoinConflict, JoinPair, JoinPlan, JoinedPart};
pub use reorder::Reordering;
pub use shrink::Shrunk;

pub struct LiveEditor<'a> {
    function: &'a mut Function,
    liveness: &'a mut Liveness,
    machine: &'a Machine,
    units: OnceCell<UnitLiveness>,
    changes: Option<SecondaryMap<VReg, Changes>>,
    conflicts: join::Conflicts,
}

impl Index<VReg> for LiveEditor<'_> {
    type Output = LiveInterval;
    fn index(&self, vreg: VReg) -> &LiveInterval {
        &self.liveness[vreg]
    }
}

impl Index<InstId> for LiveEditor<'_> {
    type Output = Inst;
    fn index(&self, id: InstId) -> &Inst {
        &self.function[id]
    }
}

impl<'a> LiveEditor<'a> {
    /// `liveness` must be that of `function`.
    pub fn new(function: &'a mut Function, liveness: &'a mut Liveness, machine: &'a Machine) -> Self {
        Self { function, liveness, machine, units: OnceCell::new(), changes: None, conflicts: Default::default() }
    }

    pub fn function(&self) -> &Function {
        self.function
    }

    pub fn machine(&self) -> &'a Machine {
        self.machine
    }

    pub fn slots(&self) -> &SlotIndexes {
        &self.liveness.slots
    }

    pub fn dominators(&self) -> &Dominators {
        &self.liveness.dominators
    }

    pub fn units(&self) -> &UnitLiveness {
        self.units.get_or_init(|| UnitLiveness::new(self.function, self.machine, self.liveness))
    }

    pub fn tracks_lanes(&self, vreg: VReg) -> bool {
        self.liveness.tracks_lanes(self.function, vreg)
    }

    /// Whether `vreg` starts and ends at instructions of one block.
    pub fn is_local(&self, vreg: VReg) -> bool {
        self[vreg].main.is_local(self.slots())
    }

    /// The instruction that defines the value which `vreg` has at `slot`, unless that value is a merge.
    pub fn def_reaching(&self, vreg: VReg, slot: Slot) -> Option<InstId> {
        self.liveness.defining_inst(&self[vreg].main, self[vreg].main.value_at(slot)?)
    }

    /// Lends the function for what has no bearing on liveness: new registers, classes, hints, the frame, live-in lists, and
    /// instructions that are built but not yet inserted.
    pub fn declare<T>(&mut self, change: impl FnOnce(&mut Function) -> T) -> T {
        let count = self.function.inst_capacity();
        let result = change(self.function);
        debug_assert_eq!(self.function.inst_capacity(), count, "an instruction is inserted through the editor");
        result
    }

    /// The same, for a change that has to know whether a physical register is live where an instruction writes.
    pub fn declare_knowing_units<T>(
        &mut self,
        change: impl FnOnce(&mut Function, &dyn Fn(PhysReg, InstId) -> bool) -> T,
    ) -> T {
        let (target, slots) = (&self.machine.target, &self.liveness.slots);
        let units = self.units.get_or_init(|| UnitLiveness::new(self.function, self.machine, self.liveness));
        change(self.function, &|reg, id| {
            target.units(reg).any(|unit| units.range(unit).is_live_at(slots.of(id).register()))
        })
    }

    pub fn pack_slot_numbers(&mut self) {
        self.liveness.slots.pack();
    }

    pub fn new_vreg_like(&mut self, model: VReg) -> VReg {
        self.function.new_vreg_like(model)
    }

    pub fn set_class(&mut self, vreg: VReg, class: Class) {
        self.function.set_class(vreg, class);
        self.fit_subranges_to_class(vreg);
    }

    /// Gives `vreg` the largest class that its instructions allow, and says whether that is a change.
    pub fn widen_class(&mut self, vreg: VReg) -> bool {
        let widened = self.function.widen_class(vreg);
        self.fit_subranges_to_class(vreg);
        widened
    }

    fn fit_subranges_to_class(&mut self, vreg: VReg) {
        self.note_change(vreg, Scope::Nowhere);
        if !self.tracks_lanes(vreg) {
            self.liveness.intervals[vreg].subranges.clear();
        }
    }

    /// Where erased instructions have left gaps, the new one goes before them.
    pub fn insert(&mut self, position: Position, inst: Inst) -> InstId {
        self.insert_among_gaps(position, inst, false)
    }

    /// With `late`, the new instruction goes after the gaps.
    pub fn insert_among_gaps(&mut self, position: Position, inst: Inst, late: bool) -> InstId {
        let id = self.function.insert(position, inst);
        self.note_change_of_inst(id);
        if !self.function[id].is_debug() {
            let slot = self.liveness.slots.insert(self.function, id, late);
            self.add_physical_defs(id, slot);
        }
        id
    }

    /// Leaves a gap in the slots.
    pub fn remove(&mut self, id: InstId) {
        self.note_change_of_inst(id);
        if let Some(slot) = self.liveness.slots.find(id) {
            self.remove_physical_defs(id, slot);
            self.liveness.slots.remove(self.function, id);
        }
        self.function.remove(id);
    }

    /// Puts a new instruction in the place and slot of `old`.
    pub fn replace(&mut self, old: InstId, inst: Inst) -> InstId {
        let slot = self.liveness.slots.of(old);
        self.remove_physical_defs(old, slot);
        let id = self.function.insert_before(old, inst);
        self.note_change_of_inst(old);
        self.note_change_of_inst(id);
        self.liveness.slots.replace(old, id);
        self.function.remove(old);
        self.add_physical_defs(id, slot);
        id
    }

    /// Moves an instruction to where it reads and writes the same values as before.
    pub fn move_to(&mut self, id: InstId, position: Position) {
        if self.function[id].is_debug() {
            return self.function.move_to(id, position);
        }
        self.liveness.slots.remove(self.function, id);
        self.function.move_to(id, position);
        self.liveness.slots.insert(self.function, id, false);
        self.units.take();
        let mut vregs: Vec<_> = self.function[id].regs().filter_map(|operand| operand.reg.virt()).collect();
        vregs.dedup();
        vregs.into_iter().for_each(|vreg| self.recompute(vreg));
    }

    /// Makes ordinary instructions of the members of a bundle that names no virtual register, in the given order.
    pub fn unbundle(&mut self, members: &[InstId]) {
        let (head, position) = (self.function.bundle_head(members[0]), self.function.after(members[0]));
        for &id in members.iter().filter(|&&id| id != head) {
            self.liveness.slots.remove(self.function, id);
        }
        if members[0] != head {
            self.liveness.slots.replace(head, members[0]);
        }
        for &id in members {
            self.function.edit(id, |inst| inst.flags.remove(lanescope_mir::InstFlags::BUNDLED));
            self.function.move_to(id, position);
        }
        members[1..].iter().for_each(|&id| _ = self.liveness.slots.insert(self.function, id, false));
    }

    pub fn edit<T>(&mut self, id: InstId, change: impl FnOnce(&mut Inst) -> T) -> T {
        self.note_change_of_inst(id);
        let result = self.function.edit(id, change);
        self.note_change_of_inst(id);
        result
    }

    pub fn set_operand(&mut self, id: InstId, index: usize, operand: RegOperand) {
        self.note_change_of_operand(id, index);
        self.function.set_operand(id, index, operand);
        self.note_change_of_operand(id, index);
    }

    /// As [`Function::set_physical_operand`].
    pub fn set_physical_operand(&mut self, id: InstId, index: usize, operand: RegOperand) {
        self.function.set_physical_operand(id, index, operand);
    }

    /// Makes one operand name `vreg`.
    pub fn rename_operand(&mut self, id: InstId, index: usize, vreg: VReg) {
        self.set_operand(id, index, RegOperand { reg: vreg.into(), ..*self.function[id].reg(index) });
    }

    pub fn set_flag(&mut self, id: InstId, index: usize, flag: RegFlags, on: bool) {
        let mut flags = self.function[id].reg(index).flags;
        if flag.contains(RegFlags::UNDEF) && flags.contains(RegFlags::UNDEF) != on {
            self.note_change_of_operand(id, index);
        }
        flags.set(flag, on);
        self.function.set_operand_flags(id, index, flags);
    }

    /// Marks the defs of `vreg` in one instruction.
    pub fn mark_dead(&mut self, id: InstId, vreg: VReg) {
        for index in 0..self.function[id].operands.len() {
            if self.function[id].reg_at(index).is_some_and(|operand| operand.is_def() && operand.is(vreg)) {
                self.set_flag(id, index, RegFlags::DEAD, true);
            }
        }
    }

    /// Takes out of `vreg` the values that the instruction at `slot` defines.
    pub fn remove_def(&mut self, vreg: VReg, slot: Slot) {
        self.note_change(vreg, Scope::Anywhere);
        let interval = &mut self.liveness.intervals[vreg];
        for range in interval.ranges_mut() {
            if let Some(value) = range.at(slot).defined {
                range.remove_value(value);
                range.trim_values();
            }
        }
        interval.drop_empty_subranges();
    }

    /// For a register that nothing names any more.
    pub fn forget(&mut self, vreg: VReg) {
        self.note_change(vreg, Scope::Anywhere);
        self.liveness.intervals[vreg] = LiveInterval::default();
    }

    /// Call this between edits. If it returns something, every slot that the caller has kept must be moved.
    pub fn respace_if_crowded(&mut self) -> Option<Respacing> {
        if !self.liveness.slots.is_crowded() {
            return None;
        }
        self.units.take();
        Some(self.liveness.respace(self.function))
    }

    /// Call this after an edit that changed where physical registers are written.
    pub fn forget_units(&mut self) {
        self.units.take();
    }

    fn add_physical_defs(&mut self, id: InstId, slot: Slot) {
        let Some(units) = self.units.get_mut() else { return };
        let written = self.function[id].defs().filter_map(|def| def.reg.phys());
        for unit in written.flat_map(|reg| self.machine.target.units(reg)) {
            if !units.range(unit).is_live_at(slot.register()) {
                units.edit(unit, |range| _ = range.define(slot.register()));
            }
        }
    }

    /// A def that something reads is only ever removed to be replaced by another.
    fn remove_physical_defs(&mut self, id: InstId, slot: Slot) {
        let Some(units) = self.units.get_mut() else { return };
        let written = self.function[id].defs().filter_map(|def| def.reg.phys());
        for unit in written.flat_map(|reg| self.machine.target.units(reg)) {
            let seen = units.range(unit).at(slot);
            if let (Some(value), None) = (seen.defined, seen.outgoing) {
                units.edit(unit, |range| range.cut(range.defs[value], slot.dead()));
            }
        }
    }
}
