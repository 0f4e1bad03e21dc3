//! `SI_END_CF`, where the lanes that took another way run again.

use cranelift_entity::EntitySet;
use lanescope_analysis::LiveRegisters;
use lanescope_mir::{BlockId, Inst, InstId, Position, RegFlags};
use lanescope_pass::{Context, Progress};
use lanescope_target::OpcodeFlags;

use super::reason::Lowering;
use super::{Lowerer, read, write};

impl Lowerer<'_> {
    /// The lanes come back before all else in the block, since spill code put there must serve them too. If the block
    /// itself writes the mask, it ends here instead.
    pub(super) fn lower_rejoin(&mut self, id: InstId, old: &Inst) -> Lowering {
        let (mask, exec, block) = (old.reg(0).reg, self.wave.exec, self.function.block_of(id));
        let ends_block = self.function.preceding(id).any(|earlier| self.function[earlier].access(mask).writes);
        let opcode = if ends_block { "S_OR_B#_term" } else { "S_OR_B#" };
        self.replace(id, [self.build(old, opcode, [write(exec), read(exec), old.operands[0].clone()])]);
        if ends_block {
            self.split_after(id);
        } else if let Some(first) = self.function.first_inst(block).filter(|&first| first != id) {
            if self.function.preceding(id).any(|earlier| self.function[earlier].access(mask).reads) {
                self.function.edit(id, |inst| inst.reg_mut(2).flags -= RegFlags::KILL);
            }
            self.function.move_to(id, self.function.before(first));
        }
        self.rejoins.push(id);
        Lowering::Rejoin { mask, ends_block }
    }

    fn split_after(&mut self, id: InstId) {
        let function = &mut *self.function;
        let (block, rest) = (function.block_of(id), function.following(id).collect::<Vec<_>>());
        if rest.is_empty() {
            return;
        }
        let sequel = function.add_block_after(block);
        rest.into_iter().for_each(|moved| function.move_to(moved, Position::end_of(sequel)));
        for edge in function[block].edges().to_vec() {
            function.remove_edge(block, edge.block);
            function.add_edge(sequel, edge.block, edge.probability);
        }
        function.add_edge(block, sequel, None);
        function[sequel].live_ins = LiveRegisters::live_ins(function, self.machine, sequel);
    }

    /// An inner rejoin is needless if nothing depends on `$exec` before an outer one restores all of the mask.
    pub(super) fn drop_inner_rejoins(&mut self, context: &mut Context) -> Progress {
        let mut is_rejoin = EntitySet::new();
        is_rejoin.extend(self.rejoins.iter().copied());
        for id in std::mem::take(&mut self.rejoins).into_iter().rev() {
            let outer = self.next_reader_of_exec(id).filter(|&next| is_rejoin.contains(next));
            let outer_mask = outer.and_then(|outer| self.function[outer].reg(2).reg.virt());
            if !outer_mask.is_some_and(|mask| self.whole_masks.contains(mask)) {
                continue;
            }
            let (block, mask) = (self.function.block_of(id), self.function[id].reg(2).reg);
            self.function.remove(id);
            self.bypass_if_empty(block);
            context.decide(id, || Lowering::RejoinDropped { mask })?;
        }
        Ok(())
    }

    /// Follows the code after `id` for as long as it does not branch.
    fn next_reader_of_exec(&self, id: InstId) -> Option<InstId> {
        let function = &*self.function;
        let (mut block, mut next) = (function.block_of(id), function.next(id));
        for _ in function.blocks() {
            let mut rest = std::iter::successors(next, |&id| function.next(id));
            if let Some(reader) = rest.find(|&id| super::super::may_read_exec(function, &function[id])) {
                return Some(reader);
            }
            let &[edge] = function[block].edges() else { return None };
            (block, next) = (edge.block, function.first_inst(edge.block));
        }
        None
    }

    fn bypass_if_empty(&mut self, block: BlockId) {
        let function = &mut *self.function;
        let is_idle = |id: InstId| function[id].is_debug() || function[id].has(OpcodeFlags::BARRIER);
        let &[edge] = function[block].edges() else { return };
        let Some(&previous) = function.block_position(block).checked_sub(1).map(|at| &function.blocks()[at]) else {
            return;
        };
        if !function.insts(block).all(is_idle) {
            return;
        }
        let jumps = function.last_inst(previous).is_some_and(|last| function[last].has(OpcodeFlags::BARRIER));
        let falls_in = !jumps && function[previous].has_successor(block);
        for from in function[block].predecessors().to_vec() {
            function.redirect_edge(from, block, edge.block);
        }
        function.remove_block(block);
        if falls_in && function.block_after(previous) != Some(edge.block) {
            self.machine.append_jump(function, previous, edge.block);
        }
    }
}
