//! Splits a register whose values have nothing to do with each other, as LLVM's `splitSeparateComponents` does.

use lanescope_mir::{InstId, VReg};

use super::{LiveEditor, Scope};
use crate::{LiveInterval, LiveRange, Segment, Slot, SubRange, UnionFind, ValueId};

impl LiveEditor<'_> {
    /// Joins the values of `range` that must share a register: a merge with what flows into it, and a redefinition
    /// with the value that it updates. Value `v` is item `offset + v`.
    pub fn connect_values(&self, range: &LiveRange, groups: &mut UnionFind, offset: usize) {
        let slots = self.slots();
        for (value, def) in range.values() {
            let mut join_with_value_before = |slot| {
                if let Some(earlier) = range.value_before(slot) {
                    groups.join(offset + value, offset + earlier);
                }
            };
            if def.is_block() {
                let predecessors = self.function[slots.block_at(def)].predecessors();
                predecessors.iter().for_each(|&from| join_with_value_before(slots.end(from)));
            } else {
                join_with_value_before(def);
            }
        }
        // A number without a value must not count as a group.
        if let Some((last, _)) = range.values().last() {
            let removed = (0..range.defs.len()).filter(|&value| range.defs[value] == Slot::NOWHERE);
            removed.for_each(|value| groups.join(offset + value, offset + last));
        }
    }

    /// Numbers the values of `vreg` in the order of the code, and then splits it like [`Self::split_components`].
    pub fn renumber_and_split_components(&mut self, vreg: VReg) -> Vec<VReg> {
        self.liveness.intervals[vreg].main.renumber_by_segments();
        self.split_components(vreg)
    }

    /// Returns the new registers. The first group of values keeps `vreg`.
    pub fn split_components(&mut self, vreg: VReg) -> Vec<VReg> {
        let main = &self[vreg].main;
        if main.values().nth(1).is_none() {
            return Vec::new();
        }
        let mut groups = UnionFind::new(main.defs.len());
        self.connect_values(main, &mut groups, 0);
        let (group_of, count) = groups.into_groups();
        if count == 1 {
            return Vec::new();
        }
        let names: Vec<_> = [vreg].into_iter().chain((1..count).map(|_| self.new_vreg_like(vreg))).collect();

        self.note_change(vreg, Scope::Anywhere);
        let whole = std::mem::take(&mut self.liveness.intervals[vreg]);
        for (id, index) in self.function.operands_in_order(vreg).into_iter().chain(self.debug_operands(vreg)) {
            let value = match self.slots().find(id) {
                None => whole.main.at(self.slots().before(self.function, id)).outgoing,
                Some(_) if self[id].reg(index).reads() => {
                    whole.main.value_before(self.liveness.read_slot(&self[id], id, index))
                }
                Some(slot) => whole.main.at(slot).defined,
            };
            if let Some(value) = value.filter(|&value| group_of[value] > 0) {
                self.rename_operand(id, index, names[group_of[value]]);
            }
        }
        for SubRange { lanes, range } in &whole.subranges {
            let group = |value: ValueId| whole.main.value_at(range.defs[value]).map_or(0, |value| group_of[value]);
            for (range, &name) in distribute(range, count, group).into_iter().zip(&names) {
                if !range.is_empty() {
                    self.liveness.intervals[name].subranges.push(SubRange { lanes: *lanes, range });
                }
            }
        }
        for (range, &name) in distribute(&whole.main, count, |value| group_of[value]).into_iter().zip(&names) {
            let LiveInterval { main, subranges } = &mut self.liveness.intervals[name];
            *main = range;
            // LLVM puts each new subrange first, and the first register keeps its own.
            if name != vreg {
                subranges.reverse();
            }
        }
        names[1..].to_vec()
    }

    /// Gives each of `names` the values of `whole`'s subranges that `group_of` assigns it, by the position of the
    /// subrange and the value. Their operands have been renamed already, and may include new `IMPLICIT_DEF`s.
    pub fn distribute_lanes(
        &mut self,
        whole: &LiveInterval,
        names: &[VReg],
        group_of: impl Fn(usize, ValueId) -> usize,
        implicit_defs: &[InstId],
    ) {
        for &name in names {
            self.recompute(name);
            self.liveness.intervals[name].subranges.clear();
        }
        for (position, SubRange { lanes, range }) in whole.subranges.iter().enumerate().rev() {
            let parts = distribute(range, names.len(), |value| group_of(position, value));
            for (range, &name) in parts.into_iter().zip(names).filter(|(range, _)| !range.is_empty()) {
                self.liveness.intervals[name].subranges.push(SubRange { lanes: *lanes, range });
            }
        }
        // LLVM puts each new subrange first, and the first register keeps its own.
        self.liveness.intervals[names[0]].subranges.reverse();
        for &id in implicit_defs {
            let name = self[id].reg(0).reg.virt().expect("it defines one of the names");
            let (start, end) = (self.slots().of(id).register(), self.slots().end(self.function.block_of(id)));
            let mut others = self.function.all_lanes(name) & self.function.target.lanes(self[id].reg(0).sub);
            let subranges = &mut self.liveness.intervals[name].subranges;
            for SubRange { lanes, range } in subranges.iter_mut() {
                let value = range.new_value(start);
                range.add(Segment { start, end, value });
                others = others.without(*lanes);
            }
            if others.any() {
                subranges.insert(0, SubRange { lanes: others, range: LiveRange::default() });
                subranges[0].range.define(start);
            }
        }
        for &name in names {
            self.number_main_by_subranges(name);
            self.shrink(name);
        }
    }

    /// The operands by which debug instructions name `vreg`.
    pub fn debug_operands(&self, vreg: VReg) -> Vec<(InstId, usize)> {
        let mut found = Vec::new();
        if !self.function.has_had_debug_values() {
            return found;
        }
        for &id in self.function.mentions(vreg).iter().filter(|&&id| self[id].is_debug()) {
            found.extend(self[id].indexed_regs().filter(|(_, operand)| operand.is(vreg)).map(|(index, _)| (id, index)));
        }
        found
    }
}

/// Deals the values of `range` out to `count` ranges.
fn distribute(range: &LiveRange, count: usize, group_of: impl Fn(ValueId) -> usize) -> Vec<LiveRange> {
    let mut parts = vec![LiveRange::default(); count];
    let mut places = vec![(0, 0); range.defs.len()];
    for (value, def) in range.values() {
        let group = group_of(value);
        places[value] = (group, parts[group].new_value(def));
    }
    for &segment in &range.segments {
        let (group, value) = places[segment.value];
        parts[group].segments.push(Segment { value, ..segment });
    }
    parts
}
