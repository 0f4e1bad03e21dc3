//! Puts a range on the stack, as LLVM's `InlineSpiller` does.
//!
//! Reads whose value can be recomputed are served that way. Each other instruction gets a memory operand if it can take
//! one, or else a tiny register of its own, with a reload before it and a store after it. All the pieces of one register,
//! its siblings, share a slot, so a copy between two that are both spilled goes.

mod fold;
mod hoist;
mod remat;
mod siblings;

use lanescope_mir::{Function, Inst, InstId, Position, RegOperand, StackRef, VReg};
use lanescope_pass::{Halt, Progress};
use lanescope_target::Opcode;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::allocator::Allocator;
use crate::candidates::Candidates;
use crate::{AllocationReason, DeadCodeOwner};
pub(crate) use fold::{replace_by_folded, with_load_folded};
pub(crate) use hoist::StoreGroups;

struct Spiller<'s, 'a, 'c> {
    allocator: &'s mut Allocator<'a, 'c>,
    candidates: Option<&'s Candidates<'s>>,
    vreg: VReg,
    origin: VReg,
    /// `vreg`, and the siblings so small that they go with it.
    spilled: Vec<VReg>,
    /// The copies among those.
    inner_copies: FxHashSet<InstId>,
    dead: Vec<InstId>,
    /// What has been done, to be reported once the code is whole again.
    reports: Vec<(InstId, AllocationReason)>,
    stores: usize,
    reloads: usize,
}

/// What one instruction or bundle does with a register.
struct Access {
    operands: SmallVec<[(InstId, usize); 4]>,
    reads: bool,
    writes: bool,
    /// Whether what it reads and what it writes must be in the same register.
    is_tied: bool,
}

impl Access {
    fn of(function: &Function, head: InstId, vreg: VReg) -> Self {
        let mut access = Self { operands: SmallVec::new(), reads: false, writes: false, is_tied: false };
        for id in function.bundle(head) {
            for (index, operand) in function[id].indexed_regs().filter(|(_, operand)| operand.is(vreg)) {
                access.operands.push((id, index));
                access.reads |= operand.reads();
                access.writes |= operand.is_def();
                access.is_tied |= if operand.is_def() { operand.reads() } else { operand.tied.is_some() };
            }
        }
        access
    }
}

/// The instructions that name `vreg`, in LLVM's order, with each bundle once.
fn bundles_of(function: &Function, vreg: VReg) -> SmallVec<[InstId; 8]> {
    heads_of(function, function.users_in_order(vreg))
}

/// Puts each bundle once in place of its members.
fn heads_of(function: &Function, mut heads: SmallVec<[InstId; 8]>) -> SmallVec<[InstId; 8]> {
    let mut seen = FxHashSet::default();
    heads.retain(|id| {
        let is_bundled = function.is_bundled(*id);
        *id = function.bundle_head(*id);
        !is_bundled || seen.insert(*id)
    });
    heads
}

impl Allocator<'_, '_> {
    /// `candidates` are those of `vreg`, if a recomputed value is to prefer a free register to a memory operand.
    pub fn spill(&mut self, vreg: VReg, candidates: Option<&Candidates>, new: &mut Vec<VReg>) -> Progress {
        let (earlier, origin) = (self.code.function().vregs().len(), self.allocation.origin(vreg));
        let first_def = self.first_def(vreg);
        let (inner_copies, dead, reports) = Default::default();
        let mut spiller = Spiller {
            allocator: self,
            candidates,
            vreg,
            origin,
            spilled: vec![vreg],
            inner_copies,
            dead,
            reports,
            stores: 0,
            reloads: 0,
        };
        spiller.add_snippets();
        let mut removed = spiller.rematerialize_reads();
        let mut slot = None;
        if !spiller.spilled.is_empty() {
            let given = spiller.slot()?;
            removed.extend(spiller.spill_to(given)?);
            slot = Some(given);
        }
        let Spiller { reports, stores, reloads, .. } = spiller;
        new.extend(self.finish_pieces(earlier));

        for (id, reason) in reports {
            self.context.decide(id, || reason)?;
        }
        if let Some(slot) = slot {
            self.context.decide(first_def, || AllocationReason::Spilled { vreg, slot, stores, reloads })?;
        }
        self.report_removed(removed)
    }

