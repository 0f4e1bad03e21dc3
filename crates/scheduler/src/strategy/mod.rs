//! Picks the next instruction, for the top or the bottom of what is left of a region. Matches `GenericScheduler`.

mod bookings;
mod candidate;
mod loops;
mod zone;

use lanescope_analysis::LiveEditor;
use lanescope_machine::hooks::Direction;
use lanescope_mir::{BlockId, Function, Inst};
use lanescope_target::OpcodeFlags;

use crate::graph::{Graph, NodeId};
use crate::pressure::{FunctionPressure, PressureDelta, RegionPressure};
use crate::{End, Heuristic, Subtarget};
use candidate::{Aims, Candidate, Traits};
use zone::{Work, Zone, work_of};

pub struct Strategy<'a> {
    graph: &'a Graph<'a>,
    subtarget: &'a Subtarget<'a>,
    traits: Vec<Traits>,
    pressure: Option<RegionPressure<'a>>,
    top: Zone<'a>,
    bottom: Zone<'a>,
    /// The best at each end when last asked. It stands until a node is released there, though time may have passed.
    best: [Option<Candidate>; 2],
    pub is_scheduled: Vec<bool>,
    remaining_work: Work,
    critical_path: u32,
    outruns_buffer: bool,
}

/// The other candidates, each with the heuristic by which it lost.
pub type Rivals = Vec<(NodeId, Heuristic)>;

impl<'a> Strategy<'a> {
    pub fn new(
        code: &LiveEditor,
        block: BlockId,
        graph: &'a Graph<'a>,
        subtarget: &'a Subtarget<'a>,
        pressure: Option<RegionPressure<'a>>,
    ) -> Self {
        let (function, exit) = (code.function(), graph.exit());
        let [top, bottom] = [End::Top, End::Bottom].map(|end| Zone::new(end, graph, subtarget));
        let mut remaining_work = top.work.clone();
        let work = graph.nodes[..exit].iter().flat_map(|node| work_of(node, subtarget));
        work.for_each(|(resource, ticks)| remaining_work[resource] += ticks);
        let mut strategy = Self {
            graph,
            subtarget,
            traits: graph.insts[..exit].iter().map(|&id| traits_of(function, &function[id], subtarget)).collect(),
            pressure,
            top,
            bottom,
            best: [None; 2],
            is_scheduled: vec![false; exit],
            remaining_work,
            critical_path: 0,
            outruns_buffer: false,
        };

        if subtarget.policy.direction != Direction::BottomUp {
            strategy.top.release_roots(0..exit);
        }
        strategy.bottom.release_roots((0..exit).rev());
        strategy.release_neighbours(exit, End::Bottom);
        let depths = strategy.bottom.available.iter().map(|&node| graph.nodes[node].depth);
        strategy.critical_path = depths.fold(graph.nodes[exit].depth, u32::max);
        if let Some(pressure) = &strategy.pressure
            && subtarget.weighs_cyclic_paths
            && subtarget.model.has_timings()
        {
            let cyclic_path = loops::cyclic_path(code, block, graph, pressure.live_outs());
            strategy.outruns_buffer =
                loops::outruns_buffer(cyclic_path, strategy.critical_path, strategy.remaining_work[0], subtarget);
        }
        strategy
    }

