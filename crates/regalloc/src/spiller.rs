//! Takes a register's whole range out of the register file.
//!
//! A read gets its value recomputed where that is possible. What is left lives in a stack slot: a copy to or from
//! the register becomes the store or the load itself, and any other instruction gets a register of its own, loaded
//! before it and stored after it.

use lanescope_mir::{Function, Inst, InstId, Position, Reg, RegFlags, RegOperand, StackRef, VReg};
use lanescope_pass::{Halt, Progress};

use crate::AllocationReason;
use crate::allocator::Allocator;
use crate::remove_dead_code;
use crate::weights::UNSPILLABLE;

/// A load or a store of a spill slot.
#[derive(Clone, Copy)]
pub(crate) struct SlotAccess {
    pub origin: VReg,
    pub stores: bool,
}

/// What an instruction, with the rest of its bundle, does to a register.
#[derive(Clone, Copy, Default)]
struct Need {
    reads: bool,
    writes: bool,
    /// Whether something reads what is written.
    result_matters: bool,
}

fn need(function: &Function, head: InstId, vreg: VReg) -> Need {
    let operands = || function.bundle(head).flat_map(|id| function[id].regs()).filter(|operand| operand.is(vreg));
    Need {
        reads: operands().any(RegOperand::reads),
        writes: operands().any(RegOperand::is_def),
        result_matters: operands().any(|operand| operand.is_def() && !operand.is_dead())
            && !only_undefines(function, head),
    }
}

fn only_undefines(function: &Function, id: InstId) -> bool {
    function[id].is_implicit_def() && !function[id].reg(0).reads()
}

/// The instructions that name `vreg`, in order; for a bundle, its first.
fn sites(allocator: &Allocator, vreg: VReg) -> Vec<InstId> {
    let mut sites: Vec<_> = allocator.function.users(vreg).map(|id| allocator.function.bundle_head(id)).collect();
    sites.sort_unstable_by_key(|&id| allocator.liveness.slots.of(id));
    sites.dedup();
    sites
}

fn rename(function: &mut Function, head: InstId, old: VReg, new: VReg) {
    for id in function.bundle(head).collect::<Vec<_>>() {
        function.edit(id, |inst| {
            inst.regs_mut().filter(|operand| operand.is(old)).for_each(|operand| operand.reg = new.into())
        });
    }
}

impl Allocator<'_, '_> {
    pub(crate) fn spill(&mut self, vreg: VReg) -> Progress {
        self.unassign(vreg);
        self.remember(vreg);
        let origin = self.allocation.origin(vreg);
        if let Some(def) = self.origins.get_mut(&origin).and_then(|origin| origin.held_by_mode.take()) {
            self.context.decide(def, || AllocationReason::HeldByMode { vreg: origin })?;
        }
        let mut pieces = vec![vreg];
        if self.rematerialize_reads(vreg)? {
            let mut cleanup = remove_dead_code(self.function, self.liveness, self.machine, vec![vreg]);
            pieces.extend(cleanup.split_off.extract_if(.., |&mut (_, parent)| parent == vreg).map(|(part, _)| part));
            pieces[1..].iter().for_each(|&part| self.allocation.split_from[part] = Some(self.allocation.origin(vreg)));
            self.absorb(cleanup)?;
        }
        pieces.retain(|&piece| !self.function.is_unused(piece));
        pieces.into_iter().try_for_each(|piece| self.move_to_stack(piece))
    }

    /// Says whether any read was served.
    fn rematerialize_reads(&mut self, vreg: VReg) -> Result<bool, Halt> {
        let mut served = false;
        for site in sites(self, vreg) {
            let (need, slot) = (need(self.function, site, vreg), self.liveness.slots.of(site));
            let reaches = |&(def, from): &(&Inst, _)| {
                self.rematerializer.sources_reach(self.function, self.liveness, def, from, slot)
            };
            let Some(def) = self
                .recipe(vreg, slot)
                .filter(|_| need.reads && !need.writes)
                .filter(reaches)
                .map(|(def, _)| def.clone())
            else {
                continue;
            };

            let (replacement, position) = (self.new_piece(vreg), self.function.before(site));
            let inst = self.recomputation(&def, replacement, position).located_at(&self.function[site]);
            let id = self.liveness.insert(self.function, position, inst);
            rename(self.function, site, vreg, replacement);
            self.submit_tiny(replacement);
            served = true;
            self.context.decide(id, || AllocationReason::Rematerialized { vreg, replacement })?;
        }
        Ok(served)
    }

