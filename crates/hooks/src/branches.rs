//! How a block ends, in terms that let a pass change it.

use lanescope_mir::{BlockId, Function, Inst, InstId, Operand, Position};
use lanescope_target::OpcodeFlags;

use crate::Machine;

/// Conditional branches to one block, then perhaps a jump. With no jump, the block falls into the next.
#[derive(Clone, Debug, Default)]
pub struct BlockExit {
    /// More than one where a condition takes several tests, like X86's "unequal or unordered".
    pub tests: Vec<InstId>,
    pub taken: Option<BlockId>,
    pub jump: Option<(InstId, BlockId)>,
}

fn destination(branch: &Inst) -> Option<BlockId> {
    let mut blocks = branch.operands.iter().filter_map(Operand::block);
    blocks.next().filter(|_| blocks.next().is_none())
}

fn aimed_at(mut branch: Inst, block: BlockId) -> Inst {
    branch.operands.iter_mut().filter(|operand| operand.block().is_some()).for_each(|operand| operand.set_block(block));
    branch
}

impl Machine {
    /// Nothing if the block returns, or ends in a way that cannot be rewritten.
    pub fn block_exit(&self, function: &Function, block: BlockId) -> Option<BlockExit> {
        self.hooks.jump(&self.target, block)?;
        let mut exit = BlockExit::default();
        for id in function.terminators(block).skip_while(|&id| self.hooks.is_pinned_move(&self.target, &function[id])) {
            let inst = &function[id];
            let is_direct =
                inst.has(OpcodeFlags::BRANCH) && !inst.has(OpcodeFlags::INDIRECT_BRANCH | OpcodeFlags::RETURN);
            if !is_direct
                || !self.hooks.is_plain_branch(&self.target, inst)
                || function.is_bundled(id)
                || exit.jump.is_some()
            {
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
        let Some(exit) = self.block_exit(function, block) else { return };
        let falls = |to: &BlockId| function[block].has_successor(*to) && !function[*to].is_landing_pad();
        let Some(mut otherwise) = exit.jump.map(|(_, to)| to).or(fell_into.filter(falls)) else { return };
        let next = function.block_after(block);

        if exit.taken == Some(otherwise) {
            exit.tests.iter().for_each(|&test| function.remove(test));
        } else if let (&[test], Some(taken)) = (&*exit.tests, exit.taken.filter(|&taken| Some(taken) == next))
            && let Some(reversed) = self.hooks.reversed(&self.target, &function[test])
        {
            function.edit(test, |inst| *inst = aimed_at(reversed, otherwise));
            otherwise = taken;
        }
        match exit.jump {
            Some((jump, _)) if Some(otherwise) == next => function.remove(jump),
            None if Some(otherwise) != next => self.append_jump(function, block, otherwise),
            _ => {}
        }
    }

    pub fn append_jump(&self, function: &mut Function, block: BlockId, to: BlockId) {
        let mut jump = self.hooks.jump(&self.target, to).expect("only a target with a jump has its branches rewritten");
        if let Some(branch) = function.terminators(block).next() {
            jump = jump.located_at(&function[branch]);
        }
        function.insert(Position::end_of(block), jump);
    }
}
