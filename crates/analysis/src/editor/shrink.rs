//! Cuts an interval back to the reads that remain, as LLVM's `shrinkToUses` does. The values stay what they were.

use lanescope_mir::{InstId, RegFlags, VReg};
use lanescope_target::LaneMask;
use smallvec::SmallVec;

use super::{LiveEditor, Scope};
use crate::Slot;
use crate::liveness::Read;

pub struct Shrunk {
    /// The instructions that have no result left that anything reads.
    pub dead: SmallVec<[InstId; 2]>,
    /// Whether a value has lost its last read, so that the others may have nothing to do with each other.
    pub may_be_disconnected: bool,
}

/// The instructions that need a register's value, in order.
struct Reads {
    /// Each with the lanes that it uses. A partial def uses none, but counts for the main range.
    reads: Vec<(Read, LaneMask)>,
    /// The partial defs that are not marked `undef`.
    updates: Vec<Slot>,
}

impl LiveEditor<'_> {
    pub fn shrink(&mut self, vreg: VReg) -> Shrunk {
        let scope = self.changes_of(vreg).map_or(Scope::Anywhere, |changes| changes.since_shrinking);
        let Reads { reads, mut updates } = self.reads_of(vreg, scope);
        let (unsettled_lanes, is_main_unsettled) = match scope {
            Scope::Anywhere => (LaneMask::ALL, true),
            Scope::In(block) => self.liveness.shrink_in_block(vreg, block, &reads),
            Scope::Nowhere => (LaneMask::NONE, false),
        };
        let (mut changed, mut may_be_disconnected) = (scope, false);
        if unsettled_lanes.any() || is_main_unsettled {
            let all =
                if scope == Scope::Anywhere { Reads { reads, updates } } else { self.reads_of(vreg, Scope::Anywhere) };
            self.liveness.shrink_lanes(vreg, unsettled_lanes, &all.reads);
            may_be_disconnected = is_main_unsettled && self.liveness.shrink_main(vreg, &all.reads);
            (changed, updates) = (Scope::Anywhere, all.updates);
        }
        debug_assert!(scope == Scope::Anywhere || self.is_fully_shrunk(vreg), "{vreg:?} has changed outside {scope:?}");
        self.note_change(vreg, changed);
        self.note_shrunk(vreg);

        if let Some(&first) = updates.first()
            && self.tracks_lanes(vreg)
        {
            let mut sweep = self[vreg].main.sweep_from(first);
            updates.retain(|&slot| sweep.segment_at(slot).is_none());
            for slot in updates {
                self.mark_partial_defs_undef(self.slots().inst_at(slot).expect("it is an instruction's"), vreg);
            }
        }

        let mut shrunk = Shrunk { dead: SmallVec::new(), may_be_disconnected };
        let main = &self[vreg].main;
        let unread = main.segments.iter().filter(|segment| segment.end == main.defs[segment.value].dead());
        let mut unread: Vec<_> = unread.map(|segment| (segment.value, main.defs[segment.value])).collect();
        unread.sort_unstable();
        for (_, def) in unread {
            if self[vreg].main.at(def).is_dead_def() {
                let id = self.slots().inst_at(def).expect("a value has a def");
                self.mark_dead(id, vreg);
                shrunk.may_be_disconnected = true;
                if self[id].all_defs_are_dead() {
                    shrunk.dead.push(id);
                }
            }
        }
        shrunk
    }

    /// Shrinks `vreg`, and gives registers of their own to the values that have come loose.
    pub fn shrink_and_separate(&mut self, vreg: VReg) -> Shrunk {
        let shrunk = self.shrink(vreg);
        if shrunk.may_be_disconnected {
            self.split_components(vreg);
        }
        shrunk
    }

    /// Shrinks only the subranges that have any of `lanes`.
    pub(super) fn shrink_lanes(&mut self, vreg: VReg, lanes: LaneMask) {
        if lanes.any() {
            let Reads { reads, .. } = self.reads_of(vreg, Scope::Anywhere);
            self.liveness.shrink_lanes(vreg, lanes, &reads);
        }
    }

    pub(super) fn is_fully_shrunk(&mut self, vreg: VReg) -> bool {
        let (before, Reads { reads, .. }) = (self[vreg].clone(), self.reads_of(vreg, Scope::Anywhere));
        self.liveness.shrink_lanes(vreg, LaneMask::ALL, &reads);
        self.liveness.shrink_main(vreg, &reads);
        self[vreg] == before
    }

    fn reads_of(&mut self, vreg: VReg, scope: Scope) -> Reads {
        let users = self.users_in(vreg, scope);
        let (mut reads, mut updates) = (Vec::with_capacity(users.len()), Vec::with_capacity(users.len()));
        for id in users {
            let (inst, mut lanes) = (&self[id], LaneMask::NONE);
            let mut is_update = false;
            for operand in inst.regs().filter(|operand| operand.is(vreg)) {
                if operand.is_def() {
                    is_update |= operand.sub.is_part() && !operand.is_undef();
                } else if operand.reads() {
                    lanes |= self.machine.target.lanes(operand.sub);
                }
            }
            if lanes.any() || inst.access(vreg).reads {
                reads.push((self.liveness.read_by(id), lanes));
            }
            if is_update {
                updates.push(self.slots().of(id));
            }
        }
        Reads { reads, updates }
    }

    pub fn mark_partial_defs_undef(&mut self, id: InstId, vreg: VReg) {
        for index in 0..self[id].operands.len() {
            if self[id].reg_at(index).is_some_and(|def| def.is_def() && def.is(vreg) && def.sub.is_part()) {
                self.set_flag(id, index, RegFlags::UNDEF, true);
            }
        }
    }
}
