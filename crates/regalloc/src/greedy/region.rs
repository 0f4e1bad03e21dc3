//! Finds the region in which a range could have one register, and what the copies at its border would cost. The costs
//! are those of LLVM's `calculateRegionSplitCost`.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use lanescope_mir::BlockId;
use lanescope_target::PhysReg;

use super::bounded_list::BoundedList;
use super::bundles::{BlockEnds, Bundle, EdgeBundles};
use super::passages::{Passages, Record};
use super::placement::BorderConstraint::{self, DontCare, MustBeOnStack, PrefersRegister, PrefersStack};
use super::placement::Placement;
use crate::allocator::Allocator;
use crate::insert_points::first_insert_point;
use crate::interference::Taken;
use crate::split::{Usage, UseBlock};

/// The search gives up after looking at so many blocks.
const GROWTH_BUDGET: usize = 10_000;
/// LLVM hands blocks to the placement in groups of this size, which decides the order in which bundles settle.
const GROUP: usize = 8;

pub(super) struct Region {
    /// Nothing for the compact region, which hugs the uses whatever the register.
    pub reg: Option<PhysReg>,
    pub bundles: FixedBitSet,
    /// The blocks without uses that touch the region.
    pub through: Vec<BlockId>,
    /// What those mean for its register.
    pub passages: Record,
    pub cost: u64,
}

/// A search that has been made for an earlier register. One that meets the same ends the same.
struct Precedent {
    constraints: Vec<[BorderConstraint; 2]>,
    passages: Record,
    border_cost: Option<u64>,
}

pub(super) struct RegionFinder {
    placement: Placement,
    /// Made when a register is first asked about, which in most functions is never.
    passages: Option<Passages>,
    /// For each block with uses, what it wants at its start and at its end.
    constraints: Vec<[BorderConstraint; 2]>,
    /// The blocks without uses that have been reached.
    through: BoundedList<BlockId>,
    unreached: FixedBitSet,
    positive: Vec<Bundle>,
    /// The blocks that wait to be handed to the placement.
    free: BoundedList<BlockEnds>,
    taken: BoundedList<BlockEnds>,
}

impl RegionFinder {
    pub fn new(allocator: &Allocator) -> Self {
        let bundles = EdgeBundles::new(allocator.code.function(), allocator.frequencies);
        let placement = Placement::new(bundles, allocator.frequencies.entry_count());
        let (passages, constraints, unreached, positive) = Default::default();
        let through = BoundedList::new(allocator.code.function().blocks().len(), BlockId::new(0));
        let [free, taken] = [GROUP; 2].map(|bound| BoundedList::new(bound, BlockEnds::default()));
        Self { placement, passages, constraints, through, unreached, positive, free, taken }
    }

    pub fn bundles(&self) -> &EdgeBundles {
        &self.placement.bundles
    }

    /// The first of the cheapest regions, if one costs less than `ceiling`.
    pub fn cheapest(
        &mut self,
        allocator: &Allocator,
        usage: &Usage,
        regs: impl Iterator<Item = PhysReg>,
        mut ceiling: u64,
    ) -> Option<Region> {
        let (mut best, mut precedents) = (None, Vec::<Precedent>::new());
        let mut passages = self.passages.take().unwrap_or_else(|| Passages::new(allocator));
        passages.turn_to_range(allocator, usage);
        for reg in regs {
            passages.turn_to_register(allocator, reg);
            let taken = |position| passages.taken_at_borders(position);
            let Some(local_cost) = self.constrain_use_blocks(allocator, usage, taken, ceiling) else { continue };
            let total = |border_cost: Option<u64>| border_cost.map_or(u64::MAX, |cost| local_cost.saturating_add(cost));
            let mut losing = precedents.iter().rev().filter(|earlier| total(earlier.border_cost) >= ceiling);
            if losing.any(|earlier| passages.are_as_in(&earlier.passages) && earlier.constraints == self.constraints) {
                continue;
            }
            let is_grown = self.grow(allocator, usage, Some(&passages));
            let border_cost = is_grown.then(|| self.border_cost(usage, &passages));
            let record = passages.record(self.through.as_slice().iter().map(|&block| self.bundles().ends(block)));
            if total(border_cost) < ceiling {
                ceiling = total(border_cost);
                best = Some(self.region(Some(reg), record.clone(), ceiling));
            }
            precedents.push(Precedent { constraints: self.constraints.clone(), passages: record, border_cost });
        }
        self.passages = Some(passages);
        best
    }

    /// The region that is left if the blocks which the range merely passes through are taken away.
    pub fn compact(&mut self, allocator: &Allocator, usage: &Usage) -> Option<Region> {
        if usage.through.is_clear() {
            return None;
        }
        self.constrain_use_blocks(allocator, usage, |_| None, u64::MAX)?;
        self.grow(allocator, usage, None).then(|| self.region(None, Record::default(), 0))
    }

    fn region(&self, reg: Option<PhysReg>, passages: Record, cost: u64) -> Region {
        Region { reg, passages, cost, bundles: self.placement.in_register(), through: self.through.as_slice().to_vec() }
    }

    /// Returns the cost of the copies that the blocks with uses need however the bundles fall, if that is below
    /// `ceiling` and the copies can be placed.
    fn constrain_use_blocks(
        &mut self,
        allocator: &Allocator,
        usage: &Usage,
        taken: impl Fn(usize) -> Taken,
        ceiling: u64,
    ) -> Option<u64> {
        self.constraints.clear();
        let mut cost = 0_u64;
        for (position, found) in usage.blocks.iter().enumerate() {
            let (constraints, copies) = constrain(allocator, found, taken(position))?;
            cost = cost.saturating_add(allocator.frequencies.count(found.block).saturating_mul(copies));
            if cost >= ceiling {
                return None;
            }
            self.constraints.push(constraints);
        }
        Some(cost)
    }

