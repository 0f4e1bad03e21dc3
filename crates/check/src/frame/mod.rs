//! Proves the step that inserts the prologue and the epilogue, and turns frame indices into addresses.
//!
//! That step keeps the blocks and the order of the instructions. So both functions are walked in step (`walk`), to a
//! fixed point over the CFG (`state`). Each instruction of the later function must be one of these:
//!
//! - The next of the earlier, reading no register that new code has overwritten. A frame index may have become an
//!   address (`matching`), which tells where that object is.
//! - Arithmetic, whose result is followed if it is a constant or an address in the frame.
//! - A save of a register to the frame, or a load from there.
//!
//! In the end (`layout`), each object must have one address, be aligned, overlap nothing and lie above the stack pointer
//! while it may be used. Each return must leave the stack pointer and the callee-saved registers as the caller had them.

mod address;
mod layout;
mod matching;
mod state;
mod walk;

use std::collections::BTreeSet;

use lanescope_machine::Machine;
use lanescope_machine::semantics::StackRules;
use lanescope_mir::{BlockId, Function, FunctionFlags, InstId};

use crate::model::Geometry;
use crate::rewritten::Rewritten;
use crate::verdict::{Doubt, Verdict};
use layout::{Layout, Requirement};
use state::State;
use walk::Walk;

pub fn check(functions: [&Function; 2], machine: &Machine, rules: &StackRules) -> Verdict {
    let [before, after] = functions.map(|function| Rewritten::new(function, machine, true));
    match requirements(&before, &after, machine, rules) {
        Ok(requirements) => {
            Layout { before: functions[0], after: &after, machine, rules, requirements: &requirements }.verdict()
        }
        Err(doubt) => Verdict::Undecided(doubt),
    }
}

/// The edges of each block and the entries of each jump table, by the blocks' positions.
fn outline(function: &Function) -> Vec<Vec<usize>> {
    let positions =
        |blocks: &mut dyn Iterator<Item = BlockId>| blocks.map(|block| function.block_position(block)).collect();
    let edges = function.blocks().iter().map(|&block| positions(&mut function[block].successors()));
    edges.chain(function.jump_tables.iter().map(|table| positions(&mut table.blocks.iter().copied()))).collect()
}

fn requirements(
    before: &Rewritten,
    after: &Rewritten,
    machine: &Machine,
    rules: &StackRules,
) -> Result<Vec<(InstId, Requirement)>, Doubt> {
    let (old, new) = (&*before.function, &*after.function);
    let has_same_labels = || {
        let label = |function: &Function, block: BlockId| {
            function[block].attributes.iter().find(|attribute| attribute.starts_with("ir-block-address-taken")).cloned()
        };
        old.blocks().iter().zip(new.blocks()).all(|(&a, &b)| label(old, a) == label(new, b))
    };
    if outline(old) != outline(new) || !has_same_labels() || old.constants != new.constants {
        return Err(Doubt::new(
            "the step changed blocks or constants as well as the frame, as a loop that probes the stack does",
        ));
    }
    if old.has(FunctionFlags::HAS_EH_FUNCLETS)
        || old.blocks().iter().any(|&block| old[block].has_attribute("ehfunclet-entry"))
    {
        return Err(Doubt::new("the checker does not follow the frames of funclets"));
    }
    if before.given.has_vregs() || old.all_insts().any(|id| old.is_bundled(id)) {
        return Err(Doubt::new("the checker follows a prologue only in allocated code without bundles"));
    }

    let geometry = Geometry::of(machine);
    let mut states: Vec<Option<State>> = vec![None; new.blocks().len()];
    let mut found: Vec<Vec<_>> = states.iter().map(|_| Vec::new()).collect();
    let mut pending = BTreeSet::new();
    if let Some(entry) = states.first_mut() {
        *entry = Some(State::at_entry(rules.pointer, machine));
        pending.insert(0);
    }
    while let Some(position) = pending.pop_first() {
        let (state, block) =
            (states[position].clone().expect("a pending block has been reached"), new.blocks()[position]);
        let mut walk = Walk {
            before,
            after,
            machine,
            geometry: &geometry,
            rules,
            state,
            after_call: None,
            requirements: Vec::new(),
        };
        walk.block(old.blocks()[position], block)?;
        // The unwinder pops the call's arguments, as the code after the call does.
        if let Some(after_call) = &mut walk.after_call {
            after_call.set_value(rules.pointer, walk.state.value(rules.pointer));
            after_call.call_frame = 0;
        }
        for successor in new[block].successors() {
            let arriving = match &walk.after_call {
                Some(after_call) if new[successor].is_landing_pad() => after_call,
                _ => &walk.state,
            };
            let to = new.block_position(successor);
            let has_changed = match &mut states[to] {
                Some(known) => known.join(arriving),
                unreached => unreached.replace(arriving.clone()).is_none(),
            };
            if has_changed {
                pending.insert(to);
            }
        }
        found[position] = walk.requirements;
    }
    Ok(found.into_iter().flatten().collect())
}
