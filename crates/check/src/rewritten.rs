//! A function in simpler instructions, with the way back to those that it was given in.
//!
//! A conditional tail call always becomes the branch and the tail call that it was made from. In *normalized* code,
//! each instruction is also replaced by its target's normal form of it.

use std::borrow::Cow;

use lanescope_machine::{Machine, Named};
use lanescope_mir::{BlockId, Function, InstId, Position};
use lanescope_target::LaneMask;
use rustc_hash::FxHashMap;

pub struct Rewritten<'a> {
    pub function: Cow<'a, Function>,
    pub given: &'a Function,
    /// For each new instruction, the given one that it is a part of. The last part keeps the id.
    wholes: FxHashMap<InstId, InstId>,
}

impl<'a> Rewritten<'a> {
    pub fn new(given: &'a Function, machine: &Machine, normalizes: bool) -> Self {
        let mut rewritten = Self { function: Cow::Borrowed(given), given, wholes: FxHashMap::default() };
        for id in given.blocks().iter().flat_map(|&block| given.terminators(block)) {
            rewritten.separate_exit(id, machine);
        }
        if normalizes {
            for id in given.all_insts().filter(|&id| !given.is_bundled(id) && !given[id].opcode().is_opaque()) {
                rewritten.normalize(id, machine);
            }
        }
        rewritten
    }

    /// The given instruction that `id` is, or is a part of.
    pub fn whole(&self, id: InstId) -> InstId {
        self.wholes.get(&id).copied().unwrap_or(id)
    }

    pub fn is_given(&self, block: BlockId) -> bool {
        (block.as_u32() as usize) < self.given.block_capacity()
    }

    pub fn mention(&self, id: InstId) -> String {
        mention(self.given, self.whole(id))
    }

    fn separate_exit(&mut self, id: InstId, machine: &Machine) {
        let own = self.given.block_of(id);
        let Some((mut branch, exit)) = machine.hooks.conditional_exit(&machine.target, &self.given[id], own) else {
            return;
        };
        let function = self.function.to_mut();
        let block = function.add_block_after(function.blocks()[function.blocks().len() - 1]);
        function[block].number = self.given[own].number;
        function[block].live_ins = exit.uses().filter_map(|source| Some((source.reg.phys()?, LaneMask::ALL))).collect();
        for operand in branch.operands.iter_mut().filter(|operand| operand.block().is_some()) {
            operand.set_block(block);
        }
        self.wholes.insert(function.insert_before(id, branch), id);
        function.edit(id, |inst| *inst = exit);
        function.move_to(id, Position::end_of(block));
        function.add_edge(own, block, None);
    }

    fn normalize(&mut self, id: InstId, machine: &Machine) {
        let inst = self.function[id].clone();
        let mut temporary = |class: &str| self.function.to_mut().new_vreg(machine.target.class_named(class)).into();
        let Some(mut parts) = machine.hooks.normal_form(&machine.target, &inst, &mut temporary) else { return };
        let (function, last) = (self.function.to_mut(), parts.pop().expect("a normal form has an instruction"));
        for part in parts {
            self.wholes.insert(function.insert_before(id, part), id);
        }
        function.edit(id, |inst| *inst = last);
    }
}

/// Such as "the LDRXui in bb.2".
pub fn mention(function: &Function, id: InstId) -> String {
    format!("the {} in bb.{}", function.opcode_name(id), function[function.block_of(id)].number)
}
