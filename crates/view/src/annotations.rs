//! What is drawn over the code and the lanes: remarks beside lines, and overlay spans along stripes.

use lanescope_analysis::{LiveRange, Slot};
use lanescope_check::{Finding, Leg};
use lanescope_mir::{BlockId, InstId, Place, Violation};
use lanescope_pass::{Decision, LaneReport};
use lanescope_target::LaneMask;
use rustc_hash::FxHashMap;

use super::entries::Entry;
use super::spill_slots::slot_lanes_of;
use super::{Holder, OverlayKind, Remark, Scene};
use lanescope_driver::log::reported::{Reported, Side};

#[derive(Default)]
pub struct Annotations {
    remarks: FxHashMap<Entry, Vec<Remark>>,
    overlay_spans: FxHashMap<Holder, Vec<OverlaySpan>>,
    /// The instruction, of the version before the step, that made the value which a finding misses.
    pub expected_from: Option<InstId>,
}

pub struct OverlaySpan {
    pub kind: OverlayKind,
    pub lanes: LaneMask,
    pub start: Slot,
    pub end: Slot,
}

impl Annotations {
    pub(super) fn remarks_on(&self, entry: Entry) -> &[Remark] {
        self.remarks.get(&entry).map_or(&[], Vec::as_slice)
    }

    pub(super) fn overlay_spans_on(&self, holder: Holder) -> &[OverlaySpan] {
        self.overlay_spans.get(&holder).map_or(&[], Vec::as_slice)
    }

    fn remark(&mut self, entry: Entry, text: String, is_finding: bool) {
        let (remarks, remark) = (self.remarks.entry(entry).or_default(), Remark { text, is_finding });
        if !remarks.contains(&remark) {
            remarks.push(remark);
        }
    }

    fn overlay_span(&mut self, holder: Holder, kind: OverlayKind, lanes: LaneMask, (start, end): (Slot, Slot)) {
        self.overlay_spans.entry(holder).or_default().push(OverlaySpan { kind, lanes, start, end });
    }

    pub fn add_violations(&mut self, violations: &[Violation], are_findings: bool) {
        for Violation { place, message } in violations {
            match *place {
                Place::Function => {}
                Place::Block(block) => self.remark(Entry::Label(block), message.clone(), are_findings),
                Place::Inst(id) => self.remark(Entry::Inst(id), message.clone(), are_findings),
            }
        }
    }

    /// LLVM's own intervals, where they differ from ours, and what its verifier said.
    pub fn add_reported(&mut self, reported: &Reported) {
        self.add_violations(&reported.complaints, true);
        for each in &reported.intervals {
            let holder = Holder::Register(each.vreg.into());
            let mut draw = |lanes, range: &LiveRange| {
                let spans = range.segments.iter().map(|segment| (segment.start, segment.end));
                spans.for_each(|span| self.overlay_span(holder, OverlayKind::Reported, lanes, span));
            };
            each.interval.by_lanes().for_each(|(lanes, range)| draw(lanes, range));
            for difference in &each.differences {
                let kind = match difference.only_in {
                    Side::Llvm => OverlayKind::OnlyLlvm,
                    Side::Ours => OverlayKind::OnlyOurs,
                };
                self.overlay_span(holder, kind, difference.lanes, (difference.start, difference.end));
            }
        }
    }

    /// The lanes that `init-undef` worked from.
    pub fn add_lane_reports(&mut self, scene: &Scene, decisions: &[Decision]) {
        let function = &scene.function;
        for decision in decisions {
            let (Some(id), Some(report)) = (decision.at, decision.reason.lane_report()) else { continue };
            let LaneReport { vreg, used, defined, missing } = report;
            let name = |lanes: LaneMask| match lanes & function.all_lanes(vreg) {
                lanes if lanes.any() => function.target.describe_lanes(function.class(vreg), lanes),
                _ => "none".to_owned(),
            };
            let (reg, [used, defined, missing]) = (function.reg_text(vreg), [used, defined, missing].map(name));
            self.remark(Entry::Inst(id), format!("{reg}: used {used}; defined {defined}; missing {missing}"), false);
        }
    }

    pub fn add_finding(&mut self, scene: &Scene, finding: &Finding) {
        let effect =
            finding.lanes.as_ref().map_or("the finding".to_owned(), |lanes| format!("effect: reads {}", lanes.name));
        finding.inst.into_iter().for_each(|id| self.remark(Entry::Inst(id), effect.clone(), true));
        let Some(lanes) = &finding.lanes else { return };
        let causes = [(lanes.found.inst, "cause: makes what is read"), (lanes.placed_by, "cause: puts it there")];
        for (id, text) in causes.into_iter().filter_map(|(id, text)| Some((id?, text))) {
            self.remark(Entry::Inst(id), text.to_owned(), true);
        }
        let mut path = finding.path.as_slice();
        for (position, leg) in lanes.trail.iter().enumerate() {
            let (holder, lanes) = match leg.slot {
                None => (Holder::Register(leg.register), leg.lanes),
                Some(slot) => (Holder::SpillSlot(slot), lanes_in_slot(scene, &lanes.trail, position)),
            };
            let spans = spans_of(scene, leg, &mut path);
            spans.into_iter().for_each(|span| self.overlay_span(holder, OverlayKind::Broken, lanes, span));
        }
    }
}

/// The checker follows bits, not a slot's elements. The register that they are reloaded into, or else the one that they
/// were stored from, shows which elements those are.
fn lanes_in_slot(scene: &Scene, trail: &[Leg], position: usize) -> LaneMask {
    let leg = &trail[position];
    let reload = trail.get(position + 1).map(|next| (leg.to, next));
    let store = leg.from.zip(trail[..position].last());
    let moves = reload.into_iter().chain(store);
    moves
        .map(|(id, leg)| slot_lanes_of(scene, id, leg.register, leg.lanes))
        .find(|lanes| lanes.any())
        .unwrap_or(LaneMask::ALL)
}

/// The stretches of code that a leg runs through. `path` is what is left of the finding's, and loses the leg's share.
fn spans_of(scene: &Scene, leg: &Leg, path: &mut &[BlockId]) -> Vec<(Slot, Slot)> {
    let (function, slots) = (&scene.function, &scene.liveness.slots);
    let first = leg.from.map_or(function.blocks()[0], |id| function.block_of(id));
    let last = function.block_of(leg.to);
    let (start, end) = (leg.from.map_or(slots.start(first), |id| slots.of(id).register()), slots.of(leg.to).register());
    *path = &path[path.iter().position(|&block| block == first).unwrap_or(0)..];
    if first == last && start < end {
        return vec![(start, end)];
    }
    let arrival = path.iter().skip(1).position(|&block| block == last).map(|position| position + 1);
    let between = arrival.map_or(&[][..], |arrival| &path[1..arrival]);
    *path = &path[arrival.unwrap_or(0)..];
    let whole_blocks = between.iter().map(|&block| (slots.start(block), slots.end(block)));
    [(start, slots.end(first))].into_iter().chain(whole_blocks).chain([(slots.start(last), end)]).collect()
}
