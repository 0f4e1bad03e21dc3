//! The numbers that `llc` would print for a function.
//!
//! Its reader forgets the numbers in the text, and counts everything in the order in which it meets it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Constant, Function, Inst, Operand, Setting, StackRef, SymbolKind};

impl Function {
    /// Renumbers registers, blocks, stack objects, jump tables and constants. Call it before any pass runs, so that
    /// what the passes add is numbered as in `llc` too.
    pub fn number_as_llc(&mut self) {
        self.renumber_vregs();
        self.renumber_blocks();
        let objects = self.renumber_stack_objects();
        let constants = self.renumber_constants();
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
                } else if let Some((id, offset)) = operand.constant_pool_entry() {
                    let text = format!("%const.{}{offset}", constants.get(&id).unwrap_or(&id));
                    operand.set_plain(Operand::symbol(SymbolKind::ConstantPool, &text));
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

    /// Gives the new id for each old one. Equal constants become one.
    fn renumber_constants(&mut self) -> FxHashMap<u32, u32> {
        let listed = std::mem::take(&mut self.constants);
        listed
            .into_iter()
            .map(|constant| (constant.id, self.add_constant(&constant.value, constant.alignment)))
            .collect()
    }

    /// The id of the entry of the constant pool that has this value, which is added if there is none.
    pub fn add_constant(&mut self, value: &str, alignment: Option<u64>) -> u32 {
        if let Some(known) = self.constants.iter_mut().find(|known| *known.value == *value) {
            known.alignment = known.alignment.max(alignment);
            return known.id;
        }
        let id = self.constants.iter().map(|known| known.id + 1).max().unwrap_or(0);
        self.constants.push(Constant { id, value: value.into(), alignment, is_target_specific: false });
        id
    }
}
