//! Taking a register from the ranges that hold it.

use lanescope_mir::VReg;
use lanescope_pass::Progress;
use lanescope_target::PhysReg;

use super::assign::{ANY_COST, CostLimit};
use super::{Greedy, Stage};
use crate::allocator::Candidates;
use crate::{Choice, Interference};

/// With so many ranges in the way, one of them is nearly sure to be heavier.
const TOO_MANY_VICTIMS: usize = 10;
/// Evicting against the cascade counts as breaking so many hints.
const CASCADE_PENALTY: u32 = 10;

/// Compared field by field.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Harm {
    broken_hints: u32,
    heaviest: f32,
}

pub(super) struct Eviction {
    pub reg: PhysReg,
    pub victims: Vec<Interference>,
}

impl Greedy<'_, '_> {
    /// The register that does the least harm to clear, among those that cost less per use than `limit`.
    pub(super) fn cheapest_eviction(&self, vreg: VReg, candidates: &Candidates, limit: CostLimit) -> Option<Eviction> {
        // With a dearer register to fall back on, no hint is worth breaking.
        let mut bound = (limit != ANY_COST).then_some(Harm { broken_hints: 0, heaviest: self.worth[vreg].weight });
        let is_affordable =
            |reg| self.machine.target.cost_per_use(reg) < limit && !(limit == 1 && self.is_untouched_callee_saved(reg));
        let mut best = None;
        for (position, &reg) in candidates.regs.iter().enumerate().filter(|&(_, &reg)| is_affordable(reg)) {
            if let Some((eviction, harm)) = self.eviction_within(vreg, reg, candidates, false, bound) {
                (best, bound) = (Some(eviction), Some(harm));
                if position < candidates.hinted {
                    break;
                }
            }
        }
        best
    }

    /// For its hint, a range may turn out even heavier ones, if they can still be split and lose no hint of their own.
    pub(super) fn eviction_for_hint(&self, vreg: VReg, hint: PhysReg, candidates: &Candidates) -> Option<Eviction> {
        Some(self.eviction_within(vreg, hint, candidates, true, Some(Harm { broken_hints: 1, heaviest: 0.0 }))?.0)
    }

    /// Clearing `reg`, if that is allowed and does less harm than `bound`.
    fn eviction_within(
        &self,
        vreg: VReg,
        reg: PhysReg,
        candidates: &Candidates,
        is_hint: bool,
        bound: Option<Harm>,
    ) -> Option<(Eviction, Harm)> {
        if candidates.is_clobbered(&self.machine.target, reg) {
            return None;
        }
        let cascade = Some(self.cascades[vreg]).filter(|&own| own != 0).unwrap_or(self.next_cascade);
        let (worth, slots) = (&self.worth[vreg], &self.liveness.slots);
        let choices = |vreg: VReg| self.machine.allocation_order(self.function.class(vreg)).len();
        let (mut harm, mut count) = (Harm { broken_hints: 0, heaviest: 0.0 }, 0);

        let victims = self.occupants(vreg, reg, |other| {
            // A range that cannot be spilled must have its way against any that can, or that has more to choose from.
            let is_urgent =
                !worth.is_spillable() && (self.worth[other].is_spillable() || choices(vreg) < choices(other));
            let breaks_hint = self.preferred_register(other) == self.allocation.assigned[other];
            let is_against_cascade = cascade < self.cascades[other];
            count += 1;
            harm.broken_hints += u32::from(breaks_hint) + CASCADE_PENALTY * u32::from(is_against_cascade);
            harm.heaviest = harm.heaviest.max(self.worth[other].weight);

            let is_possible =
                count < TOO_MANY_VICTIMS && self.stages[other] != Stage::Done && cascade != self.cascades[other];
            let is_deserved = worth.weight > self.worth[other].weight
                || (is_hint && !breaks_hint && self.stages[other] < Stage::Spill);
            // Ranges within a block are coloured in order, which an eviction would spoil, unless the victim can just move.
            let spoils_order = || {
                let are_local = [vreg, other].iter().all(|&vreg| self.liveness[vreg].main.is_local(slots));
                bound.is_some() && are_local && !self.has_another_register(other, reg)
            };
            is_possible
                && bound.is_none_or(|bound| harm < bound)
                && (is_urgent || (!is_against_cascade && is_deserved && !spoils_order()))
        })?;
        (bound.is_none_or(|bound| harm < bound) && !self.is_barred(vreg, reg, candidates))
            .then_some((Eviction { reg, victims }, harm))
    }

    fn has_another_register(&self, vreg: VReg, but: PhysReg) -> bool {
        self.machine
            .allocation_order(self.function.class(vreg))
            .iter()
            .any(|&reg| reg != but && !self.is_occupied(vreg, reg))
    }

    pub(super) fn evict_for(&mut self, vreg: VReg, Eviction { reg, victims }: Eviction, choice: Choice) -> Progress {
        if self.cascades[vreg] == 0 {
            self.cascades[vreg] = self.next_cascade;
            self.next_cascade += 1;
        }
        for victim in victims {
            self.cascades[victim.vreg] = self.cascades[vreg];
            self.unassigned.push(victim.vreg);
            self.evict(vreg, reg, victim)?;
        }
        self.assign(vreg, reg, choice)
    }
}
