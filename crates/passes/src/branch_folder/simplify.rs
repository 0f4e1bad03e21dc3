//! The sweep over the blocks that removes needless branches, and the blocks that do nothing.

use lanescope_machine::BlockExit;
use lanescope_mir::{BlockId, InstId};
use lanescope_pass::Halt;

use super::flow::code;
use super::reason::{BranchFolding, Reversal};
use super::{Changed, Folder};

/// What became of the block at hand.
#[derive(PartialEq)]
pub enum Visit {
    Unchanged,
    /// It has changed, or its neighbour has, and deserves another look.
    Again,
    /// It is gone, or has been put off to the end.
    Done,
}

pub type Visited = Result<Visit, Halt>;

impl Folder<'_, '_> {
    pub fn simplify_branches(&mut self) -> Changed {
        self.rank_by_layout();
        let before = self.context.decision_count();
        let mut upcoming = self.function.blocks().get(1).copied();
        while let Some(block) = upcoming {
            upcoming = self.next(block);
            while self.visit(block)? == Visit::Again {}
        }
        Ok(self.context.decision_count() > before)
    }

    fn visit(&mut self, block: BlockId) -> Visited {
        let previous = self.previous(block).expect("the entry stays first");
        if self.function[block].predecessors().is_empty() && !self.pinned.contains(block) {
            let first = self.function.first_inst(block);
            self.function.remove_block(block);
            return self.done(first, BranchFolding::UnreachableRemoved { block });
        }
        self.drop_jump_to_next(block)?;
        let folds = [
            Self::bypass_empty,
            Self::fall_in,
            Self::absorb,
            Self::postpone_exit,
            Self::close_loop,
            Self::bypass_jump,
            Self::find_better_place,
        ];
        for fold in folds {
            match fold(self, previous, block)? {
                Visit::Unchanged => {}
                outcome => return Ok(outcome),
            }
        }
        Ok(Visit::Unchanged)
    }

    pub fn again(&mut self, at: impl Into<Option<InstId>>, decision: BranchFolding) -> Visited {
        self.decide(at, decision).map(|_| Visit::Again)
    }

    pub fn done(&mut self, at: impl Into<Option<InstId>>, decision: BranchFolding) -> Visited {
        self.decide(at, decision).map(|_| Visit::Done)
    }

    pub fn drop_jump_to_next(&mut self, block: BlockId) -> Changed {
        let jump = self.exit(block).and_then(|exit| exit.jump);
        let Some((jump, next)) = jump.filter(|&(_, to)| Some(to) == self.next(block)) else { return Ok(false) };
        self.function.remove(jump);
        self.decide(jump, BranchFolding::JumpToNextRemoved { block, next })
    }

    /// Fits the branches of `previous` to the fact that `block` follows it.
    fn fall_in(&mut self, previous: BlockId, block: BlockId) -> Visited {
        if self.drop_jump_to_next(previous)? {
            return Ok(Visit::Again);
        }
        let Some(exit) = self.exit(previous) else { return Ok(Visit::Unchanged) };
        let (Some(taken), Some(otherwise)) = (exit.taken, self.otherwise(previous, &exit)) else {
            return Ok(Visit::Unchanged);
        };
        if taken == otherwise {
            self.machine.rewrite_exit(
                self.function,
                previous,
                &exit,
                Vec::new(),
                Some(taken).filter(|&to| to != block),
            );
            return self.again(exit.tests[0], BranchFolding::TestRemoved { block: previous, to: taken });
        }
        if taken == block && self.reverse(previous, &exit, otherwise, None) {
            let because = Reversal::FallsThrough;
            return self
                .again(exit.tests[0], BranchFolding::TestReversed { block: previous, taken: otherwise, because });
        }
        Ok(Visit::Unchanged)
    }

    /// Has `block` branch to `taken` on the opposite condition and then `jump`, if its test has an opposite.
    pub fn reverse(&mut self, block: BlockId, exit: &BlockExit, taken: BlockId, jump: Option<BlockId>) -> bool {
        let tests = self.machine.opposite_tests(self.function, exit, taken);
        tests.map(|tests| self.machine.rewrite_exit(self.function, block, exit, tests, jump)).is_some()
    }

