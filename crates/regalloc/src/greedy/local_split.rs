//! Splits a range that stays within one block, as LLVM's `tryLocalSplit` and `tryInstructionSplit` do.

use lanescope_analysis::Slot;
use lanescope_mir::{InstId, VReg};
use lanescope_pass::Progress;
use lanescope_target::{GroupUnits, LaneMask, PhysReg};
use smallvec::SmallVec;

use crate::SplitKind;
use crate::allocator::Allocator;
use crate::candidates::Candidates;
use crate::queue::{INSTRUCTION_DISTANCE, Stage};
use crate::split::{BackCopies, Splitter, Usage, UseBlock};
use crate::timeline::Stay;
use crate::weights::{UNSPILLABLE, normalize};

/// A choice must be better by this margin, so that rounding does not decide.
const HYSTERESIS: f32 = 2007.0 / 2048.0;

/// A run of uses, by their positions.
#[derive(Clone, Copy)]
struct Run {
    first: usize,
    last: usize,
}

impl Run {
    /// Whether the value is needed before the run, and after it.
    fn copies(self, usage: &Usage) -> (bool, bool) {
        let UseBlock { is_live_in, is_live_out, .. } = usage.blocks[0];
        (self.first > 0 || is_live_in, self.last + 1 < usage.slots.len() || is_live_out)
    }

    /// The gaps between the instructions of the new piece, its copies included.
    fn gaps(self, usage: &Usage) -> usize {
        let (before, after) = self.copies(usage);
        self.last - self.first + usize::from(before) + usize::from(after)
    }
}

/// Cuts out the run of uses that would outweigh by most whatever is in its way in some register.
pub(super) fn around_close_uses(
    allocator: &mut Allocator,
    usage: &Usage,
    candidates: &Candidates,
    new: &mut Vec<VReg>,
) -> Progress {
    if usage.blocks.len() != 1 || usage.slots.len() <= 2 {
        return Ok(());
    }
    let calls = if candidates.crosses_call() { gaps_with_calls(allocator, usage) } else { Vec::new() };
    let numbers: Vec<_> = usage.slots.iter().map(|&slot| allocator.code.slots().number(slot)).collect();
    let (mut best, mut margin, mut weights) = (None, 0.0, Vec::new());
    for reg in candidates.iter() {
        weigh_gaps(allocator, usage, reg, &mut weights);
        if candidates.is_clobbered(&allocator.machine.target, reg) {
            calls.iter().for_each(|&gap| weights[gap] = UNSPILLABLE);
        }
        if let Some(run) = best_run(allocator, usage, &numbers, &weights, &mut margin) {
            best = Some((run, reg));
        }
    }
    let Some((run, reg)) = best else { return Ok(()) };

    let mut splitter = Splitter::new(allocator, usage, BackCopies::LeftInPlace);
    let piece = splitter.isolate(usage.slots[run.first], usage.slots[run.last]);
    let outcome = splitter.finish();
    if run.gaps(usage) + 1 >= usage.slots.len() {
        let unshortened = outcome.pieces.iter().filter(|&&(_, of)| of == Some(piece));
        unshortened.for_each(|&(vreg, _)| allocator.queue.set_stage(vreg, Stage::SplitSmaller));
    }
    outcome.report(allocator, SplitKind::Local { reg, uses: run.last - run.first + 1 }, new)
}

/// Slides a window over the uses: it grows while its piece would outweigh the gaps in it, and otherwise shrinks.
/// Returns the last run that beat `margin`, which rises with each.
fn best_run(allocator: &Allocator, usage: &Usage, numbers: &[u32], weights: &[f32], margin: &mut f32) -> Option<Run> {
    let must_shorten = allocator.queue.stage(usage.vreg) >= Stage::SplitSmaller;
    let frequencies = allocator.frequencies;
    let frequency = frequencies.count(usage.blocks[0].block) as f32 * (1.0 / frequencies.entry_count() as f32);
    let (mut run, mut heaviest, mut best) = (Run { first: 0, last: 1 }, weights[0], None);
    loop {
        let (before, after) = run.copies(usage);
        if !before && !after {
            return best;
        }
        let size =
            numbers[run.last] - numbers[run.first] + (u32::from(before) + u32::from(after)) * INSTRUCTION_DISTANCE;
        let weight = normalize(frequency * (run.gaps(usage) + 1) as f32, size);
        let is_allowed = !must_shorten || run.gaps(usage) < weights.len();
        if is_allowed && weight * HYSTERESIS >= heaviest {
            if weight - heaviest > *margin {
                (*margin, best) = (HYSTERESIS * (weight - heaviest), Some(run));
            }
        } else {
            run.first += 1;
            if weights[run.first - 1] >= heaviest {
                heaviest = weights[run.first..run.last].iter().copied().fold(0.0, f32::max);
            }
            if run.first < run.last {
                continue;
            }
        }
        let Some(&next) = weights.get(run.last) else { return best };
        (run.last, heaviest) = (run.last + 1, heaviest.max(next));
    }
}

