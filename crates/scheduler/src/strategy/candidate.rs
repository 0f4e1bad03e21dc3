//! Compares two candidates, by one heuristic after another. Matches `GenericScheduler::tryCandidate`.

use std::cmp::Ordering;

use super::Strategy;
use super::zone::Zone;
use crate::graph::NodeId;
use crate::pressure::{Change, PressureDelta};
use crate::{End, Heuristic};

/// What one end should aim at, given the work that is left. Resource 0 is none.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Aims {
    pub shortens_paths: bool,
    pub spared_resource: usize,
    pub wanted_resource: usize,
}

#[derive(Clone, Copy)]
pub struct Candidate {
    pub node: NodeId,
    pub end: End,
    pub pressure: PressureDelta,
    /// Whether physical registers pull it to this end, if positive, or to the other.
    pub physical_bias: i8,
}

/// What the heuristics need to know of an instruction.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// For a copy, whether its result and its source are physical registers.
    pub copies_to_physical: bool,
    pub copies_from_physical: bool,
    /// It moves a constant into a physical register.
    pub sets_physical: bool,
    pub loads: bool,
    pub goes_before_loads: bool,
}

/// `Greater` means that the first of the two is better.
type Verdict = Option<(Ordering, Heuristic)>;

fn by<T: Ord>(heuristic: Heuristic, first: T, second: T) -> Verdict {
    let order = first.cmp(&second);
    order.is_ne().then_some((order, heuristic))
}

impl Strategy<'_> {
    /// Candidates at different ends are compared only where one is clearly better.
    #[inline(always)]
    pub(super) fn compare(&self, new: &Candidate, best: &Candidate, aims: Aims) -> Verdict {
        let zone = (new.end == best.end).then(|| self.zone(new.end));
        let pressure = |heuristic, of: fn(&PressureDelta) -> Change| {
            compare_pressure(heuristic, of(&new.pressure), of(&best.pressure), zone.is_some())
        };
        let continues_cluster = |own: &Candidate| {
            let cluster = self.zone(own.end).cluster;
            cluster.is_some() && cluster == self.graph.nodes[own.node].cluster
        };
        by(Heuristic::PhysicalRegister, new.physical_bias, best.physical_bias)
            .or_else(|| pressure(Heuristic::ExcessPressure, |delta| delta.excess))
            .or_else(|| pressure(Heuristic::CriticalPressure, |delta| delta.critical))
            .or_else(|| self.compare_urgency(zone?, new.node, best.node))
            .or_else(|| by(Heuristic::Cluster, continues_cluster(new), continues_cluster(best)))
            .or_else(|| {
                let progress = &zone?.progress;
                by(Heuristic::WeakEdges, progress[best.node].would_wait_for, progress[new.node].would_wait_for)
            })
            .or_else(|| pressure(Heuristic::MaximumPressure, |delta| delta.maximum))
            .or_else(|| self.break_tie(zone?, new.node, best.node, aims))
    }

    /// A physical register should be live for as short a time as possible. Matches `biasPhysReg`.
    pub(super) fn physical_bias(&self, node: NodeId, end: End) -> i8 {
        let traits = self.traits[node];
        let (scheduled_side, open_side, other_zone) = match end {
            End::Top => (traits.copies_from_physical, traits.copies_to_physical, &self.bottom),
            End::Bottom => (traits.copies_to_physical, traits.copies_from_physical, &self.top),
        };
        if scheduled_side {
            1
        } else if open_side {
            // If it frees nothing, it belongs at the other end.
            if other_zone.progress[node].waits_for == 0 { -1 } else { 1 }
        } else if traits.sets_physical {
            if end == End::Top { -1 } else { 1 }
        } else {
            0
        }
    }

    fn compare_urgency(&self, zone: &Zone, new: NodeId, best: NodeId) -> Verdict {
        let paths = if self.outruns_buffer && zone.micro_ops == 0 { self.compare_paths(zone, new, best) } else { None };
        paths.or_else(|| by(Heuristic::Stall, zone.stall(best), zone.stall(new)))
    }

    fn compare_paths(&self, zone: &Zone, new: NodeId, best: NodeId) -> Verdict {
        let (new, best) = (&zone.progress[new], &zone.progress[best]);
        let either_waits = new.path_behind.max(best.path_behind) > zone.scheduled_latency();
        let sooner = if either_waits { by(Heuristic::ShorterWait, best.path_behind, new.path_behind) } else { None };
        sooner.or_else(|| by(Heuristic::LongerPath, new.path_ahead, best.path_ahead))
    }

    fn break_tie(&self, zone: &Zone, new: NodeId, best: NodeId, aims: Aims) -> Verdict {
        let by_cycles_on = |heuristic, resource: usize, more: NodeId, fewer: NodeId| {
            let cycles = |node: NodeId| -> u32 {
                let uses = self.graph.nodes[node].cost.uses().iter();
                uses.filter(|own| usize::from(own.resource) == resource).map(|own| own.release).sum()
            };
            if resource == 0 { None } else { by(heuristic, cycles(more), cycles(fewer)) }
        };
        let weighs_paths = aims.shortens_paths && self.subtarget.policy.weighs_latency && !self.outruns_buffer;
        // Of the two, the one that would be higher in the code if `new` won.
        let (upper, lower) = if zone.end == End::Top { (new, best) } else { (best, new) };
        let precedes = |a: NodeId, b: NodeId| self.traits[a].goes_before_loads && self.traits[b].loads;
        by_cycles_on(Heuristic::SparedResource, aims.spared_resource, best, new)
            .or_else(|| by_cycles_on(Heuristic::WantedResource, aims.wanted_resource, new, best))
            .or_else(|| if weighs_paths { self.compare_paths(zone, new, best) } else { None })
            .or_else(|| by(Heuristic::BeforeLoad, precedes(upper, lower), precedes(lower, upper)))
            .or_else(|| by(Heuristic::InputOrder, lower, upper))
    }
}

#[inline]
fn compare_pressure(heuristic: Heuristic, new: Change, best: Change, is_same_end: bool) -> Verdict {
    if new == best {
        return None;
    }
    let lowers = new.units < 0;
    by(heuristic, lowers, best.units < 0).or_else(|| {
        if !is_same_end {
            None
        } else if new.set == best.set {
            by(heuristic, best.units, new.units)
        } else if lowers {
            by(heuristic, best.set, new.set)
        } else {
            by(heuristic, new.set, best.set)
        }
    })
}
