//! A predicated def that does not run leaves the register its old value. A tied implicit operand says so.

use lanescope_analysis::{LiveEditor, LiveRange};
use lanescope_mir::{BlockId, InstId, RegFlags, RegOperand, VReg};
use rustc_hash::FxHashSet;

use super::Expander;
use crate::hexagon::predicates::sense_of;

impl Expander<'_> {
    /// Brings the interval of `vreg` up to date, and returns the defs that have come to read its old value.
    pub(super) fn read_old_values(&mut self, vreg: VReg) -> Vec<InstId> {
        self.code.recompute(vreg);
        let (code, function) = (&self.code, self.code.function());
        let mut readers: Vec<_> = function
            .defs_of(vreg)
            .filter(|&(id, _, def)| def.tied.is_none() && sense_of(&function.target, &function[id]).is_some())
            .filter(|&(id, _, def)| {
                let mut written =
                    code[vreg].by_lanes().filter(|(lanes, _)| lanes.overlaps(function.target.lanes(def.sub)));
                self.updates.contains(&id) || written.any(|(_, range)| has_earlier_def(code, range, id))
            })
            .map(|(id, index, def)| (id, index, def.sub))
            .collect();
        if readers.is_empty() {
            return Vec::new();
        }
        readers.sort_unstable_by_key(|&(id, ..)| code.slots().of(id));
        for &(id, def, part) in &readers {
            self.code.edit(id, |inst| {
                inst.operands.push(RegOperand::read(vreg).part(part).with(RegFlags::IMPLICIT).into());
                inst.tie(def, inst.operands.len() - 1);
            });
        }
        self.code.recompute(vreg);

        // An `undef` def of the other lanes may lie between, and then there is no old value after all.
        readers.retain(|&(id, def, part)| {
            let live = self.code[vreg].lanes_at(self.code.slots().of(id));
            let is_reached = live.overlaps(self.code.machine().target.lanes(part));
            if !is_reached {
                self.code.edit(id, |inst| inst.reg(def).tied.map(|source| inst.remove_operand(source.into())));
            }
            is_reached
        });
        readers.into_iter().map(|(id, ..)| id).collect()
    }
}

/// Whether every path to `id` passes a def of `range`.
fn has_earlier_def(code: &LiveEditor, range: &LiveRange, id: InstId) -> bool {
    let (function, slots) = (code.function(), code.slots());
    let block = function.block_of(id);
    if range.overlaps_span(slots.start(block), slots.of(id)) {
        return true;
    }
    let defs = range.values().filter(|(_, def)| !def.is_block());
    let mut seen: FxHashSet<BlockId> = defs.map(|(_, def)| slots.block_at(def)).collect();
    if seen.len() < 2 {
        return false;
    }
    let mut pending = vec![block];
    while let Some(current) = pending.pop() {
        if current == function.blocks()[0] {
            return false;
        }
        pending.extend(function[current].predecessors().iter().filter(|&&from| seen.insert(from)));
    }
    true
}
