//! Serves the reads of a spilled range by running its original defs again.

use lanescope_analysis::{Slot, ValueId};
use lanescope_mir::{InstId, Reg, RegFlags, VReg};
use lanescope_target::OpcodeFlags;
use rustc_hash::FxHashSet;

use super::{Access, Spiller, bundles_of};
use crate::{AllocationReason, DeadCodeOwner};

/// The values that some read still needs.
type Needed = FxHashSet<(VReg, ValueId)>;

impl Spiller<'_, '_, '_> {
    /// Returns the defs that have gone with their last reader.
    pub(super) fn rematerialize_reads(&mut self) -> Vec<(InstId, Reg)> {
        let (mut needed, mut changed) = (Needed::default(), false);
        for vreg in self.spilled.clone() {
            for head in bundles_of(self.allocator.code.function(), vreg) {
                changed |= self.rematerialize_for(head, vreg, &mut needed);
            }
        }
        if !changed {
            return Vec::new();
        }
        let (code, mut dead) = (&mut self.allocator.code, Vec::new());
        for &vreg in &self.spilled {
            let unneeded = code[vreg].main.values().filter(|&(value, _)| !needed.contains(&(vreg, value)));
            for head in unneeded.filter_map(|(_, def)| code.slots().inst_at(def)).collect::<Vec<_>>() {
                code.function().bundle(head).collect::<Vec<_>>().into_iter().for_each(|id| code.mark_dead(id, vreg));
                if code[head].all_defs_are_dead() {
                    dead.push(head);
                }
            }
        }
        if dead.is_empty() {
            return Vec::new();
        }
        let removed = self.allocator.remove_dead(dead, &self.spilled);
        let allocator = &mut *self.allocator;
        let gone: Vec<_> = self.spilled.extract_if(.., |&mut vreg| allocator.code.function().is_unused(vreg)).collect();
        for vreg in gone {
            allocator.will_forget(vreg);
            allocator.code.forget(vreg);
        }
        removed
    }

    /// Says whether `head` no longer reads `vreg`.
    fn rematerialize_for(&mut self, head: InstId, vreg: VReg, needed: &mut Needed) -> bool {
        let code = &self.allocator.code;
        let (access, slot) = (Access::of(code.function(), head, vreg), code.slots().of(head));
        if !access.reads {
            return false;
        }
        let Some(value) = code[vreg].main.value_at(slot) else {
            access.operands.iter().for_each(|&(id, index)| {
                let is_use = self.allocator.code[id].reg(index).is_use();
                self.allocator.code.set_flag(
                    id,
                    index,
                    RegFlags::UNDEF,
                    is_use || self.allocator.code[id].reg(index).is_undef(),
                );
            });
            return true;
        };
        if self.inner_copies.contains(&head) {
            return false;
        }
        let original = code.def_reaching(self.origin, slot.early());
        let Some(def) =
            original.filter(|&def| !access.is_tied && self.allocator.rematerializer.can_repeat(code, def, slot))
        else {
            if let Some(def) = original.filter(|&def| code.machine().is_held_by_mode(code.function(), &code[def])) {
                let report = (def, AllocationReason::HeldByMode { vreg: self.origin });
                if !self.reports.contains(&report) {
                    self.reports.push(report);
                }
            }
            self.mark_needed(vreg, value, needed);
            return false;
        };
        // A constant that is made without a load is better in a register, if one is free.
        let is_better_folded =
            code[def].has(OpcodeFlags::FOLDABLE_AS_LOAD) && (code[def].may_load() || !self.has_free_register(slot));
        if is_better_folded && self.fold_def(&access, vreg, def) {
            return true;
        }

        let allocator = &mut *self.allocator;
        let replacement = allocator.new_piece(self.origin, self.vreg);
        allocator.code.declare(|function| function.constrain(replacement, function.class(vreg)));
        let (function, position) = (allocator.code.function(), allocator.code.function().before(head));
        let inst =
            allocator.rematerializer.instance_into(function, def, replacement, position).located_at(&function[head]);
        let id = allocator.code.insert(position, inst);
        for &(id, index) in &access.operands {
            if allocator.code[id].reg(index).is_use() {
                allocator.code.rename_operand(id, index, replacement);
            }
        }
        allocator.code.recompute(replacement);
        self.reports.push((id, AllocationReason::Rematerialized { vreg, replacement }));
        true
    }

    fn has_free_register(&self, slot: Slot) -> bool {
        let is_free = |reg| self.allocator.is_vacant_between(reg, slot, slot.early());
        self.candidates.is_some_and(|candidates| candidates.iter().any(is_free))
    }

    /// A value needs those that merge into it, and those that it is copied from within the spilled registers.
    fn mark_needed(&self, vreg: VReg, value: ValueId, needed: &mut Needed) {
        let (code, mut pending) = (&self.allocator.code, vec![(vreg, value)]);
        while let Some((vreg, value)) = pending.pop() {
            if !needed.insert((vreg, value)) {
                continue;
            }
            let (range, slots) = (&code[vreg].main, code.slots());
            let def = range.defs[value];
            match slots.inst_at(def) {
                None => {
                    let predecessors = code.function()[slots.block_at(def)].predecessors().iter();
                    pending.extend(predecessors.filter_map(|&from| Some((vreg, range.value_before(slots.end(from))?))));
                }
                Some(id) if self.inner_copies.contains(&id) => {
                    let source = code[id].reg(1).reg.virt();
                    pending.extend(source.and_then(|source| Some((source, code[source].main.value_at(def.early())?))));
                }
                Some(_) => {}
            }
        }
    }
}