    fn close_loop(&mut self, _: BlockId, block: BlockId) -> Visited {
        if let Some(exit) = self.exit(block)
            && exit.jump.is_some_and(|(_, to)| to == block)
            && exit.taken.is_some_and(|out| out != block)
            && self.reverse(block, &exit, block, exit.taken)
        {
            let because = Reversal::ClosesLoop;
            return self.again(exit.tests[0], BranchFolding::TestReversed { block, taken: block, because });
        }
        Ok(Visit::Unchanged)
    }

    fn absorb(&mut self, previous: BlockId, block: BlockId) -> Visited {
        let is_sequel = self.function[block].predecessors() == [previous]
            && self.function[previous].successors().len() == 1
            && self.function.terminators(previous).next().is_none();
        if !is_sequel || self.pinned.contains(block) {
            return Ok(Visit::Unchanged);
        }
        let first = self.function.first_inst(block);
        self.function.remove_edge(previous, block);
        self.hand_over(block, first, previous);
        self.function.remove_block(block);
        self.done(first, BranchFolding::Absorbed { block, into: previous })
    }

    /// The one place that `block` leads to, if others may be sent there in its stead.
    fn only_destination(&self, block: BlockId) -> Option<BlockId> {
        let &[edge] = self.function[block].edges() else { return None };
        let is_ordinary = edge.block != block && !self.function[edge.block].is_landing_pad();
        (is_ordinary && !self.pinned.contains(block)).then_some(edge.block)
    }

    fn bypass_empty(&mut self, _: BlockId, block: BlockId) -> Visited {
        if code(self.function, block).next().is_some() {
            return Ok(Visit::Unchanged);
        }
        let Some(to) = self.only_destination(block).filter(|&to| Some(to) == self.next(block)) else {
            return Ok(Visit::Done);
        };
        let predecessors: Vec<_> = self.function[block].predecessors().iter().rev().copied().collect();
        self.bypass(block, to, &predecessors);
        self.done(None, BranchFolding::Bypassed { block, to })
    }

    fn bypass_jump(&mut self, previous: BlockId, block: BlockId) -> Visited {
        let jump = self.exit(block).and_then(|exit| exit.jump).map(|(jump, _)| jump);
        let Some(to) = self.only_destination(block) else { return Ok(Visit::Unchanged) };
        if jump.is_none() || code(self.function, block).next() != jump {
            return Ok(Visit::Unchanged);
        }
        if self.can_fall_through(previous) {
            let Some(exit) = self.exit(previous) else { return Ok(Visit::Unchanged) };
            if exit.jump.is_none() {
                let tests = self.machine.same_tests(self.function, &exit);
                self.machine.rewrite_exit(self.function, previous, &exit, tests, Some(block));
            }
        }
        let predecessors = self.function[block].predecessors().to_vec();
        self.bypass(block, to, &predecessors);
        self.decide(jump, BranchFolding::Bypassed { block, to })?;

        for from in predecessors {
            if let Some(exit) =
                self.exit(from).filter(|exit| exit.taken.is_some() && exit.taken == exit.jump.map(|(_, to)| to))
            {
                self.machine.rewrite_exit(self.function, from, &exit, Vec::new(), exit.taken);
                self.decide(exit.tests[0], BranchFolding::TestRemoved { block: from, to })?;
            }
        }
        Ok(Visit::Done)
    }

    fn bypass(&mut self, block: BlockId, to: BlockId, predecessors: &[BlockId]) {
        self.rescue_debug_insts(block, to);
        predecessors.iter().for_each(|&from| self.function.redirect_edge(from, block, to));
        let entries = self.function.jump_tables.iter_mut().flat_map(|table| &mut table.blocks);
        entries.filter(|entry| **entry == block).for_each(|entry| *entry = to);
        self.function.remove_block(block);
    }

    /// What the debug instructions of `block` say also holds in a neighbour that only ever runs with it.
    fn rescue_debug_insts(&mut self, block: BlockId, to: BlockId) {
        let function = &mut *self.function;
        let place = match *function[block].predecessors() {
            _ if function[to].predecessors() == [block] => function.after_phis_and_labels(to),
            [from] if function[from].successors().len() == 1 => function.before_terminators(from),
            _ => return,
        };

        function
            .insts(block)
            .filter(|&id| function[id].is_debug())
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|id| function.move_to(id, place));
    }
}
