//! Where a function runs in another mode than the one that it was entered in, such as SME's streaming mode.

use cranelift_entity::SecondaryMap;
use lanescope_machine::{Machine, ModeChange};
use lanescope_mir::{BlockId, Function, InstId};

use crate::Dominators;

/// The instructions between a change of mode and the change back, in the order of the text.
pub fn mode_changed_insts(function: &Function, machine: &Machine) -> Vec<InstId> {
    if !machine.changes_mode() {
        return Vec::new();
    }
    // The change that is in force at the start of each block. Where paths disagree, as they do after a branch around
    // a conditional change, the later one in the order is the one that made the change.
    let mut on_entry = SecondaryMap::<BlockId, Option<ModeChange>>::new();
    let mut is_changed = SecondaryMap::<InstId, bool>::new();
    for &block in Dominators::new(function).reverse_post_order() {
        let mut in_force = on_entry[block];
        for id in function.insts(block) {
            match (machine.hooks.mode_change(&machine.target, &function[id]), in_force) {
                (None, _) => is_changed[id] = in_force.is_some(),
                (Some(change), None) => in_force = Some(change),
                (Some(change), Some(earlier)) if change == earlier && change != ModeChange::Unknown => {}
                (Some(_), Some(_)) => in_force = None,
            }
        }
        function[block].successors().for_each(|to| on_entry[to] = in_force);
    }
    function.all_insts().filter(|&id| is_changed[id]).collect()
}
