//! What a register was before it was split or spilled.
//!
//! Its pieces pass its values around by copies and through one stack slot. Looking up a point in the original range
//! says which value a piece holds there, and so how it could be recomputed, long after the original def has gone.

use cranelift_entity::SecondaryMap;
use lanescope_analysis::{LiveRange, Slot, SlotIndexes};
use lanescope_mir::{BlockId, Function, Inst, InstId, VReg};

use crate::allocator::Allocator;

pub(crate) struct Origin {
    pub range: LiveRange,
    /// For each value, its def if that can be run again.
    pub recipes: Vec<Option<Inst>>,
    /// Whether its lanes were live at different times, so that a piece may hold only some of them.
    pub has_lanes: bool,
    /// A def that a change of mode keeps from being run again, until that has been reported.
    pub held_by_mode: Option<InstId>,
}

impl Allocator<'_, '_> {
    /// A new register for a piece of `parent`.
    pub(crate) fn new_piece(&mut self, parent: VReg) -> VReg {
        self.remember(parent);
        let piece = self.function.new_vreg_like(parent);
        self.allocation.split_from[piece] = Some(self.allocation.origin(parent));
        piece
    }

    /// To be called before `vreg` is taken apart.
    pub(crate) fn remember(&mut self, vreg: VReg) {
        if self.allocation.split_from[vreg].is_none() && !self.origins.contains_key(&vreg) {
            let interval = &self.liveness[vreg];
            let recipes = interval.main.defs.iter().map(|&def| Some(self.recipe(vreg, def)?.0.clone())).collect();
            let defs = self.function.defs_of(vreg).map(|(id, ..)| id);
            let held_by_mode = defs.filter(|&id| self.machine.is_held_by_mode(self.function, &self.function[id])).min();
            self.origins.insert(
                vreg,
                Origin {
                    range: interval.main.clone(),
                    recipes,
                    has_lanes: !interval.subranges.is_empty(),
                    held_by_mode,
                },
            );
        }
    }

    pub(crate) fn origin_of(&self, vreg: VReg) -> Option<&Origin> {
        self.origins.get(&self.allocation.origin(vreg))
    }

    /// The instruction that can recompute the value that `vreg` has at `slot`, and where that was first computed.
    pub(crate) fn recipe(&self, vreg: VReg, slot: Slot) -> Option<(&Inst, Slot)> {
        if let Some(Origin { range, recipes, .. }) = self.origin_of(vreg) {
            let value = range.value_at(slot)?;
            return Some((recipes[value].as_ref()?, range.defs[value]));
        }
        let range = &self.liveness[vreg].main;
        let def = range.defs[range.value_at(slot)?];
        let inst = &self.function[self.liveness.slots.inst_at(def).filter(|&id| !self.function.is_bundled(id))?];
        (inst.reg_at(0)?.is(vreg) && self.rematerializer.is_candidate(self.function, inst)).then_some((inst, def))
    }
}

/// Of the `saves`, points at which the value of `range` is put in some second place, those where it is there already
/// on every path. `saves` is sorted. A save at the slot of a def means that the def itself writes the second place.
pub(crate) fn redundant_saves(
    function: &Function,
    slots: &SlotIndexes,
    range: &LiveRange,
    saves: &[Slot],
) -> Vec<bool> {
    let mut events: Vec<_> = range.defs.iter().filter(|def| !def.is_block()).map(|&def| (def, false)).collect();
    events.extend(saves.iter().map(|&save| (save, true)));
    events.sort_unstable();
    let mut last_is_save = SecondaryMap::<BlockId, Option<bool>>::new();
    events.iter().for_each(|&(slot, is_save)| last_is_save[slots.block_at(slot)] = Some(is_save));

    // An unsaved def makes the second place stale, as far as the value flows before it is saved or replaced.
    let mut stale_on_entry = SecondaryMap::<BlockId, bool>::new();
    let mut pending: Vec<_> = events
        .iter()
        .map(|&(slot, _)| slots.block_at(slot))
        .filter(|&block| last_is_save[block] == Some(false))
        .collect();
    pending.dedup();
    while let Some(block) = pending.pop() {
        for to in function[block].successors().filter(|&to| range.is_live_at(slots.start(to))) {
            if !std::mem::replace(&mut stale_on_entry[to], true) && last_is_save[to].is_none() {
                pending.push(to);
            }
        }
    }

    let mut current = None;
    let verdicts = events.into_iter().filter_map(|(slot, is_save)| {
        let block = slots.block_at(slot);
        let was_saved = current.filter(|&(last, _)| last == block).map_or(!stale_on_entry[block], |(_, saved)| saved);
        current = Some((block, is_save));
        is_save.then_some(was_saved)
    });
    verdicts.collect()
}
