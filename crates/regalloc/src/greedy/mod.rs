//! `greedy`: allocates the largest ranges first, and makes room by evicting and splitting, as LLVM's `RAGreedy` does.
//!
//! A range takes a free register, or evicts lighter ranges. If it can do neither it waits until the others have theirs,
//! and is then split around them. What cannot be split is spilled.

mod block_split;
mod bounded_list;
mod bundles;
mod evict;
mod hint_recoloring;
mod last_chance;
mod local_split;
mod passages;
mod placement;
mod region;
mod region_split;

use lanescope_analysis::Fraction;
use lanescope_mir::{Reg, VReg};
use lanescope_pass::{Context, Form, Halt, Pass, Preserves, Progress, Role, Snapshot};
use lanescope_target::PhysReg;

use crate::allocator::{Allocator, Strategy, allocate};
use crate::candidates::Candidates;
use crate::queue::{QueueOrder, Stage};
use crate::split::Usage;
use crate::{AllocationReason, Choice};
use evict::Evictor;
use hint_recoloring::BrokenHints;
use last_chance::Recoloring;
use region::RegionFinder;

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

fn run(snapshot: &mut Snapshot, context: &mut Context) -> Progress {
    allocate(snapshot, context, QueueOrder::LargestFirst, |allocator| Greedy {
        evictor: Evictor::default(),
        regions: RegionFinder::new(allocator),
        broken_hints: BrokenHints::default(),
        first_save_cost: first_save_cost(allocator),
    })
}

struct Greedy {
    evictor: Evictor,
    regions: RegionFinder,
    broken_hints: BrokenHints,
    /// What it costs to start using a callee-saved register, as a block frequency.
    first_save_cost: u64,
}

/// How a range's turn ended.
enum Selection {
    Register(PhysReg, Choice),
    /// It was split, spilled, or sent back to the queue.
    Deferred,
    Impossible,
}

/// What one turn adds to: the ranges to queue, and the state of a last-chance recoloring.
struct Turn<'t> {
    new: &'t mut Vec<VReg>,
    recoloring: &'t mut Recoloring,
}

/// The target gives the cost for an entry block of frequency 2¹⁴.
fn first_save_cost(allocator: &Allocator) -> u64 {
    const USUAL_ENTRY: u32 = 1 << 14;
    let cost = u64::from(allocator.machine.target.variant().callee_saved_first_use_cost);
    let entry = allocator.frequencies.entry_count();
    match u32::try_from(entry) {
        Ok(entry) if entry < USUAL_ENTRY => Fraction::new(entry, USUAL_ENTRY).of(cost),
        Ok(entry) => Fraction::new(USUAL_ENTRY, entry).whole_of(cost),
        Err(_) => cost.saturating_mul(entry / u64::from(USUAL_ENTRY)),
    }
}

impl Strategy for Greedy {
    const PACKS_SLOTS: bool = true;

    fn place(&mut self, allocator: &mut Allocator, vreg: VReg, new: &mut Vec<VReg>) -> Progress {
        match self.select(allocator, vreg, &mut Turn { new, recoloring: &mut Recoloring::default() })? {
            Selection::Register(reg, choice) => allocator.assign(vreg, reg, choice),
            Selection::Deferred => Ok(()),
            Selection::Impossible => Err(allocator.out_of_registers(vreg)),
        }
    }

    fn polish(&mut self, allocator: &mut Allocator) -> Progress {
        self.broken_hints.mend(allocator)
    }
}

