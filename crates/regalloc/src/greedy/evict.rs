//! Chooses whom to take a register from, by the rules of LLVM's `DefaultEvictionAdvisor`.

use std::cell::RefCell;

use lanescope_mir::VReg;
use lanescope_pass::Progress;
use lanescope_target::PhysReg;
use smallvec::SmallVec;

use super::last_chance::Recoloring;
use crate::EvictionBar;
use crate::allocator::Allocator;
use crate::candidates::Candidates;
use crate::queue::Stage;

/// Among so many ranges in one unit, one is likely to be heavier.
const MAX_OCCUPANTS: usize = 10;
/// Evicting a range of a newer cascade counts as so many broken hints.
const BROKEN_CASCADE: u32 = 10;

#[derive(Default)]
pub(super) struct Evictor {
    last_cascade: u32,
}

/// Broken hints count for more than any weight.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Cost {
    broken_hints: u32,
    heaviest: f32,
}

struct Request<'r> {
    vreg: VReg,
    is_for_hint: bool,
    /// The cost to stay below.
    ceiling: Option<Cost>,
    recoloring: &'r Recoloring,
    /// The first two vacant registers of each occupant that has been asked about. A tuple is in the way of several.
    refuges: RefCell<Vec<(VReg, SmallVec<[PhysReg; 2]>)>>,
}

impl<'r> Request<'r> {
    fn new(vreg: VReg, ceiling: Option<Cost>, recoloring: &'r Recoloring) -> Self {
        Self { vreg, is_for_hint: false, ceiling, recoloring, refuges: RefCell::default() }
    }
}

impl Evictor {
    /// The register that is cheapest to clear. With `cost_limit`, the range could do without, and wants only a
    /// register that costs less than that to name.
    pub fn choose(
        &self,
        allocator: &Allocator,
        vreg: VReg,
        candidates: &Candidates,
        cost_limit: Option<u8>,
        recoloring: &Recoloring,
    ) -> Option<PhysReg> {
        let ceiling = cost_limit.map(|_| Cost { broken_hints: 0, heaviest: allocator.weight(vreg) });
        let (mut request, mut best) = (Request::new(vreg, ceiling, recoloring), None);
        let target = &allocator.machine.target;
        for reg in candidates.iter() {
            // The first use of a callee-saved register costs 1.
            let is_too_dear =
                |limit| target.cost_per_use(reg) >= limit || (limit == 1 && allocator.is_unused_callee_saved(reg));
            if cost_limit.is_some_and(is_too_dear) || candidates.is_clobbered(target, reg) {
                continue;
            }
            if let Ok(cost) = self.cost(allocator, &request, reg)
                && !allocator.is_barred(vreg, reg, candidates)
            {
                (request.ceiling, best) = (Some(cost), Some(reg));
                if candidates.is_hint(reg) {
                    break;
                }
            }
        }
        best
    }

    /// A hint is worth an eviction as long as that breaks less of other hints.
    pub fn may_clear_hint(
        &self,
        allocator: &Allocator,
        vreg: VReg,
        hint: PhysReg,
        candidates: &Candidates,
        recoloring: &Recoloring,
    ) -> bool {
        let ceiling = Some(Cost { broken_hints: copy_cost(allocator, vreg), heaviest: 0.0 });
        !allocator.is_barred(vreg, hint, candidates)
            && self
                .cost(allocator, &Request { is_for_hint: true, ..Request::new(vreg, ceiling, recoloring) }, hint)
                .is_ok()
    }

    /// The occupant of `reg` that `vreg` may not evict, and why.
    pub fn bar(
        &self,
        allocator: &Allocator,
        vreg: VReg,
        reg: PhysReg,
        recoloring: &Recoloring,
    ) -> Option<(VReg, EvictionBar)> {
        self.cost(allocator, &Request::new(vreg, None, recoloring), reg).err()
    }

