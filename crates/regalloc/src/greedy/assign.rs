//! Taking a register that is free, unless a little effort gives a better one.

use lanescope_mir::VReg;
use lanescope_pass::Halt;
use lanescope_target::PhysReg;

use super::{Greedy, Stage};
use crate::Choice;
use crate::allocator::Candidates;

/// A target states the cost of a first save and restore in these parts of one run of the entry block.
const FIRST_USE_SCALE: f64 = (1 << 14) as f64;

/// Registers that cost this much per use, or more, are not worth evicting for.
pub(super) type CostLimit = u8;
pub(super) const ANY_COST: CostLimit = CostLimit::MAX;

impl Greedy<'_, '_> {
    /// Nothing if that has dealt with `vreg`. Otherwise what an eviction may cost.
    pub(super) fn try_free_register(&mut self, vreg: VReg, candidates: &Candidates) -> Result<Option<CostLimit>, Halt> {
        let Some(position) = candidates.regs.iter().position(|&reg| self.is_free(vreg, reg, candidates)) else {
            return Ok(Some(ANY_COST));
        };
        let free = candidates.regs[position];
        if position >= candidates.hinted {
            let missed = self.worth[vreg]
                .hints
                .first()
                .and_then(|hint| hint.phys())
                .filter(|hint| candidates.regs[..candidates.hinted].contains(hint));
            if let Some(hint) = missed {
                if let Some(eviction) = self.eviction_for_hint(vreg, hint, candidates) {
                    return self.evict_for(vreg, eviction, Choice::Hinted).map(|()| None);
                }
                if self.split_around_hint(vreg, hint)? {
                    return Ok(None);
                }
                self.broken_hints.push(vreg);
            }
            let cost = self.machine.target.cost_per_use(free);
            if let Some(eviction) = (cost > 0).then(|| self.cheapest_eviction(vreg, candidates, cost)).flatten() {
                return self.evict_for(vreg, eviction, Choice::Cheaper).map(|()| None);
            }
        }

        // Code that is very cold can be split off or spilled for less than it costs to save another register.
        let first_use_cost = f64::from(self.machine.target.variant().callee_saved_first_use_cost) / FIRST_USE_SCALE;
        if first_use_cost > 0.0 && self.is_untouched_callee_saved(free) {
            let may_spill = self.stages[vreg] == Stage::Spill && self.worth[vreg].is_spillable();
            if may_spill && self.spill_cost(&self.usage(vreg)) < first_use_cost {
                return Ok(Some(1));
            }
            if self.stages[vreg] == Stage::Assign
                && self.split_to_spare_callee_saved(vreg, candidates, first_use_cost)?
            {
                return Ok(None);
            }
        }
        self.assign(vreg, free, candidates.choice_at(position)).map(|()| None)
    }

    pub(super) fn is_untouched_callee_saved(&self, reg: PhysReg) -> bool {
        self.machine.is_callee_saved(reg)
            && self.machine.target.group_shares(reg).iter().all(|share| self.matrix.is_empty(share.into()))
    }
}
