//! The numbers that `llc` would print for a function.
//!
//! Its reader forgets the numbers in the text, and counts everything in the order in which it meets it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Function, Inst, Operand, Setting, StackRef};

impl Function {
    /// Renumbers registers, blocks, stack objects and jump tables. Call it before any pass runs, so that
    /// what the passes add is numbered as in `llc` too.
    pub fn number_as_llc(&mut self) {
        self.renumber_vregs();
        self.renumber_blocks();
        let objects = self.renumber_stack_objects();
        let tables: FxHashMap<_, _> = self
            .jump_tables
            .iter_mut()
            .zip(0..)
            .map(|(table, id)| (std::mem::replace(&mut table.id, id), id))
            .collect();
        let renumber = |inst: &mut Inst| {
            inst.map_stack_objects(|object| objects.get(&object).copied().unwrap_or(object));
            for operand in &mut inst.operands {
                if let Operand::JumpTable(id) = operand.plain() {
                    operand.set_plain(Operand::JumpTable(tables[id]));
                }
            }
        };
        for id in self.all_insts().collect::<Vec<_>>() {
            let mut inst = self[id].clone();
            renumber(&mut inst);
            if inst != self[id] {
                self.edit(id, |old| *old = inst);
            }
        }
    }

    /// Gives the new name for each old one.
    fn renumber_stack_objects(&mut self) -> FxHashMap<StackRef, StackRef> {
        // Fixed objects get falling frame indices, and are printed from the lowest up.
        let fixed = self.frame.in_order(true).into_iter().rev().zip(0..);
        let order: Vec<_> = fixed.chain(self.frame.in_order(false).into_iter().zip(0..)).collect();
        let removed: Vec<_> = order.iter().map(|&(old, _)| self.frame.remove(old)).collect();
        let mut names = FxHashMap::default();
        for ((old, id), object) in order.into_iter().zip(removed) {
            let new = StackRef { id, ..old };
            self.frame.insert(new, object);
            names.insert(old, new);
        }
        let info = &mut self.frame.info;
        for object in info.stack_protector.iter_mut().chain(&mut info.function_context) {
            *object = names[object];
        }
        for (_, setting) in Arc::make_mut(&mut self.target_info.0) {
            if let Setting::Stack(object) = setting {
                *object = names[object];
            }
        }
        names
    }
}
