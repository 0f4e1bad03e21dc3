//! `regallocbasic`: allocates the heaviest range first, and spills whole ranges, as LLVM's `RABasic` does.
//!
//! A range takes the first free register. Failing that, it takes one from ranges that are lighter, which are spilled;
//! failing that, it is spilled itself. Spilling leaves tiny unspillable ranges around each use, which outweigh all.

use lanescope_mir::VReg;
use lanescope_pass::{Context, Form, Pass, Preserves, Progress, Role, Snapshot};
use lanescope_target::PhysReg;

use crate::allocator::{Allocator, Strategy, allocate};
use crate::interference::Occupants;
use crate::queue::QueueOrder;
use crate::{AllocationReason, Choice, EvictionBar};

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
    allocate(snapshot, context, QueueOrder::HeaviestFirst, |_| Basic)
}

struct Basic;

impl Strategy for Basic {
    const HEEDS_SIZE: bool = true;

    fn place(&mut self, allocator: &mut Allocator, vreg: VReg, new: &mut Vec<VReg>) -> Progress {
        let candidates = allocator.candidates(vreg);
        if let Some(reg) = candidates.iter().find(|&reg| allocator.is_free(vreg, reg, &candidates)) {
            return allocator.assign(
                vreg,
                reg,
                if candidates.is_hint(reg) { Choice::Hinted } else { Choice::FirstFree },
            );
        }
        let mut open = candidates.iter().filter(|&reg| !allocator.is_barred(vreg, reg, &candidates));
        if let Some((reg, victims)) = open.find_map(|reg| Some((reg, lighter_occupants(allocator, vreg, reg).ok()?))) {
            for victim in victims {
                // Spilling one may have shrunk the next, and sent it back to the queue.
                if allocator.allocation.assigned[victim].is_some() {
                    allocator.evict(vreg, reg, victim)?;
                    allocator.spill(victim, None, new)?;
                }
            }
            return allocator.assign(vreg, reg, Choice::Cleared);
        }
        if !allocator.is_spillable(vreg) {
            return Err(allocator.out_of_registers(vreg));
        }
        allocator.decide(vreg, |allocator| AllocationReason::Refused {
            vreg,
            weight: allocator.weight(vreg),
            obstacles: allocator.obstacles(vreg, |reg| lighter_occupants(allocator, vreg, reg).err()),
        })?;
        allocator.spill(vreg, None, new)
    }
}

fn lighter_occupants(allocator: &Allocator, vreg: VReg, reg: PhysReg) -> Result<Occupants, (VReg, EvictionBar)> {
    allocator.occupants(vreg, reg, usize::MAX, |other, _| {
        if !allocator.is_spillable(other) {
            Err(EvictionBar::CannotSpill)
        } else if allocator.weight(other) > allocator.weight(vreg) {
            Err(EvictionBar::NotLighter)
        } else {
            Ok(())
        }
    })
}
