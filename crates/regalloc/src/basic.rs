//! `regallocbasic`: allocates the heaviest range first, and spills whole ranges.
//!
//! A range takes the first free register. Failing that, it takes one from ranges that are lighter, which are spilled;
//! failing that, it is spilled itself. Spilling leaves tiny unspillable ranges around each use, which outweigh all.

use std::collections::BinaryHeap;

use cranelift_entity::EntitySet;
use lanescope_mir::VReg;
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Role, Snapshot};
use lanescope_target::PhysReg;

use crate::allocator::{Allocator, Candidates};
use crate::{Choice, Interference};

pub static PASS: Pass = Pass {
    name: "regallocbasic",
    other_names: &["Basic Register Allocator"],
    summary: "Gives registers to the heaviest ranges first, and spills whole the ranges that do not fit.",
    role: Role::Allocator,
    in_llc: true,
    needs: Form::TwoAddress,
    preserves: Preserves::EVERYTHING,
    run,
};

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    context.with_liveness(snapshot, |function, liveness, allocation, context| {
        let mut allocator = Allocator::new(function, liveness, allocation, context);
        let (mut queue, mut moved) = (BinaryHeap::new(), EntitySet::new());
        let mut progress = Ok(());
        loop {
            // Weights are never negative, so their bits sort as they do.
            queue.extend(allocator.unassigned.drain(..).map(|vreg| (allocator.worth[vreg].weight.to_bits(), vreg)));
            let Some((weight, vreg)) = progress.is_ok().then(|| queue.pop()).flatten() else { break };
            if allocator.is_waiting(vreg) {
                allocator.make_room_for_slots();
                // If the budget ends halfway through its turn, it is still the next.
                progress = place(&mut allocator, vreg, &mut moved).inspect_err(|_| queue.push((weight, vreg)));
            }
        }
        allocator.publish(std::iter::from_fn(|| queue.pop()).map(|(_, vreg)| vreg));
        progress
    })
}

/// `moved` holds the unspillable ranges that have already made way for another, which each does only once.
fn place(allocator: &mut Allocator, vreg: VReg, moved: &mut EntitySet<VReg>) -> Progress {
    let candidates = allocator.candidates(vreg);
    if let Some(position) = candidates.regs.iter().position(|&reg| allocator.is_free(vreg, reg, &candidates)) {
        return allocator.assign(vreg, candidates.regs[position], candidates.choice_at(position));
    }
    let (weight, is_spillable) = (allocator.worth[vreg].weight, allocator.worth[vreg].is_spillable());
    let is_lighter = |other: VReg| allocator.worth[other].is_spillable() && allocator.worth[other].weight <= weight;
    // llc gives up where unspillable ranges block each other. But a tuple may only need its neighbours to shift.
    let can_shift = |other: VReg| is_lighter(other) || (!is_spillable && !moved.contains(other));
    let choice = first_to_clear(allocator, vreg, &candidates, is_lighter)
        .or_else(|| first_to_clear(allocator, vreg, &candidates, can_shift));

    let Some((reg, victims)) = choice else {
        if !is_spillable {
            return Err(allocator.out_of_registers(vreg));
        }
        allocator.refuse(vreg, &candidates)?;
        return allocator.spill(vreg);
    };
    victims.iter().try_for_each(|&victim| allocator.evict(vreg, reg, victim))?;
    allocator.assign(vreg, reg, Choice::Cleared)?;
    for victim in victims.into_iter().map(|victim| victim.vreg) {
        if allocator.worth[victim].is_spillable() {
            allocator.spill(victim)?;
        } else {
            moved.insert(victim);
            allocator.unassigned.push(victim);
        }
    }
    Ok(())
}

/// The first register all of whose occupants may be turned out, and those occupants.
fn first_to_clear(
    allocator: &Allocator,
    vreg: VReg,
    candidates: &Candidates,
    may_evict: impl Fn(VReg) -> bool,
) -> Option<(PhysReg, Vec<Interference>)> {
    let mut cleared =
        candidates.regs.iter().filter_map(|&reg| Some((reg, allocator.occupants(vreg, reg, &may_evict)?)));
    cleared.find(|&(reg, _)| !allocator.is_barred(vreg, reg, candidates))
}
