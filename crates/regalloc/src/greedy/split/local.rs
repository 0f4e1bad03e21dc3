//! Splits a range within one block around a run of uses that would be heavy enough to take a register.

use lanescope_analysis::Slot;
use lanescope_pass::Halt;
use lanescope_target::PhysReg;

use super::editor::{REST, SplitPlan};
use super::usage::Usage;
use crate::SplitKind;
use crate::allocator::Candidates;
use crate::greedy::{Greedy, Stage};
use crate::weights::{LENGTH_BIAS, UNSPILLABLE};

/// A run must win by a margin, so that rounding does not decide.
const MARGIN: f32 = 2007.0 / 2048.0;

/// The uses from `first` to `last`, by their positions.
#[derive(Clone, Copy)]
struct Run {
    first: usize,
    last: usize,
    reg: PhysReg,
    /// By how much it would outweigh what is in its way.
    lead: f32,
}

impl Greedy<'_, '_> {
    pub(super) fn split_locally(&mut self, usage: &Usage, candidates: &Candidates) -> Result<bool, Halt> {
        let (uses, slots) = (&usage.slots, &self.liveness.slots);
        let [only] = *usage.blocks else { return Ok(false) };
        let gaps = uses.len() - 1;
        if gaps < 2 {
            return Ok(false);
        }
        let numbers: Vec<_> = uses.iter().map(|&slot| slots.number(slot)).collect();
        let frequency = self.frequencies.of(only.block) as f32;
        // Each end at which the run is cut adds a copy, and so a gap.
        let copies = |first: usize, last: usize| usize::from(first > 0) + usize::from(last < gaps);
        let is_smaller = |first: usize, last: usize| last - first + copies(first, last) < gaps;

        let mut best: Option<Run> = None;
        let has_call = |gap: usize| {
            !self.fixed.masks_between(uses[gap].base().max(uses[0]), uses[gap + 1].dead().min(uses[gaps])).is_empty()
        };
        let calls: Vec<_> = (0..gaps).map(|gap| if has_call(gap) { UNSPILLABLE } else { 0.0 }).collect();
        for &reg in &candidates.regs {
            let is_clobbered = candidates.is_clobbered(&self.machine.target, reg);
            let rivals =
                self.heaviest_in_each_gap(uses, reg, if is_clobbered { calls.clone() } else { vec![0.0; gaps] });
            // The run grows while it outweighs its rivals, and sheds its first use when it does not.
            let (mut first, mut last, mut rival) = (0, 1, rivals[0]);
            while copies(first, last) > 0 {
                let length = numbers[last] - numbers[first] + 16 * copies(first, last) as u32;
                let weight =
                    frequency * (last - first + copies(first, last) + 1) as f32 / (length + LENGTH_BIAS) as f32;
                if weight * MARGIN >= rival
                    && (self.stages[usage.vreg] < Stage::SplitSmaller || is_smaller(first, last))
                {
                    if weight - rival > best.map_or(0.0, |best| best.lead) {
                        best = Some(Run { first, last, reg, lead: MARGIN * (weight - rival) });
                    }
                } else {
                    first += 1;
                    if rivals[first - 1] >= rival {
                        rival = rivals[first..last].iter().copied().fold(0.0, f32::max);
                    }
                    if first < last {
                        continue;
                    }
                }
                let Some(&next) = rivals.get(last) else { break };
                (rival, last) = (rival.max(next), last + 1);
            }
        }

        let Some(Run { first, last, reg, .. }) = best else { return Ok(false) };
        let mut plan = SplitPlan::new(Stage::Assign);
        let piece = plan.add_piece(if is_smaller(first, last) { Stage::Assign } else { Stage::SplitSmaller });
        plan.switch(uses[first].base(), piece);
        plan.switch(uses[last].dead(), REST);
        self.carry_out(usage, plan, SplitKind::Local { reg, uses: last - first + 1 })
    }

    /// Raises `rivals` to the weights that would have to be evicted from `reg`.
    fn heaviest_in_each_gap(&self, uses: &[Slot], reg: PhysReg, mut rivals: Vec<f32>) -> Vec<f32> {
        let (start, end) = (uses[0], uses[uses.len() - 1]);
        if rivals.iter().all(|&rival| rival == UNSPILLABLE) {
            return rivals;
        }
        for share in self.machine.target.group_shares(reg) {
            self.matrix.find_between(share.into(), start, end, |stay| {
                cover(&mut rivals, uses, stay.start, stay.end, self.worth[stay.vreg].weight);
                None::<()>
            });
        }
        for named in self.named_ranges(reg) {
            for segment in named.segments_from(start).iter().take_while(|segment| segment.start < end) {
                cover(&mut rivals, uses, segment.start, segment.end, UNSPILLABLE);
            }
        }
        rivals
    }
}

/// `rivals` has a weight for each use and the next, both included. Raises those that reach between two slots.
fn cover(rivals: &mut [f32], uses: &[Slot], from: Slot, to: Slot, weight: f32) {
    let first = uses[1..].partition_point(|next| next.dead() < from);
    let count = 1 + uses[first + 1..].iter().take_while(|used| used.base() < to).count();
    rivals[first..].iter_mut().take(count).for_each(|rival| *rival = rival.max(weight));
}
