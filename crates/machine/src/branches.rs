//! How a block ends, in terms that let a pass change it.

use lanescope_mir::{BlockId, Function, Inst, InstId, Operand, Position, RegFlags};
use lanescope_target::OpcodeFlags;
use rustc_hash::FxHashSet;

use crate::{Machine, Named};

/// Conditional branches to one block, then perhaps a jump. With no jump, the block falls into the next.
#[derive(Clone, Debug, Default)]
pub struct BlockExit {
    /// More than one where a condition takes several tests, like X86's "unequal or unordered".
    pub tests: Vec<InstId>,
    pub taken: Option<BlockId>,
    pub jump: Option<(InstId, BlockId)>,
}

impl BlockExit {
    /// Where its branches lead, the jump first.
    pub fn destinations(&self) -> impl Iterator<Item = BlockId> + use<> {
        self.jump.map(|(_, to)| to).into_iter().chain(self.taken)
    }
}

/// One end of the code that passes arguments to a call, as marked until prologue insertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallFrameEdge {
    Opens,
    Closes,
}

fn destination(branch: &Inst) -> Option<BlockId> {
    let mut blocks = branch.operands.iter().filter_map(Operand::block);
    let (only, None) = (blocks.next(), blocks.next()) else { return None };
    only
}

fn aimed_at(mut branch: Inst, block: BlockId) -> Inst {
    branch.operands.iter_mut().filter(|operand| operand.block().is_some()).for_each(|operand| operand.set_block(block));
    branch
}

impl Machine {
    /// Nothing if the block returns, or ends in a way that cannot be rewritten.
    pub fn block_exit(&self, function: &Function, block: BlockId) -> Option<BlockExit> {
        let is_plain = |test: &InstId| self.hooks.is_plain_branch(&self.target, &function[*test]);
        self.block_exit_with_loop_ends(function, block).filter(|exit| exit.tests.iter().all(is_plain))
    }

    /// Like [`Machine::block_exit`], but a test may be the end of a hardware loop, which cannot be reversed or dropped.
    pub fn block_exit_with_loop_ends(&self, function: &Function, block: BlockId) -> Option<BlockExit> {
        self.hooks.jump(&self.target, block)?;
        if self.hooks.keeps_branches(function, block) {
            return None;
        }
        let mut exit = BlockExit::default();
        for id in function.terminators(block).skip_while(|&id| self.hooks.is_pinned_move(&self.target, &function[id])) {
            let inst = &function[id];
            let is_direct =
                inst.has(OpcodeFlags::BRANCH) && !inst.has(OpcodeFlags::INDIRECT_BRANCH | OpcodeFlags::RETURN);
            let is_known =
                || self.hooks.is_plain_branch(&self.target, inst) || self.hooks.ends_hardware_loop(&self.target, inst);
            if !is_direct || !is_known() || function.is_bundled(id) || exit.jump.is_some() {
                return None;
            }
            let to = destination(inst)?;
            if inst.has(OpcodeFlags::BARRIER) {
                exit.jump = Some((id, to));
            } else if *exit.taken.get_or_insert(to) == to {
                exit.tests.push(id);
            } else {
                return None;
            }
        }
        Some(exit)
    }

    /// Rewrites the branches of `block` to suit the block that now follows it. `fell_into` is where control went,
    /// or is now to go, when no branch is taken.
    pub fn fit_branches_to_layout(&self, function: &mut Function, block: BlockId, fell_into: Option<BlockId>) {
        let Some(exit) = self.block_exit_with_loop_ends(function, block) else { return };
        let falls = |to: &BlockId| function[block].has_successor(*to) && !function[*to].is_landing_pad();
        let Some(mut otherwise) = exit.jump.map(|(_, to)| to).or(fell_into.filter(falls)) else { return };
        let next = function.block_after(block);

        if exit.taken == Some(otherwise) {
            exit.tests.iter().for_each(|&test| function.remove(test));
        } else if let (&[test], Some(taken)) = (&*exit.tests, exit.taken.filter(|&taken| Some(taken) == next))
            && let Some(reversed) = self.hooks.reversed(&self.target, &function[test])
        {
            function.rebuild(test, aimed_at(reversed, otherwise));
            otherwise = taken;
        }
        // llc builds anew the branches that it changes, and so forgets which of their results are dead.
        if exit.taken == next || exit.jump.is_some() == (Some(otherwise) == next) {
            for &test in &exit.tests {
                if function.contains(test) {
                    function.edit(test, |inst| inst.set_flags(RegFlags::DEAD, false, |_| true));
                }
            }
        }
        match exit.jump {
            Some((jump, _)) if Some(otherwise) == next => {
                function.remove(jump);
                self.aim_loop_start(function, block);
            }
            None if Some(otherwise) != next => self.append_jump(function, block, otherwise),
            _ => {}
        }
    }

