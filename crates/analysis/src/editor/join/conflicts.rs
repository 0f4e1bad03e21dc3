//! The joins that have been refused, since the coalescer tries each again and again while other joins succeed.

use lanescope_mir::VReg;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{JoinConflict, JoinPair};
use crate::LiveEditor;

pub(in crate::editor) type Conflicts = FxHashMap<JoinPair, KnownConflict>;

pub(in crate::editor) struct KnownConflict {
    conflict: JoinConflict,
    /// The registers that were looked at, each with its count of edits then.
    grounds: SmallVec<[(VReg, u32); 4]>,
}

impl LiveEditor<'_> {
    pub(super) fn known_conflict(&self, pair: &JoinPair) -> Option<JoinConflict> {
        let KnownConflict { conflict, grounds } = self.conflicts.get(pair)?;
        grounds.iter().all(|&(vreg, edits)| self.edits_of(vreg) == Some(edits)).then_some(*conflict)
    }

    /// `others` are the registers that either side is a copy of.
    pub(super) fn note_conflict(&mut self, pair: JoinPair, conflict: JoinConflict, others: &[VReg]) {
        let vregs = [pair.source.vreg, pair.destination.vreg].into_iter().chain(others.iter().copied());
        if let Some(grounds) = vregs.map(|vreg| Some((vreg, self.edits_of(vreg)?))).collect() {
            self.conflicts.insert(pair, KnownConflict { conflict, grounds });
        }
    }
}