    /// A second instance of `def` that writes `piece`, whose class may have grown beyond what `def` can write.
    pub(crate) fn recomputation(&mut self, def: &Inst, piece: VReg, position: Position) -> Inst {
        let part = def.reg(0).sub;
        let result = RegOperand::write(piece).part(part).with_if(part.is_part(), RegFlags::UNDEF);
        let inst = self.rematerializer.instance(self.function, def, result, position);
        let origin_class = self.function.class(self.allocation.origin(piece));
        let class = inst.narrow(&self.machine.target, piece, self.function.class(piece));
        self.function.set_class(piece, class.unwrap_or(origin_class));
        inst
    }

    fn submit_tiny(&mut self, vreg: VReg) {
        self.liveness.refresh(self.function, vreg);
        self.worth[vreg].weight = UNSPILLABLE;
        self.submit(vreg);
    }

    fn spill_code(&mut self, vreg: VReg, slot: StackRef, stores: bool) -> Vec<Inst> {
        if stores {
            self.machine.store_to_slot(self.function, vreg, true, slot)
        } else {
            self.machine.load_from_slot(self.function, vreg, slot)
        }
    }

    fn slot_for(&mut self, vreg: VReg) -> Result<StackRef, Halt> {
        let origin = self.allocation.origin(vreg);
        let recipe = self.machine.spill_recipe(self.function.class(vreg)).ok_or_else(|| {
            let (name, class, at) =
                (self.function.reg_text(vreg), self.function.kind_text(vreg), self.first_inst(vreg));
            let defined_by = at.map(|id| format!(" of '{}'", self.function.inst_text(id))).unwrap_or_default();
            Halt::failed(
                at,
                format!(
                    "ran out of registers for {name}{defined_by}: this target's pack has no way to spill class {class}"
                ),
            )
        })?;
        Ok(*self.allocation.spill_slots[origin].get_or_insert_with(|| self.function.frame.add_spill_slot(recipe)))
    }

    fn move_to_stack(&mut self, vreg: VReg) -> Progress {
        let (slot, first) = (self.slot_for(vreg)?, self.first_inst(vreg));
        let (mut stores, mut reloads) = (0, 0);
        for site in sites(self, vreg) {
            let need = need(self.function, site, vreg);
            // Another piece has made this a load or a store of the very slot that this one now lives in.
            if self.slot_accesses.get(&site).is_some_and(|access| access.origin == self.allocation.origin(vreg)) {
                self.liveness.remove(self.function, site);
                continue;
            }
            stores += usize::from(need.result_matters);
            reloads += usize::from(need.reads);
            if self.fold_copy(site, vreg, slot) {
                continue;
            }
            if only_undefines(self.function, site) && self.function[site].operands.len() == 1 {
                self.liveness.remove(self.function, site);
                continue;
            }
            let piece = self.new_piece(vreg);
            rename(self.function, site, vreg, piece);
            if need.reads {
                self.emit_access(self.function.before(site), site, piece, slot, false);
            }
            if need.result_matters {
                self.emit_access(self.function.after(site), site, piece, slot, true);
            }
            self.submit_tiny(piece);
        }
        // Only debug instructions are left, and they cannot follow the value onto the stack.
        self.function.edit_operands_of(vreg, |_, operand| *operand = RegOperand::read(Reg::None));
        self.liveness.recompute(self.function, vreg);
        self.context.decide(first, || AllocationReason::Spilled { vreg, slot, stores, reloads })
    }

    /// Puts a store of `vreg`, or a load, at `position`, and returns its last instruction.
    pub(crate) fn emit_access(
        &mut self,
        position: Position,
        site: InstId,
        vreg: VReg,
        slot: StackRef,
        stores: bool,
    ) -> InstId {
        let code = self.spill_code(vreg, slot, stores);
        let ids: Vec<_> = code
            .into_iter()
            .map(|inst| self.liveness.insert(self.function, position, inst.located_at(&self.function[site])))
            .collect();
        // Only an access that is one instruction can be dropped later.
        if let [only] = *ids {
            self.slot_accesses.insert(only, SlotAccess { origin: self.allocation.origin(vreg), stores });
        }
        *ids.last().expect("spill code is never empty")
    }