    /// Inserts the store of `vreg` to `slot`, or the load from there, and returns its instructions.
    fn insert_spill_code(
        &mut self,
        position: Position,
        vreg: VReg,
        slot: StackRef,
        stores: bool,
    ) -> Result<Vec<InstId>, Halt> {
        let machine = self.machine;
        if machine.spill_recipe(self.code.function().class(vreg)).is_none() {
            return Err(self.cannot_spill(vreg));
        }
        let earlier = self.code.function().vregs().len();
        let insts = self.code.declare(|function| {
            if stores {
                machine.store_to_slot(function, vreg, false, slot)
            } else {
                machine.load_from_slot(function, vreg, slot)
            }
        });
        let ids = insts.into_iter().map(|inst| self.code.insert(position, inst)).collect();
        // The code may have registers of its own.
        self.pieces_since(earlier).into_iter().for_each(|temporary| self.code.recompute(temporary));
        Ok(ids)
    }

    fn cannot_spill(&self, vreg: VReg) -> Halt {
        let function = self.code.function();
        let (name, class) = (function.reg_text(vreg), function.kind_text(vreg));
        Halt::failed(
            function.users(vreg).min(),
            format!("{name} has to be spilled, and class {class} has no spill code"),
        )
    }
}

impl Spiller<'_, '_, '_> {
    fn slot(&mut self) -> Result<StackRef, Halt> {
        let allocator = &mut *self.allocator;
        if let Some(slot) = allocator.allocation.spill_slots[self.origin] {
            return Ok(slot);
        }
        let recipe = |vreg| allocator.machine.spill_recipe(allocator.code.function().class(vreg));
        let recipe = recipe(self.origin).or(recipe(self.vreg)).ok_or_else(|| allocator.cannot_spill(self.vreg))?;
        let slot = allocator.code.declare(|function| allocator.machine.add_spill_slot(function, recipe));
        allocator.allocation.spill_slots[self.origin] = Some(slot);
        Ok(slot)
    }

    /// Returns the code that has become dead and gone.
    fn spill_to(&mut self, slot: StackRef) -> Result<Vec<(InstId, lanescope_mir::Reg)>, Halt> {
        for &vreg in &self.spilled {
            let range = &self.allocator.code[vreg].main;
            self.allocator.allocation.slot_ranges.add(slot, &range.segments);
            self.allocator.debug_values.note_spill(self.origin, range, slot);
        }
        for vreg in self.spilled.clone() {
            for head in bundles_of(self.allocator.code.function(), vreg) {
                if !self.inner_copies.contains(&head) {
                    self.spill_at(head, vreg, slot)?;
                }
            }
        }
        let removed = self.allocator.remove_dead(std::mem::take(&mut self.dead), &self.spilled);
        for &vreg in &self.spilled {
            for id in self.allocator.code.function().users_in_order(vreg) {
                self.allocator.code.remove(id);
            }
            self.allocator.will_forget(vreg);
            self.allocator.code.forget(vreg);
        }
        Ok(removed)
    }

    fn spill_at(&mut self, head: InstId, vreg: VReg, slot: StackRef) -> Progress {
        if self.moves_to_or_from(head, vreg, slot) {
            self.allocator.code.remove(head);
            return Ok(());
        }
        let access = Access::of(self.allocator.code.function(), head, vreg);
        if self.serve_sibling_copy(head, vreg, &access, slot)? || self.fold_slot(&access, slot) {
            return Ok(());
        }

        let allocator = &mut *self.allocator;
        let piece = allocator.new_piece(vreg, self.vreg);
        if access.reads {
            allocator.insert_spill_code(allocator.code.function().before(head), piece, slot, false)?;
            self.reloads += 1;
        }
        access.operands.iter().for_each(|&(id, index)| allocator.code.rename_operand(id, index, piece));
        let (inst, after) = (&allocator.code[head], allocator.code.function().after(head));
        let is_needed = |&(id, index): &(InstId, usize)| {
            allocator.code[id].reg(index).is_def() && !allocator.code[id].reg(index).is_dead()
        };
        if access.operands.iter().any(is_needed) {
            if inst.is_implicit_def() && inst.reg(0).sub.is_whole() {
                // Whatever the slot holds will do for an undefined value.
                let kill = Inst::new(&allocator.machine.target, Opcode::KILL, [RegOperand::read(piece).into()])
                    .located_at(inst);
                allocator.code.insert(after, kill);
            } else {
                let code = allocator.insert_spill_code(after, piece, slot, true)?;
                allocator.stores.add(&allocator.code, &code, self.origin, slot);
                self.stores += 1;
            }
        }
        allocator.code.recompute(piece);
        Ok(())
    }

    /// Whether `id` is a plain load of `vreg` from `slot`, or a store to there.
    fn moves_to_or_from(&self, id: InstId, vreg: VReg, slot: StackRef) -> bool {
        let (machine, inst) = (self.allocator.machine, &self.allocator.code[id]);
        machine.slot_load(inst).or_else(|| machine.slot_store(inst)) == Some((vreg.into(), slot))
    }
}
