//! Why a range does not get a register, for a listener and for errors. No choice depends on it.

use lanescope_analysis::Segment;
use lanescope_mir::{Reg, VReg};
use lanescope_target::{LaneMask, PhysReg};

use crate::allocator::Allocator;
use crate::candidates::Candidates;
use crate::matrix::{Claim, footprint};
use crate::{EvictionBar, Interference, Obstacle, Obstacles};

impl Allocator<'_, '_> {
    /// Where and in which lanes `vreg`, if it had `reg`, would collide with `other`.
    pub fn interference(&self, vreg: VReg, reg: PhysReg, other: VReg) -> Interference {
        let collision = |claim: Claim| {
            claim.range.segments.iter().find_map(|&Segment { start, end, .. }| {
                self.matrix.find_between(claim.units, start, end, |stay| {
                    (stay.vreg == other)
                        .then(|| ([start.max(stay.start), end.min(stay.end)], claim.lanes_shared_with(stay)))
                })
            })
        };
        let mut collisions: Vec<_> =
            footprint(&self.machine.target, &self.code[vreg], reg).filter_map(collision).collect();
        if collisions.is_empty() {
            collisions.extend(self.whole_claims(vreg, reg).filter_map(collision));
        }
        let lanes: LaneMask = collisions.iter().map(|&(_, lanes)| lanes).collect();
        // A class may have lanes that this register lacks, as `$r12` lacks a high byte.
        let is_whole = self.machine.target.unit_lanes(reg).iter().all(|&(_, own)| lanes.covers(own));
        Interference {
            vreg: other,
            weight: self.weight(other),
            lanes: if is_whole { LaneMask::ALL } else { lanes },
            during: collisions
                .iter()
                .map(|&(span, _)| span)
                .min()
                .map(|span| span.map(|slot| self.code.slots().numbered(slot))),
        }
    }

    /// Nothing if `reg` is occupied.
    fn plain_obstacle(&self, vreg: VReg, reg: PhysReg, candidates: &Candidates) -> Option<Obstacle> {
        if candidates.is_clobbered(&self.machine.target, reg) {
            Some(Obstacle::ClobberedByCall)
        } else if self.is_named_by_code(vreg, reg) {
            Some(Obstacle::NamedByCode)
        } else {
            (!self.is_occupied(vreg, reg)).then_some(Obstacle::NotWorthSaving)
        }
    }

    fn heaviest_occupant(&self, vreg: VReg, reg: PhysReg) -> Option<VReg> {
        let occupants = self.occupants(vreg, reg, usize::MAX, |_, _| Ok(())).unwrap_or_default();
        occupants.into_iter().max_by(|&a, &b| self.weight(a).total_cmp(&self.weight(b)))
    }

    /// Why `vreg` cannot simply have `reg`.
    pub fn obstacle(&self, vreg: VReg, reg: PhysReg, candidates: &Candidates) -> Obstacle {
        let occupied =
            || Some(Obstacle::Occupied(self.interference(vreg, reg, self.heaviest_occupant(vreg, reg)?), None));
        self.plain_obstacle(vreg, reg, candidates).or_else(occupied).unwrap_or(Obstacle::NotWorthSaving)
    }

    /// `bar` names the occupant of a register that cannot be evicted, if there is one.
    pub fn obstacles(&self, vreg: VReg, bar: impl Fn(PhysReg) -> Option<(VReg, EvictionBar)>) -> Obstacles {
        let (candidates, mut obstacles, mut occupied) = (self.candidates(vreg), Obstacles::default(), Vec::new());
        for reg in candidates.iter() {
            match self.plain_obstacle(vreg, reg, &candidates) {
                Some(Obstacle::ClobberedByCall) => obstacles.clobbered += 1,
                Some(Obstacle::NamedByCode) => obstacles.named += 1,
                Some(_) => obstacles.not_worth_saving += 1,
                None => occupied.push(reg),
            }
        }
        let mut holders: Vec<_> =
            occupied.iter().filter_map(|&reg| bar(reg).map(|(holder, bar)| (reg, holder, Some(bar)))).collect();
        if holders.is_empty() {
            holders.extend(occupied.iter().filter_map(|&reg| Some((reg, self.heaviest_occupant(vreg, reg)?, None))));
        }
        let lightest = holders.into_iter().min_by(|a, b| self.weight(a.1).total_cmp(&self.weight(b.1)));
        let example =
            lightest.map(|(reg, holder, bar)| (reg, Obstacle::Occupied(self.interference(vreg, reg, holder), bar)));
        Obstacles { occupied: occupied.len(), example, ..obstacles }
    }

    /// The first hint of `vreg`, if it got `reg` instead, and what is in the way there.
    pub fn missed_hint(&self, vreg: VReg, reg: PhysReg) -> Option<(PhysReg, Obstacle)> {
        let candidates = self.candidates(vreg);
        let hint = self.hints[vreg]
            .iter()
            .filter_map(|&hint: &Reg| self.register_of(hint))
            .find(|&hint| candidates.is_hint(hint))?;
        let is_missed = !candidates.is_hint(reg)
            && !self.machine.target.overlap(hint, reg)
            && !self.is_free(vreg, hint, &candidates);
        is_missed.then(|| (hint, self.obstacle(vreg, hint, &candidates)))
    }
}
