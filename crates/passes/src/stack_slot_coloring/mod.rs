//! `stack-slot-coloring`: lets spill slots that are never live together share their memory.
//!
//! The busiest slot is placed first, and each goes into the first slot on its stack that has room for it in time.
//! That slot grows to the larger size and alignment. In the end the busiest slots get the lowest numbers. Matches
//! `StackSlotColoring`.

mod accesses;
mod conflicts;
mod reason;

use std::collections::{BTreeMap, BTreeSet};

use lanescope_machine::Machine;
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
    snapshot.keep_intervals();
    if snapshot.function.properties.no_vregs {
        snapshot.slots = None;
        snapshot.forget_intervals();
    }
    let (function, machine) = (&mut snapshot.function, context.machine);
    // After a second return from `setjmp`, the code reads slots that the CFG shows as dead.
    if function.has(FunctionFlags::EXPOSES_RETURNS_TWICE) {
        return Ok(());
    }
    let accesses = Accesses::new(function, machine, &snapshot.control_flow);
    let slots = &accesses.slots;
    let ranges = std::mem::take(&mut snapshot.allocation.slot_ranges);
    let spans: Vec<_> = slots.iter().map(|slot| ranges.spans(slot.object)).collect();
    let is_used = |&at: &usize| spans[at].is_some() || slots[at].first_access.or(slots[at].obstacle).is_some();
    let mut order: Vec<_> = (0..slots.len()).filter(is_used).collect();
    if order.is_empty() {
        return Ok(());
    }
    order.sort_by(|&a, &b| slots[b].weight.total_cmp(&slots[a].weight));
    let (conflicts, mentions) = (Conflicts::new(function, &accesses, spans), mentions(function));
    let may_share = machine.options.switch("no-stack-slot-sharing") != Some(true);

    // By stack id. The first slot of a group is the one that stays.
    let mut stacks: BTreeMap<_, Vec<Vec<usize>>> = BTreeMap::new();
    for at in order {
        let slot = slots[at].object;
        if let Some(obstacle) = slots[at].obstacle {
            context.decide(obstacle, || Coloring::SlotNotFollowed { slot })?;
            continue;
        }
        let groups = stacks.entry(function.frame[slot].stack_id).or_default();
        let has_room = |group: &&mut Vec<usize>| may_share && !group.iter().any(|&other| conflicts.between(at, other));
        let decision = match groups.iter_mut().find(has_room) {
            Some(group) => {
                let with = slots[group[0]].object;
                group.push(at);
                for &id in mentions.get(&slot).into_iter().flatten() {
                    function.edit(id, |inst| inst.replace_stack_object(slot, with));
                }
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

    let mut moves = BTreeMap::new();
    for groups in stacks.values() {
        let mut numbers: Vec<_> = groups.iter().flatten().map(|&at| slots[at].object).collect();
        numbers.sort_unstable();
        moves.extend(groups.iter().map(|group| slots[group[0]].object).zip(numbers).filter(|(old, new)| old != new));
    }
    let has_shared = stacks.values().flatten().any(|group| group.len() > 1);
    if !moves.is_empty() {
        for &id in &mentions.values().flatten().copied().collect::<BTreeSet<_>>() {
            function.edit(id, |inst| inst.map_stack_objects(|old| moves.get(&old).copied().unwrap_or(old)));
        }
        function.frame.renumber(&moves);
        context.decide(None, || Coloring::Renumbered { count: moves.len() })?;
    }
    for &copy in &accesses.copies {
        let slots: Vec<_> = snapshot.function[copy].operands.iter().filter_map(Operand::stack).collect();
        if let [slot, source] = slots[..]
            && slot == source
        {
            remove(snapshot, machine, &[copy])?;
            context.decide(copy, || Coloring::SelfCopyRemoved { slot })?;
        }
    }
    if has_shared || !moves.is_empty() { remove_round_trips(snapshot, context) } else { Ok(()) }
}

/// Removes each store that puts back what the instruction before it has loaded, and that load if nothing else reads it.
fn remove_round_trips(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    let machine = context.machine;
    for load in snapshot.function.all_insts().collect::<Vec<_>>() {
        let function = &snapshot.function;
        let Some((reg, slot)) = machine.slot_load(&function[load]) else { continue };
        let Some(store) = function.following(load).find(|&id| !function[id].is_debug()) else { continue };
        let size = |id: InstId| function[id].memory.first().and_then(|access| access.size());
        let is_round_trip = machine.slot_store(&function[store]) == Some((reg, slot)) && size(load) == size(store);
        if !is_round_trip || !reg.is_phys() || !function.frame[slot].is_spill_slot() || function.is_bundled(store) {
            continue;
        }
        let load_goes = function[store].uses().any(|operand| operand.reg == reg && operand.is_kill());
        let doomed = if load_goes { vec![store, load] } else { vec![store] };
        remove(snapshot, machine, &doomed)?;
        context.decide(store, || Coloring::RoundTripRemoved { slot, load_goes })?;
    }
    Ok(())
}

fn remove(snapshot: &mut Snapshot, machine: &Machine, insts: &[InstId]) -> Progress {
    if snapshot.slots.is_none() {
        insts.iter().for_each(|&id| snapshot.function.remove(id));
        return Ok(());
    }
    snapshot.edit(machine, |mut code, _| {
        insts.iter().for_each(|&id| code.remove(id));
        Ok(())
    })
}

/// The instructions that have each stack object as an operand, debug instructions included.
fn mentions(function: &Function) -> BTreeMap<StackRef, Vec<InstId>> {
    let mut mentions = BTreeMap::<_, Vec<_>>::new();
    for id in function.all_insts() {
        function[id].operands.iter().filter_map(Operand::stack).for_each(|at| mentions.entry(at).or_default().push(id));
    }
    mentions
}
