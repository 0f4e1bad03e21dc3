//! Splits a range around the region in which one register can hold it.
//!
//! For each candidate register, `placement` finds the junctions at which the value should be in it, and the cost is
//! how often the copies on the region's border would run. The cheapest region gets a piece. Beside it, a *compact*
//! region, drawn as if no register were taken but every idle block were a reason to leave, keeps the remaining uses
//! together for some other register.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use lanescope_analysis::Slot;
use lanescope_mir::{BlockId, InstId, RegMask, VReg};
use lanescope_pass::Halt;
use lanescope_target::PhysReg;

use super::editor::{Piece, REST, SplitPlan};
use super::placement::{Placement, Wish};
use super::usage::{Usage, UseBlock};
use crate::SplitKind;
use crate::allocator::Candidates;
use crate::greedy::{Greedy, Stage};
use crate::interference::{Holders, Taken};

/// How many blocks the search for one region may look at.
const GROWTH_BUDGET: usize = 10_000;
/// A split for a hint must cost less than this share of the copies that it saves.
const HINT_SHARE: f64 = 0.75;

struct Region {
    /// Nothing for the compact region.
    reg: Option<PhysReg>,
    junctions: FixedBitSet,
    cost: f64,
}

/// A piece that holds the value at one end of a block, and when its register is taken there.
type Holder = Option<(Piece, Taken)>;

impl Greedy<'_, '_> {
    pub(super) fn split_around_best_region(&mut self, usage: &Usage, candidates: &Candidates) -> Result<bool, Halt> {
        let compact = if usage.through.is_empty() { None } else { self.best_region(usage, [None], f64::INFINITY) };
        let bound = if compact.is_some() { f64::INFINITY } else { self.spill_cost(usage) };
        let best = self.best_region(usage, candidates.regs.iter().copied().map(Some), bound);
        self.split_around(usage, best.into_iter().chain(compact).collect())
    }

    /// Keeps `vreg` in its hinted register where the copies are, if leaving it elsewhere costs less than those copies.
    pub(in crate::greedy) fn split_around_hint(&mut self, vreg: VReg, hint: PhysReg) -> Result<bool, Halt> {
        if self.function.header.ir.optimizes_for_size() || self.stages[vreg] >= Stage::SplitSmaller {
            return Ok(false);
        }
        let outlives = |id: InstId| {
            self.function[id].reg(1).is(vreg)
                && self.liveness[vreg].main.is_live_at(self.liveness.slots.of(id).register())
        };
        let saved =
            self.copy_partners(vreg).filter(|&(id, other, _)| self.register_of(other) == Some(hint) && !outlives(id));
        let bound = HINT_SHARE * saved.map(|(.., frequency)| frequency).sum::<f64>();
        self.split_if_below(vreg, vec![hint], bound)
    }

    pub(in crate::greedy) fn split_to_spare_callee_saved(
        &mut self,
        vreg: VReg,
        candidates: &Candidates,
        bound: f64,
    ) -> Result<bool, Halt> {
        let regs = candidates.regs.iter().copied().filter(|&reg| !self.is_untouched_callee_saved(reg)).collect();
        self.split_if_below(vreg, regs, bound)
    }

    fn split_if_below(&mut self, vreg: VReg, regs: Vec<PhysReg>, bound: f64) -> Result<bool, Halt> {
        if bound <= 0.0 || self.liveness[vreg].main.is_local(&self.liveness.slots) {
            return Ok(false);
        }
        let usage = self.usage(vreg);
        let best = self.best_region(&usage, regs.into_iter().map(Some), bound);
        self.split_around(&usage, best.into_iter().collect())
    }

    fn best_region(
        &mut self,
        usage: &Usage,
        regs: impl IntoIterator<Item = Option<PhysReg>>,
        bound: f64,
    ) -> Option<Region> {
        let mut placement = std::mem::take(&mut self.placement);
        let slots = &self.liveness.slots;
        let (first, last) = self.liveness[usage.vreg].main.extent().expect("a range that is split is not empty");
        let (start, end) = (slots.start(slots.block_at(first)), slots.end(slots.block_before(last)));
        let (mut best, mut idle_ones) = (None::<Region>, Vec::new());
        for reg in regs {
            let holders = reg.map(|reg| self.holders(reg));
            // Registers that only the same calls take would all get the same region, and of equals the first wins.
            if let Some(reg) = reg.filter(|_| holders.as_ref().is_some_and(|it| it.are_only_calls(start, end))) {
                let clobbers = |mask: &RegMask, reg| mask.clobbers(&self.machine.target, reg);
                let is_alike =
                    |&other: &PhysReg| self.masks.iter().all(|mask| clobbers(mask, reg) == clobbers(mask, other));
                if idle_ones.iter().any(is_alike) {
                    continue;
                }
                idle_ones.push(reg);
            }
            let bound = best.as_ref().map_or(bound, |best| best.cost);
            if let Some(cost) = self.place_region(&mut placement, usage, holders.as_ref(), bound) {
                best = Some(Region { reg, junctions: placement.in_register(), cost })
                    .filter(|it| !it.junctions.is_clear())
                    .or(best);
            }
        }
        self.placement = placement;
        best
    }

