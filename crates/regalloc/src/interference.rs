//! What stands between a virtual register and a physical one.

use lanescope_analysis::{LiveRange, Segment, Slot, SlotIndexes, UnitLiveness};
use lanescope_mir::{BlockId, Reg, VReg};
use lanescope_target::{GroupShare, LaneMask, Pack, PhysReg};
use smallvec::SmallVec;

use crate::allocator::{Allocator, Candidates};
use crate::matrix::{Claim, Matrix, footprint, range_of_unit};
use crate::{Interference, Obstacle};

/// From the first moment to the last at which a register is taken in a block. Either may lie outside the block.
pub(crate) type Taken = Option<(Slot, Slot)>;

/// All that may have one physical register, gathered for asking about many blocks.
pub(crate) struct Holders<'a> {
    pack: &'a Pack,
    slots: &'a SlotIndexes,
    matrix: &'a Matrix,
    fixed: &'a UnitLiveness,
    reg: PhysReg,
    shares: &'a [GroupShare],
    /// Where the code itself names it.
    named: SmallVec<[&'a LiveRange; 4]>,
}

impl Holders<'_> {
    pub fn taken_in(&self, block: BlockId) -> Taken {
        let (start, end) = (self.slots.start(block), self.slots.end(block));
        let mut span: Taken = None;
        let mut widen = |(first, last)| span = Some(span.map_or((first, last), |(a, b)| (a.min(first), b.max(last))));
        for share in self.shares {
            self.matrix.spans(share.into(), start, end).for_each(&mut widen);
        }
        for range in &self.named {
            let later = range.segments_from(start);
            if let Some(first) = later.first().filter(|first| first.start < end) {
                widen((first.start, later[later.partition_point(|segment| segment.start < end) - 1].end));
            }
        }
        let mut calls = self.fixed.masks_in(block).iter().filter(|(_, mask)| mask.clobbers(self.pack, self.reg));
        if let Some(&(first, _)) = calls.next() {
            widen((first, calls.next_back().map_or(first, |&(last, _)| last).dead()));
        }
        span
    }

    /// Whether nothing but calls takes the register between two slots.
    pub fn are_only_calls(&self, start: Slot, end: Slot) -> bool {
        self.shares.iter().all(|share| self.matrix.find_between(share.into(), start, end, |_| Some(())).is_none())
            && self.named.iter().all(|range| !range.overlaps_span(start, end))
    }
}

