//! Finding the blocks that end alike, among those that leave the function or that lead to one block, the *join*.
//!
//! The predecessors of a join are compared as if each ended "branch elsewhere if …, else go to the join", and that
//! last step is left out of the comparison. So a test and its opposite match if they have the same effect.

use lanescope_machine::CallFrameEdge;
use lanescope_mir::{BlockId, Function, Inst, InstFlags, InstId};
use lanescope_pass::Halt;
use lanescope_target::{Opcode, OpcodeFlags};

use super::flow::{code, ends_with};
use super::likeness::{is_same, is_same_bundle};
use super::reason::{BranchFolding, MergeGain, Reversal};
use super::{Changed, Folder};

/// Comparing is quadratic, so no more blocks than this are compared at once.
const CROWD: usize = 150;
/// The length at which a tail is worth a jump.
const WORTHWHILE_LENGTH: usize = 3;

/// A block that may share its tail.
pub struct Ending {
    pub block: BlockId,
    /// Its tests, in the form that branches away from the join.
    tests: Vec<Inst>,
    /// Its jump, which is no part of any tail.
    jump: Option<InstId>,
}

/// Blocks with a common tail of the greatest length.
pub struct SharedTail {
    /// Positions in the list of endings, from the last.
    pub members: Vec<usize>,
    pub length: usize,
    pub gain: MergeGain,
}

impl Ending {
    /// The instructions that count towards a tail, from the last.
    pub fn tail<'a>(&self, function: &'a Function) -> impl Iterator<Item = InstId> + use<'a> {
        let jump = self.jump;
        code(function, self.block)
            .rev()
            .filter(move |&id| Some(id) != jump && function[id].opcode() != Opcode::CFI_INSTRUCTION)
    }

    pub fn tail_start(&self, function: &Function, length: usize) -> InstId {
        self.tail(function).nth(length - 1).expect("the block has a tail this long")
    }

    pub fn is_all_tail(&self, function: &Function, length: usize) -> bool {
        code(function, self.block).next() == Some(self.tail_start(function, length))
    }
}

impl Folder<'_, '_> {
    pub fn merge_tails(&mut self) -> Changed {
        let Some(&entry) = self.function.blocks().first() else { return Ok(false) };
        if self.machine.hooks.jump(&self.machine.target, entry).is_none()
            || self.machine.options.switch("enable-tail-merge") == Some(false)
        {
            return Ok(false);
        }
        let leaves = |&block: &BlockId| self.function[block].successors().len() == 0 && !self.crowded.contains(block);
        let exits = self.function.blocks().iter().copied().filter(leaves).take(CROWD);
        let endings = exits.map(|block| Ending { block, tests: Vec::new(), jump: None }).collect();
        let mut changed = self.merge_among(endings, None)?;

        let mut upcoming = self.next(entry);
        while let Some(join) = upcoming {
            if self.function[join].predecessors().len() > 1 && !self.function[join].has_attribute("call-frame-size") {
                let mut endings = Vec::new();
                for from in self.function[join].predecessors().to_vec() {
                    self.drop_jump_to_next(from)?;
                    if endings.len() < CROWD
                        && let Some(ending) = self.ending(from, join)
                    {
                        endings.push(self.line_up(ending, join)?);
                    }
                }
                changed |= self.merge_among(endings, Some(join))?;
            }
            upcoming = self.next(join);
        }
        Ok(changed)
    }

    fn ending(&self, block: BlockId, join: BlockId) -> Option<Ending> {
        let function = &*self.function;
        let has_hidden_edge = |to: BlockId| function[to].is_landing_pad() || function[to].is_asm_goto_target();
        if block == join || self.crowded.contains(block) || function[block].successors().any(has_hidden_edge) {
            return None;
        }
        let exit = self.exit(block)?;
        let otherwise = self.otherwise(block, &exit)?;
        let tests = match exit.taken {
            Some(taken) if taken == join => self.machine.opposite_tests(function, &exit, otherwise)?,
            _ if otherwise == join => self.machine.same_tests(function, &exit),
            _ => return None,
        };
        Some(Ending { block, tests, jump: exit.jump.map(|(jump, _)| jump) })
    }

