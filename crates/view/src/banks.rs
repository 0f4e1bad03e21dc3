//! The register file in banks, and who needs or holds a register of each, and when.
//!
//! A bank is the widest class of plain registers that the function draws on, such as `fpr128`. Other classes are
//! counted in its registers: a `qqq` takes three while all its lanes are live, and an `fpr32` takes one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use lanescope_analysis::{LiveRange, Slot};
use lanescope_mir::Reg;
use lanescope_target::{Class, LaneMask, PhysReg, RegUnit};
use rustc_hash::FxHashMap;

use super::Scene;
use super::stripes::{NARROWEST_ELEMENT_BITS, elements};

pub struct Banks {
    pub classes: Vec<Class>,
    pub tenancies: Vec<Tenancy>,
}

/// One register of a bank, for as long as some lanes of `holder` need it.
pub struct Tenancy {
    pub holder: Reg,
    pub bank: usize,
    /// Absent while the holder has yet to be assigned.
    pub seat: Option<PhysReg>,
    /// Sorted and disjoint.
    pub spans: Vec<(Slot, Slot)>,
}

impl Banks {
    pub fn of(scene: &Scene) -> Self {
        let (function, target) = (&scene.function, &scene.function.target);
        let mut classes = Vec::new();
        let mut seats: FxHashMap<RegUnit, (usize, PhysReg)> = FxHashMap::default();
        for class in candidates(scene) {
            let members = target.members(class).iter().filter(|&reg| !scene.machine.is_reserved(reg));
            let units: Vec<_> = members.flat_map(|reg| target.units(reg).map(move |unit| (unit, reg))).collect();
            if !units.is_empty() && !units.iter().any(|(unit, _)| seats.contains_key(unit)) {
                seats.extend(units.into_iter().map(|(unit, reg)| (unit, (classes.len(), reg))));
                classes.push(class);
            }
        }

        let mut named: BTreeMap<(usize, PhysReg), Vec<&LiveRange>> = BTreeMap::new();
        for (unit, range) in scene.units.iter() {
            seats.get(&unit).into_iter().for_each(|&seat| named.entry(seat).or_default().push(range));
        }
        let fixed = |((bank, reg), ranges): ((usize, PhysReg), Vec<_>)| Tenancy {
            holder: reg.into(),
            bank,
            seat: Some(reg),
            spans: union(ranges),
        };
        let mut tenancies: Vec<_> = named.into_iter().map(fixed).collect();

        let mut seats_taken = FxHashMap::default();
        for vreg in function.vregs().filter(|&vreg| !function.is_unused(vreg)) {
            let assigned = scene.allocation.assigned[vreg];
            // Any register of the class shows how many seats it takes.
            let typical = || scene.machine.allocation_order(function[vreg].class()?).first().copied();
            let Some(reg) = assigned.or_else(typical) else { continue };
            let lanes_by_seat = seats_taken.entry(reg).or_insert_with(|| {
                let mut lanes_by_seat: BTreeMap<(usize, PhysReg), LaneMask> = BTreeMap::new();
                for (seat, lanes) in
                    target.unit_lanes(reg).iter().filter_map(|(unit, lanes)| Some((seats.get(unit)?, lanes)))
                {
                    *lanes_by_seat.entry(*seat).or_insert(LaneMask::NONE) |= *lanes;
                }
                lanes_by_seat
            });
            tenancies.extend(lanes_by_seat.iter().map(|(&(bank, seat), &lanes)| {
                let ranges = scene.liveness[vreg].by_lanes().filter(|(live, _)| live.overlaps(lanes));
                let spans = union(ranges.map(|(_, range)| range));
                Tenancy { holder: vreg.into(), bank, seat: assigned.and(Some(seat)), spans }
            }));
        }
        Self { classes, tenancies }
    }
}

/// The classes that could be banks, those that cover most of the register file first.
fn candidates(scene: &Scene) -> Vec<Class> {
    let (function, target) = (&scene.function, &scene.function.target);
    let size = |class| scene.machine.allocation_order(class).len();
    let mut used = BTreeSet::new();
    used.extend(function.vregs().filter(|&vreg| !function.is_unused(vreg)).filter_map(|vreg| function[vreg].class()));
    let plain = used.into_iter().filter_map(|class| {
        let element = elements(target, class).first().map_or(Some(class), |&index| target.class_of_part(class, index));
        target.allocatable_sub_class(element?)
    });
    let named: BTreeSet<_> = scene.physical.iter().filter_map(|ribbon| target.minimal_class(ribbon.reg)).collect();

    let free_members = |class| target.members(class).iter().filter(|&reg| !scene.machine.is_reserved(reg));
    let is_disjoint = |class| {
        let mut seen = BTreeSet::new();
        free_members(class).flat_map(|reg| target.units(reg)).all(|unit| seen.insert(unit))
    };
    let widen = |class: Class| {
        let wider = target.all_classes().filter(|&other| {
            target.is_sub_class(class, other)
                && target.bits(other) == target.bits(class)
                && target.allocatable_sub_class(other) == Some(other)
                && is_disjoint(other)
        });
        // Of classes that differ only in reserved registers, the plainest: `gpr64` for `gpr64common` or `gpr64all`.
        let plainness =
            |class| Reverse((target.members(class).iter().len().next_power_of_two(), target.class_names[class].len()));
        wider.max_by_key(|&other| (free_members(other).count(), size(other), plainness(other)))
    };
    let mut classes: Vec<_> = plain.chain(named).filter_map(widen).collect();
    classes.sort_unstable();
    classes.dedup();
    // Not every tuple is tiled by its elements: an HVX pair has a third, artificial lane.
    let is_tuple_of = |class, plain| {
        let parts =
            |reg| target.sub_regs(reg).iter().filter(|&&(_, part)| target.members(plain).contains(part)).count();
        target.bits(plain) >= NARROWEST_ELEMENT_BITS && free_members(class).all(|reg| parts(reg) > 1)
    };
    let all = classes.clone();
    classes.retain(|&class| !all.iter().any(|&plain| is_tuple_of(class, plain)));
    let coverage = |class| free_members(class).flat_map(|reg| target.units(reg)).count();
    classes.sort_by_cached_key(|&class| (Reverse((coverage(class), target.bits(class))), class));
    classes
}

fn union<'a>(ranges: impl IntoIterator<Item = &'a LiveRange>) -> Vec<(Slot, Slot)> {
    let segments = ranges.into_iter().flat_map(|range| &range.segments);
    merged(segments.map(|segment| (segment.start, segment.end)).collect())
}

/// Sorted and disjoint.
pub fn merged(mut spans: Vec<(Slot, Slot)>) -> Vec<(Slot, Slot)> {
    spans.sort_unstable();
    spans.dedup_by(|later, earlier| {
        let touches = later.0 <= earlier.1;
        earlier.1 = if touches { earlier.1.max(later.1) } else { earlier.1 };
        touches
    });
    spans
}
