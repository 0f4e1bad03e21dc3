//! Where each register has been edited since its interval was last shrunk, and since its `undef` flags were last set.
//!
//! LLVM does both over the whole interval after a join. Most joins change one block of a long interval, and looking at
//! that block alone gives the same result. A debug build checks that it does.

use cranelift_entity::SecondaryMap;
use lanescope_mir::{BlockId, InstId, VReg};

use super::LiveEditor;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Scope {
    #[default]
    Anywhere,
    In(BlockId),
    Nowhere,
}

impl Scope {
    pub fn add(&mut self, other: Self) {
        if *self == Self::Nowhere {
            *self = other;
        } else if other != Self::Nowhere && other != *self {
            *self = Self::Anywhere;
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Changes {
    pub since_shrinking: Scope,
    pub since_marking: Scope,
    pub edits: u32,
}

impl LiveEditor<'_> {
    /// For a pass that joins registers. Other passes do not pay for the record.
    pub fn record_changes(&mut self) {
        let mut changes = SecondaryMap::<VReg, Changes>::new();
        changes.resize(self.function.vregs().len());
        if std::mem::take(&mut self.liveness.is_fresh) {
            changes.values_mut().for_each(|changes| changes.since_shrinking = Scope::Nowhere);
        }
        self.changes = Some(changes);
    }

    pub(super) fn edits_of(&self, vreg: VReg) -> Option<u32> {
        Some(self.changes.as_ref()?[vreg].edits)
    }

    /// Whether shrinking is known to leave `vreg` as it is.
    pub(super) fn is_shrunk(&self, vreg: VReg) -> bool {
        self.changes.as_ref().is_some_and(|changes| changes[vreg].since_shrinking == Scope::Nowhere)
    }

    /// Whether every operand of `vreg` that reads no live lane is known to be marked `undef`.
    pub(super) fn is_marked(&self, vreg: VReg) -> bool {
        self.changes.as_ref().is_some_and(|changes| changes[vreg].since_marking == Scope::Nowhere)
    }

    pub(super) fn note_marked(&mut self, vreg: VReg) {
        if let Some(changes) = self.changes_of(vreg) {
            changes.since_marking = Scope::Nowhere;
        }
    }

    pub(super) fn note_shrunk(&mut self, vreg: VReg) {
        if let Some(changes) = self.changes_of(vreg) {
            changes.since_shrinking = Scope::Nowhere;
        }
    }

    pub(super) fn changes_of(&mut self, vreg: VReg) -> Option<&mut Changes> {
        Some(&mut self.changes.as_mut()?[vreg])
    }

    pub(super) fn note_change(&mut self, vreg: VReg, scope: Scope) {
        self.liveness.is_fresh = false;
        if let Some(changes) = self.changes_of(vreg) {
            changes.since_shrinking.add(scope);
            changes.since_marking.add(scope);
            changes.edits += 1;
        }
    }

    #[inline]
    pub(super) fn note_change_of_operand(&mut self, id: InstId, index: usize) {
        self.liveness.is_fresh = false;
        if self.changes.is_some()
            && let Some(vreg) = self[id].reg_at(index).and_then(|operand| operand.reg.virt())
        {
            self.note_change(vreg, Scope::In(self.function.block_of(id)));
        }
    }

    pub(super) fn note_change_of_inst(&mut self, id: InstId) {
        self.liveness.is_fresh = false;
        if self.changes.is_some() {
            (0..self[id].operands.len()).for_each(|index| self.note_change_of_operand(id, index));
        }
    }

    /// The instructions in `scope` that read or write `vreg`, in the order of the code.
    pub(super) fn users_in(&mut self, vreg: VReg, scope: Scope) -> Vec<InstId> {
        let slots = &self.liveness.slots;
        let slot_of = |id: InstId| slots.find(id).unwrap_or_default();
        let (top, bottom) = match scope {
            Scope::Nowhere => return Vec::new(),
            Scope::In(block) => (slots.start(block), slots.end(block)),
            Scope::Anywhere => {
                self.function.sort_mentions(vreg, slot_of);
                let mentions = self.function.mentions(vreg);
                return mentions[mentions.partition_point(|&id| slots.find(id).is_none())..].to_vec();
            }
        };
        let mut users = Vec::with_capacity(32);
        users.extend(self.function.mentions(vreg).iter().filter(|&&id| top < slot_of(id) && slot_of(id) < bottom));
        users.sort_unstable_by_key(|&id| slot_of(id));
        users
    }
}
