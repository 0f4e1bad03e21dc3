//! `stack-slot-coloring`: lets spill slots that are never live together share their memory.
//!
//! The busiest slot is placed first, and each goes into the first slot on its stack that has room for it in time.
//! That slot grows to the larger size and alignment.

mod accesses;
mod conflicts;
mod reason;

use std::collections::BTreeMap;

use lanescope_mir::{Function, FunctionFlags, InstId, Operand, StackRef};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Role, Snapshot};

use accesses::Accesses;
use conflicts::Conflicts;
use reason::Coloring;

pub static PASS: Pass = Pass {
    name: "stack-slot-coloring",
    other_names: &["StackSlotColoringPass", "Stack Slot Coloring"],
    summary: "Shrinks the frame by letting spill slots that are never live together share their memory.",
    role: Role::Optimization,
    in_llc: true,
    needs: Form::Any,
    preserves: Preserves::EVERYTHING,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let function = &mut snapshot.function;
    if function.properties.no_vregs {
        snapshot.slots = None;
    }
    // After a second return from `setjmp`, the code reads slots that the CFG shows as dead.
    if function.has(FunctionFlags::EXPOSES_RETURNS_TWICE) {
        return Ok(());
    }
    let accesses = Accesses::new(function, context.machine, &snapshot.control_flow);
    let slots = &accesses.slots;
    let mut order: Vec<_> =
        (0..slots.len()).filter(|&at| slots[at].first_access.or(slots[at].obstacle).is_some()).collect();
    if order.is_empty() {
        return Ok(());
    }
    order.sort_by(|&a, &b| slots[b].weight.total_cmp(&slots[a].weight));
    let (conflicts, mentions) = (Conflicts::new(function, &accesses), mentions(function));

    // By stack id. The first slot of a group is the one that stays.
    let mut stacks: BTreeMap<lanescope_mir::StackId, Vec<Vec<usize>>> = BTreeMap::new();
    for at in order {
        let slot = slots[at].object;
        if let Some(obstacle) = slots[at].obstacle {
            context.decide(obstacle, || Coloring::SlotNotFollowed { slot })?;
            continue;
        }
        let groups = stacks.entry(function.frame[slot].stack_id).or_default();
        let decision = match groups.iter_mut().find(|group| !group.iter().any(|&other| conflicts.between(at, other))) {
            Some(group) => {
                let with = slots[group[0]].object;
                group.push(at);
                mentions[&slot].iter().for_each(|&id| function.edit(id, |inst| inst.replace_stack_object(slot, with)));
                function.frame.merge(slot, with);
                Coloring::SlotShared { slot, with, size: function.frame[with].size }
            }
            None => {
                let in_the_way = groups.first().map(|group| slots[group[0]].object);
                groups.push(vec![at]);
                Coloring::SlotKept { slot, in_the_way }
            }
        };
        context.decide(slots[at].first_access, || decision)?;
    }
    Ok(())
}

/// The instructions that have each stack object as an operand, debug instructions included.
fn mentions(function: &Function) -> BTreeMap<StackRef, Vec<InstId>> {
    let mut mentions = BTreeMap::<_, Vec<_>>::new();
    for id in function.all_insts() {
        function[id].operands.iter().filter_map(Operand::stack).for_each(|at| mentions.entry(at).or_default().push(id));
    }
    mentions
}