    /// If `block` closes a hardware loop, makes the loop's start name the block that the end does. `llc` does so only when
    /// it writes the end anew, so the two can differ between passes.
    fn aim_loop_start(&self, function: &mut Function, block: BlockId) -> Option<()> {
        let end = function.terminators(block).find(|&id| self.hooks.ends_hardware_loop(&self.target, &function[id]))?;
        let top = destination(&function[end])?;
        let starts = |&id: &InstId| self.hooks.starts_hardware_loop(&self.target, &function[id], &function[end]);
        let (mut open, mut seen) = (function[top].predecessors().to_vec(), FxHashSet::from_iter([top]));
        let start = loop {
            let earlier = open.pop()?;
            if seen.insert(earlier) {
                match function.insts(earlier).rfind(starts) {
                    Some(start) => break start,
                    None => open.extend(function[earlier].predecessors()),
                }
            }
        };
        function.edit(start, |inst| *inst = aimed_at(inst.clone(), top));
        Some(())
    }

    /// The tests of `exit` as `llc` would write them afresh.
    pub fn same_tests(&self, function: &Function, exit: &BlockExit) -> Vec<Inst> {
        exit.tests.iter().map(|&test| self.afresh(function[test].clone())).collect()
    }

    /// Tests that branch to `to` when those of `exit` do not branch.
    pub fn opposite_tests(&self, function: &Function, exit: &BlockExit, to: BlockId) -> Option<Vec<Inst>> {
        let &[test] = &*exit.tests else { return None };
        Some(vec![self.afresh(aimed_at(self.hooks.reversed(&self.target, &function[test])?, to))])
    }

    /// Replaces the branches of `exit` by as many `tests`, or none, and perhaps a jump. Branches keep their ids, and
    /// the edges are the caller's business.
    pub fn rewrite_exit(
        &self,
        function: &mut Function,
        block: BlockId,
        exit: &BlockExit,
        tests: Vec<Inst>,
        jump: Option<BlockId>,
    ) {
        match (exit.jump, jump) {
            (Some((id, _)), Some(to)) => function.edit(id, |inst| *inst = self.afresh(aimed_at(inst.clone(), to))),
            (Some((id, _)), None) => function.remove(id),
            (None, Some(to)) => self.append_jump(function, block, to),
            (None, None) => {}
        }
        let mut tests = tests.into_iter();
        for &id in &exit.tests {
            match tests.next() {
                Some(test) => function.rebuild(id, test),
                None => function.remove(id),
            }
        }
    }

    /// `branch` without the implicit operands and flags that it has picked up since it was made.
    fn afresh(&self, mut branch: Inst) -> Inst {
        let info = self.target.opcode(branch.opcode());
        let is_described =
            |reg| info.implicit_defs.iter().chain(&info.implicit_uses).any(|&own| self.target.overlap(own, reg));
        branch.operands.retain(|operand| {
            operand.reg().is_none_or(|operand| !operand.is_implicit() || operand.reg.phys().is_some_and(is_described))
        });
        branch.set_flags(RegFlags::KILL | RegFlags::DEAD, false, |operand| operand.is_implicit());
        branch.set_flags(self.hooks.flags_lost_by_branches(), false, |_| true);
        branch
    }

    pub fn call_frame_edge(&self, inst: &Inst) -> Option<CallFrameEdge> {
        let name = self.target.name_of(inst);
        let [opens, closes] = self.hooks.call_frame_pseudos().map(|pseudo| name.contains(pseudo));
        opens.then_some(CallFrameEdge::Opens).or(closes.then_some(CallFrameEdge::Closes))
    }

    pub fn append_jump(&self, function: &mut Function, block: BlockId, to: BlockId) {
        let mut jump = self.hooks.jump(&self.target, to).expect("only a target with a jump has its branches rewritten");
        if let Some(branch) = function.terminators(block).next() {
            jump = jump.located_at(&function[branch]);
        }
        function.insert(Position::end_of(block), jump);
    }
}
