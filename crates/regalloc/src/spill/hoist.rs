//! At the end, removes the stores that another makes needless, and merges the rest into colder dominators, as LLVM's
//! `HoistSpillHelper` does.

use std::cmp::Reverse;

use cranelift_entity::SecondaryMap;
use lanescope_analysis::{Fraction, LiveEditor, LiveRange, Respacing, ValueId};
use lanescope_mir::{BlockId, InstId, StackRef, VReg};
use lanescope_pass::Progress;
use lanescope_target::Opcode;
use rustc_hash::FxHashMap;

use crate::AllocationReason;
use crate::allocator::Allocator;
use crate::insert_points::{last_insert_point, position_at};

/// The stores that spilling has made, by the value that they store.
#[derive(Default)]
pub(crate) struct StoreGroups {
    /// Each spilled register's range from before it was spilled.
    originals: FxHashMap<VReg, LiveRange>,
    groups: Vec<Group>,
    positions: FxHashMap<(VReg, ValueId), usize>,
}

struct Group {
    origin: VReg,
    value: ValueId,
    slot: StackRef,
    /// Some may have been removed since.
    stores: Vec<InstId>,
}

/// The stores that are to be in a subtree of the dominator tree, and how often they run.
#[derive(Default)]
struct Subtree {
    /// An existing store, or a block that is to get one of this sibling.
    stores: Vec<Result<InstId, (BlockId, VReg)>>,
    cost: u64,
}

impl StoreGroups {
    /// A store that takes several instructions is left where it is.
    pub fn add(&mut self, code: &LiveEditor, store: &[InstId], origin: VReg, slot: StackRef) {
        let &[store] = store else { return };
        let original = self.originals.entry(origin).or_insert_with(|| code[origin].main.clone());
        let Some(value) = original.value_at(code.slots().of(store).register()) else { return };
        let position = *self.positions.entry((origin, value)).or_insert(self.groups.len());
        if position == self.groups.len() {
            self.groups.push(Group { origin, value, slot, stores: Vec::new() });
        }
        self.groups[position].stores.push(store);
    }

    pub fn move_slots(&mut self, respacing: &Respacing) {
        self.originals.values_mut().for_each(|range| range.move_slots(&|slot| respacing.moved(slot)));
    }
}

impl Allocator<'_, '_> {
    pub fn hoist_stores(&mut self) -> Progress {
        let function = self.code.function();
        let mut siblings = SecondaryMap::<VReg, Vec<VReg>>::new();
        for (vreg, origin) in self.allocation.split_from.iter().filter_map(|(vreg, &origin)| Some((vreg, origin?))) {
            if function.defs_of(vreg).next().is_some() {
                siblings[origin].push(vreg);
            }
        }
        for mut group in std::mem::take(&mut self.stores.groups) {
            self.make_room_for_slots();
            group.stores.retain(|&id| self.code.function().contains(id) && self.code[id].opcode() != Opcode::KILL);
            let wanted = self.best_stores(&group, &siblings[group.origin]);
            self.move_stores(&group, wanted)?;
        }
        Ok(())
    }

    fn best_stores(&self, group: &Group, siblings: &[VReg]) -> Vec<Result<InstId, (BlockId, VReg)>> {
        let (function, slots, dominators) = (self.code.function(), self.code.slots(), self.code.dominators());
        let root = slots.block_at(self.stores.originals[&group.origin].defs[group.value]);
        let mut first_in = FxHashMap::<BlockId, InstId>::default();
        for &id in &group.stores {
            let first = first_in.entry(function.block_of(id)).or_insert(id);
            *first = std::cmp::min_by_key(*first, id, |&id| slots.of(id));
        }
        if !first_in.keys().all(|&block| dominators.is_reachable(block) && dominators.dominates(root, block)) {
            return group.stores.iter().map(|&id| Ok(id)).collect();
        }

        // Up the dominator tree, children first. A block with a store of its own needs none below it.
        let mut subtrees: std::collections::BTreeMap<_, _> =
            first_in.keys().map(|&block| (Reverse(dominators.rank(block)), (block, Subtree::default()))).collect();
        while let Some((_, (block, mut subtree))) = subtrees.pop_first() {
            let frequency = self.frequencies.count(block);
            // Merging several stores is worth a little more time, for the smaller code.
            let allowance = if subtree.stores.len() > 1 { Fraction::new(9, 10).of(frequency) } else { frequency };
            if let Some(&own) = first_in.get(&block) {
                subtree = Subtree { stores: vec![Ok(own)], cost: frequency };
            } else if subtree.cost > allowance
                && let Some(sibling) = self.sibling_at_end(group, siblings, block)
            {
                subtree = Subtree { stores: vec![Err((block, sibling))], cost: frequency };
            }
            if block == root {
                return subtree.stores;
            }
            let parent = dominators.parent(block).expect("the root dominates it");
            let (_, above) = subtrees.entry(Reverse(dominators.rank(parent))).or_insert((parent, Subtree::default()));
            above.stores.append(&mut subtree.stores);
            above.cost = above.cost.saturating_add(subtree.cost);
        }
        Vec::new()
    }

    /// A piece that has all of the value in a register where a store could go in `block`.
    fn sibling_at_end(&self, group: &Group, siblings: &[VReg], block: BlockId) -> Option<VReg> {
        let original = &self.stores.originals[&group.origin];
        let point = last_insert_point(self, original, block);
        if point < original.defs[group.value] {
            return None;
        }
        let has_it = |&vreg: &VReg| {
            self.code[vreg].main.is_live_at(point)
                && self.code[vreg].by_lanes().all(|(_, range)| range.is_live_at(point))
        };
        siblings.iter().copied().find(has_it)
    }

    fn move_stores(&mut self, group: &Group, wanted: Vec<Result<InstId, (BlockId, VReg)>>) -> Progress {
        let (machine, slot) = (self.machine, group.slot);
        let mut reports = Vec::new();
        let needless: Vec<_> = group.stores.iter().copied().filter(|&id| !wanted.contains(&Ok(id))).collect();
        if !needless.is_empty() {
            self.allocation.slot_ranges.add(slot, self.stores.originals[&group.origin].segments_of(group.value));
        }
        let mut replaced = Vec::new();
        for (block, vreg) in wanted.into_iter().filter_map(Result::err) {
            let point = last_insert_point(self, &self.stores.originals[&group.origin], block);
            let store = self.insert_spill_code(position_at(&self.code, block, point), vreg, slot, true)?;
            let is_below = |&id: &InstId| self.code.dominators().dominates(block, self.code.function().block_of(id));
            let earlier = replaced.len();
            replaced.extend(needless.iter().copied().filter(is_below));
            reports.push((
                store[0],
                AllocationReason::StoresHoisted { vreg, slot, stores: replaced.len() - earlier, block },
            ));
        }
        for &id in &needless {
            if !replaced.contains(&id) {
                let stored = self.code[id].uses().find_map(|operand| operand.reg.virt());
                reports.push((id, AllocationReason::StoreRedundant { vreg: stored.unwrap_or(group.origin), slot }));
            }
            self.code.edit(id, |inst| {
                inst.set_opcode(&machine.target, Opcode::KILL);
                inst.operands
                    .retain(|operand| operand.reg().is_none_or(|operand| operand.is_use() || operand.is_dead()));
            });
        }
        let removed = self.remove_dead(needless, &[]);
        reports.into_iter().try_for_each(|(id, reason)| self.context.decide(id, || reason))?;
        self.report_removed(removed)
    }
}