    /// Whether the register that `vreg` has been given is one that its spill code can take.
    pub(crate) fn keeps_register_when_spilled(&self, vreg: VReg) -> bool {
        let suits =
            |class| self.allocation.assigned[vreg].is_none_or(|reg| self.machine.target.members(class).contains(reg));
        self.machine.spill_recipe(self.function.class(vreg)).is_some_and(|recipe| recipe.narrows_to.is_none_or(suits))
    }

    /// Turns a copy between `vreg` and another register into a store or a load of that register. The copies that
    /// splitting made count as whole even if they take only the live lanes.
    fn fold_copy(&mut self, id: InstId, vreg: VReg, slot: StackRef) -> bool {
        let (target, copy) = (&self.machine.target, &self.function[id]);
        let is_between_pieces = copy.is_copy() && self.split_copies.contains(&id);
        if !is_between_pieces && (!copy.is_full_copy() || copy.operands.len() > 2 || self.function.is_bundled(id)) {
            return false;
        }
        let stores = copy.reg(0).is(vreg);
        let other = *copy.reg(usize::from(stores));
        let class = self.function.class(vreg);
        let class = self.machine.spill_recipe(class).and_then(|recipe| recipe.narrows_to).unwrap_or(class);
        // The register whose class decides the opcode.
        let model = match other.reg {
            Reg::Phys(reg) if target.members(class).contains(reg) => vreg,
            Reg::Virt(other) if is_between_pieces && self.keeps_register_when_spilled(other) => other,
            Reg::Virt(other) if other != vreg && target.is_sub_class(self.function.class(other), class) => vreg,
            _ => return false,
        };
        if stores && other.is_undef() {
            return false;
        }
        let Ok([mut access]) = <[Inst; 1]>::try_from(self.spill_code(model, slot, stores)) else {
            return false;
        };
        for operand in access.regs_mut().filter(|operand| operand.is(model)) {
            operand.reg = other.reg;
            operand.flags |= other.flags & (RegFlags::DEAD | RegFlags::RENAMABLE);
            operand.make_physical(target);
        }
        // Code that loads a register part by part must still say that it defines the whole.
        if other.reg.is_phys() && !stores && !access.access(other.reg).writes {
            access.operands.push(other.with(RegFlags::IMPLICIT).into());
        }
        let was_whole = self.function[id].is_full_copy() && !self.function.is_bundled(id) && !other.is_undef();
        for further_lane in self.function.bundle(id).skip(1).collect::<Vec<_>>() {
            self.liveness.remove(self.function, further_lane);
        }
        self.function.edit(id, |inst| *inst = access.located_at(inst));
        self.split_copies.remove(&id);
        self.slot_accesses.insert(id, SlotAccess { origin: self.allocation.origin(vreg), stores });
        if let Reg::Virt(other) = other.reg {
            let has_moved = stores && is_between_pieces && self.store_at_def(id, other);
            if has_moved || !was_whole || self.function[id].regs().any(|operand| operand.sub.is_part()) {
                self.reconsider(other);
            }
        }
        true
    }

    /// A piece that is kept only to be stored at the end can be stored at once, which frees its register sooner.
    /// Says whether the store has moved.
    fn store_at_def(&mut self, store: InstId, piece: VReg) -> bool {
        let range = &self.liveness[piece].main;
        let seen = range.at(self.liveness.slots.of(store));
        let def = seen.incoming.filter(|_| seen.killed).and_then(|value| self.liveness.defining_inst(range, value));
        if let Some(def) = def.filter(|&def| self.function.block_of(def) == self.function.block_of(store)) {
            let position = self.function.after(def);
            if position.next != Some(store) {
                self.liveness.slots.remove(self.function, store);
                self.function.move_to(store, position);
                self.liveness.slots.insert(self.function, store, false);
                return true;
            }
        }
        false
    }

    /// A load or a store takes all lanes where a copy may have taken a few, and the register may no longer fit.
    fn reconsider(&mut self, vreg: VReg) {
        let before = self.liveness[vreg].subranges.clone();
        self.liveness.recompute(self.function, vreg);
        if self.liveness[vreg].subranges != before && self.allocation.assigned[vreg].is_some() {
            self.unassign(vreg);
            self.submit(vreg);
        }
    }
}
