//! Has an instruction take a spilled register's slot, or the load that defines it, as a memory operand.

use lanescope_analysis::LiveEditor;
use lanescope_machine::hooks::FoldContext;
use lanescope_mir::{Inst, InstId, Reg, StackRef, VReg};
use lanescope_pass::Allocation;
use lanescope_target::{Opcode, PhysReg};
use smallvec::SmallVec;

use super::{Access, Spiller};
use crate::AllocationReason;

struct Surroundings<'a> {
    allocation: Option<&'a Allocation>,
    is_live: &'a dyn Fn(PhysReg, InstId) -> bool,
}

impl FoldContext for Surroundings<'_> {
    fn assignment(&self, vreg: VReg) -> Option<PhysReg> {
        self.allocation?.assigned[vreg]
    }

    fn is_live_at(&self, reg: PhysReg, id: InstId) -> bool {
        (self.is_live)(reg, id)
    }
}

/// Code for `id` that loads its `operands` as `load` does.
pub(crate) fn with_load_folded(
    code: &mut LiveEditor,
    id: InstId,
    operands: &[usize],
    load: InstId,
) -> Option<Vec<Inst>> {
    let machine = code.machine();
    code.declare_knowing_units(|function, is_live| {
        machine.fold_load(function, id, operands, load, &Surroundings { allocation: None, is_live })
    })
}

impl Spiller<'_, '_, '_> {
    pub(super) fn fold_slot(&mut self, access: &Access, slot: StackRef) -> bool {
        let Some((id, operands)) = self.foldable_operands(access) else { return false };
        let allocator = &mut *self.allocator;
        let (machine, allocation) = (allocator.machine, Some(&*allocator.allocation));
        let folded = allocator.code.declare_knowing_units(|function, is_live| {
            let is_live = &|reg: PhysReg, id| {
                allocator.considered.borrow_mut().insert(reg.index());
                is_live(reg, id)
            };
            machine.fold_slot(function, id, &operands, slot, &Surroundings { allocation, is_live })
        });
        let Some(folded) = folded else { return false };
        let is_plain_store = machine.copy_source(&allocator.code[id]).is_some() && access.operands[0].1 == 0;
        let folded = self.adopt(folded, access);
        let (allocator, id) = (&mut *self.allocator, folded[folded.len() - 1]);
        if is_plain_store {
            allocator.stores.add(&allocator.code, &folded, self.origin, slot);
        }
        self.stores += usize::from(allocator.code[id].may_store() && access.writes);
        self.reloads += usize::from(allocator.code[id].may_load() && access.reads);
        true
    }

    pub(super) fn fold_def(&mut self, access: &Access, vreg: VReg, def: InstId) -> bool {
        if access.writes {
            return false;
        }
        let Some((id, operands)) = self.foldable_operands(access) else { return false };
        let Some(folded) = with_load_folded(&mut self.allocator.code, id, &operands, def) else { return false };
        let folded = self.adopt(folded, access);
        self.reports.push((folded[0], AllocationReason::LoadFolded { vreg }));
        true
    }

    /// Puts the folded code in the place of the instruction.
    fn adopt(&mut self, mut folded: Vec<Inst>, access: &Access) -> Vec<InstId> {
        let (allocator, (id, first)) = (&mut *self.allocator, access.operands[0]);
        let original = allocator.code[id].clone();
        folded.iter_mut().for_each(|inst| drop_implicit_operands(inst, original.reg(first).reg));
        let ids = replace_by_folded(&mut allocator.code, id, folded);
        let positions: SmallVec<[usize; 4]> = access.operands.iter().map(|&(_, index)| index).collect();
        allocator
            .code
            .declare(|function| function.substitute_folded_debug_values(&original, &positions, ids[ids.len() - 1]));
        ids
    }

    /// The operands that the target is asked about: the explicit ones, less tied sources and undefined reads.
    fn foldable_operands(&self, access: &Access) -> Option<(InstId, SmallVec<[usize; 2]>)> {
        let (code, id) = (&self.allocator.code, access.operands.first()?.0);
        if code.function().is_bundled(id) {
            return None;
        }
        let (inst, machine) = (&code[id], code.machine());
        let takes_parts = machine.folds_subregisters(inst);
        let mut indices = SmallVec::new();
        for (index, operand) in access.operands.iter().map(|&(_, index)| (index, inst.reg(index))) {
            let is_tied_source = operand.is_use() && operand.tied.is_some();
            if operand.is_implicit() || (operand.is_use() && !operand.reads() && !is_tied_source) {
                continue;
            }
            if operand.sub.is_part() && !takes_parts {
                return None;
            }
            if !is_tied_source || inst.opcode() == Opcode::STATEPOINT {
                indices.push(index);
            }
        }
        (!indices.is_empty()).then_some((id, indices))
    }
}

/// The implicit operands that name the spilled register mean nothing once it is in memory.
fn drop_implicit_operands(folded: &mut Inst, spilled: Reg) {
    while let Some(index) =
        folded.operands.iter().position(|operand| operand.reg().is_some_and(|it| it.is_implicit() && it.reg == spilled))
    {
        folded.remove_operand(index);
    }
}

/// The last instruction of `folded` takes over the slot of `id`.
pub(crate) fn replace_by_folded(code: &mut LiveEditor, id: InstId, mut folded: Vec<Inst>) -> Vec<InstId> {
    let last = code.replace(id, folded.pop().expect("folded code is not empty"));
    code.declare(|function| function.move_call_notes(id, last));
    let mut ids: Vec<_> = folded.into_iter().map(|inst| code.insert(code.function().before(last), inst)).collect();
    ids.push(last);
    ids
}
