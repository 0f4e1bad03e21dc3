//! At the end, moves the ranges around a missed hint into one register, where that has come free and saves copies. It
//! matches LLVM's `tryHintsRecoloring`.

use cranelift_entity::EntitySet;
use lanescope_mir::{InstId, Reg, RegOperand, VReg};
use lanescope_pass::Progress;
use lanescope_target::PhysReg;
use rustc_hash::FxHashSet;

use crate::AllocationReason;
use crate::allocator::Allocator;

#[derive(Default)]
pub(super) struct BrokenHints {
    in_order: Vec<VReg>,
    known: EntitySet<VReg>,
}

impl BrokenHints {
    pub fn insert(&mut self, vreg: VReg) {
        if self.known.insert(vreg) {
            self.in_order.push(vreg);
        }
    }

    pub fn mend(&self, allocator: &mut Allocator) -> Progress {
        for &vreg in &self.in_order {
            if let Some(reg) = allocator.allocation.assigned[vreg] {
                spread(allocator, vreg, reg)?;
            }
        }
        Ok(())
    }
}

/// Gives `reg` to what `first` is copied to or from, and onwards from each range that takes it.
fn spread(allocator: &mut Allocator, first: VReg, reg: PhysReg) -> Progress {
    let (mut pending, mut visited) = (vec![first], FxHashSet::from_iter([first]));
    while let Some(vreg) = pending.pop() {
        let Some(from) = allocator.allocation.assigned[vreg] else { continue };
        let fits = || allocator.machine.target.members(allocator.code.function().class(vreg)).contains(reg);
        if from != reg && !(fits() && allocator.is_free(vreg, reg, &allocator.candidates(vreg))) {
            continue;
        }
        let partners = partners(allocator, vreg);
        if from != reg {
            let cost = |own: PhysReg| {
                partners.iter().filter(|it| it.register != own).fold(0_u64, |sum, it| sum.saturating_add(it.frequency))
            };
            // A move that gains nothing may let the next range gain.
            if cost(from) < cost(reg) {
                continue;
            }
            allocator.reassign(vreg, Some(reg));
            allocator.decide(vreg, |_| AllocationReason::Recolored { vreg, from, to: reg, making_room_for: None })?;
        }
        pending.extend(partners.iter().filter_map(|partner| partner.reg.virt()).filter(|&other| visited.insert(other)));
    }
    Ok(())
}

/// The other end of a copy.
struct Partner {
    reg: Reg,
    /// The register in which the range would make the copy needless.
    register: PhysReg,
    frequency: u64,
}

fn partners(allocator: &Allocator, vreg: VReg) -> Vec<Partner> {
    let function = allocator.code.function();
    let partner = |(id, own, other): (InstId, RegOperand, RegOperand)| {
        let register = match other.reg {
            Reg::Phys(reg) if own.sub.is_part() => {
                function.target.matching_super_reg(reg, own.sub, function.class(vreg))
            }
            reg => allocator.register_of(reg),
        };
        Some(Partner {
            reg: other.reg,
            register: register?,
            frequency: allocator.frequencies.count(function.block_of(id)),
        })
    };
    copies_of(allocator, vreg).filter_map(partner).collect()
}

/// The copies between `vreg` and other registers whose parts could line up, each with its two operands.
pub(super) fn copies_of<'a>(
    allocator: &'a Allocator,
    vreg: VReg,
) -> impl Iterator<Item = (InstId, RegOperand, RegOperand)> + 'a {
    let function = allocator.code.function();
    let ends = function.operands_in_order(vreg).into_iter().filter(|&(id, index)| function[id].is_copy() && index < 2);
    ends.map(|(id, index)| (id, *function[id].reg(index), *function[id].reg(1 - index))).filter(
        move |(_, own, other)| !other.is(vreg) && (own.sub.is_whole() || other.sub.is_whole() || own.sub == other.sub),
    )
}
