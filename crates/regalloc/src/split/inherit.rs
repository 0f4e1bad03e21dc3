//! Finds what the pieces of a range take over from it beyond what their operands call for. LLVM's `transferValues` copies
//! a piece's segments and values from its parent's.
//!
//! Where a PHI has read its own result round a loop, the coalescer leaves a merge that joins a value with itself, and
//! keeps it live in the loop even if nothing else reads it. It goes on taking a register there, and the spiller does
//! not see that it is the value which it may have stored already.

use lanescope_analysis::{Segment, Surplus, ValueId};
use rustc_hash::FxHashSet;

use super::{REMAINDER, Splitter};

impl Splitter<'_, '_, '_> {
    /// By piece. Each has a fresh interval, and the stretches are sorted.
    pub(super) fn inheritance(&self) -> Vec<Surplus> {
        let (code, mut found) = (&self.allocator.code, vec![Surplus::default(); self.pieces.len()]);
        let rematerialized = self.rematerialized_and_their_inputs();
        // Otherwise the piece has the value only as far as it reads it.
        let is_copied = |piece, value| !rematerialized.contains(&value) && !self.recomputed.contains(&(piece, value));
        let mut sweeps: Vec<_> = self.pieces.iter().map(|&vreg| code[vreg].main.sweep()).collect();
        let (parent, mut stretches) = (&code[self.usage.vreg].main, &self.stretches[..]);
        for &Segment { mut start, end, value } in &parent.segments {
            while start < end {
                stretches = &stretches[stretches.iter().take_while(|&&(_, last, _)| last <= start).count()..];
                let (piece, until) = match stretches.first() {
                    Some(&(first, last, piece)) if first <= start => (piece, last.min(end)),
                    next => (REMAINDER, next.map_or(end, |&(first, ..)| first.min(end))),
                };
                let (own, live) = (&code[self.pieces[piece]].main, sweeps[piece].segment_at(start));
                if start.is_block()
                    && start == parent.defs[value]
                    && live.map_or_else(|| is_copied(piece, value), |live| own.defs[live.value] != start)
                {
                    found[piece].merges.push(start);
                }
                start = match live {
                    Some(live) if live.end >= until || live.end.is_block() => live.end.min(until),
                    _ => {
                        let next = code.slots().end(code.slots().block_at(start)).min(until);
                        if own.value_before(next).is_none() && is_copied(piece, value) {
                            found[piece].ends.push(next);
                        }
                        next
                    }
                };
            }
        }
        found
    }

    /// What flows into a rematerialized merge may have lost its readers too. Matches `forceRecomputeVNI`.
    fn rematerialized_and_their_inputs(&self) -> FxHashSet<ValueId> {
        let code = &self.allocator.code;
        let (parent, slots) = (&code[self.usage.vreg].main, code.slots());
        let (mut found, mut pending) = (FxHashSet::default(), self.rematerialized.clone());
        while let Some(value) = pending.pop() {
            if found.insert(value) && parent.defs[value].is_block() {
                let predecessors = code.function()[slots.block_at(parent.defs[value])].predecessors();
                pending.extend(predecessors.iter().filter_map(|&from| parent.value_before(slots.end(from))));
            }
        }
        found
    }
}
