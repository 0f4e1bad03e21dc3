//! The loads and stores by which values get from block to block, and out of each other's way.

use lanescope_machine::Bug;
use lanescope_mir::{BlockId, Function, InstId, Position, Reg, RegFlags, StackRef, VReg};
use lanescope_pass::{Halt, Progress};
use lanescope_target::{LaneMask, Opcode, PhysReg};

use super::Fast;
use super::instruction::Site;
use super::reason::{FastChoice, ReloadCause};
use super::register_file::Value;

/// A value that a branch writes. It can only be stored once the branch has been taken.
pub(super) struct LateStore {
    pub branch: InstId,
    pub vreg: VReg,
    pub reg: PhysReg,
}

impl Fast<'_, '_> {
    pub(super) fn reload(&mut self, position: Position, vreg: VReg, reg: PhysReg, because: ReloadCause) -> Progress {
        let (load, slot) = self.access_slot(position, vreg, reg, None)?;
        self.note(load, FastChoice::Reloaded { vreg, reg, slot, because });
        Ok(())
    }

    pub(super) fn store_result(&mut self, site: &Site, vreg: VReg, reg: PhysReg, value: Value) -> Progress {
        let ends_block = self.function.bundle(site.id).any(|id| self.function[id].is_terminator())
            && !self.machine.replays(Bug::StoreAfterTerminator);
        if ends_block || site.inst.opcode() == Opcode::INLINEASM_BR {
            self.late_stores.push(LateStore { branch: site.last, vreg, reg });
        }
        if ends_block {
            return Ok(());
        }
        let (store, slot) = self.access_slot(self.function.after(site.last), vreg, reg, Some(!value.is_read))?;
        self.describe_stored(site, store, vreg, slot, value.is_live_out);
        self.note(store, FastChoice::Stored { vreg, reg, slot, crosses_blocks: value.is_live_out });
        Ok(())
    }

    /// Control may leave the block here, so what a def below has stored must be stored by a def above too.
    pub(super) fn store_again_above(&mut self) {
        for vreg in self.survey.stored_for_later_blocks.drain(..) {
            self.file.value_mut(vreg).is_live_out = true;
        }
    }

    /// Inserts a load, or a store that does or does not kill `reg`. Returns its last instruction.
    fn access_slot(
        &mut self,
        position: Position,
        vreg: VReg,
        reg: PhysReg,
        store_kills: Option<bool>,
    ) -> Result<(InstId, StackRef), Halt> {
        // A target's own recipes need a second register, which this allocator could not find any more.
        let recipe =
            self.machine.target.spill_recipe(self.function.class(vreg), self.machine.can_realign_stack).ok_or_else(
                || {
                    let (name, class) = (self.function.reg_text(vreg), self.function.kind_text(vreg));
                    let message = format!(
                        "{name} has to go through the stack, and this target's pack has no way to spill class {class}"
                    );
                    Halt::failed(self.function.users(vreg).min().or(position.next), message)
                },
            )?;
        let slot = *self.allocation.spill_slots[vreg]
            .get_or_insert_with(|| self.machine.add_spill_slot(self.function, recipe));
        let class = self.function.class(vreg);
        let code = match store_kills {
            Some(kills) => self.machine.store_to_slot(self.function, vreg, kills, slot),
            None => self.machine.load_from_slot(self.function, vreg, slot),
        };
        self.function.set_class(vreg, class);
        let mut last = None;
        for mut inst in code {
            inst.set_flags(RegFlags::KILL, store_kills == Some(true), |operand| operand.is(vreg) && operand.is_use());
            self.machine.assign_in_spill_code(&mut inst, vreg.into(), reg);
            last = Some(self.function.insert(position, inst));
        }
        Ok((last.expect("a recipe has an instruction"), slot))
    }

    /// Loads what is still in registers when the walk reaches the top of the block.
    pub(super) fn reload_at_start(&mut self, block: BlockId) -> Progress {
        self.survey.stored_for_later_blocks.clear();
        let places = self.file.residents().into_iter().map(|(vreg, reg)| (self.start_for(block, reg), vreg, reg));
        for (position, vreg, reg) in places.collect::<Vec<_>>() {
            self.reload(position, vreg, reg, ReloadCause::BlockStarts)?;
            self.report()?;
        }
        Ok(())
    }

    /// After the block's prologue, unless that already needs the register.
    fn start_for(&self, block: BlockId, reg: PhysReg) -> Position {
        let function = &*self.function;
        let leads = |id: InstId| {
            function[id].is_label() || self.machine.hooks.is_block_prologue(function, &function[id], Reg::None)
        };
        let start = Position { block, next: function.insts(block).find(|&id| !leads(id)) };
        let names_it = |id: InstId| {
            function[id]
                .regs()
                .filter_map(|operand| operand.reg.phys())
                .any(|other| function.target.overlap(other, reg))
        };
        let is_needed_early = function.insts(block).take_while(|&id| Some(id) != start.next).any(names_it);
        if is_needed_early { Position { block, next: function.first_inst(block) } } else { start }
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
            let (store, slot) =
                self.access_slot(self.function.after_phis_and_labels(landing), vreg, reg, Some(false))?;
            self.context.decide(store, || FastChoice::Stored { vreg, reg, slot, crosses_blocks: true })?;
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
