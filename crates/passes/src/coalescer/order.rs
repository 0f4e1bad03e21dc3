//! The order in which copies are tried. An early join can rule out a later one, so those that matter most go first:
//! deep loops before shallow ones, and well-connected blocks before others.

use std::cmp::Reverse;

use lanescope_analysis::{CopyEnds, Loops};
use lanescope_mir::{BlockId, InstId, VReg};
use lanescope_pass::{Halt, Progress};

use super::{Coalescer, Verdict};

impl Coalescer<'_, '_> {
    pub(super) fn visit_copies(&mut self, loops: &Loops) -> Progress {
        let mut blocks = self.code.function().blocks().to_vec();
        let edges = |block: BlockId| {
            self.code.function()[block].predecessors().len() + self.code.function()[block].edges().len()
        };
        blocks.sort_by_key(|&block| (Reverse(loops.depth(block)), Reverse(edges(block)), block));

        // A copy with an end that stays in one block is easy to place later, so it waits for the rest of its depth.
        let defers_local = self.machine.hooks.joins_global_copies_first(self.code.function());
        let mut retry = Vec::new();
        let mut deferred = Vec::new();
        for level in blocks.chunk_by(|&a, &b| loops.depth(a) == loops.depth(b)) {
            self.try_each(std::mem::take(&mut deferred), &mut retry)?;
            for &block in level {
                let mut copies: Vec<_> =
                    self.code.function().insts(block).filter(|&id| self.code[id].is_copy_like()).collect();
                copies.sort_by_cached_key(|&id| self.should_yield(id));
                deferred.extend(copies.extract_if(.., |&mut id| defers_local && self.is_local(id)));
                self.try_each(copies, &mut retry)?;
            }
        }
        self.shrink_overlong()?;
        self.try_each(deferred, &mut retry)?;
        while self.try_each(std::mem::take(&mut retry), &mut retry)? {}
        self.shrink_overlong()
    }

    /// Says whether any copy went.
    fn try_each(&mut self, copies: Vec<InstId>, retry: &mut Vec<InstId>) -> Result<bool, Halt> {
        let mut progressed = false;
        for id in copies {
            match if self.code.function().contains(id) { self.try_copy(id)? } else { Verdict::Stays } {
                Verdict::Removed => progressed = true,
                Verdict::StaysForNow => retry.push(id),
                Verdict::Stays => {}
            }
        }
        Ok(progressed)
    }

    fn virtual_ends(&self, id: InstId) -> Option<(VReg, VReg)> {
        let ends = CopyEnds::of(self.code.function(), id)?;
        ends.source.reg.virt().zip(ends.destination.reg.virt())
    }

    fn is_local(&self, id: InstId) -> bool {
        let is_local = |vreg: VReg| self.code.is_local(vreg);
        let is_plain = self.code[id].is_copy() && !self.code[id].reg(1).is_undef();
        is_plain && self.virtual_ends(id).is_some_and(|(source, destination)| is_local(source) || is_local(destination))
    }

    /// A destination that has no other copy gains one copy at best. It yields to a rival for the same source that
    /// is part of a chain.
    fn should_yield(&self, id: InstId) -> bool {
        let function = self.code.function();
        let other_copies = |vreg: VReg, but: InstId| {
            function.users(vreg).filter(move |&other| other != but && function[other].is_copy_like())
        };
        let Some((source, destination)) =
            self.virtual_ends(id).filter(|&(_, destination)| other_copies(destination, id).next().is_none())
        else {
            return false;
        };
        other_copies(source, id).filter(|&other| function.block_of(other) == function.block_of(id)).any(|other| {
            let rival = self.virtual_ends(other).map(|(from, to)| if to == source { from } else { to });
            let overlaps = |rival: VReg| self.code[rival].main.overlaps(&self.code[destination].main).next().is_some();
            rival.is_some_and(|rival| other_copies(rival, other).next().is_some() && overlaps(rival))
        })
    }
}
