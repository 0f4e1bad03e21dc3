//! Takes each conditional tail call apart into a branch and a tail call, which is what it was made from.

use std::borrow::Cow;

use lanescope_machine::Machine;
use lanescope_mir::{Function, InstId, Position};

use crate::Verdict;

/// A function in which the exits keep their ids, and the branches to them are new.
pub struct Separated<'a> {
    pub function: Cow<'a, Function>,
    original: &'a Function,
    /// Each new branch and its exit.
    branches: Vec<(InstId, InstId)>,
}

impl<'a> Separated<'a> {
    pub fn new(original: &'a Function, machine: &Machine) -> Self {
        let (mut function, mut branches) = (Cow::Borrowed(original), Vec::new());
        for id in original.blocks().iter().flat_map(|&block| original.terminators(block)) {
            let own = original.block_of(id);
            let Some((mut branch, exit)) = machine.hooks.conditional_exit(&machine.target, &original[id], own) else {
                continue;
            };
            let function = function.to_mut();
            let block = function.add_block_after(function.blocks()[function.blocks().len() - 1]);
            function[block].number = original[own].number;
            function[block].live_ins =
                exit.uses().filter_map(|source| Some((source.reg.phys()?, lanescope_target::LaneMask::ALL))).collect();
            branch
                .operands
                .iter_mut()
                .filter(|operand| operand.block().is_some())
                .for_each(|operand| operand.set_block(block));
            branches.push((function.insert_before(id, branch), id));
            function.edit(id, |inst| *inst = exit);
            function.move_to(id, Position::end_of(block));
            function.add_edge(own, block, None);
        }
        Self { function, original, branches }
    }

    fn restore(&self, id: &mut InstId) {
        *id = self.branches.iter().find(|(branch, _)| branch == id).map_or(*id, |&(_, exit)| exit);
    }
}

/// Makes `verdict` speak of the functions as they were given.
pub fn restore(verdict: &mut Verdict, before: &Separated, after: &Separated) {
    match verdict {
        Verdict::Proved => {}
        Verdict::Undecided(doubt) => {
            doubt.before.iter_mut().for_each(|id| before.restore(id));
            doubt.after.iter_mut().for_each(|id| after.restore(id));
        }
        Verdict::Findings(findings) => {
            for finding in findings {
                let legs = finding.lanes.iter_mut().flat_map(|lanes| &mut lanes.trail).map(|leg| &mut leg.to);
                legs.chain(&mut finding.inst).for_each(|id| after.restore(id));
                finding.path.retain(|block| (block.as_u32() as usize) < after.original.block_capacity());
            }
        }
    }
}