    /// Gives the block the form in which it is compared, as far as the layout allows. `llc` leaves it so whether or
    /// not anything merges, which decides the sense of many a branch.
    fn line_up(&mut self, mut ending: Ending, join: BlockId) -> Result<Ending, Halt> {
        let block = ending.block;
        let exit = self.exit(block).expect("an ending has a known exit");
        let next = self.next(block);
        if exit.jump.is_none() && exit.taken != Some(join) {
            return Ok(ending);
        }
        let elsewhere = if exit.taken == Some(join) { self.otherwise(block, &exit) } else { exit.taken };
        let towards_join = match exit.taken == Some(join) {
            true => Some(self.machine.same_tests(self.function, &exit)),
            false => self.machine.opposite_tests(self.function, &exit, join),
        };
        let (tests, taken, jump) = match towards_join {
            Some(tests) if elsewhere == next && next != Some(join) => (tests, Some(join), None),
            _ => (ending.tests.clone(), elsewhere, Some(join).filter(|&join| next != Some(join))),
        };
        self.machine.rewrite_exit(self.function, block, &exit, tests, jump);
        ending.jump = self.exit(block).and_then(|exit| exit.jump).map(|(jump, _)| jump);

        if let Some(taken) = taken.filter(|&taken| Some(taken) != exit.taken) {
            let because = if jump.is_some() { Reversal::LinesUpTails(join) } else { Reversal::FallsThrough };
            self.decide(exit.tests[0], BranchFolding::TestReversed { block, taken, because })?;
        }
        Ok(ending)
    }

    fn merge_among(&mut self, mut endings: Vec<Ending>, join: Option<BlockId>) -> Changed {
        if endings.len() == CROWD {
            self.crowded.extend(endings.iter().map(|ending| ending.block));
        }
        endings.sort_by_key(|ending| self.rank[ending.block]);
        let mut changed = false;
        // What is left of a merge stays in the list, since it may share a shorter tail with others.
        while let Some(shared) = self.longest_shared_tail(&endings, join) {
            changed |= self.merge(&mut endings, shared, join)?;
        }
        Ok(changed)
    }

    fn longest_shared_tail(&self, endings: &[Ending], join: Option<BlockId>) -> Option<SharedTail> {
        let mut best: Option<SharedTail> = None;
        for (later, earlier) in
            (0..endings.len()).rev().flat_map(|later| (0..later).rev().map(move |earlier| (later, earlier)))
        {
            let pair = [&endings[later], &endings[earlier]];
            let length = self.common_length(pair);
            let Some(gain) = self.gain(pair, length, join) else { continue };
            match &mut best {
                Some(best) if length == best.length && best.members[0] == later => best.members.push(earlier),
                Some(best) if length <= best.length => {}
                _ => best = Some(SharedTail { members: vec![later, earlier], length, gain }),
            }
        }
        best
    }

    fn common_length(&self, [a, b]: [&Ending; 2]) -> usize {
        let function = &*self.function;
        if a.tests.len() != b.tests.len() || !a.tests.iter().zip(&b.tests).all(|(a, b)| is_same(a, b)) {
            return 0;
        }
        // People count on their inline assembly staying where they wrote it.
        let may_merge = |id: InstId| !function[id].is_inline_asm() && !function[id].flags.contains(InstFlags::NO_MERGE);
        let pairs = a.tail(function).zip(b.tail(function)).enumerate().skip(a.tests.len());
        let (mut length, mut in_call_sequence) = (a.tests.len(), false);
        for (index, (id, _)) in
            pairs.take_while(|&(_, (a, b))| is_same_bundle(function, a, b) && may_merge(a) && may_merge(b))
        {
            if let Some(edge) = self.machine.call_frame_edge(&function[id]) {
                in_call_sequence = edge == CallFrameEdge::Closes;
            }
            if !in_call_sequence && self.machine.hooks.may_start_block(&function.target, &function[id]) {
                length = index + 1;
            }
        }
        length
    }

    fn gain(&self, [a, b]: [&Ending; 2], length: usize, join: Option<BlockId>) -> Option<MergeGain> {
        if length == 0 {
            return None;
        }
        let function = &*self.function;
        let is_whole = |ending: &Ending| ending.is_all_tail(function, length);
        let falls_into_join = |ending: &Ending| join.is_some() && self.next(ending.block) == join;
        let terminators =
            |ending: &Ending| ending.tail(function).take_while(|&id| function[id].is_terminator()).count();
        // One block either has a jump to the join to spend, or can fall into the other.
        let is_free = |a: &Ending, b: &Ending| {
            falls_into_join(a) && length > terminators(b) || is_whole(a) && self.next(b.block) == Some(a.block)
        };
        let never_returns = |ending: &Ending| {
            join.is_none() && !ends_with(function, ending.block, OpcodeFlags::RETURN | OpcodeFlags::INDIRECT_BRANCH)
        };
        let saved = length + usize::from(join.is_some() && !falls_into_join(a) && !falls_into_join(b));

        if is_free(a, b) || is_free(b, a) {
            Some(MergeGain::NeedsNoNewJump)
        } else if [a, b].into_iter().all(|ending| is_whole(ending) && never_returns(ending)) {
            Some(MergeGain::NeverReturns)
        } else if saved >= WORTHWHILE_LENGTH {
            Some(MergeGain::LongEnough)
        } else {
            let needs_no_split = is_whole(a) || is_whole(b);
            (saved >= 2 && needs_no_split && function.header.ir.optimizes_for_size())
                .then_some(MergeGain::OptimizesForSize)
        }
    }
}