impl Greedy {
    fn select(&mut self, allocator: &mut Allocator, vreg: VReg, turn: &mut Turn) -> Result<Selection, Halt> {
        let candidates = allocator.candidates(vreg);
        let mut cost_limit = None;
        if let Some((reg, choice)) = self.find_free(allocator, vreg, &candidates, turn)? {
            let starts_a_save =
                self.first_save_cost > 0 && turn.new.is_empty() && allocator.is_unused_callee_saved(reg);
            if !starts_a_save || self.is_worth_saving(allocator, vreg, &candidates, turn)? {
                return Ok(Selection::Register(reg, choice));
            }
            cost_limit = Some(1);
        }
        if !turn.new.is_empty() {
            return Ok(Selection::Deferred);
        }

        // A range that waits to be split has already failed to evict.
        let stage = allocator.queue.stage(vreg);
        if stage != Stage::Split
            && let Some(reg) = self.evictor.choose(allocator, vreg, &candidates, cost_limit, turn.recoloring)
        {
            self.evictor.clear(allocator, vreg, reg, turn.new)?;
            if allocator.hints[vreg].first().is_some_and(|&hint| hint != reg.into()) {
                self.broken_hints.insert(vreg);
            }
            return Ok(Selection::Register(reg, Choice::Cleared));
        }
        let obstacles = |this: &Self, allocator: &Allocator, turn: &Turn| {
            allocator.obstacles(vreg, |reg| this.evictor.bar(allocator, vreg, reg, turn.recoloring))
        };
        let weight = allocator.weight(vreg);
        if stage < Stage::Split {
            allocator.queue.set_stage(vreg, Stage::Split);
            turn.new.push(vreg);
            if !turn.recoloring.is_trial() {
                allocator.decide(vreg, |allocator| AllocationReason::Postponed {
                    vreg,
                    weight,
                    obstacles: obstacles(self, allocator, turn),
                })?;
            }
            return Ok(Selection::Deferred);
        }
        if stage < Stage::Spill && !allocator.code[vreg].main.is_empty() {
            self.split(allocator, vreg, &candidates, turn.new)?;
            if !turn.new.is_empty() {
                return Ok(Selection::Deferred);
            }
        }
        if stage == Stage::Done || !allocator.is_spillable(vreg) {
            return self.recolor_as_last_chance(allocator, vreg, &candidates, turn);
        }
        allocator.decide(vreg, |allocator| AllocationReason::Refused {
            vreg,
            weight,
            obstacles: obstacles(self, allocator, turn),
        })?;
        allocator.spill(vreg, Some(&candidates), turn.new)?;
        turn.new.iter().for_each(|&piece| allocator.queue.start_at(piece, Stage::Done));
        Ok(Selection::Deferred)
    }

    /// If some register is free, that one or a better one which is cheap to clear. It may split the range instead.
    fn find_free(
        &mut self,
        allocator: &mut Allocator,
        vreg: VReg,
        candidates: &Candidates,
        turn: &mut Turn,
    ) -> Result<Option<(PhysReg, Choice)>, Halt> {
        let Some(free) = candidates.iter().find(|&reg| allocator.is_free(vreg, reg, candidates)) else {
            return Ok(None);
        };
        if candidates.is_hint(free) {
            return Ok(Some((free, Choice::Hinted)));
        }
        if let Some(&Reg::Phys(hint)) = allocator.hints[vreg].first()
            && candidates.is_hint(hint)
        {
            if self.evictor.may_clear_hint(allocator, vreg, hint, candidates, turn.recoloring) {
                self.evictor.clear(allocator, vreg, hint, turn.new)?;
                return Ok(Some((hint, Choice::Hinted)));
            }
            if self.split_around_hint(allocator, vreg, hint, turn.new)? {
                return Ok(None);
            }
            self.broken_hints.insert(vreg);
        }
        let cost = allocator.machine.target.cost_per_use(free);
        if cost > 0
            && let Some(cheaper) = self.evictor.choose(allocator, vreg, candidates, Some(cost), turn.recoloring)
        {
            self.evictor.clear(allocator, vreg, cheaper, turn.new)?;
            return Ok(Some((cheaper, Choice::Cheaper)));
        }
        Ok(Some((free, Choice::FirstFree)))
    }

    /// Whether to start using a callee-saved register. A range in cold code may be spilled or split for less.
    fn is_worth_saving(
        &mut self,
        allocator: &mut Allocator,
        vreg: VReg,
        candidates: &Candidates,
        turn: &mut Turn,
    ) -> Result<bool, Halt> {
        let stage = allocator.queue.stage(vreg);
        if stage == Stage::Spill && allocator.is_spillable(vreg) {
            return Ok(Usage::new(allocator, vreg).spill_cost(allocator.frequencies) >= self.first_save_cost);
        }
        if stage >= Stage::Split {
            return Ok(true);
        }
        let usage = Usage::new(allocator, vreg);
        let unsaved = candidates.iter().filter(|&reg| !allocator.is_unused_callee_saved(reg));
        let Some(region) = self.regions.cheapest(allocator, &usage, unsaved, self.first_save_cost) else {
            return Ok(true);
        };
        region_split::split(allocator, self.regions.bundles(), &usage, &[region], turn.new)?;
        Ok(false)
    }

    fn split(
        &mut self,
        allocator: &mut Allocator,
        vreg: VReg,
        candidates: &Candidates,
        new: &mut Vec<VReg>,
    ) -> Progress {
        let usage = Usage::new(allocator, vreg);
        if allocator.code.is_local(vreg) {
            local_split::around_close_uses(allocator, &usage, candidates, new)?;
            if new.is_empty() {
                local_split::around_instructions(allocator, &usage, new)?;
            }
            return Ok(());
        }
        if allocator.queue.stage(vreg) < Stage::SplitSmaller {
            self.split_around_region(allocator, &usage, candidates, new)?;
        }
        if new.is_empty() {
            block_split::split(allocator, &usage, new)?;
        }
        Ok(())
    }
}
