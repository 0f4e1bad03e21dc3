//! What stands between a virtual register and a physical one: the questions that LLVM asks of its `LiveRegMatrix`.

use lanescope_analysis::{CopyEnds, LiveRange, Segment, Slot, SlotIndexes, UnitLiveness};
use lanescope_mir::{BlockId, VReg};
use lanescope_target::{GroupShare, GroupUnits, Pack, PhysReg};
use smallvec::SmallVec;

use crate::EvictionBar;
use crate::allocator::Allocator;
use crate::candidates::Candidates;
use crate::matrix::{Claim, Matrix, footprint, range_of_unit};

/// From the first moment to the last at which a register is taken in a block. Either may lie outside the block.
pub(crate) type Taken = Option<(Slot, Slot)>;

pub(crate) type Occupants = SmallVec<[VReg; 8]>;

/// All that may have one physical register, gathered for asking about many blocks.
pub(crate) struct Holders<'a> {
    pack: &'a Pack,
    slots: &'a SlotIndexes,
    fixed: &'a UnitLiveness,
    reg: PhysReg,
    matrix: &'a Matrix,
    shares: &'a [GroupShare],
    /// Where the code itself names it.
    named: SmallVec<[&'a LiveRange; 4]>,
}

impl Holders<'_> {
    /// What LLVM's `InterferenceCache` says of a block.
    pub fn taken_in(&self, block: BlockId) -> Taken {
        Some((self.first_taken(block)?, self.last_taken(block)?))
    }

    fn first_taken(&self, block: BlockId) -> Option<Slot> {
        let (start, end) = (self.slots.start(block), self.slots.end(block));
        let mut first = self.calls_in(block).next().unwrap_or(end);
        for range in &self.named {
            first = range.segments_from(start).first().map_or(first, |segment| segment.start.min(first));
        }
        for share in self.shares {
            first = self.matrix.first_start(share.into(), start, end).map_or(first, |own| own.min(first));
        }
        (first < end).then_some(first)
    }

    fn last_taken(&self, block: BlockId) -> Option<Slot> {
        let (start, end) = (self.slots.start(block), self.slots.end(block));
        let mut last = self.calls_in(block).next_back().map_or(start, Slot::dead);
        for LiveRange { segments, .. } in &self.named {
            let earlier = &segments[..segments.partition_point(|segment| segment.start < end)];
            last = earlier.last().map_or(last, |segment| segment.end.max(last));
        }
        for share in self.shares {
            last = self.matrix.last_end(share.into(), start, end).map_or(last, |own| own.max(last));
        }
        (last > start).then_some(last)
    }

    fn calls_in(&self, block: BlockId) -> impl DoubleEndedIterator<Item = Slot> {
        self.fixed.masks_in(block).iter().filter(|(_, mask)| mask.clobbers(self.pack, self.reg)).map(|&(slot, _)| slot)
    }
}

