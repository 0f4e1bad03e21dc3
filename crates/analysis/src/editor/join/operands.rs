//! Renames the operands of a joined register, and corrects their `undef` flags.

use lanescope_machine::Bug;
use lanescope_mir::{InstId, Reg, RegFlags, RegOperand, VReg};
use lanescope_target::LaneMask;

use super::slack::Slack;
use super::values::Fate;
use super::{JoinPlan, JoinedPart};
use crate::editor::Scope;
use crate::{LiveEditor, Slot, SubRange};

impl LiveEditor<'_> {
    /// Makes every operand of `part` name its place in `joined`.
    pub(super) fn rename_into(&mut self, part: JoinedPart, joined: VReg, slack: &mut Slack) {
        let target = &self.machine.target;
        let mut insts = self.function.users_in_order(part.vreg);
        if insts.len() < self.function.mentions(part.vreg).len() {
            insts.extend(self.function.mentions(part.vreg).iter().copied().filter(|&id| self[id].is_debug()));
        }
        let tracks_lanes = self.tracks_lanes(joined);
        let mut is_marked = self.is_marked(joined) && !self[joined].subranges.is_empty();
        for id in insts {
            let slot = self.slots().find(id);
            // A def of all of `part` leaves the rest of the joined register as it is.
            let is_update = part.becomes.is_part()
                && (self[id].access(part.vreg).reads || slot.is_some_and(|slot| self[joined].main.is_live_at(slot)));
            for index in 0..self[id].operands.len() {
                let Some(&old) = self[id].reg_at(index).filter(|operand| operand.is(part.vreg)) else { continue };
                let mut new = RegOperand { reg: joined.into(), sub: target.compose(part.becomes, old.sub), ..old };
                if new.is_def() && part.becomes.is_part() {
                    new.flags.set(RegFlags::UNDEF, !is_update);
                }
                if new.is_use() && !new.is_undef() && new.sub.is_part() && tracks_lanes && slot.is_some() {
                    self.start_subranges(joined, target.lanes(part.becomes));
                    if let Some(ends_range) = self.finds_nothing(joined, id, target.lanes(new.sub)) {
                        new.flags |= RegFlags::UNDEF;
                        slack.main |= ends_range;
                        slack.is_impossible = false;
                    }
                } else if is_marked && !new.is_undef() && slot.is_some() {
                    let read = new.lanes_read(target);
                    is_marked = read.is_empty() || self.finds_nothing(joined, id, read).is_none();
                }
                self.set_operand(id, index, new);
            }
        }
        if is_marked {
            self.note_marked(joined);
        }
    }

    fn start_subranges(&mut self, vreg: VReg, lanes: LaneMask) {
        let (lanes, interval) = (lanes & self.function.all_lanes(vreg), &mut self.liveness.intervals[vreg]);
        if interval.subranges.is_empty() {
            interval.subranges.push(SubRange { lanes, range: interval.main.clone() });
            self.note_change(vreg, Scope::Anywhere);
        }
    }

    /// If none of `lanes` reaches `id`, whether the main range ends there.
    fn finds_nothing(&self, vreg: VReg, id: InstId, lanes: LaneMask) -> Option<bool> {
        let (interval, slot) = (&self[vreg], self.slots().of(id).early());
        let mut read = interval.subranges.iter().filter(|subrange| subrange.lanes.overlaps(lanes));
        if read.any(|subrange| subrange.range.is_live_at(slot)) {
            return None;
        }
        Some(interval.main.at(slot).outgoing.is_none())
    }

    /// Marks `undef` the operands of `vreg` that read no live lane. Says whether the main range may now be too long.
    pub fn mark_undefined_lanes(&mut self, vreg: VReg) -> bool {
        if self[vreg].subranges.is_empty() {
            return false;
        }
        let changes = self.changes_of(vreg);
        let scope = changes.map_or(Scope::Anywhere, |it| std::mem::replace(&mut it.since_marking, Scope::Nowhere));
        let mut may_shrink = false;
        for (id, index) in self.reads_of_nothing(vreg, scope) {
            self.set_flag(id, index, RegFlags::UNDEF, true);
            may_shrink |= self[vreg].main.at(self.slots().of(id)).outgoing.is_none();
        }
        debug_assert!(
            self.reads_of_nothing(vreg, Scope::Anywhere).is_empty(),
            "{vreg:?} has changed outside {scope:?}"
        );
        may_shrink
    }

    fn reads_of_nothing(&mut self, vreg: VReg, scope: Scope) -> Vec<(InstId, usize)> {
        let (users, mut found) = (self.users_in(vreg, scope), Vec::new());
        let Some(first) = users.first().map(|&id| self.slots().of(id)) else { return found };
        let mut sweeps: Vec<_> = self[vreg].subranges.iter().map(|it| (it.lanes, it.range.sweep_from(first))).collect();
        for id in users {
            let slot = self.slots().of(id).early();
            for (index, operand) in self[id].indexed_regs().filter(|(_, it)| it.is(vreg) && !it.is_undef()) {
                let read = operand.lanes_read(&self.machine.target);
                let mut read_sweeps = sweeps.iter_mut().filter(|(lanes, _)| lanes.overlaps(read));
                if read.any() && !read_sweeps.any(|(_, sweep)| sweep.segment_at(slot).is_some()) {
                    found.push((id, index));
                }
            }
        }
        found
    }

    /// Where the `IMPLICIT_DEF`s are that the join erases, and after which no lane has a value.
    pub(super) fn spare_implicit_defs(&self, plan: &JoinPlan) -> Vec<Slot> {
        let mut found = Vec::new();
        for (part, verdicts) in plan.parts.iter().zip(&plan.values.verdicts) {
            for (value, verdict) in verdicts.iter().enumerate() {
                if verdict.is_spare_implicit_def() && verdict.has_lanes && verdict.valid.is_empty() {
                    found.push(self[part.vreg].main.defs[value]);
                }
            }
        }
        found
    }

    /// Marks `undef` the operands of `vreg` that read one of the `erased` defs, and says whether there were any.
    /// llc-22 leaves them, and may then crash.
    pub(super) fn mark_reads_of_erased_defs(&mut self, vreg: VReg, erased: &[Slot]) -> bool {
        if erased.is_empty() || self.machine.replays(Bug::EraseReadImplicitDef) {
            return false;
        }
        let (slots, main) = (self.slots(), &self[vreg].main);
        // The range alone does not show them all, since the join may have stretched another value over them.
        let lifetime = |&def: &Slot| {
            let later = main.defs.iter().copied().filter(|&other| other != Slot::NOWHERE && other > def);
            def..later.fold(slots.end(slots.block_at(def)), Slot::min)
        };
        let lifetimes: Vec<_> = erased.iter().map(lifetime).collect();
        let mut reads = Vec::new();
        for (id, index, _) in self.function.operands_of(vreg).filter(|(.., operand)| operand.reads()) {
            let Some(slot) = slots.find(id) else { continue };
            if main.at(slot).incoming.is_none() || lifetimes.iter().any(|lifetime| lifetime.contains(&slot.base())) {
                reads.push((id, index));
            }
        }
        for &(id, index) in &reads {
            self.set_flag(id, index, RegFlags::UNDEF, true);
        }
        !reads.is_empty()
    }

    /// A debug value loses its register where the joined one holds the other side's value.
    pub(super) fn undefine_stale_debug_values(&mut self, plan: &JoinPlan) {
        for side in 0..2 {
            let (own, other) = (plan.parts[side].vreg, plan.parts[1 - side].vreg);
            for (id, _) in self.debug_operands(own) {
                let slot = self.slots().at_or_after(self.function, id);
                let slot = if self.slots().inst_at(slot).is_some() { slot } else { slot.just_before() };
                let fate =
                    self[own].main.segments_from(slot).first().map(|next| plan.values.verdicts[side][next.value].fate);
                if self[other].main.is_live_at(slot) && !matches!(fate, Some(Fate::Stays | Fate::Erased)) {
                    self.edit(id, |inst| inst.regs_mut().for_each(|operand| *operand = RegOperand::read(Reg::None)));
                }
            }
        }
    }
}
