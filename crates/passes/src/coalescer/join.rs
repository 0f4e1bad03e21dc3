//! Carries out a join: erases the copies, renames one register to the other, and corrects the `undef` flags.

use lanescope_mir::{InstId, RegFlags, VReg};
use lanescope_pass::Progress;
use lanescope_target::SubReg;

use super::Coalescer;
use super::interference::JoinPlan;
use super::pair::{Pair, Side};
use super::reason::Coalescing;

impl Coalescer<'_, '_> {
    pub(super) fn join(&mut self, id: InstId, pair: &Pair, plan: JoinPlan) -> Progress {
        // The survivor is the one that is the whole; between equals, the one with more segments.
        let size = |side: Side| self.liveness[side.vreg].main.segments.len();
        let source_survives = match pair.moved.is_partial() {
            true => pair.destination.becomes.is_part() && pair.source.becomes.is_whole(),
            false => size(pair.source) > size(pair.destination),
        };
        let (kept, merged) =
            if source_survives { (pair.source, pair.destination) } else { (pair.destination, pair.source) };

        let flags = [(kept, merged), (merged, kept)].map(|(side, other)| self.undef_flags(side, other, &plan.erased));
        let mut bystanders: Vec<VReg> = Vec::new();
        for erased in plan.erased {
            let named = self.function[erased].regs().filter_map(|operand| operand.reg.virt());
            bystanders.extend(named.filter(|&vreg| vreg != kept.vreg && vreg != merged.vreg));
            self.liveness.remove(self.function, erased);
        }
        self.function.set_class(kept.vreg, pair.class);
        if kept.becomes.is_part() {
            self.rename(kept.vreg, kept.vreg, kept.becomes);
        }
        self.rename(merged.vreg, kept.vreg, merged.becomes);
        for (id, index, is_undef) in flags.into_iter().flatten() {
            self.function.edit(id, |inst| inst.reg_mut(index).flags.set(RegFlags::UNDEF, is_undef));
        }

        self.liveness.recompute(self.function, merged.vreg);
        bystanders.into_iter().chain([kept.vreg]).for_each(|vreg| self.settle(vreg));
        if self.machine.is_constrained(pair.class) {
            self.narrowed.insert(kept.vreg);
        }
        self.context.decide(id, || Coalescing::Joined {
            source: merged.vreg,
            into: kept.vreg,
            part: merged.becomes,
            class: pair.class,
        })
    }

    /// Makes `old` the part `part` of `new`.
    pub(super) fn rename(&mut self, old: VReg, new: VReg, part: SubReg) {
        let target = &self.machine.target;
        self.function.edit_operands_of(old, |_, operand| {
            (operand.reg, operand.sub) = (new.into(), target.compose(part, operand.sub))
        });
    }

    /// The defs of `side` whose `undef` flag must change. A def that writes part of the joined register must keep the
    /// rest where `other` is live, and must not claim to read it where nothing is.
    fn undef_flags(&self, side: Side, other: Side, erased: &[InstId]) -> Vec<(InstId, usize, bool)> {
        let (function, range) = (&*self.function, &self.liveness[other.vreg].main);
        let own = &self.liveness[side.vreg].main;
        // A def that stays as wide as it is changes only where the other is live.
        let values = if side.becomes.is_part() { 0..own.defs.len() } else { own.defined_during(range) };
        let writers = values.filter_map(|value| self.liveness.defining_inst(own, value));
        let defs = writers
            .flat_map(|head| function.bundle(head))
            .flat_map(|id| function[id].indexed_regs().map(move |(index, operand)| (id, index, operand)))
            .filter(|(.., operand)| operand.is_def() && operand.is(side.vreg))
            .filter(|(id, _, def)| (side.becomes.is_part() || def.is_undef()) && !erased.contains(id));
        let flags = defs.filter_map(|(id, index, def)| {
            let seen = range.at(self.liveness.slots.of(id));
            // An erased placeholder leaves nothing behind, unless it stood in the middle of a live range.
            let is_void = |def: InstId| {
                let is_live =
                    |side: Side| self.liveness[side.vreg].main.at(self.liveness.slots.of(def)).incoming.is_some();
                function[def].is_implicit_def() && erased.contains(&def) && !is_live(side) && !is_live(other)
            };
            let other_arrives =
                seen.incoming.is_some_and(|value| !self.liveness.defining_inst(range, value).is_some_and(is_void));
            let is_undef = match side.becomes.is_part() {
                true => !other_arrives && !function[id].access(side.vreg).reads,
                false => !other_arrives || (seen.killed && seen.defined.is_none()),
            };
            (is_undef != def.is_undef()).then_some((id, index, is_undef))
        });
        flags.collect()
    }
}