    /// Starts from the bundles that the uses want in a register, and takes in blocks for as long as more follow.
    fn grow(&mut self, allocator: &Allocator, usage: &Usage, passages: Option<&Passages>) -> bool {
        self.placement.reset();
        for (found, &constraints) in usage.blocks.iter().zip(&self.constraints) {
            let ends = self.placement.bundles.ends(found.block);
            self.placement.constrain_ends(ends, constraints, ends.frequency);
        }
        self.positive.clear();
        self.placement.seed(&mut self.positive);
        self.through.truncate(0);
        self.free.truncate(0);
        self.taken.truncate(0);
        self.unreached.clone_from(&usage.through);
        let mut budget = GROWTH_BUDGET;
        loop {
            let known = self.through.len();
            for bundle in self.positive.drain(..) {
                let blocks = self.placement.bundles.blocks(bundle);
                if blocks.len() >= budget {
                    self.through.truncate(known);
                    return false;
                }
                budget -= blocks.len();
                for &block in blocks {
                    self.through.push_if(self.unreached.contains(block.index()), block);
                    self.unreached.remove(block.index());
                }
            }
            if self.through.len() == known {
                return self.placement.has_any_in_register();
            }
            match passages {
                Some(passages) if !self.add_through_blocks(passages, known) => return false,
                Some(_) => {}
                None => self.repel_through_blocks(allocator, usage, known),
            }
            self.placement.settle(&mut self.positive);
        }
    }

    fn add_through_blocks(&mut self, passages: &Passages, known: usize) -> bool {
        for position in known..self.through.len() {
            let ends = self.bundles().ends(self.through.as_slice()[position]);
            let is_taken = passages.is_taken(ends);
            if passages.has_prologue(ends) && is_taken {
                self.through.truncate(position + 1);
                return false;
            }
            self.free.push_if(!is_taken, ends);
            self.taken.push_if(is_taken, ends);
            if self.free.len() == GROUP {
                self.link_free_blocks();
            }
            if self.taken.len() == GROUP {
                self.constrain_taken_blocks(passages);
            }
        }
        self.constrain_taken_blocks(passages);
        self.link_free_blocks();
        true
    }

    fn link_free_blocks(&mut self) {
        self.free.take_all().iter().for_each(|&ends| self.placement.link_ends(ends));
    }

    fn constrain_taken_blocks(&mut self, passages: &Passages) {
        for &ends in self.taken.take_all() {
            self.placement.constrain_ends(ends, passages.constraints_of_taken(ends), ends.frequency);
        }
    }

    /// A compact region keeps out of these blocks, but for a loop's own way round if the value steps that loop.
    fn repel_through_blocks(&mut self, allocator: &Allocator, usage: &Usage, known: usize) {
        let (loops, added) = (allocator.loops, &self.through.as_slice()[known..]);
        let header = added[0];
        let is_way_round = added.len() >= 2
            && loops.is_header(header)
            && added.iter().all(|&block| loops.innermost(block) == loops.innermost(header));
        if usage.steps_a_loop && is_way_round {
            return;
        }
        for &block in added {
            let ends = self.placement.bundles.ends(block);
            self.placement.constrain_ends(ends, [PrefersStack; 2], ends.frequency.saturating_mul(2));
        }
    }

    /// The copies that are needed where a block does not get what it wanted.
    fn border_cost(&self, usage: &Usage, passages: &Passages) -> u64 {
        let in_register =
            |ends: BlockEnds| [ends.entry(), ends.exit()].map(|bundle| self.placement.is_in_register(bundle));
        let mut cost = 0_u64;
        for (found, wanted) in usage.blocks.iter().zip(&self.constraints) {
            let ends = self.bundles().ends(found.block);
            let [entry, exit] = in_register(ends);
            let at_entry = found.is_live_in & (entry != (wanted[0] == PrefersRegister));
            let at_exit = found.is_live_out & (exit != (wanted[1] == PrefersRegister));
            cost = cost.saturating_add((u64::from(at_entry) + u64::from(at_exit)) * ends.frequency);
        }
        for ends in self.through.as_slice().iter().map(|&block| self.bundles().ends(block)) {
            let [entry, exit] = in_register(ends);
            let copies = u64::from(entry != exit) + 2 * u64::from(entry & exit & passages.is_taken(ends));
            cost = cost.saturating_add(copies * ends.frequency);
        }
        cost
    }
}

/// What a block with uses wants at its two ends, and how many copies it needs even then.
fn constrain(allocator: &Allocator, found: &UseBlock, taken: Taken) -> Option<([BorderConstraint; 2], u64)> {
    let mut entry = if found.is_live_in { PrefersRegister } else { DontCare };
    let mut exit = if found.is_live_out && !found.ends_undefined { PrefersRegister } else { DontCare };
    let Some((first, last)) = taken else { return Some(([entry, exit], 0)) };
    let mut copies = 0;
    if found.is_live_in {
        if first <= allocator.code.slots().start(found.block) {
            entry = MustBeOnStack;
        } else if first < found.first {
            entry = PrefersStack;
        }
        // A use in the target's prologue comes before any place for a reload.
        if entry != PrefersRegister
            && allocator.places().may_have_prologue(found.block)
            && found.first.base() < first_insert_point(&allocator.code, found.block)
        {
            return None;
        }
        copies += u64::from(entry != PrefersRegister || first < found.last);
    }
    if found.is_live_out {
        if last >= found.last_split_point {
            exit = MustBeOnStack;
        } else if last > found.last {
            exit = PrefersStack;
        }
        copies += u64::from(matches!(exit, MustBeOnStack | PrefersStack) || last > found.first);
    }
    Some(([entry, exit], copies))
}
