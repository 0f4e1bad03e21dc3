//! Splits a range at the borders of a region, as LLVM's `splitAroundRegion` does.

use cranelift_entity::EntityRef;
use lanescope_analysis::Fraction;
use lanescope_mir::{BlockId, InstId, VReg};
use lanescope_pass::{Halt, Progress};
use lanescope_target::PhysReg;

use super::Greedy;
use super::bundles::{Bundle, EdgeBundles};
use super::hint_recoloring::copies_of;
use super::region::Region;
use crate::SplitKind;
use crate::allocator::Allocator;
use crate::candidates::Candidates;
use crate::queue::Stage;
use crate::split::{BackCopies, Border, REMAINDER, Splitter, Usage, count_live_blocks};

/// A range of more segments than this is not worth the search if it can simply be recomputed.
const HUGE_RANGE: usize = 5000;
/// A split for the sake of a hint must cost less than this share of the copies that it saves.
const HINT_PERCENTAGE: u32 = 75;

impl Greedy {
    pub(super) fn split_around_region(
        &mut self,
        allocator: &mut Allocator,
        usage: &Usage,
        candidates: &Candidates,
        new: &mut Vec<VReg>,
    ) -> Progress {
        let function = allocator.code.function();
        let is_constant = |def: InstId| {
            allocator.rematerializer.is_candidate(function, &function[def])
                && !function[def].uses().any(|source| source.reg.is_virt())
        };
        if allocator.code[usage.vreg].main.segments.len() > HUGE_RANGE
            && function.only_def(usage.vreg).is_some_and(is_constant)
        {
            return Ok(());
        }
        // Without a compact region the alternative is to split block by block, so a region must beat that.
        let compact = self.regions.compact(allocator, usage);
        let ceiling = if compact.is_some() { u64::MAX } else { usage.spill_cost(allocator.frequencies) };
        let best = self.regions.cheapest(allocator, usage, candidates.iter(), ceiling);
        let regions: Vec<_> = best.into_iter().chain(compact).collect();
        if regions.is_empty() { Ok(()) } else { split(allocator, self.regions.bundles(), usage, &regions, new) }
    }

    /// Lets `vreg` have its hint where that is free, if the new copies are colder than those to and from the hint.
    pub(super) fn split_around_hint(
        &mut self,
        allocator: &mut Allocator,
        vreg: VReg,
        hint: PhysReg,
        new: &mut Vec<VReg>,
    ) -> Result<bool, Halt> {
        if allocator.code.function().header.ir.optimizes_for_size()
            || allocator.queue.stage(vreg) >= Stage::SplitSmaller
        {
            return Ok(false);
        }
        let saving = Fraction::new(HINT_PERCENTAGE, 100).of(frequency_of_copies_with(allocator, vreg, hint));
        if saving == 0 {
            return Ok(false);
        }
        let usage = Usage::new(allocator, vreg);
        let Some(region) = self.regions.cheapest(allocator, &usage, [hint].into_iter(), saving) else {
            return Ok(false);
        };
        split(allocator, self.regions.bundles(), &usage, &[region], new)?;
        Ok(true)
    }
}

/// How often the copies run that would go if `vreg` were in `hint`.
fn frequency_of_copies_with(allocator: &Allocator, vreg: VReg, hint: PhysReg) -> u64 {
    let (function, interval) = (allocator.code.function(), &allocator.code[vreg]);
    let needless = copies_of(allocator, vreg).filter(|&(id, own, other)| {
        let (after, read) = (allocator.code.slots().of(id).register(), own.lanes_read(&function.target));
        let lives_on = if own.sub.is_whole() {
            interval.main.is_live_at(after)
        } else {
            interval.subranges.iter().any(|subrange| subrange.lanes.overlaps(read) && subrange.range.is_live_at(after))
        };
        !(own.reads() && lives_on) && allocator.register_of(other.reg) == function.target.sub_reg(hint, own.sub)
    });
    needless.fold(0, |sum, (id, ..)| sum.saturating_add(allocator.frequencies.count(function.block_of(id))))
}

/// Each region gets a piece, with the bundles that no earlier region has.
pub(super) fn split(
    allocator: &mut Allocator,
    bundles: &EdgeBundles,
    usage: &Usage,
    regions: &[Region],
    new: &mut Vec<VReg>,
) -> Progress {
    let has_own_bundle = |position: usize| {
        regions[position]
            .bundles
            .ones()
            .any(|bundle| !regions[..position].iter().any(|earlier| earlier.bundles.contains(bundle)))
    };
    let regions: Vec<_> =
        (0..regions.len()).filter(|&position| has_own_bundle(position)).map(|position| &regions[position]).collect();
    let kind = SplitKind::Region { reg: regions[0].reg, cost: allocator.frequencies.per_call(regions[0].cost) as f32 };
    let isolates_single_uses = allocator.machine.is_constrained(allocator.code.function().class(usage.vreg));

    let mut splitter = Splitter::new(allocator, usage, BackCopies::HoistedWhereColder);
    let pieces: Vec<_> = regions.iter().map(|_| splitter.open_piece()).collect();
    let holders: Vec<_> = regions.iter().map(|region| Some(splitter.allocator.holders(region.reg?))).collect();
    let region_of = |bundle: Bundle| regions.iter().position(|region| region.bundles.contains(bundle));
    let borders = |block: BlockId, is_live: [bool; 2], needs_both: bool| {
        let ends = bundles.ends(block);
        let entry = if is_live[0] { region_of(ends.entry()) } else { None };
        let exit = if is_live[1] { region_of(ends.exit()) } else { None };
        let matters = !needs_both || (entry.is_some() && exit.is_some());
        let border = |position: usize| {
            let may_be_taken = matters && !regions[position].passages.is_free(ends);
            let taken = if may_be_taken { holders[position].as_ref().and_then(|it| it.taken_in(block)) } else { None };
            Border { piece: pieces[position], taken }
        };
        let at_entry = entry.map(border);
        (at_entry, if exit == entry { at_entry } else { exit.map(border) })
    };
    let used: Vec<_> =
        usage.blocks.iter().map(|found| borders(found.block, [found.is_live_in, found.is_live_out], false)).collect();
    let (mut passed, mut unvisited) = (Vec::with_capacity(usage.live_blocks), usage.through.clone());
    for &block in regions.iter().flat_map(|region| &region.through) {
        if unvisited.contains(block.index()) {
            unvisited.remove(block.index());
            passed.push((block, borders(block, [true; 2], true)));
        }
    }
    drop(holders);

    for (found, (entry, exit)) in usage.blocks.iter().zip(used) {
        match (entry, exit) {
            (None, None) => splitter.isolate_block_if_useful(found, isolates_single_uses),
            (Some(entry), None) => splitter.arrive_in_register(found, entry),
            (None, Some(exit)) => splitter.leave_in_register(found, exit),
            _ => splitter.pass_through(found.block, entry, exit),
        }
    }
    passed.into_iter().for_each(|(block, (entry, exit))| splitter.pass_through(block, entry, exit));

    let outcome = splitter.finish();
    for &(vreg, piece) in &outcome.pieces {
        // The remainder is what had no register. A region's piece may be split again only if that makes progress.
        let stage = match piece {
            Some(REMAINDER) => Stage::Spill,
            Some(piece) if pieces.contains(&piece) && count_live_blocks(&allocator.code, vreg) >= usage.live_blocks => {
                Stage::SplitSmaller
            }
            _ => Stage::New,
        };
        allocator.queue.start_at(vreg, stage);
    }
    outcome.report(allocator, kind, new)
}
