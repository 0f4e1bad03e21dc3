//! Joins two virtual registers into one, with the result of LLVM's `joinVirtRegs` and `updateRegDefsUses`.

mod conflicts;
mod merge;
mod operands;
mod overwrites;
mod pair;
mod slack;
mod subranges;
mod values;

use lanescope_machine::Bug;
use lanescope_mir::{BlockId, InstId, RegFlags, VReg};
use lanescope_target::{Class, LaneMask, SubReg};
use rustc_hash::FxHashSet;

use super::extend::Flow;
use super::{LiveEditor, Scope};
use crate::{LiveRange, Slot, SubRange, ValueId};
pub(super) use conflicts::Conflicts;
pub use pair::{CopyEnd, CopyEnds, JoinPair, JoinedPart};
use slack::Slack;
use values::{Fate, Judge, ValueMap};

/// A def that would overwrite what the other register still needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JoinConflict {
    pub writer: Option<InstId>,
    pub block: BlockId,
    /// In the joined register.
    pub lanes: LaneMask,
}

/// A join that is known to be possible. It is void after any edit.
pub struct JoinPlan {
    pair: JoinPair,
    /// The register that stays, and the one that goes.
    pub parts: [JoinedPart; 2],
    values: ValueMap,
}

impl LiveEditor<'_> {
    /// The register that would stay, which is the wider or else the longer, and the one that would go.
    pub fn join_order(&self, pair: &JoinPair) -> [JoinedPart; 2] {
        let JoinPair { source, destination, .. } = *pair;
        let length = |part: JoinedPart| self[part.vreg].main.segments.len();
        let keeps_source = if pair.is_partial {
            source.becomes.is_whole() && destination.becomes.is_part()
        } else {
            length(source) > length(destination)
        };
        if keeps_source { [source, destination] } else { [destination, source] }
    }

    pub fn plan_join(&mut self, pair: JoinPair) -> Result<JoinPlan, JoinConflict> {
        let parts = self.join_order(&pair);
        let judge = Judge::new(self, &pair, parts, parts.map(|part| &self[part.vreg].main), None);
        if let Some(conflict) = self.known_conflict(&pair) {
            debug_assert_eq!(judge.map_values().err(), Some(conflict), "an edit has not been counted");
            return Err(conflict);
        }
        match judge.map_values() {
            Ok(values) => Ok(JoinPlan { pair, parts, values }),
            Err(conflict) => {
                self.note_conflict(pair, conflict, &judge.followed.into_inner());
                Err(conflict)
            }
        }
    }

    /// Erases the copies between the two registers, and renames the one that goes.
    pub fn join(&mut self, mut plan: JoinPlan) {
        let [kept, gone] = plan.parts;
        let mut slack = Slack { is_impossible: self.join_needs_all_of_both(&plan), ..Slack::default() };
        let was_marked = kept.becomes.is_whole() && self.is_marked(kept.vreg);
        let start = self[gone.vreg].main.extent().map(|(start, _)| start);
        match start {
            Some(start) if self.is_local(gone.vreg) && kept.becomes.is_whole() => {
                self.note_change(kept.vreg, Scope::In(self.slots().block_at(start)));
            }
            _ => self.note_change(kept.vreg, Scope::Anywhere),
        }
        let has_subranges = plan.parts.iter().any(|part| !self[part.vreg].subranges.is_empty());
        let starts_subranges =
            self.machine.tracks_lanes_of(plan.pair.class) && kept.becomes.is_whole() && gone.becomes.is_part();
        let joins_lanes = has_subranges || starts_subranges;
        let lanes_agree = !joins_lanes || self.join_subranges(&plan, &mut slack).is_some();
        if !lanes_agree {
            self.liveness.intervals[kept.vreg].subranges.clear();
        } else if joins_lanes {
            self.mark_values_without_lanes(&mut plan, &mut slack);
            self.erase_from_subranges(&plan, 0, &mut slack);
            if has_subranges {
                self.erase_from_subranges(&plan, 1, &mut slack);
            }
        }
        self.undefine_stale_debug_values(&plan);
        let erased_defs = self.spare_implicit_defs(&plan);
        let sources = self.join_main_ranges(&mut plan);
        sources.into_iter().rev().for_each(|source| _ = self.shrink_and_separate(source));

        self.function.set_class(kept.vreg, plan.pair.class);
        if !lanes_agree {
            // Until the interval is recomputed, no lane may pass for undefined.
            let (lanes, interval) = (self.function.all_lanes(kept.vreg), &mut self.liveness.intervals[kept.vreg]);
            interval.subranges.push(SubRange { lanes, range: interval.main.clone() });
            self.note_change(kept.vreg, Scope::Anywhere);
        }
        if kept.becomes.is_part() {
            self.rename_into(kept, kept.vreg, &mut slack);
        }
        slack.is_impossible &= lanes_agree && !slack.main;
        if slack.is_impossible {
            self.note_shrunk(kept.vreg);
            if was_marked {
                self.note_marked(kept.vreg);
            }
        }
        slack.main |= self.mark_undefined_lanes(kept.vreg);
        slack.is_impossible &= self.is_shrunk(kept.vreg);
        self.rename_into(gone, kept.vreg, &mut slack);
        if slack.is_impossible {
            self.note_shrunk(kept.vreg);
        }
        self.forget(gone.vreg);
        let has_lost_reads = self.mark_reads_of_erased_defs(kept.vreg, &erased_defs);
        debug_assert!(!self.is_shrunk(kept.vreg) || self.is_fully_shrunk(kept.vreg), "{:?} has slack", kept.vreg);
        if !lanes_agree || has_lost_reads {
            self.recompute(kept.vreg);
            if self.mark_undefined_lanes(kept.vreg) {
                self.shrink_and_separate(kept.vreg);
            }
        } else if slack.main || self[kept.vreg].subranges.iter().any(|subrange| subrange.lanes.overlaps(slack.lanes)) {
            self.shrink_and_separate(kept.vreg);
        }
    }

    /// Removes a copy from `vreg` to itself, whose value is then the one that it read.
    pub fn remove_identity_copy(&mut self, id: InstId, vreg: VReg) {
        let (slot, mut copies_undefined_lanes) = (self.slots().of(id), false);
        for range in self.liveness.intervals[vreg].ranges_mut() {
            let seen = range.at(slot);
            match (seen.defined, seen.incoming) {
                (Some(defined), Some(read)) if defined != read => _ = range.merge_value(defined, read),
                (Some(defined), None) => {
                    range.remove_value(defined);
                    copies_undefined_lanes = true;
                }
                _ => {}
            }
        }
        self.note_change(vreg, Scope::Anywhere);
        if self.machine.replays(Bug::IdentityCopyDropsLanes) {
            copies_undefined_lanes |= self.drop_copied_lanes(id, vreg);
        }
        self.remove(id);
        if copies_undefined_lanes {
            self.liveness.intervals[vreg].drop_empty_subranges();
            self.mark_undefined_lanes(vreg);
        }
        self.shrink(vreg);
    }

    /// LLVM takes a copied lane for undefined unless a predecessor has another value in it. Says whether any was.
    fn drop_copied_lanes(&mut self, copy: InstId, vreg: VReg) -> bool {
        let (slots, function) = (&self.liveness.slots, &*self.function);
        let (copied, mut has_dropped) = (function.lanes_of(vreg, function[copy].reg(0).sub), false);
        for SubRange { lanes, range } in &mut self.liveness.intervals[vreg].subranges {
            let Some(value) = range.at(slots.of(copy)).outgoing_or_dead() else { continue };
            let brings_other =
                |&from: &BlockId| range.value_at(slots.end(from).just_before()).is_some_and(|other| other != value);
            if lanes.overlaps(copied) && !function[function.block_of(copy)].predecessors().iter().any(brings_other) {
                range.remove_value(value);
                has_dropped = true;
            }
        }
        has_dropped
    }

    /// Removes a copy of nothing into a part of `vreg`. Those lanes are undefined from there on, whatever they held.
    pub fn remove_undefined_update(&mut self, id: InstId, vreg: VReg) {
        let (slot, interval) = (self.liveness.slots.of(id), &mut self.liveness.intervals[vreg]);
        let seen = interval.main.at(slot);
        if let (Some(defined), Some(updated)) = (seen.defined, seen.incoming) {
            interval.main.merge_value(defined, updated);
        }
        self.remove_def(vreg, slot);
        self.remove(id);
        self.mark_undefined_lanes(vreg);
        self.shrink_and_separate(vreg);
    }

    /// Makes `vreg` the part `part` of a register of `class`. Its interval must then be recomputed.
    pub fn widen_to(&mut self, vreg: VReg, class: Class, part: SubReg) {
        self.function.set_class(vreg, class);
        let readers = self.function.mentions(vreg).iter().copied().filter(|&id| self[id].access(vreg).reads);
        let readers: FxHashSet<_> = readers.collect();
        self.function.edit_operands_of(vreg, |id, operand| {
            *operand = operand.with_if(operand.is_def() && !readers.contains(&id), RegFlags::UNDEF);
            operand.sub = self.machine.target.compose(part, operand.sub);
        });
    }

    /// Returns the other registers that the erased copies read.
    fn join_main_ranges(&mut self, plan: &mut JoinPlan) -> Vec<VReg> {
        let mut ranges = plan.parts.map(|part| std::mem::take(&mut self.liveness.intervals[part.vreg].main));
        let flow = Flow { function: self.function, slots: &self.liveness.slots, dominators: &self.liveness.dominators };
        let ends = plan.values.prune(flow, &mut ranges);

        let mut sources = Vec::new();
        for (side, range) in ranges.iter_mut().enumerate() {
            for (value, verdict) in plan.values.verdicts[side].iter().enumerate() {
                if verdict.fate != Fate::Replaces && !verdict.loses_its_instruction() {
                    continue;
                }
                let Some(id) = self.slots().inst_at(range.defs[value]) else { continue };
                if verdict.fate == Fate::Replaces {
                    let reached = if self.machine.replays(Bug::UndefDefInBundle) { 1 } else { usize::MAX };
                    for member in self.function.bundle(id).take(reached).collect::<Vec<_>>() {
                        self.make_update(
                            member,
                            plan.parts[side].vreg,
                            !plan.values.replaces_implicit_def(side, value),
                        );
                    }
                    continue;
                }
                if verdict.is_spare_implicit_def() {
                    let lanes = if side == 0 { &self[plan.parts[0].vreg].subranges[..] } else { &[] };
                    remove_implicit_def(range, value, lanes);
                    self.note_change(plan.parts[side].vreg, Scope::Anywhere);
                }
                if self[id].is_copy()
                    && let Some(source) = self[id].reg(1).reg.virt()
                    && plan.parts.iter().all(|part| part.vreg != source)
                {
                    sources.push(source);
                }
                self.remove(id);
            }
        }
        let flow = Flow { function: self.function, slots: &self.liveness.slots, dominators: &self.liveness.dominators };
        self.liveness.intervals[plan.parts[0].vreg].main = plan.values.merge(flow, ranges, &ends);
        sources
    }

    /// The joined register lives on after `id`, and if `keeps_lanes`, so do the lanes that `id` does not write.
    fn make_update(&mut self, id: InstId, vreg: VReg, keeps_lanes: bool) {
        for index in 0..self[id].operands.len() {
            if let Some(&def) = self[id].reg_at(index).filter(|operand| operand.is_def() && operand.is(vreg)) {
                let stale =
                    if keeps_lanes && def.sub.is_part() { RegFlags::DEAD | RegFlags::UNDEF } else { RegFlags::DEAD };
                self.set_flag(id, index, stale, false);
            }
        }
    }
}

/// The value before goes on in place of the `IMPLICIT_DEF`'s, as far as lanes are live across that.
fn remove_implicit_def(main: &mut LiveRange, value: ValueId, subranges: &[SubRange]) {
    let def = main.defs[value];
    let mut end = main.segment_at(def).map_or(def, |segment| segment.end);
    main.remove_value(value);
    let mut live_until: Option<Slot> = None;
    for next in subranges.iter().filter_map(|subrange| subrange.range.segments_from(def).first()) {
        if next.start > def {
            end = end.min(next.start);
        } else {
            live_until = live_until.max(Some(next.end));
        }
    }
    let earlier = main.segments.partition_point(|segment| segment.end <= def).checked_sub(1);
    if let (Some(live_until), Some(earlier)) = (live_until, earlier) {
        main.segments[earlier].end = end.min(live_until);
    }
}