/// For each gap between two uses, the greatest weight that would have to leave `reg`.
fn weigh_gaps(allocator: &Allocator, usage: &Usage, reg: PhysReg, weights: &mut Vec<f32>) {
    let (found, uses) = (&usage.blocks[0], &usage.slots);
    let start = if found.is_live_in { found.first.base() } else { found.first };
    let end = if found.is_live_out { found.last.dead() } else { found.last };
    weights.clear();
    weights.resize(uses.len() - 1, 0.0);
    // What overlaps a use counts in the gaps on both sides of it. Returns the gap in which it ends.
    let mut cover = |first: usize, to: Slot, weight: f32| {
        for gap in first..weights.len() {
            weights[gap] = weights[gap].max(weight);
            if uses[gap + 1].base() >= to {
                return gap;
            }
        }
        weights.len()
    };
    // The spans come in order, so the search goes on from the gap of the last.
    let first_gap = |gap: &mut usize, from: Slot| {
        *gap += uses[*gap + 1..].iter().take_while(|next| next.dead() < from).count();
        *gap
    };
    let mut stays = SmallVec::<[Stay; 16]>::new();
    for claim in allocator.whole_claims(usage.vreg, reg) {
        if allocator.matrix.find_in_the_way(&claim, |_| Some(())).is_none() {
            continue;
        }
        allocator.matrix.find_between(claim.units, start, end, |&stay| {
            stays.push(stay);
            None::<()>
        });
        stays.sort_by_key(|stay| stay.start);
        // LLVM walks each unit once, and never steps back. So where one range ends at a use and the next starts there,
        // the second does not count in the gap before that use.
        let (mut reached, mut gap) = ([0; GroupUnits::BITS as usize], 0);
        for stay in stays.drain(..) {
            let shared = claim.units_shared_with(&stay);
            let units =
                (0..(GroupUnits::BITS - shared.leading_zeros()) as usize).filter(|unit| shared >> unit & 1 == 1);
            let earliest = units.clone().map(|unit| reached[unit]).min().unwrap_or(0);
            let last = cover(first_gap(&mut gap, stay.start).max(earliest), stay.end, allocator.weight(stay.vreg));
            units.for_each(|unit| reached[unit] = last);
        }
    }
    for range in allocator.named_ranges(reg) {
        let mut gap = 0;
        for segment in range.segments_from(start).iter().take_while(|segment| segment.start < end) {
            cover(first_gap(&mut gap, segment.start), segment.end, UNSPILLABLE);
        }
    }
}

/// A call that is itself a use counts on both sides, unless it is the last.
fn gaps_with_calls(allocator: &Allocator, usage: &Usage) -> Vec<usize> {
    let (units, last) = (allocator.code.units(), usage.slots.len() - 2);
    let has_call = |&gap: &usize| {
        let (from, to) = (usage.slots[gap], usage.slots[gap + 1]);
        !units.masks_between(from.base(), if gap == last { to.base() } else { to.dead() }).is_empty()
    };
    (0..=last).filter(has_call).collect()
}

/// Cuts out each instruction that narrows the class, so that the rest can go into a larger one.
pub(super) fn around_instructions(allocator: &mut Allocator, usage: &Usage, new: &mut Vec<VReg>) -> Progress {
    let (code, machine, vreg) = (&allocator.code, allocator.machine, usage.vreg);
    let class = code.function().class(vreg);
    let is_constrained = machine.is_constrained(class);
    if usage.slots.len() <= 1 || (!is_constrained && code[vreg].subranges.is_empty()) {
        return Ok(());
    }
    let largest = machine.target.largest_legal_super_class(class);
    let narrows = |id: InstId| {
        let narrowed =
            code.function().bundle(id).try_fold(largest, |class, id| code[id].narrow(&machine.target, vreg, class));
        narrowed.map_or(0, |class| machine.allocation_order(class).len()) != machine.allocation_order(largest).len()
    };
    let is_worth_it = |&slot: &Slot| {
        code.slots().inst_at(slot).is_none_or(|id| {
            !machine.is_full_copy(&code[id])
                && if is_constrained {
                    narrows(id)
                } else {
                    reads_dying_lanes(allocator, id, vreg, code[vreg].lanes_at(slot) & machine.target.covering_lanes())
                }
        })
    };
    let chosen: Vec<_> = usage.slots.iter().copied().filter(is_worth_it).collect();
    if chosen.is_empty() {
        return Ok(());
    }
    let mut splitter = Splitter::new(allocator, usage, BackCopies::Hoisted);
    chosen.into_iter().for_each(|slot| _ = splitter.isolate(slot, slot));
    let outcome = splitter.finish();
    outcome.pieces.iter().for_each(|&(piece, _)| allocator.queue.start_at(piece, Stage::Spill));
    outcome.report(allocator, SplitKind::ByInstruction, new)
}

/// Whether the instruction reads lanes that are not live after it: LLVM's `readsLaneSubset`.
fn reads_dying_lanes(allocator: &Allocator, head: InstId, vreg: VReg, live: LaneMask) -> bool {
    let (function, inst) = (allocator.code.function(), &allocator.code[head]);
    if !function.is_bundled(head)
        && allocator.machine.copy_source(inst).is_some_and(|source| source.sub == inst.reg(0).sub)
    {
        return false;
    }
    let mut read = LaneMask::NONE;
    for operand in function.bundle(head).flat_map(|id| function[id].regs()).filter(|operand| operand.is(vreg)) {
        let named = function.target.lanes(operand.sub);
        match (operand.is_def(), operand.sub.is_whole(), operand.is_undef()) {
            (false, true, false) => {
                read = function.all_lanes(vreg);
                break;
            }
            (false, false, _) => read |= named,
            (true, _, false) => read |= !named,
            _ => {}
        }
    }
    !live.covers(read)
}
