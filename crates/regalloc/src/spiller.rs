//! Takes a register's whole range out of the register file.
//!
//! A read gets its value recomputed where that is possible. What is left lives in a stack slot: a copy to or from
//! the register becomes the store or the load itself, and any other instruction gets a register of its own, loaded
//! before it and stored after it.

use lanescope_mir::{Function, Inst, InstId, Position, Reg, RegFlags, RegOperand, StackRef, VReg};
use lanescope_step::{Halt, Progress, Reason};

use crate::allocator::Allocator;
use crate::remove_dead_code;
use crate::weights::UNSPILLABLE;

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
            let result =
                RegOperand::write(replacement).part(def.reg(0).sub).with_if(def.reg(0).sub.is_part(), RegFlags::UNDEF);
            let inst =
                self.rematerializer.instance(self.function, &def, result, position).located_at(&self.function[site]);
            let id = self.liveness.insert(self.function, position, inst);
            rename(self.function, site, vreg, replacement);
            self.submit_tiny(replacement);
            served = true;
            self.context.decide(id, Reason::Rematerialized { vreg, replacement })?;
        }
        Ok(served)
    }

    fn submit_tiny(&mut self, vreg: VReg) {
        self.liveness.refresh(self.function, vreg);
        self.worth[vreg].weight = UNSPILLABLE;
        self.submit(vreg);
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
                self.emit(self.function.before(site), site, piece, slot, false);
            }
            if need.result_matters {
                self.emit(self.function.after(site), site, piece, slot, true);
            }
            self.submit_tiny(piece);
        }
        // Only debug instructions are left, and they cannot follow the value onto the stack.
        self.function.edit_operands_of(vreg, |_, operand| *operand = RegOperand::read(Reg::None));
        self.liveness.recompute(self.function, vreg);
        self.context.decide(first, Reason::Spilled { vreg, slot, stores, reloads })
    }

    fn emit(&mut self, position: Position, site: InstId, vreg: VReg, slot: StackRef, stores: bool) {
        for inst in self.machine.spill_code(self.function, vreg, slot, stores) {
            self.liveness.insert(self.function, position, inst.located_at(&self.function[site]));
        }
    }

    /// Turns a plain copy between `vreg` and a register of its class into a store or a load of that register.
    fn fold_copy(&mut self, id: InstId, vreg: VReg, slot: StackRef) -> bool {
        let (target, copy) = (&self.machine.target, &self.function[id]);
        if !copy.is_full_copy() || copy.operands.len() > 2 || self.function.is_bundled(id) {
            return false;
        }
        let stores = copy.reg(0).is(vreg);
        let other = *copy.reg(usize::from(stores));
        let class = self.function.class(vreg);
        let class = self.machine.spill_recipe(class).and_then(|recipe| recipe.narrows_to).unwrap_or(class);
        let fits = match other.reg {
            Reg::Phys(reg) => target.members(class).contains(reg),
            Reg::Virt(other) => other != vreg && target.is_sub_class(self.function.class(other), class),
            Reg::None => false,
        };
        if !fits || other.is_undef() {
            return false;
        }
        let Ok([mut access]) = <[Inst; 1]>::try_from(self.machine.spill_code(self.function, vreg, slot, stores)) else {
            return false;
        };
        for operand in access.regs_mut().filter(|operand| operand.is(vreg)) {
            operand.reg = other.reg;
            operand.flags |= other.flags & (RegFlags::DEAD | RegFlags::RENAMABLE);
            operand.make_physical(target);
        }
        // Code that loads a register part by part must still say that it defines the whole.
        if other.reg.is_phys() && !stores && !access.access(other.reg).writes {
            access.operands.push(other.with(RegFlags::IMPLICIT).into());
        }
        self.function.edit(id, |inst| *inst = access.located_at(inst));
        other.reg.virt().inspect(|&other| self.liveness.recompute(self.function, other));
        true
    }
}
