//! Turns a register operand into an access to memory. Matches `TargetInstrInfo::foldMemoryOperand`.
//!
//! The new code is returned, and is for the caller to put in the instruction's place.

mod inline_asm;
mod stack_maps;

use lanescope_mir::{Function, Inst, InstId, MemoryFlags, MemoryOperand, Reg, RegOperand, StackRef};
use lanescope_target::Opcode;

use crate::Machine;
use crate::hooks::{Fold, FoldContext};

/// What `cloneInstrSymbols` carries over to the new instruction.
const INHERITED_ANNOTATIONS: [&str; 5] =
    ["pre-instr-symbol", "post-instr-symbol", "heap-alloc-marker", "pcsections", "mmra"];

impl Machine {
    /// Whether operands of `inst` that have a subregister index may be offered for folding.
    pub fn folds_subregisters(&self, inst: &Inst) -> bool {
        self.hooks.folds_subregisters() || stack_maps::is_stack_map(inst)
    }

    /// Code that does what `id` does, with `slot` in place of the register at the positions `operands`.
    /// The classes of registers may be narrowed even where there is none.
    pub fn fold_slot(
        &self,
        function: &mut Function,
        id: InstId,
        operands: &[usize],
        slot: StackRef,
        context: &dyn FoldContext,
    ) -> Option<Vec<Inst>> {
        if function[id].is_inline_asm() {
            return inline_asm::fold(self, function, &function[id], operands, slot).map(|inst| vec![inst]);
        }
        let folded = if stack_maps::is_stack_map(&function[id]) {
            stack_maps::fold(self, function, &function[id], operands, slot).map(|inst| vec![inst])
        } else {
            self.hooks.fold_slot(function, Fold { machine: self, id, operands, context }, slot)
        };
        let Some(mut code) = folded else { return self.fold_copy(function, id, operands, slot) };
        let (old, new) = (&function[id], code.last_mut()?);
        new.memory = old.memory.iter().cloned().chain([folded_access(function, old, operands, slot)]).collect();
        let inherited = old.annotations.iter().filter(|note| INHERITED_ANNOTATIONS.contains(&note.keyword));
        new.annotations.splice(..0, inherited.cloned());
        Some(code)
    }

    /// Code that does what `id` does, and itself loads the value of `operands` as `load` does.
    /// It may add an entry to the constant pool, even where there is none.
    pub fn fold_load(
        &self,
        function: &mut Function,
        id: InstId,
        operands: &[usize],
        load: InstId,
        context: &dyn FoldContext,
    ) -> Option<Vec<Inst>> {
        let inst = &function[id];
        let mut code = match self.slot_load(&function[load]) {
            Some((_, slot)) if inst.is_inline_asm() => return self.fold_slot(function, id, operands, slot, context),
            Some((_, slot)) if stack_maps::is_stack_map(inst) => {
                vec![stack_maps::fold(self, function, inst, operands, slot)?]
            }
            _ => self.hooks.fold_load(function, Fold { machine: self, id, operands, context }, load)?,
        };
        code.last_mut()?.memory = function[id].memory.iter().chain(&function[load].memory).cloned().collect();
        Some(code)
    }

    /// A plain copy to or from the register becomes a store or a reload of its other register.
    fn fold_copy(&self, function: &mut Function, id: InstId, operands: &[usize], slot: StackRef) -> Option<Vec<Inst>> {
        let (inst, target) = (&function[id], &self.target);
        let is_copy = inst.is_copy() || self.hooks.move_form(target, inst).is_some();
        let &[position] = operands else { return None };
        if !is_copy || inst.operands.len() != 2 {
            return None;
        }
        let (folded, other) = (*inst.reg_at(position)?, *inst.reg_at(1 - position)?);
        let class = function.class(folded.reg.virt()?);
        let suits_class = match other.reg {
            Reg::Phys(reg) => target.members(class).contains(reg),
            Reg::Virt(vreg) => target.is_sub_class(function.class(vreg), class),
            Reg::None => false,
        };
        if !suits_class || folded.sub.is_part() || other.sub.is_part() {
            return None;
        }
        if folded.is_use() {
            self.spill_code_as(class, function, RegOperand::write(other.reg), slot)
        } else if other.is_undef() {
            Some(vec![Inst::new(target, Opcode::KILL, [other.into()]).located_at(inst)])
        } else {
            self.spill_code_as(class, function, other, slot)
        }
    }
}

/// A store is taken to cover the slot, and a load only the parts that the operands name.
fn folded_access(function: &Function, inst: &Inst, operands: &[usize], slot: StackRef) -> MemoryOperand {
    let whole = function.frame[slot].size;
    let (mut flags, mut bytes) = (MemoryFlags::empty(), 0);
    for operand in operands.iter().map(|&position| inst.reg(position)) {
        flags |= if operand.is_def() { MemoryFlags::STORE } else { MemoryFlags::LOAD };
        let part = if operand.is_use() { stack_maps::byte_range(function, operand.sub) } else { None };
        bytes = bytes.max(part.map_or(whole, |(_, size)| size));
    }
    MemoryOperand::of_object(&function.frame, slot, flags, bytes)
}
