//! The order in which copies are tried. An early join can rule out a later one, so those that matter most go first:
//! deep loops before shallow ones, and well-connected blocks before others.

use std::cmp::Reverse;

use lanescope_analysis::Loops;
use lanescope_mir::{BlockId, InstId, VReg};
use lanescope_pass::{Halt, Progress};

use super::pair::Move;
use super::{Coalescer, Verdict};

impl Coalescer<'_, '_> {
    pub(super) fn visit_copies(&mut self) -> Progress {
        let loops = Loops::new(self.function, &self.liveness.dominators);
        let mut blocks = self.function.blocks().to_vec();
        let edges = |block: BlockId| self.function[block].predecessors().len() + self.function[block].edges().len();
        blocks.sort_by_key(|&block| (Reverse(loops.depth(block)), Reverse(edges(block)), block));

        // A copy with an end that stays in one block is easy to place later, so it waits for the rest of its depth.
        let defers_local = self.function.target.variant().joins_global_copies_first;
        let mut retry = Vec::new();
        for level in blocks.chunk_by(|&a, &b| loops.depth(a) == loops.depth(b)) {
            let mut deferred = Vec::new();
            for &block in level {
                let mut copies: Vec<_> =
                    self.function.insts(block).filter(|&id| self.function[id].is_copy_like()).collect();
                copies.sort_by_cached_key(|&id| self.should_yield(id));
                deferred.extend(copies.extract_if(.., |&mut id| defers_local && self.is_local(id)));
                self.try_each(copies, &mut retry)?;
            }
            self.try_each(deferred, &mut retry)?;
        }
        while self.try_each(std::mem::take(&mut retry), &mut retry)? {}
        Ok(())
    }

    /// Says whether any copy went.
    fn try_each(&mut self, copies: Vec<InstId>, retry: &mut Vec<InstId>) -> Result<bool, Halt> {
        let mut progressed = false;
        for id in copies {
            match if self.function.contains(id) { self.try_copy(id)? } else { Verdict::Stays } {
                Verdict::Removed => progressed = true,
                Verdict::StaysForNow => retry.push(id),
                Verdict::Stays => {}
            }
        }
        Ok(progressed)
    }

    fn virtual_ends(&self, id: InstId) -> Option<(VReg, VReg)> {
        let moved = Move::of(self.function, id)?;
        moved.source.reg.virt().zip(moved.destination.reg.virt())
    }

    fn is_local(&self, id: InstId) -> bool {
        let is_local = |vreg: VReg| self.liveness[vreg].main.is_local(&self.liveness.slots);
        let is_plain = self.function[id].is_copy() && !self.function[id].reg(1).is_undef();
        is_plain && self.virtual_ends(id).is_some_and(|(source, destination)| is_local(source) || is_local(destination))
    }

    /// A destination that has no other copy gains one copy at best. It yields to a rival for the same source that
    /// is part of a chain.
    fn should_yield(&self, id: InstId) -> bool {
        let function = &*self.function;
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
            let overlaps =
                |rival: VReg| self.liveness[rival].main.overlaps(&self.liveness[destination].main).next().is_some();
            rival.is_some_and(|rival| other_copies(rival, other).next().is_some() && overlaps(rival))
        })
    }
}