    fn cost(&self, allocator: &Allocator, request: &Request, reg: PhysReg) -> Result<Cost, (VReg, EvictionBar)> {
        let vreg = request.vreg;
        let cascade = Some(allocator.cascades[vreg]).filter(|&own| own > 0).unwrap_or(self.last_cascade + 1);
        let choices = |vreg| allocator.machine.allocation_order(allocator.code.function().class(vreg)).len();
        let (mut cost, mut bystanders) = (Cost::default(), Vec::new());
        allocator.occupants(vreg, reg, MAX_OCCUPANTS, |other, units| {
            if request.recoloring.is_fixed(other) || allocator.queue.stage(other) == Stage::Done {
                return Err(EvictionBar::CannotSpill);
            }
            // A range that cannot be spilled must have a register, and takes it from whatever has more ways out.
            let is_urgent =
                !allocator.is_spillable(vreg) && (allocator.is_spillable(other) || choices(vreg) < choices(other));
            let is_newer = allocator.cascades[other] > cascade;
            if allocator.cascades[other] == cascade || (is_newer && !is_urgent) {
                return Err(EvictionBar::Cascade);
            }
            let breaks_hint = allocator.preferred_register(other) == allocator.allocation.assigned[other];
            let follows_hint = request.is_for_hint && !breaks_hint && allocator.queue.stage(other) < Stage::Spill;
            if !is_urgent && !follows_hint && allocator.weight(vreg) <= allocator.weight(other) {
                return Err(EvictionBar::NotLighter);
            }
            // LLVM counts a range once for each unit that it is in.
            let broken = u32::from(breaks_hint) + BROKEN_CASCADE * u32::from(is_newer);
            cost.broken_hints += broken * units.count_ones() * copy_cost(allocator, other);
            cost.heaviest = cost.heaviest.max(allocator.weight(other));
            if request.ceiling.is_some_and(|ceiling| cost >= ceiling) {
                return Err(EvictionBar::NotLighter);
            }
            if request.ceiling.is_some() && !is_urgent && allocator.code.is_local(other) && !bystanders.contains(&other)
            {
                bystanders.push(other);
            }
            Ok(())
        })?;
        // With a register already in hand, upsetting the order of a block's ranges pays only if they can go elsewhere.
        if (allocator.code[vreg].main.is_empty() || allocator.code.is_local(vreg))
            && let Some(other) = bystanders.into_iter().find(|&other| !can_go_elsewhere(allocator, request, other, reg))
        {
            return Err((other, EvictionBar::NotLighter));
        }
        Ok(cost)
    }

    /// Evicts the occupants of `reg`. They join the cascade of `vreg`, so that they cannot evict it in turn.
    pub fn clear(&mut self, allocator: &mut Allocator, vreg: VReg, reg: PhysReg, new: &mut Vec<VReg>) -> Progress {
        if allocator.cascades[vreg] == 0 {
            self.last_cascade += 1;
            allocator.cascades[vreg] = self.last_cascade;
        }
        for victim in allocator.occupants(vreg, reg, usize::MAX, |_, _| Ok(())).unwrap_or_default() {
            allocator.cascades[victim] = allocator.cascades[vreg];
            new.push(victim);
            allocator.evict(vreg, reg, victim)?;
        }
        Ok(())
    }
}

fn copy_cost(allocator: &Allocator, vreg: VReg) -> u32 {
    allocator.machine.target.copy_cost(allocator.code.function().class(vreg))
}

/// Only virtual registers count as being in the way here, as in LLVM's `canReassign`.
fn can_go_elsewhere(allocator: &Allocator, request: &Request, vreg: VReg, from: PhysReg) -> bool {
    let is_vacant = |reg| {
        allocator.whole_claims(vreg, reg).all(|claim| allocator.matrix.find_in_the_way(&claim, |_| Some(())).is_none())
    };
    let mut refuges = request.refuges.borrow_mut();
    let position = refuges.iter().position(|&(known, _)| known == vreg).unwrap_or_else(|| {
        refuges.push((vreg, allocator.candidates(vreg).iter().filter(|&reg| is_vacant(reg)).take(2).collect()));
        refuges.len() - 1
    });
    refuges[position].1.iter().any(|&reg| reg != from)
}