    /// What a block with uses wants at its ends, and how many copies it needs whatever is decided there.
    fn wishes(&self, uses: &UseBlock, taken: Taken) -> ([Wish; 2], u8) {
        let (first, last) = taken.unzip();
        let (entry, copies_in) = match first {
            _ if !uses.live_in => (Wish::Indifferent, 0),
            Some(first) if first <= self.liveness.slots.start(uses.block) => (Wish::MustBeMemory, 1),
            Some(first) if first < uses.first => (Wish::Memory, 1),
            first => (Wish::Register, u8::from(first.is_some_and(|first| first < uses.last))),
        };
        let (exit, copies_out) = match last {
            _ if !uses.live_out => (Wish::Indifferent, 0),
            Some(last) if last > uses.last_split => (Wish::MustBeMemory, 1),
            Some(last) if last > uses.last => (Wish::Memory, 1),
            last => (
                if uses.ends_undefined { Wish::Indifferent } else { Wish::Register },
                u8::from(last > Some(uses.first)),
            ),
        };
        ([entry, exit], copies_in + copies_out)
    }

    /// Leaves the best region for one register in `placement`, and returns its cost if that is less than `bound`.
    fn place_region(
        &self,
        placement: &mut Placement,
        usage: &Usage,
        holders: Option<&Holders>,
        bound: f64,
    ) -> Option<f64> {
        placement.reset();
        let (mut cost, mut wished) = (0.0, Vec::with_capacity(usage.blocks.len()));
        for uses in &usage.blocks {
            let (wishes, copies) = self.wishes(uses, holders.and_then(|holders| holders.taken_in(uses.block)));
            let frequency = self.frequencies.of(uses.block);
            cost += f64::from(copies) * frequency;
            if cost >= bound || (uses.starts_in_prologue && matches!(wishes[0], Wish::Memory | Wish::MustBeMemory)) {
                return None;
            }
            placement.wish(uses.block, wishes, frequency);
            wished.push(wishes);
        }
        let crossed = self.grow(placement, usage, holders)?;

        let in_register = |block: BlockId| placement.ends(block).map(|junction| placement.wants_register(junction));
        for (uses, wishes) in usage.blocks.iter().zip(wished) {
            let ends = in_register(uses.block).into_iter().zip(wishes).zip([uses.live_in, uses.live_out]);
            let disappointed = ends.filter(|&((is_in, wish), is_live)| is_live && is_in != (wish == Wish::Register));
            cost += disappointed.count() as f64 * self.frequencies.of(uses.block);
        }
        for (block, is_taken) in crossed {
            cost += self.frequencies.of(block)
                * match in_register(block) {
                    [true, true] if is_taken => 2.0,
                    [entry, exit] => f64::from(u8::from(entry != exit)),
                };
        }
        (cost < bound).then_some(cost)
    }

    /// Brings in the idle blocks that border on the region, until it stops growing. Says of each if the register is
    /// taken there.
    fn grow(
        &self,
        placement: &mut Placement,
        usage: &Usage,
        holders: Option<&Holders>,
    ) -> Option<Vec<(BlockId, bool)>> {
        let mut waiting = usage.through_set.clone();
        let (mut crossed, mut turned, mut budget) =
            (Vec::<(BlockId, bool)>::with_capacity(64), Vec::new(), GROWTH_BUDGET);
        loop {
            placement.settle(&mut turned);
            if turned.is_empty() {
                return Some(crossed);
            }
            let known = crossed.len();
            for junction in turned.drain(..) {
                budget = budget.checked_sub(placement.blocks_at(junction).len())?;
                for &block in placement.blocks_at(junction) {
                    if waiting.contains(block.index()) {
                        waiting.remove(block.index());
                        crossed.push((block, false));
                    }
                }
            }
            let bordering = &mut crossed[known..];
            // A loop's counter should stay in its register all the way round, or it is stored and loaded on each trip.
            let stays_in_loop = usage.is_loop_counter
                && bordering.len() > 1
                && self.loops.is_header(bordering[0].0)
                && bordering
                    .iter()
                    .all(|&(block, _)| self.loops.innermost(block) == self.loops.innermost(bordering[0].0));
            for &mut (block, ref mut is_taken) in bordering {
                let frequency = self.frequencies.of(block);
                match holders.map(|holders| holders.taken_in(block)) {
                    None if stays_in_loop => {}
                    None => placement.wish(block, [Wish::Memory; 2], 2.0 * frequency),
                    Some(None) => placement.link(block, frequency),
                    Some(Some((first, last))) => {
                        let slots = &self.liveness.slots;
                        let at_exit = last >= slots.end(block) || last > self.last_split_point(usage.vreg, block);
                        let wish = |must: bool| if must { Wish::MustBeMemory } else { Wish::Memory };
                        placement.wish(block, [first <= slots.start(block), at_exit].map(wish), frequency);
                        *is_taken = true;
                    }
                }
            }
        }
    }

