//! Whether a joined interval is longer than its reads need.
//!
//! LLVM shrinks after any join that might leave it so, and mostly nothing changes. Two shrunk intervals make a shrunk
//! one if each erased copy hands all that it read on to reads that remain. A debug build checks that they do.

use lanescope_target::LaneMask;

use super::JoinPlan;
use super::values::{Fate, ValueMap, Verdict};
use crate::{LiveEditor, LiveRange};

#[derive(Default)]
pub(super) struct Slack {
    /// What LLVM suspects, and so shrinks.
    pub lanes: LaneMask,
    pub main: bool,
    /// Whether nothing in the join so far can have left any.
    pub is_impossible: bool,
}

impl LiveEditor<'_> {
    /// As far as the main ranges and the erased copies tell.
    pub(super) fn join_needs_all_of_both(&self, plan: &JoinPlan) -> bool {
        if !plan.parts.iter().all(|part| self.is_shrunk(part.vreg)) {
            return false;
        }
        let verdicts = &plan.values.verdicts;
        // Copies in both directions may have been each other's only readers, round a loop.
        if verdicts.iter().all(|side| side.iter().any(|verdict| verdict.fate == Fate::Erased)) {
            return false;
        }
        plan.parts.iter().zip(verdicts).all(|(part, verdicts)| {
            let interval = &self[part.vreg];
            verdicts.iter().zip(&interval.main.defs).all(|(verdict, &def)| {
                if verdict.fate != Fate::Erased {
                    return !verdict.is_erasable;
                }
                let copy = &self[self.slots().inst_at(def).expect("only an instruction is erased")];
                let written = || self.function.lanes_of(part.vreg, copy.reg(0).sub);
                copy.is_copy() && !verdict.is_duplicate && interval.lanes_at(def.dead()).covers(written())
            })
        })
    }
}

impl ValueMap {
    /// For two subranges, whether a value loses its reads to a def, or an `IMPLICIT_DEF` goes.
    pub(super) fn cuts_lanes_short(&self, ranges: &[LiveRange; 2]) -> bool {
        let cuts =
            |verdict: &Verdict, is_merge: bool| verdict.is_erasable || verdict.fate == Fate::Replaces && !is_merge;
        self.verdicts.iter().zip(ranges).any(|(verdicts, range)| {
            verdicts.iter().zip(&range.defs).any(|(verdict, def)| cuts(verdict, def.is_block()))
        })
    }
}
