//! The loads and stores by which values get from block to block, and out of each other's way.

use lanescope_mir::{BlockId, Function, InstId, Position, RegFlags, StackRef, VReg};
use lanescope_pass::{Halt, Progress};
use lanescope_target::{LaneMask, PhysReg};

use super::reason::{FastChoice, ReloadCause};
use super::{Fast, substitute};

/// A value that a branch writes. It can only be stored once the branch has been taken.
pub(super) struct LateStore {
    pub branch: InstId,
    pub vreg: VReg,
    pub reg: PhysReg,
}

impl Fast<'_, '_> {
    /// Returns the decision, with the load that it is about.
    pub(super) fn reload(
        &mut self,
        position: Position,
        vreg: VReg,
        reg: PhysReg,
        because: ReloadCause,
    ) -> Result<(InstId, FastChoice), Halt> {
        self.awaits_store.insert(vreg);
        let (load, slot) = self.access_slot(position, vreg, reg, None)?;
        Ok((load, FastChoice::Reloaded { vreg, reg, slot, because }))
    }

    pub(super) fn store(
        &mut self,
        position: Position,
        vreg: VReg,
        reg: PhysReg,
        kills: bool,
    ) -> Result<(InstId, FastChoice), Halt> {
        let (store, slot) = self.access_slot(position, vreg, reg, Some(kills))?;
        Ok((store, FastChoice::Stored { vreg, reg, slot, crosses_blocks: self.survey.crosses_blocks.contains(vreg) }))
    }

    /// Inserts a load, or a store that does or does not kill `reg`.
    fn access_slot(
        &mut self,
        position: Position,
        vreg: VReg,
        reg: PhysReg,
        store_kills: Option<bool>,
    ) -> Result<(InstId, StackRef), Halt> {
        let recipe = self.machine.spill_recipe(self.function.class(vreg)).ok_or_else(|| {
            let (name, class) = (self.function.reg_text(vreg), self.function.kind_text(vreg));
            let message =
                format!("{name} has to go through the stack, and this target's pack has no way to spill class {class}");
            Halt::failed(self.function.users(vreg).min().or(position.next), message)
        })?;
        let slot = *self.allocation.spill_slots[vreg].get_or_insert_with(|| self.function.frame.add_spill_slot(recipe));
        let mut code = self.machine.spill_code(self.function, vreg, slot, store_kills.is_some());
        if let Some(last) = code.last_mut().filter(|_| store_kills == Some(true)) {
            last.set_flags(RegFlags::KILL, true, |operand| operand.is(vreg) && operand.is_use());
        }
        let inserted = code.into_iter().map(|mut inst| {
            substitute(&self.machine.target, &mut inst, vreg, reg);
            self.function.insert(position, inst)
        });
        Ok((inserted.collect::<Vec<_>>()[0], slot))
    }

    /// Loads what is still in registers when the walk reaches the top of the block.
    pub(super) fn reload_at_start(&mut self, block: BlockId) -> Progress {
        for (vreg, reg) in self.file.residents().collect::<Vec<_>>() {
            let (load, choice) = self.reload(self.start_for(block, vreg, reg), vreg, reg, ReloadCause::BlockStarts)?;
            self.context.decide(load, || choice)?;
        }
        Ok(())
    }

    /// After the block's prologue, unless that already needs the register.
    fn start_for(&self, block: BlockId, vreg: VReg, reg: PhysReg) -> Position {
        let (function, start) = (&*self.function, self.machine.block_start(self.function, block, vreg.into()));
        let names_it = |&id: &InstId| {
            function[id]
                .regs()
                .filter_map(|operand| operand.reg.phys())
                .any(|other| function.target.overlap(other, reg))
        };
        function
            .insts(block)
            .take_while(|&id| Some(id) != start.next)
            .find(names_it)
            .map_or(start, |id| function.before(id))
    }

    /// To be called when every block is done, so that the store comes before whatever else the successor starts with.
    pub(super) fn store_on_edges(&mut self, LateStore { branch, vreg, reg }: LateStore) -> Progress {
        let (function, block) = (&*self.function, self.function.block_of(branch));
        let names = |id: InstId, to| function[id].operands.iter().any(|operand| operand.block() == Some(to));
        let follows = |&to: &BlockId| match function[branch].is_terminator() {
            true => {
                !function[to].is_landing_pad()
                    && (names(branch, to) || !function.preceding(branch).any(|id| names(id, to)))
            }
            false => names(branch, to),
        };
        for successor in function[block].successors().filter(follows).collect::<Vec<_>>() {
            let landing = self.block_on_edge(block, successor).ok_or_else(|| {
                let (name, opcode) = (self.function.reg_text(vreg), self.function.opcode_name(branch));
                let edge = format!("the edge to bb.{}", self.function[successor].number);
                Halt::failed(
                    Some(branch),
                    format!("{opcode} writes {name}, which must be stored on {edge}, and that cannot be split"),
                )
            })?;
            self.function[landing].live_ins.push((reg, LaneMask::ALL));
            let (store, choice) = self.store(self.function.after_phis_and_labels(landing), vreg, reg, false)?;
            self.context.decide(store, || choice)?;
        }
        Ok(())
    }

    /// A block that runs exactly when the edge is taken: its destination, or a new one.
    fn block_on_edge(&mut self, from: BlockId, to: BlockId) -> Option<BlockId> {
        let function: &mut Function = self.function;
        if function[to].predecessors() == [from] && function.blocks()[0] != to {
            return Some(to);
        }
        let names_it = |id: InstId| function[id].operands.iter().any(|operand| operand.block() == Some(to));
        let is_in_table = function.jump_tables.iter().any(|table| table.blocks.contains(&to));
        let falls_through = function.block_after(from) == Some(to);
        if is_in_table
            || function[to].is_asm_goto_target()
            || !(falls_through || function.terminators(from).any(names_it))
        {
            return None;
        }
        let jump = if falls_through { None } else { Some(self.machine.hooks.jump(&function.target, to)?) };
        let between = function.add_block_after(if falls_through { from } else { *function.blocks().last()? });
        jump.map(|jump| function.insert(Position::end_of(between), jump));
        function.redirect_edge(from, to, between);
        function.add_edge(between, to, Some(1 << 31));
        function[between].live_ins = function[to].live_ins.clone();
        Some(between)
    }
}