    fn split_around(&mut self, usage: &Usage, regions: Vec<Region>) -> Result<bool, Halt> {
        let Some(&Region { reg, cost, .. }) = regions.first() else { return Ok(false) };
        let plan = self.plan_around(usage, &regions);
        self.carry_out(usage, plan, SplitKind::Region { reg, cost: cost as f32 })
    }

    /// Where regions share a junction, the first has it.
    fn plan_around(&self, usage: &Usage, regions: &[Region]) -> SplitPlan {
        let mut plan = SplitPlan::new(Stage::Spill);
        let owners: Vec<_> = (regions.iter())
            .map(|region| (&region.junctions, plan.add_piece(Stage::Assign), region.reg.map(|reg| self.holders(reg))))
            .collect();
        let used_blocks = usage.blocks.chunk_by(|a, b| a.block == b.block).count();
        plan.global = (owners.iter().map(|&(_, piece, _)| piece).collect(), used_blocks + usage.through.len());

        let holders = |block: BlockId| -> [Holder; 2] {
            let owner_of = |junction| owners.iter().position(|(junctions, ..)| junctions.contains(junction));
            let holder = |owner: Option<usize>| {
                let (_, piece, holders) = &owners[owner?];
                Some((*piece, holders.as_ref().and_then(|holders| holders.taken_in(block))))
            };
            match self.placement.ends(block).map(owner_of) {
                [entry, exit] if entry == exit => [holder(entry); 2],
                ends => ends.map(holder),
            }
        };
        for uses in &usage.blocks {
            let [entry, exit] = holders(uses.block);
            let (entry, exit) = (entry.filter(|_| uses.live_in), exit.filter(|_| uses.live_out));
            entry.inspect(|&(piece, _)| plan.enter(uses.block, piece));
            match (entry, exit) {
                (None, None) => self.isolate(usage.vreg, uses, &mut plan),
                (Some(entry), None) => arrive(&mut plan, uses, entry),
                (None, Some(exit)) => depart(&mut plan, uses, exit),
                (Some(entry), Some(exit)) => pass_through(&mut plan, uses.last_split, entry, exit),
            }
        }
        for &block in &usage.through {
            let [entry, exit] = holders(block);
            entry.inspect(|&(piece, _)| plan.enter(block, piece));
            match (entry, exit) {
                (None, None) => {}
                (Some((entry, None)), Some((exit, None))) if entry == exit => {}
                (Some(_), None) => plan.switch(self.liveness.slots.start(block), REST),
                (None, Some((piece, _))) => plan.switch(self.last_split_point(usage.vreg, block), piece),
                (Some(entry), Some(exit)) => {
                    pass_through(&mut plan, self.last_split_point(usage.vreg, block), entry, exit)
                }
            }
        }
        plan
    }
}

/// The value arrives in a register, and leaves in the rest or not at all.
fn arrive(plan: &mut SplitPlan, uses: &UseBlock, (_, taken): (Piece, Taken)) {
    let is_in_time = |first: Slot| first > uses.last.dead() || (!uses.live_out && first >= uses.last);
    if let Some((first, _)) = taken.filter(|&(first, _)| !is_in_time(first)) {
        let local = plan.add_piece(Stage::Assign);
        plan.switch(if uses.live_out { first.base().min(uses.last_split) } else { first.base() }, local);
    }
    plan.leave_after_uses(uses, REST);
}

/// The value starts here or arrives in the rest, and leaves in a register.
fn depart(plan: &mut SplitPlan, uses: &UseBlock, (piece, taken): (Piece, Taken)) {
    let is_in_time = |last: Slot| last < uses.first.base() || (!uses.live_in && last <= uses.first);
    let start = if uses.live_in { uses.first.base().min(uses.last_split) } else { uses.first.base() };
    match taken.filter(|&(_, last)| !is_in_time(last)) {
        None => plan.switch(start, piece),
        Some((_, last)) => {
            let local = plan.add_piece(Stage::Assign);
            plan.switch(start, local);
            plan.switch(last.dead().min(uses.last_split), piece);
        }
    }
}

/// The value arrives and leaves in registers. It steps aside into the rest while neither is free.
fn pass_through(
    plan: &mut SplitPlan,
    last_split: Slot,
    (entry, entry_taken): (Piece, Taken),
    (exit, exit_taken): (Piece, Taken),
) {
    let must_leave = entry_taken.map_or(last_split, |(first, _)| first.base().min(last_split));
    match exit_taken
        .map(|(_, last)| last.dead().min(last_split))
        .filter(|&may_enter| entry == exit || may_enter > must_leave)
    {
        Some(may_enter) => {
            plan.switch(must_leave, REST);
            plan.switch(may_enter, exit);
        }
        None => plan.switch(must_leave, exit),
    }
}