impl Allocator<'_, '_> {
    pub fn holders(&self, reg: PhysReg) -> Holders<'_> {
        let (pack, slots) = (&*self.machine.target.pack, self.code.slots());
        let (matrix, shares) = (&self.matrix, pack.group_shares(reg));
        Holders { pack, slots, fixed: self.code.units(), reg, matrix, shares, named: self.named_ranges(reg) }
    }

    /// The different ranges in which the code names a unit of `reg`.
    pub fn named_ranges(&self, reg: PhysReg) -> SmallVec<[&LiveRange; 4]> {
        self.considered.borrow_mut().insert(reg.index());
        self.code.units().ranges_of(&self.machine.target, reg)
    }

    /// Whether any virtual register has been given some of `reg`.
    pub fn is_in_use(&self, reg: PhysReg) -> bool {
        self.machine.target.group_shares(reg).iter().any(|share| !self.matrix.is_empty(share.into()))
    }

    /// Whether no virtual register has any of `reg` between two slots.
    pub fn is_vacant_between(&self, reg: PhysReg, start: Slot, end: Slot) -> bool {
        let mut shares = self.machine.target.group_shares(reg).iter();
        shares.all(|share| self.matrix.find_between(share.into(), start, end, |_| Some(())).is_none())
    }

    pub fn is_unused_callee_saved(&self, reg: PhysReg) -> bool {
        self.machine.is_callee_saved(reg) && !self.is_in_use(reg)
    }

    /// Whether a call or a physical register in the code rules `reg` out, whatever else is moved.
    pub fn is_barred(&self, vreg: VReg, reg: PhysReg, candidates: &Candidates) -> bool {
        candidates.is_clobbered(&self.machine.target, reg) || self.is_named_by_code(vreg, reg)
    }

    pub fn is_named_by_code(&self, vreg: VReg, reg: PhysReg) -> bool {
        // Where the overlap starts with a copy between the two, both hold the same value.
        let is_harmless = |(a, b): (&Segment, &Segment)| self.copies_between(a.start.max(b.start), vreg, reg);
        let units = self.code.units();
        self.machine.target.unit_lanes(reg).iter().any(|&(unit, lanes)| {
            let named = units.range(unit);
            !named.is_empty()
                && range_of_unit(&self.code[vreg], lanes).is_some_and(|range| !range.overlaps(named).all(is_harmless))
        })
    }

    fn copies_between(&self, slot: Slot, vreg: VReg, reg: PhysReg) -> bool {
        let ends = self.code.slots().inst_at(slot).and_then(|id| CopyEnds::of(self.code.function(), id));
        ends.is_some_and(|CopyEnds { source, destination }| {
            let (own, other) =
                if destination.reg == vreg.into() { (destination, source) } else { (source, destination) };
            let part = |reg, sub| self.machine.target.sub_reg(reg, sub);
            own.reg == vreg.into() && other.reg.phys().is_some_and(|named| part(named, other.sub) == part(reg, own.sub))
        })
    }

    pub fn is_occupied(&self, vreg: VReg, reg: PhysReg) -> bool {
        let mut claims = footprint(&self.machine.target, &self.code[vreg], reg);
        claims.any(|claim| self.matrix.find_in_the_way(&claim, |_| Some(())).is_some())
    }

    pub fn is_free(&self, vreg: VReg, reg: PhysReg, candidates: &Candidates) -> bool {
        if candidates.is_clobbered(&self.machine.target, reg) {
            return false;
        }
        self.considered.borrow_mut().insert(reg.index());
        !self.is_occupied(vreg, reg) && !self.is_named_by_code(vreg, reg)
    }

    /// Eviction goes by the main range, as in LLVM, so it clears even the units whose lanes are not live.
    pub fn whole_claims(&self, vreg: VReg, reg: PhysReg) -> impl Iterator<Item = Claim<'_>> {
        self.machine.target.group_shares(reg).iter().map(move |share| Claim::whole(share, &self.code[vreg]))
    }

    /// The registers that must leave `reg` for `vreg`, unit by unit. The search ends at the first that `check`
    /// refuses, or once a unit has `limit` of them.
    pub fn occupants(
        &self,
        vreg: VReg,
        reg: PhysReg,
        limit: usize,
        mut check: impl FnMut(VReg, GroupUnits) -> Result<(), EvictionBar>,
    ) -> Result<Occupants, (VReg, EvictionBar)> {
        let mut all = Occupants::new();
        for claim in self.whole_claims(vreg, reg) {
            let mut found = SmallVec::<[(VReg, GroupUnits); 10]>::new();
            let refusal = self.matrix.find_in_the_way(&claim, |stay| {
                let position = found.iter().rposition(|&(known, _)| known == stay.vreg).unwrap_or_else(|| {
                    found.push((stay.vreg, 0));
                    found.len() - 1
                });
                let units = claim.units_shared_with(stay) & !found[position].1;
                if units == 0 {
                    return None;
                }
                found[position].1 |= units;
                let count = |unit: u32| found.iter().filter(|(_, held)| held >> unit & 1 == 1).count();
                if found.len() >= limit && (0..GroupUnits::BITS).any(|unit| count(unit) >= limit) {
                    return Some((stay.vreg, EvictionBar::TooMany(limit)));
                }
                check(stay.vreg, units).err().map(|bar| (stay.vreg, bar))
            });
            if let Some(refusal) = refusal {
                return Err(refusal);
            }
            for (other, _) in found.into_iter().rev() {
                if !all.contains(&other) {
                    all.push(other);
                }
            }
        }
        Ok(all)
    }
}
