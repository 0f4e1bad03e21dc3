//! Splits a register whose values have nothing to do with each other into several registers.

use lanescope_mir::{Function, VReg};

use super::{LiveRange, Liveness};
use crate::UnionFind;

impl Liveness {
    /// Joins the values of `range` that must share a register: a merge with what flows into it, and a redefinition
    /// with the value that it updates. Value `v` is item `offset + v`.
    pub fn connect_values(&self, function: &Function, range: &LiveRange, groups: &mut UnionFind, offset: usize) {
        for (value, &def) in range.defs.iter().enumerate() {
            let mut join = |slot| {
                range.value_before(slot).into_iter().for_each(|earlier| groups.join(offset + value, offset + earlier))
            };
            if def.is_block() {
                function[self.slots.block_at(def)].predecessors().iter().for_each(|&from| join(self.slots.end(from)));
            } else {
                join(def);
            }
        }
    }

    /// Returns the new registers. The first group of values keeps `vreg`.
    pub fn split_components(&mut self, function: &mut Function, vreg: VReg) -> Vec<VReg> {
        let range = &self[vreg].main;
        if range.defs.len() < 2 {
            return Vec::new();
        }
        let mut groups = UnionFind::new(range.defs.len());
        self.connect_values(function, range, &mut groups, 0);
        let (groups, count) = groups.into_groups();
        let added: Vec<_> = (1..count).map(|_| function.new_vreg_like(vreg)).collect();
        if added.is_empty() {
            return added;
        }

        for id in function.mentions(vreg).to_vec().into_iter().rev() {
            // A debug instruction describes what the instruction before it leaves.
            let own = self.slots.find(id);
            let earlier = || {
                function
                    .preceding(id)
                    .find_map(|id| self.slots.find(id))
                    .unwrap_or(self.slots.start(function.block_of(id)))
            };
            let seen = range.at(own.unwrap_or_else(earlier));
            let inst = &function[id];
            let value_of = |index: usize| match inst.reg(index) {
                _ if own.is_none() => seen.outgoing,
                operand if operand.reads() => range.value_before(self.read_slot(inst, id, index)),
                _ => seen.defined,
            };
            let mentions = inst.indexed_regs().filter(|(_, operand)| operand.is(vreg));
            let moves: Vec<_> = mentions
                .filter_map(|(index, _)| Some((index, added[groups[value_of(index)?].checked_sub(1)?])))
                .collect();
            function.edit(id, |inst| moves.into_iter().for_each(|(index, to)| inst.reg_mut(index).reg = to.into()));
        }
        added.iter().chain([&vreg]).for_each(|&part| self.recompute(function, part));
        added
    }
}
