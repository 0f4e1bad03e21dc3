//! When the units of in-order resources are free again. Cycles count from the end of the region that is being filled.

use std::ops::Range;

use lanescope_target::scheduling::{ProcessorModel, ResourceUse};
use smallvec::SmallVec;

use crate::End;

/// Only so many of a unit's latest intervals are remembered.
const MAX_INTERVALS: usize = 10;

pub struct Bookings<'a> {
    model: &'a ProcessorModel,
    end: End,
    /// Where the units of each resource start in `units`.
    first_units: Vec<usize>,
    /// Empty until something is booked, which in most regions is never.
    units: Vec<Unit>,
}

#[derive(Default)]
struct Unit {
    /// From the top, the cycle at which it is free. From the bottom, the cycle of its last use.
    cycle: Option<u32>,
    /// In a model that books intervals. They are sorted and do not touch.
    busy: SmallVec<[Range<i64>; 2]>,
}

impl<'a> Bookings<'a> {
    pub fn new(model: &'a ProcessorModel, end: End) -> Self {
        Self { model, end, first_units: Vec::new(), units: Vec::new() }
    }

    fn list_units(&mut self) {
        let mut count = 0;
        self.first_units.reserve_exact(self.model.resources.len());
        for resource in &self.model.resources {
            self.first_units.push(count);
            count += resource.units as usize;
        }
        self.units.resize_with(count, Unit::default);
    }

    /// The first cycle at which an instruction with these `uses` finds all of them free, if that is after `now`.
    pub fn free_at(&self, uses: &[ResourceUse], now: u32) -> u32 {
        if self.units.is_empty() {
            return now;
        }
        let in_order = uses.iter().filter(|&&own| self.is_in_order(own));
        in_order.map(|&own| self.best_unit(uses, own, now).0).fold(now, u32::max)
    }

    pub fn book(&mut self, uses: &[ResourceUse], now: u32, issue: u32) {
        if self.units.is_empty() {
            self.list_units();
        }
        for &own in uses {
            if !self.is_in_order(own) {
                continue;
            }
            let ((free, unit), interval) = (self.best_unit(uses, own, now), self.interval(own, issue));
            let unit = &mut self.units[unit];
            if self.model.books_intervals {
                unit.occupy(interval);
            } else {
                unit.cycle = Some(if self.end == End::Top { free.max(issue + own.release) } else { issue });
            }
        }
    }

    fn is_in_order(&self, own: ResourceUse) -> bool {
        self.model.resources[usize::from(own.resource)].buffer_size == 0
    }

    /// The cycle at which a unit is first free, and that unit.
    fn best_unit(&self, uses: &[ResourceUse], own: ResourceUse, now: u32) -> (u32, usize) {
        let (resource, first) =
            (&self.model.resources[usize::from(own.resource)], self.first_units[usize::from(own.resource)]);
        let of_unit = |unit| (self.unit_free_at(&self.units[unit], own, now), unit);
        let best = if resource.parts.is_empty() || !self.is_in_order(own) {
            (first..first + resource.units as usize).map(of_unit).min()
        } else if uses.iter().any(|other| resource.parts.contains(&other.resource)) {
            // The instruction says which part of the group it takes.
            Some(of_unit(first))
        } else {
            let of_part = |&resource: &u16| self.best_unit(uses, ResourceUse { resource, ..own }, now);
            resource.parts.iter().map(of_part).min_by_key(|&(cycle, _)| cycle)
        };
        best.expect("a resource has units")
    }

    fn unit_free_at(&self, unit: &Unit, own: ResourceUse, now: u32) -> u32 {
        match unit.cycle {
            Some(free) if self.end == End::Top => free,
            Some(used) => now.max(used + own.release),
            None => unit.busy.iter().fold(now, |cycle, busy| {
                let wanted = self.interval(own, cycle);
                let collides = !wanted.is_empty() && wanted.start < busy.end && busy.start < wanted.end;
                if collides { cycle + (busy.end - wanted.start) as u32 } else { cycle }
            }),
        }
    }

    fn interval(&self, own: ResourceUse, issue: u32) -> Range<i64> {
        let [issue, acquire, release] = [issue, own.acquire, own.release].map(i64::from);
        if self.end == End::Top { issue + acquire..issue + release } else { issue - release + 1..issue - acquire + 1 }
    }
}

impl Unit {
    fn occupy(&mut self, interval: Range<i64>) {
        if interval.is_empty() {
            return;
        }
        self.busy.insert(self.busy.partition_point(|busy| busy.start < interval.start), interval);
        self.busy.dedup_by(|later, earlier| {
            let touches = earlier.end >= later.start;
            if touches {
                earlier.end = earlier.end.max(later.end);
            }
            touches
        });
        self.busy.drain(..self.busy.len().saturating_sub(MAX_INTERVALS));
    }
}
