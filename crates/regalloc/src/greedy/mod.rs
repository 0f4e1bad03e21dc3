//! `greedy`: LLVM's default allocator.
//!
//! Large ranges are allocated first, and small ones fill the gaps. A range that finds no free register may evict
//! lighter ones. If it cannot, it waits until the others have had their turn, and is then split around what is in its
//! way; the pieces go back into the queue. Only what is left over is spilled. Each range moves forward through these
//! [`Stage`]s and never back, which is why the allocator ends.

mod assign;
mod evict;
mod recolor;
mod split;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{Deref, DerefMut};

use cranelift_entity::SecondaryMap;
use lanescope_mir::{BlockId, VReg};
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Role, Snapshot};
use lanescope_target::PhysReg;

use crate::allocator::Allocator;
use crate::{AllocationReason, Choice};
use split::{BlockExit, Placement, block_exits};

pub static PASS: Pass = Pass {
    name: "greedy",
    other_names: &["RAGreedyPass", "Greedy Register Allocator"],
    summary: "Gives registers to the largest ranges first, evicts lighter ones, and splits a range around what is in its way before spilling the rest.",
    role: Role::Allocator,
    in_llc: true,
    needs: Form::TwoAddress,
    preserves: Preserves::EVERYTHING,
    run,
};

/// What may still be done with a range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// It may be assigned, and may evict.
    #[default]
    Assign,
    /// That has failed once. It may be split in any way.
    Split,
    /// It came from a split that made it no smaller, so the next one must.
    SplitSmaller,
    /// It may be assigned, evict, or be spilled.
    Spill,
    /// It is spill code, and can be neither split nor evicted.
    Done,
}

struct Greedy<'a, 'c> {
    allocator: Allocator<'a, 'c>,
    stages: SecondaryMap<VReg, Stage>,
    /// A range can evict only those with a lower number, and passes its own on to them. 0 is none yet.
    cascades: SecondaryMap<VReg, u32>,
    next_cascade: u32,
    /// Ranges that did not get the register that their copies hint at, to be looked at again at the end.
    broken_hints: Vec<VReg>,
    placement: Placement,
    exits: SecondaryMap<BlockId, BlockExit>,
}

impl<'a, 'c> Deref for Greedy<'a, 'c> {
    type Target = Allocator<'a, 'c>;
    fn deref(&self) -> &Self::Target {
        &self.allocator
    }
}

impl DerefMut for Greedy<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.allocator
    }
}

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    context.with_liveness(snapshot, |function, liveness, allocation, context| {
        let allocator = Allocator::new(function, liveness, allocation, context);
        let (placement, exits) = (Placement::new(allocator.function), block_exits(allocator.function));
        let mut greedy = Greedy {
            allocator,
            stages: SecondaryMap::new(),
            cascades: SecondaryMap::new(),
            next_cascade: 1,
            broken_hints: Vec::new(),
            placement,
            exits,
        };
        let mut queue = BinaryHeap::new();
        let progress = greedy.allocate(&mut queue);
        greedy.enqueue(&mut queue);
        greedy.publish(std::iter::from_fn(|| queue.pop()).map(|(_, Reverse(vreg))| vreg));
        progress
    })
}

/// Compared field by field, the greatest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Priority {
    is_not_postponed: bool,
    has_hint: bool,
    /// Whether it spans blocks, and its class's priority, in the order that the target prefers.
    standing: (u8, u8),
    /// For a range within one block, how early it starts; these colour best in order. Otherwise its size.
    measure: u32,
}

type Queue = BinaryHeap<(Priority, Reverse<VReg>)>;

impl Greedy<'_, '_> {
    fn allocate(&mut self, queue: &mut Queue) -> Progress {
        loop {
            self.enqueue(queue);
            let Some((priority, Reverse(vreg))) = queue.pop() else { break };
            if self.is_waiting(vreg) {
                self.make_room_for_slots();
                // If the budget ends halfway through its turn, it is still the next.
                self.place(vreg).inspect_err(|_| {
                    queue.extend((!self.unassigned.contains(&vreg)).then_some((priority, Reverse(vreg))))
                })?;
            }
        }
        self.mend_broken_hints()?;
        self.thin_out_stores()
    }

    fn enqueue(&mut self, queue: &mut Queue) {
        let waiting = std::mem::take(&mut self.unassigned);
        queue.extend(waiting.into_iter().map(|vreg| (self.priority(vreg), Reverse(vreg))));
    }

    fn priority(&self, vreg: VReg) -> Priority {
        let (slots, range, stage) = (&self.liveness.slots, &self.liveness[vreg].main, self.stages[vreg]);
        let (class, size) = (self.function.class(vreg), range.size(slots));
        if stage == Stage::Split {
            return Priority { is_not_postponed: false, has_hint: false, standing: (0, 0), measure: size };
        }
        let info = self.machine.target.class(class);
        // A very long range is better met early, even within one block.
        let is_long = info.global_priority || size as usize / 16 > 2 * self.machine.allocation_order(class).len();
        let start = range.extent().filter(|_| stage == Stage::Assign && !is_long && range.is_local(slots));
        let (is_global, rank) = (u8::from(start.is_none()), info.allocation_priority);
        Priority {
            is_not_postponed: true,
            has_hint: self.preferred_register(vreg).is_some(),
            standing: if self.machine.target.variant().class_priority_first {
                (rank, is_global)
            } else {
                (is_global, rank)
            },
            measure: start.map_or(size, |(start, _)| slots.number(slots.function_end()) - slots.number(start.base())),
        }
    }

    /// Where the best of its hints points, if that is known yet.
    fn preferred_register(&self, vreg: VReg) -> Option<PhysReg> {
        self.register_of(*self.worth[vreg].hints.first()?)
    }

    fn place(&mut self, vreg: VReg) -> Progress {
        let (candidates, stage) = (self.candidates(vreg), self.stages[vreg]);
        let Some(cost_limit) = self.try_free_register(vreg, &candidates)? else { return Ok(()) };

        // A range that has waited has already failed to evict.
        if stage != Stage::Split
            && let Some(eviction) = self.cheapest_eviction(vreg, &candidates, cost_limit)
        {
            if self.worth[vreg].hints.first().is_some_and(|&hint| hint != eviction.reg.into()) {
                self.broken_hints.push(vreg);
            }
            return self.evict_for(vreg, eviction, Choice::Cleared);
        }
        if stage == Stage::Assign {
            // Once the smaller ranges are placed, it is clear what to split around.
            self.stages[vreg] = Stage::Split;
            self.unassigned.push(vreg);
            let (weight, obstacles) = (self.worth[vreg].weight, self.obstacles(vreg, &candidates));
            return self.decide_about(vreg, AllocationReason::Postponed { vreg, weight, obstacles });
        }
        if stage < Stage::Spill && self.split(vreg, &candidates)? {
            return Ok(());
        }
        if stage == Stage::Done || !self.worth[vreg].is_spillable() {
            return self.last_chance(vreg, &candidates);
        }
        self.refuse(vreg, &candidates)?;
        self.spill_for_good(vreg)
    }

    fn spill_for_good(&mut self, vreg: VReg) -> Progress {
        let known = self.function.vregs().len();
        self.spill(vreg)?;
        for piece in self.function.vregs().skip(known) {
            if self.allocation.origin(piece) == self.allocation.origin(vreg) {
                self.stages[piece] = Stage::Done;
            }
        }
        Ok(())
    }
}
