//! Finds the region in which a range could have one register, and what the copies at its border would cost. The costs
//! are those of LLVM's `calculateRegionSplitCost`.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;
use lanescope_mir::BlockId;
use lanescope_target::PhysReg;

use super::bounded_list::BoundedList;
use super::bundles::{Bundle, EdgeBundles};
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
    free: BoundedList<BlockId>,
    taken: BoundedList<BlockId>,
}

impl RegionFinder {
    pub fn new(allocator: &Allocator) -> Self {
        let placement =
            Placement::new(EdgeBundles::new(allocator.code.function()), allocator.frequencies.entry_count());
        let (passages, constraints, unreached, positive) = Default::default();
        let bounds = [allocator.code.function().blocks().len(), GROUP, GROUP];
        let [through, free, taken] = bounds.map(|bound| BoundedList::new(bound, BlockId::new(0)));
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
            let holders = allocator.holders(reg);
            passages.turn_to_register(allocator, reg, &holders);
            let taken = |found: &UseBlock| passages.taken_at_borders(allocator, &holders, found);
            let Some(local_cost) = self.constrain_use_blocks(allocator, usage, taken, ceiling) else { continue };
            let total = |border_cost: Option<u64>| border_cost.map_or(u64::MAX, |cost| local_cost.saturating_add(cost));
            let mut losing = precedents.iter().rev().filter(|earlier| total(earlier.border_cost) >= ceiling);
            if losing.any(|earlier| passages.are_as_in(&earlier.passages) && earlier.constraints == self.constraints) {
                continue;
            }
            let is_grown = self.grow(allocator, usage, Some(&passages));
            let border_cost = is_grown.then(|| self.border_cost(allocator, usage, &passages));
            if total(border_cost) < ceiling {
                ceiling = total(border_cost);
                best = Some(self.region(Some(reg), ceiling));
            }
            let constraints = self.constraints.clone();
            precedents.push(Precedent {
                constraints,
                passages: passages.record(allocator.places(), self.through.as_slice()),
                border_cost,
            });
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
        self.grow(allocator, usage, None).then(|| self.region(None, 0))
    }

    fn region(&self, reg: Option<PhysReg>, cost: u64) -> Region {
        Region { reg, cost, bundles: self.placement.in_register(), through: self.through.as_slice().to_vec() }
    }

    /// Returns the cost of the copies that the blocks with uses need however the bundles fall, if that is below
    /// `ceiling` and the copies can be placed.
    fn constrain_use_blocks(
        &mut self,
        allocator: &Allocator,
        usage: &Usage,
        taken: impl Fn(&UseBlock) -> Taken,
        ceiling: u64,
    ) -> Option<u64> {
        self.constraints.clear();
        let mut cost = 0_u64;
        for found in &usage.blocks {
            let (constraints, copies) = constrain(allocator, found, taken(found))?;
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
        for (position, found) in usage.blocks.iter().enumerate() {
            self.placement.constrain_ends(
                found.block,
                self.constraints[position],
                allocator.frequencies.count(found.block),
            );
        }
        self.positive.clear();
        self.placement.seed(&mut self.positive);
        for list in [&mut self.through, &mut self.free, &mut self.taken] {
            list.truncate(0);
        }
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
                Some(passages) if !self.add_through_blocks(allocator, passages, known) => return false,
                Some(_) => {}
                None => self.repel_through_blocks(allocator, usage, known),
            }
            self.placement.settle(&mut self.positive);
        }
    }

    fn add_through_blocks(&mut self, allocator: &Allocator, passages: &Passages, known: usize) -> bool {
        let places = allocator.places();
        for position in known..self.through.len() {
            let block = self.through.as_slice()[position];
            let is_taken = passages.is_taken(places, block);
            if is_taken & passages.has_prologue(places, block) {
                self.through.truncate(position + 1);
                return false;
            }
            self.free.push_if(!is_taken, block);
            self.taken.push_if(is_taken, block);
            if self.free.len() == GROUP {
                self.link_free_blocks(allocator);
            }
            if self.taken.len() == GROUP {
                self.constrain_taken_blocks(allocator, passages);
            }
        }
        self.constrain_taken_blocks(allocator, passages);
        self.link_free_blocks(allocator);
        true
    }

    fn link_free_blocks(&mut self, allocator: &Allocator) {
        for &block in self.free.take_all() {
            self.placement.link_ends(block, allocator.frequencies.count(block));
        }
    }

    fn constrain_taken_blocks(&mut self, allocator: &Allocator, passages: &Passages) {
        let places = allocator.places();
        for &block in self.taken.take_all() {
            let constraints = passages.constraints_of_taken(places, block);
            self.placement.constrain_ends(block, constraints, allocator.frequencies.count(block));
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
            self.placement.constrain_ends(
                block,
                [PrefersStack; 2],
                allocator.frequencies.count(block).saturating_mul(2),
            );
        }
    }

    /// The copies that are needed where a block does not get what it wanted.
    fn border_cost(&self, allocator: &Allocator, usage: &Usage, passages: &Passages) -> u64 {
        let in_register = |block| {
            [self.bundles().entry(block), self.bundles().exit(block)]
                .map(|bundle| self.placement.is_in_register(bundle))
        };
        let used = usage.blocks.iter().zip(&self.constraints).map(|(found, wanted)| {
            let [entry, exit] = in_register(found.block);
            let at_entry = found.is_live_in && entry != (wanted[0] == PrefersRegister);
            let at_exit = found.is_live_out && exit != (wanted[1] == PrefersRegister);
            (found.block, u64::from(at_entry) + u64::from(at_exit))
        });
        let places = allocator.places();
        let passed = self.through.as_slice().iter().map(|&block| {
            let [entry, exit] = in_register(block);
            (block, u64::from(entry != exit) + 2 * u64::from(entry & exit & passages.is_taken(places, block)))
        });
        used.chain(passed)
            .fold(0, |sum, (block, copies)| sum.saturating_add(copies * allocator.frequencies.count(block)))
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
