//! Thins out the stores that spilling has left.
//!
//! Each piece of a split register is spilled without regard to the others, so one value may be stored several times,
//! or inside a loop. Once all is allocated, a store goes if the slot already has the value, and the stores of one
//! value are replaced by a single one further up if that runs less often, or about as often.

use std::collections::BTreeMap;

use lanescope_analysis::{Slot, ValueId};
use lanescope_mir::{BlockId, InstId, StackRef, VReg};
use lanescope_pass::Progress;

use crate::AllocationReason;
use crate::allocator::Allocator;
use crate::origins::redundant_saves;
use crate::remove_dead_code;

/// How much more often than the stores that it replaces a hoisted store may run.
const FOR_SMALLER_CODE: f64 = 1.0 / 0.9;
const FOR_NOTHING: f64 = 0.99;

impl Allocator<'_, '_> {
    pub(crate) fn thin_out_stores(&mut self) -> Progress {
        let mut families = BTreeMap::<VReg, Vec<VReg>>::new();
        for vreg in self.function.vregs().filter(|&vreg| self.allocation.assigned[vreg].is_some()) {
            families.entry(self.allocation.origin(vreg)).or_default().push(vreg);
        }
        let mut stores = BTreeMap::<VReg, Vec<InstId>>::new();
        for (&id, access) in
            self.slot_accesses.iter().filter(|&(&id, access)| access.stores && self.function.contains(id))
        {
            stores.entry(access.origin).or_default().push(id);
        }

        let mut suspects = Vec::new();
        for (origin, mut stores) in stores {
            // A piece whose successor recomputes the value need not keep every lane, so its store may be incomplete.
            if self.origins[&origin].has_lanes && self.origins[&origin].recipes.iter().any(Option::is_some) {
                continue;
            }
            let slot = self.allocation.spill_slots[origin].expect("a register with stores has a slot");
            stores.sort_unstable_by_key(|&id| self.liveness.slots.of(id));
            let times: Vec<_> = stores.iter().map(|&id| self.liveness.slots.of(id).register()).collect();
            let range = &self.origins[&origin].range;
            let (mut by_value, mut needless) = (BTreeMap::<ValueId, Vec<InstId>>::new(), Vec::new());
            for ((id, time), is_redundant) in
                stores.into_iter().zip(&times).zip(redundant_saves(self.function, &self.liveness.slots, range, &times))
            {
                match range.value_at(*time) {
                    Some(_) if is_redundant => needless.push(id),
                    Some(value) => by_value.entry(value).or_default().push(id),
                    None => {}
                }
            }
            for id in needless {
                self.drop_store(id, &mut suspects);
                self.context.decide(id, || AllocationReason::StoreRedundant { vreg: origin, slot })?;
            }
            for (value, stores) in by_value {
                self.hoist(
                    origin,
                    slot,
                    value,
                    &stores,
                    families.get(&origin).map_or(&[], Vec::as_slice),
                    &mut suspects,
                )?;
            }
        }

        let cleanup = remove_dead_code(self.function, self.liveness, self.machine, suspects);
        for &(part, parent) in &cleanup.split_off {
            self.allocation.assigned[part] = self.allocation.assigned[parent];
            self.allocation.split_from[part] = self.allocation.split_from[parent];
        }
        self.report_removed(cleanup.removed)
    }

    fn drop_store(&mut self, id: InstId, suspects: &mut Vec<VReg>) {
        suspects.extend(self.function[id].regs().filter_map(|operand| operand.reg.virt()));
        self.liveness.remove(self.function, id);
    }

    fn hoist(
        &mut self,
        origin: VReg,
        slot: StackRef,
        value: ValueId,
        stores: &[InstId],
        family: &[VReg],
        suspects: &mut Vec<VReg>,
    ) -> Progress {
        let (function, liveness) = (&*self.function, &*self.liveness);
        let (range, dominators, slots) = (&self.origins[&origin].range, &liveness.dominators, &liveness.slots);
        let (def, blocks) = (range.defs[value], stores.iter().map(|&id| function.block_of(id)));
        let def_block = slots.block_at(def);
        let above = std::iter::successors(blocks.clone().next(), |&block| {
            dominators.parent(block).filter(|_| block != def_block)
        });
        let gates = above.filter(|&gate| blocks.clone().all(|block| dominators.dominates(gate, block)));

        let holder_until = |time: Slot, until: Slot| {
            let holds = |&piece: &VReg| {
                liveness[piece].lanes_at(time).covers(function.all_lanes(piece))
                    && liveness[piece].main.segment_at(time).is_some_and(|segment| segment.end >= until)
            };
            family.iter().copied().find(holds).filter(|_| range.value_at(time) == Some(value))
        };
        // The store goes at the end of a block that has none yet, and that is left only there. Otherwise, after the def.
        let place_in = |gate: BlockId| {
            let leaves_early = function[gate]
                .successors()
                .any(|to| function[to].is_landing_pad() || function[to].is_asm_goto_target());
            let end = function.before_terminators(gate);
            let last = end.next.map_or(slots.last_in(gate), |branch| slots.of(branch));
            let at_end =
                holder_until(last, last).filter(|_| !leaves_early && blocks.clone().all(|block| block != gate));
            at_end.map(|holder| (end, holder)).or_else(|| {
                let id = slots.inst_at(def).filter(|&id| gate == def_block && !function[id].is_terminator())?;
                Some((function.after(id), holder_until(def.dead(), slots.next_entry(def))?))
            })
        };
        let cost: f64 = blocks.clone().map(|block| self.frequencies.of(block)).sum();
        let allowance = if stores.len() > 1 { FOR_SMALLER_CODE } else { FOR_NOTHING };
        let places = gates.filter_map(|gate| Some((self.frequencies.of(gate), place_in(gate)?)));
        let coldest = places.min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, (position, holder))) = coldest.filter(|&(frequency, _)| frequency < allowance * cost) else {
            return Ok(());
        };
        if !self.keeps_register_when_spilled(holder) {
            return Ok(());
        }

        let id = self.emit_access(position, stores[0], holder, slot, true);
        stores.iter().for_each(|&store| self.drop_store(store, suspects));
        self.context.decide(id, || AllocationReason::StoresHoisted {
            vreg: origin,
            slot,
            stores: stores.len(),
            block: position.block,
        })
    }
}