impl Allocator<'_, '_> {
    pub fn holders(&self, reg: PhysReg) -> Holders<'_> {
        let (pack, slots) = (&*self.machine.target.pack, &self.liveness.slots);
        let (shares, named) = (pack.group_shares(reg), self.named_ranges(reg));
        Holders { pack, slots, matrix: &self.matrix, fixed: &self.fixed, reg, shares, named }
    }

    fn footprint(&self, vreg: VReg, reg: PhysReg) -> impl Iterator<Item = Claim<'_>> {
        footprint(&self.machine.target, &self.liveness[vreg], reg)
    }

    /// Whether a call or a physical register in the code rules `reg` out, whatever else is moved.
    pub fn is_barred(&self, vreg: VReg, reg: PhysReg, candidates: &Candidates) -> bool {
        let target = &self.machine.target;
        // Where the overlap starts with a copy between the two, both hold the same value.
        let is_harmless = |(a, b): (&Segment, &Segment)| self.copies_between(a.start.max(b.start), vreg, reg);
        candidates.is_clobbered(target, reg)
            || target.unit_lanes(reg).iter().any(|&(unit, lanes)| {
                let named = self.fixed.range(unit);
                !named.is_empty()
                    && range_of_unit(&self.liveness[vreg], lanes)
                        .is_some_and(|range| !range.overlaps(named).all(is_harmless))
            })
    }

    fn copies_between(&self, slot: Slot, vreg: VReg, reg: PhysReg) -> bool {
        let copy = self.liveness.slots.inst_at(slot).map(|id| &self.function[id]).filter(|inst| inst.is_copy());
        copy.is_some_and(|copy| {
            let (own, other) =
                if copy.reg(0).is(vreg) { (copy.reg(0), copy.reg(1)) } else { (copy.reg(1), copy.reg(0)) };
            own.is(vreg) && self.machine.target.sub_reg(reg, own.sub).map(Reg::from) == Some(other.reg)
        })
    }

    pub fn is_occupied(&self, vreg: VReg, reg: PhysReg) -> bool {
        self.footprint(vreg, reg).any(|claim| self.matrix.find_in_the_way(&claim, |_| Some(())).is_some())
    }

    pub fn is_free(&self, vreg: VReg, reg: PhysReg, candidates: &Candidates) -> bool {
        !candidates.is_clobbered(&self.machine.target, reg)
            && !self.is_occupied(vreg, reg)
            && !self.is_barred(vreg, reg, candidates)
    }

    fn interference(&self, vreg: VReg, lanes: LaneMask) -> Interference {
        Interference { vreg, weight: self.worth[vreg].weight, lanes, during: None }
    }

    /// The registers that `vreg` would collide with in `reg`, unless one of them fails `test`.
    pub fn occupants(&self, vreg: VReg, reg: PhysReg, mut test: impl FnMut(VReg) -> bool) -> Option<Vec<Interference>> {
        let mut found: Vec<Interference> = Vec::new();
        let failure = self.footprint(vreg, reg).find_map(|claim| {
            self.matrix.find_in_the_way(&claim, |stay| {
                match found.iter().rposition(|known| known.vreg == stay.vreg) {
                    Some(known) => found[known].lanes |= claim.lanes_shared_with(stay),
                    None if test(stay.vreg) => found.push(self.interference(stay.vreg, claim.lanes_shared_with(stay))),
                    None => return Some(stay.vreg),
                }
                None
            })
        });
        failure.is_none().then_some(found)
    }

    /// The first stretch in which `vreg`, if it had `reg`, would collide with `other`.
    pub fn first_collision(&self, vreg: VReg, reg: PhysReg, other: VReg) -> Option<[Slot; 2]> {
        let collision = |Claim { units, range, .. }| {
            range.segments.iter().find_map(|&Segment { start, end, .. }| {
                self.matrix.find_between(units, start, end, |stay| {
                    (stay.vreg == other).then(|| [start.max(stay.start), end.min(stay.end)])
                })
            })
        };
        self.footprint(vreg, reg).filter_map(collision).min()
    }

    /// Why `vreg` cannot simply have each of its candidates.
    pub fn obstacles(&self, vreg: VReg, candidates: &Candidates) -> Vec<(PhysReg, Obstacle)> {
        let occupant = |reg| {
            let mut found = self.footprint(vreg, reg).filter_map(|claim| {
                self.matrix.find_in_the_way(&claim, |stay| Some((stay.vreg, claim.lanes_shared_with(stay))))
            });
            let (other, lanes) = found.next()?;
            let more = found.filter(|&(also, _)| also == other).map(|(_, lanes)| lanes).collect();
            Some(self.interference(other, lanes | more))
        };
        let obstacle = |reg| match candidates.is_clobbered(&self.machine.target, reg) {
            true => Obstacle::ClobberedByCall,
            false if self.is_barred(vreg, reg, candidates) => Obstacle::NamedByCode,
            false => occupant(reg).map_or(Obstacle::NotWorthSaving, Obstacle::Occupied),
        };
        candidates.regs.iter().map(|&reg| (reg, obstacle(reg))).collect()
    }

    /// The different ranges in which the code names a unit of `reg`.
    pub fn named_ranges(&self, reg: PhysReg) -> SmallVec<[&LiveRange; 4]> {
        let mut named = SmallVec::<[&LiveRange; 4]>::new();
        for range in self.machine.target.units(reg).map(|unit| self.fixed.range(unit)) {
            if !range.is_empty() && !named.iter().any(|&known| std::ptr::eq(known, range)) {
                named.push(range);
            }
        }
        named
    }
}
