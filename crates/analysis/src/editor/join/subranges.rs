//! Joins two intervals lane by lane, and takes out of the lanes what the erased instructions did.

use lanescope_target::{LaneMask, SubReg};

use super::JoinPlan;
use super::slack::Slack;
use super::values::{Fate, Judge, Side};
use crate::editor::Scope;
use crate::editor::extend::Flow;
use crate::{LiveEditor, LiveRange, Segment, Slot, SubRange};

impl LiveEditor<'_> {
    /// Gives the register that stays the subranges of both. Fails if the lanes contradict the main ranges.
    pub(super) fn join_subranges(&mut self, plan: &JoinPlan, slack: &mut Slack) -> Option<()> {
        let (target, [kept, gone]) = (&self.machine.target, plan.parts);
        let lanes_of =
            |part: SubReg| if part.is_whole() { target.class(plan.pair.class).lanes } else { target.lanes(part) };
        let interval = &mut self.liveness.intervals[kept.vreg];
        interval
            .subranges
            .iter_mut()
            .for_each(|subrange| subrange.lanes = target.lanes_outward(kept.becomes, subrange.lanes));
        if interval.subranges.is_empty() {
            interval.subranges.push(SubRange { lanes: lanes_of(kept.becomes), range: interval.main.clone() });
            self.note_change(kept.vreg, Scope::Anywhere);
        }
        for position in 0..self[gone.vreg].subranges.len().max(1) {
            let (lanes, mut range) = match self[gone.vreg].subranges.get(position) {
                Some(subrange) => (target.lanes_outward(gone.becomes, subrange.lanes), subrange.range.clone()),
                None => (lanes_of(gone.becomes), self[gone.vreg].main.clone()),
            };
            self.refine_subranges(plan, lanes);
            for position in 0..self[kept.vreg].subranges.len() {
                let own = self[kept.vreg].subranges[position].lanes;
                if own.overlaps(lanes) {
                    let range = if own == lanes { std::mem::take(&mut range) } else { range.clone() };
                    self.join_subrange(plan, position, range, slack)?;
                }
            }
        }
        Some(())
    }

    /// Makes `lanes` a union of subranges of the register that stays. New subranges go to the front, as in LLVM.
    fn refine_subranges(&mut self, plan: &JoinPlan, lanes: LaneMask) {
        let (function, slots, kept) = (&*self.function, &self.liveness.slots, plan.parts[0]);
        let keep_writers_of = |subrange: &mut SubRange| {
            for value in 0..subrange.range.defs.len() {
                let def = subrange.range.defs[value];
                let Some(id) = (def != Slot::NOWHERE).then(|| slots.inst_at(def)).flatten() else { continue };
                let mut defs = function.bundle(id).flat_map(|id| function[id].defs()).filter(|def| def.is(kept.vreg));
                if !defs.any(|def| kept.lanes(&function.target, def.sub).overlaps(subrange.lanes)) {
                    subrange.range.remove_value(value);
                }
            }
        };
        let subranges = &mut self.liveness.intervals[kept.vreg].subranges;
        let (mut fresh, mut added) = (lanes, Vec::new());
        for subrange in subranges.iter_mut() {
            fresh = fresh.without(subrange.lanes);
            if subrange.lanes.overlaps(lanes) && !lanes.covers(subrange.lanes) {
                let mut inside = SubRange { lanes: subrange.lanes & lanes, range: subrange.range.clone() };
                subrange.lanes = subrange.lanes.without(lanes);
                keep_writers_of(&mut inside);
                keep_writers_of(subrange);
                added.push(inside);
            }
        }
        if fresh.any() {
            added.push(SubRange { lanes: fresh, range: LiveRange::default() });
        }
        if !added.is_empty() {
            subranges.splice(..0, added.into_iter().rev());
            self.note_change(kept.vreg, Scope::Anywhere);
        }
    }

    fn join_subrange(&mut self, plan: &JoinPlan, position: usize, gone: LiveRange, slack: &mut Slack) -> Option<()> {
        let vreg = plan.parts[0].vreg;
        let SubRange { lanes, range: kept } = &self[vreg].subranges[position];
        if kept.is_empty() {
            self.liveness.intervals[vreg].subranges[position].range = gone;
            return Some(());
        }
        let judge = Judge::new(self, &plan.pair, plan.parts, [kept, &gone], Some(*lanes));
        let mut map = judge.map_values().ok()?;

        let flow = Flow { function: self.function, slots: &self.liveness.slots, dominators: &self.liveness.dominators };
        let kept = &mut self.liveness.intervals[vreg].subranges[position].range;
        let mut ranges = [std::mem::take(kept), gone];
        slack.is_impossible &= !map.cuts_lanes_short(&ranges);
        let ends = map.prune(flow, &mut ranges);
        let mut loses_a_value = false;
        for (range, verdicts) in ranges.iter_mut().zip(&map.verdicts) {
            for value in (0..verdicts.len()).filter(|&value| verdicts[value].is_spare_implicit_def()) {
                range.remove_value(value);
                loses_a_value = true;
            }
        }
        if map.has_rival_live_ins(&ranges) {
            return None;
        }
        *kept = map.merge(flow, ranges, &ends);
        if loses_a_value {
            self.note_change(vreg, Scope::Anywhere);
        }
        Some(())
    }

    /// A value of the main range that no lane has any more counts as replaced.
    pub(super) fn mark_values_without_lanes(&self, plan: &mut JoinPlan, slack: &mut Slack) {
        let interval = &self[plan.parts[0].vreg];
        let mut sweeps: Vec<_> = interval.subranges.iter().map(|it| (&it.range.defs, it.range.sweep())).collect();
        for &Segment { start: def, value, .. } in &interval.main.segments {
            if def != interval.main.defs[value] || def.is_block() {
                continue;
            }
            let is_defined =
                sweeps.iter_mut().any(|(defs, sweep)| sweep.segment_at(def).is_some_and(|it| defs[it.value] == def));
            let verdict = &mut plan.values.verdicts[0][value];
            if !is_defined && verdict.fate == Fate::Stays {
                if !verdict.has_lanes {
                    verdict.is_erasable = self.slots().inst_at(def).is_some_and(|id| self[id].is_implicit_def());
                }
                verdict.is_replaced = true;
                slack.main = true;
            }
        }
    }

    /// A lane that starts at an erased instruction was undefined, and one that ends there may now end sooner.
    pub(super) fn erase_from_subranges(&mut self, plan: &JoinPlan, side: Side, slack: &mut Slack) {
        let flow = Flow { function: self.function, slots: &self.liveness.slots, dominators: &self.liveness.dominators };
        let (intervals, mut scope) = (&mut self.liveness.intervals, Scope::Nowhere);
        for (value, verdict) in
            plan.values.verdicts[side].iter().enumerate().filter(|(_, it)| it.loses_its_instruction())
        {
            let def = intervals[plan.parts[side].vreg].main.defs[value];
            let duplicated = if verdict.is_duplicate { verdict.other } else { None };
            let original = duplicated.map(|other| intervals[plan.parts[1 - side].vreg].main.defs[other]);
            for SubRange { lanes, range } in &mut intervals[plan.parts[0].vreg].subranges {
                let seen = range.at(def);
                match (seen.incoming, seen.outgoing_or_dead()) {
                    (incoming, Some(leaving))
                        if incoming.is_none() || (original.is_some() && range.defs[leaving] == def) =>
                    {
                        slack.is_impossible = false;
                        let mut ends = Vec::new();
                        flow.prune(range, def, &mut ends);
                        if ends.iter().any(|end| end.is_block()) {
                            scope = Scope::Anywhere;
                        }
                        if range.is_merge(leaving) {
                            slack.lanes |= *lanes;
                        } else if range.defs[leaving] == def {
                            range.remove_value(leaving);
                        }
                        if original.is_some_and(|original| range.at(original).outgoing_or_dead().is_some()) {
                            ends.into_iter().for_each(|end| flow.extend(range, end));
                        }
                    }
                    (Some(incoming), _) => {
                        let passes_a_merge_on =
                            verdict.fate == Fate::Erased && range.is_merge(incoming) && seen.outgoing == Some(incoming);
                        if seen.outgoing.is_none() || passes_a_merge_on {
                            slack.lanes |= *lanes;
                        }
                    }
                    (None, _) => {}
                }
            }
        }
        intervals[plan.parts[0].vreg].drop_empty_subranges();
        self.note_change(plan.parts[0].vreg, scope);
    }
}
