//! Makes use of what the other pieces of a register have already put into their shared slot.

use lanescope_analysis::ValueId;
use lanescope_mir::{InstId, RegFlags, StackRef, VReg};
use lanescope_pass::Halt;
use lanescope_target::Opcode;

use super::{Access, Spiller, bundles_of, heads_of};
use crate::AllocationReason;

impl Spiller<'_, '_, '_> {
    /// The sibling that `id` copies to or from the same part of `vreg`. As in LLVM, a bundle of copies has none.
    fn sibling_in_copy(&self, id: InstId, vreg: VReg) -> Option<VReg> {
        let (code, inst) = (&self.allocator.code, &self.allocator.code[id]);
        code.machine().copy_source(inst)?;
        let (first, second) = (inst.reg_at(0)?, inst.reg_at(1)?);
        let (own, other) = if first.is(vreg) { (first, second) } else { (second, first) };
        let is_copy = own.is(vreg) && own.sub == other.sub && !code.function().is_bundled(id);
        other.reg.virt().filter(|&other| is_copy && self.allocator.allocation.origin(other) == self.origin)
    }

    /// A snippet is a sibling that exists for one instruction. On the stack it may be folded into that.
    pub(super) fn add_snippets(&mut self) {
        if self.vreg == self.origin {
            return;
        }
        for id in bundles_of(self.allocator.code.function(), self.vreg) {
            if let Some(sibling) = self.sibling_in_copy(id, self.vreg).filter(|&sibling| self.is_snippet(sibling)) {
                self.inner_copies.insert(id);
                if !self.spilled.contains(&sibling) {
                    self.spilled.push(sibling);
                }
            }
        }
    }

    fn is_snippet(&self, sibling: VReg) -> bool {
        let (code, slot) = (&self.allocator.code, self.allocator.allocation.spill_slots[self.origin]);
        let is_statepoint = |id: InstId| code[id].opcode() == Opcode::STATEPOINT;
        let relocations =
            code[sibling].main.values().filter(|&(_, def)| code.slots().inst_at(def).is_some_and(is_statepoint));
        if !code.is_local(sibling) || code[sibling].main.defs.len() - relocations.count() > 2 {
            return false;
        }
        let takes_it_from_memory = |id: InstId| {
            is_statepoint(id)
                && code[id].indexed_regs().all(|(index, operand)| {
                    !operand.is(sibling) || operand.is_def() || index >= code[id].first_statepoint_variable()
                })
        };
        let is_real_use = |&id: &InstId| {
            self.sibling_in_copy(id, self.vreg).is_none()
                && !slot.is_some_and(|slot| self.moves_to_or_from(id, sibling, slot))
                && !takes_it_from_memory(id)
        };
        bundles_of(code.function(), sibling).into_iter().filter(is_real_use).nth(1).is_none()
    }

    /// If `id` is a copy between `vreg` and a sibling, does what that allows. Says whether the copy is dealt with.
    pub(super) fn serve_sibling_copy(
        &mut self,
        id: InstId,
        vreg: VReg,
        access: &Access,
        slot: StackRef,
    ) -> Result<bool, Halt> {
        let Some(sibling) = self.sibling_in_copy(id, vreg) else { return Ok(false) };
        if self.spilled.contains(&sibling) {
            self.inner_copies.insert(id);
            return Ok(true);
        }
        let code = &self.allocator.code;
        let (range, at) = (&code[sibling].main, code.slots().of(id));
        if !access.writes {
            // The copy becomes a reload, so the sibling's value need never be stored.
            if let Some(value) = range.value_at(at.register()) {
                self.drop_stores_of(sibling, value, slot);
            }
            return Ok(false);
        }

        // If the sibling exists only to get here, it is stored at its def, and then need not live so long.
        let (seen, block) = (range.at(at), code.function().block_of(id));
        let Some(value) =
            seen.incoming.filter(|&value| seen.killed && code.slots().block_at(range.defs[value]) == block)
        else {
            return Ok(false);
        };
        let position = match code.slots().inst_at(range.defs[value]) {
            Some(def) => code.function().after(def),
            None => code.machine().block_start(code.function(), block, sibling.into()),
        };
        let original = code[self.origin].main.value_at(at);
        self.drop_stores_of(sibling, value, slot);
        let allocator = &mut *self.allocator;
        allocator
            .allocation
            .slot_ranges
            .add(slot, original.iter().flat_map(|&value| allocator.code[self.origin].main.segments_of(value)));
        let store = allocator.insert_spill_code(position, sibling, slot, true)?;
        allocator.stores.add(&allocator.code, &store, self.origin, slot);
        allocator.code.set_flag(id, 0, RegFlags::DEAD, true);
        self.stores += 1;
        self.dead.push(id);
        Ok(true)
    }

    /// The slot holds this value of `sibling`, so the stores of it go, and those of its copies.
    fn drop_stores_of(&mut self, sibling: VReg, value: ValueId, slot: StackRef) {
        let mut pending = vec![(sibling, value)];
        while let Some((vreg, value)) = pending.pop() {
            if self.spilled.contains(&vreg) {
                continue;
            }
            self.allocator.allocation.slot_ranges.add(slot, self.allocator.code[vreg].main.segments_of(value));
            let (code, function) = (&self.allocator.code, self.allocator.code.function());
            let has_value = |id| code.slots().find(id).is_some_and(|at| code[vreg].main.value_at(at) == Some(value));
            for id in heads_of(function, function.some_users_in_order(vreg, has_value)) {
                let (code, machine) = (&self.allocator.code, self.allocator.machine);
                let at = code.slots().of(id);
                if !code[id].uses().any(|operand| operand.is(vreg)) {
                    continue;
                }
                if let Some(copy) = self.sibling_in_copy(id, vreg) {
                    pending.extend(code[copy].main.at(at).defined.map(|value| (copy, value)));
                } else if machine.slot_store(&code[id]) == Some((vreg.into(), slot)) {
                    self.allocator.code.edit(id, |inst| inst.set_opcode(&machine.target, Opcode::KILL));
                    self.dead.push(id);
                    self.reports.push((id, AllocationReason::StoreRedundant { vreg, slot }));
                }
            }
        }
    }
}