    fn zone(&self, end: End) -> &Zone<'a> {
        if end == End::Top { &self.top } else { &self.bottom }
    }

    fn zone_mut(&mut self, end: End) -> &mut Zone<'a> {
        if end == End::Top { &mut self.top } else { &mut self.bottom }
    }

    pub fn cycle(&self, end: End) -> u32 {
        self.zone(end).cycle
    }

    /// Some node must be left. Fills in the `rivals` if they are wanted.
    pub fn pick(&mut self, shared: &mut FunctionPressure, rivals: Option<&mut Rivals>) -> (NodeId, End) {
        let ends: &[End] = match self.subtarget.policy.direction {
            Direction::TopDown => &[End::Top],
            Direction::BottomUp => &[End::Bottom],
            Direction::Bidirectional => &[End::Bottom, End::Top],
        };
        if let Some(forced) = ends.iter().find_map(|&end| Some((self.zone_mut(end).only_choice()?, end))) {
            return forced;
        }
        let (winner, aims, loser) = if let [end] = *ends {
            (self.best_available(end, Aims::default(), shared), Aims::default(), None)
        } else {
            let [bottom, top] = [End::Bottom, End::Top].map(|end| self.best_at(end, shared));
            let top_wins = self.compare(&top.0, &bottom.0, Aims::default()).is_some_and(|(order, _)| order.is_gt());
            if top_wins { (top.0, top.1, Some(bottom.0)) } else { (bottom.0, bottom.1, Some(top.0)) }
        };
        if let Some(rivals) = rivals {
            let others = self.zone(winner.end).available.iter().map(|&node| self.candidate(node, winner.end, shared));
            for other in others.chain(loser).filter(|other| other.node != winner.node) {
                let heuristic = match self.compare(&winner, &other, aims) {
                    Some((order, heuristic)) if order.is_gt() => heuristic,
                    Some(_) => Heuristic::EarlierComparison,
                    None => Heuristic::BottomFirst,
                };
                rivals.push((other.node, heuristic));
            }
        }
        (winner.node, winner.end)
    }

    fn best_at(&mut self, end: End, shared: &mut FunctionPressure) -> (Candidate, Aims) {
        let aims = self.aims(end);
        let best = match self.best[end as usize] {
            Some(known) if !self.is_scheduled[known.node] && aims == Aims::default() => {
                Candidate { physical_bias: self.physical_bias(known.node, end), ..known }
            }
            _ => self.best_available(end, aims, shared),
        };
        self.best[end as usize] = Some(best);
        (best, aims)
    }

    fn candidate(&self, node: NodeId, end: End, shared: &mut FunctionPressure) -> Candidate {
        let pressure = self.pressure.as_ref().map_or(PressureDelta::NONE, |own| own.delta(node, end, shared));
        Candidate { node, end, pressure, physical_bias: self.physical_bias(node, end) }
    }

    /// The comparison is not transitive, so the order of the queue counts.
    fn best_available(&self, end: End, aims: Aims, shared: &mut FunctionPressure) -> Candidate {
        let (&first, others) = self.zone(end).available.split_first().expect("time has passed until one is available");
        let mut best = self.candidate(first, end, shared);
        for &node in others {
            // That heuristic comes first, and spares working out the pressure.
            if self.physical_bias(node, end) < best.physical_bias {
                continue;
            }
            let new = self.candidate(node, end, shared);
            if self.compare(&new, &best, aims).is_some_and(|(order, _)| order.is_gt()) {
                best = new;
            }
        }
        best
    }

    /// Matches `GenericSchedulerBase::setPolicy`.
    fn aims(&mut self, end: End) -> Aims {
        let latency = self.zone_mut(end).remaining_latency();
        let (zone, other) = if end == End::Top { (&self.top, &self.bottom) } else { (&self.bottom, &self.top) };
        let outside = other.work.iter().zip(&self.remaining_work).map(|(done, left)| done + left);
        let ticks = outside.clone().fold(0, u32::max);
        let is_rest_resource_limited = self.subtarget.model.has_timings()
            && u64::from(ticks) > u64::from(latency + 1) * u64::from(self.subtarget.ticks_per_cycle);

        let is_late = zone.cycle > 0 && zone.cycle + latency > self.critical_path;
        let mut aims = Aims { shortens_paths: is_late && !is_rest_resource_limited, ..Aims::default() };
        if !zone.is_resource_limited && !is_rest_resource_limited {
            return aims;
        }
        let busiest = outside.take_while(|&own| own < ticks).count();
        if zone.critical_resource != busiest {
            if zone.is_resource_limited {
                aims.spared_resource = zone.critical_resource;
            }
            if is_rest_resource_limited {
                aims.wanted_resource = busiest;
            }
        }
        aims
    }

    pub fn schedule(&mut self, node: NodeId, end: End, shared: &FunctionPressure) {
        for zone in [&mut self.top, &mut self.bottom] {
            if zone.progress[node].waits_for == 0 {
                zone.remove(node);
            }
        }
        if let Some(pressure) = &mut self.pressure {
            pressure.schedule(node, end, shared);
        }
        let zone = if end == End::Top { &mut self.top } else { &mut self.bottom };
        zone.issue(node, &mut self.remaining_work);
        self.is_scheduled[node] = true;
        self.release_neighbours(node, end);
    }

    fn release_neighbours(&mut self, node: NodeId, end: End) {
        let zone = if end == End::Top { &mut self.top } else { &mut self.bottom };
        let cycle = zone.progress[node].ready_cycle;
        for edge in end.edges(&self.graph.nodes[node]).1 {
            let progress = &mut zone.progress[edge.node()];
            if edge.dependence.is_weak() {
                progress.would_wait_for -= 1;
                continue;
            }
            progress.ready_cycle = progress.ready_cycle.max(cycle + edge.latency);
            progress.waits_for -= 1;
            if progress.waits_for == 0 && self.is_scheduled.get(edge.node()) == Some(&false) {
                zone.release(edge.node());
                self.best[end as usize] = None;
            }
        }
    }
}

fn traits_of(function: &Function, inst: &Inst, subtarget: &Subtarget) -> Traits {
    let mut results = inst.defs().filter(|def| !def.is_implicit());
    Traits {
        copies_to_physical: inst.is_copy() && inst.reg(0).reg.is_phys(),
        copies_from_physical: inst.is_copy() && inst.reg(1).reg.is_phys(),
        sets_physical: inst.has(OpcodeFlags::MOVE_IMMEDIATE) && results.all(|def| def.reg.is_phys()),
        loads: inst.may_load(),
        goes_before_loads: subtarget.rules.goes_before_loads(function, inst),
    }
}
