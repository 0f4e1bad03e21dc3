//! The lanes that run beside some rows: where each stripe is live, and what each instruction does to it.

use std::ops::Range;

use lanescope_analysis::{LiveRange, Slot, UnitLiveness};
use lanescope_mir::{InstId, Reg, RegFlags, RegMask, RegOperand, VReg};
use lanescope_target::LaneMask;
use rustc_hash::FxHashMap;

use super::annotations::OverlaySpan;
use super::listing::Column;
use super::physical::{PhysicalRibbon, UnitStripe};
use super::scene::hex;
use super::spill_slots::{SlotStripe, SpillSlot};
use super::stripes::stripes;
use super::{Call, Holder, Mark, MarkKind, Overlay, OverlayKind, Ribbon, SegmentView, Stripe};

/// Some consecutive rows of a pane.
pub struct Stretch<'a> {
    pub column: &'a Column,
    pub slots: Range<Slot>,
    pub insts: Vec<InstId>,
    /// The slots, in the column's baseline and in its own scene, of the lines that both have.
    pub shared: Vec<(Slot, Slot)>,
}

/// An operand in the stretch.
#[derive(Clone, Copy)]
struct Mention {
    row: usize,
    slot: Slot,
    operand: RegOperand,
}

pub fn ribbons(stretch: &Stretch) -> Vec<Ribbon> {
    let scene = &stretch.column.scene;
    let function = &scene.function;
    let mentions = stretch.mentions();
    let mentions_of = |reg: Reg| mentions.get(&reg).map_or(&[][..], Vec::as_slice);

    let has_something = |stripe: &Stripe| {
        let is_named = stripe.marks.iter().any(|mark| mark.kind != MarkKind::Clobbered);
        is_named || !stripe.segments.is_empty() || !stripe.overlays.is_empty()
    };
    let mentions_of_any = |ribbon: &PhysicalRibbon| -> Vec<Mention> {
        ribbon.aliases.iter().flat_map(|&alias| mentions_of(alias.into())).copied().collect()
    };
    let physical = scene.physical.iter().map(|ribbon| stretch.physical_ribbon(ribbon, &mentions_of_any(ribbon)));
    let mut ribbons: Vec<_> = physical.filter(|ribbon| ribbon.stripes.iter().any(has_something)).collect();
    if stretch.column.shows_reserved {
        ribbons.extend(scene.reserved().iter().map(|ribbon| stretch.reserved_ribbon(ribbon, &mentions_of_any(ribbon))));
    }

    for vreg in function.vregs() {
        let mentions = mentions_of(vreg.into());
        let is_live = scene.liveness[vreg].main.overlaps_span(stretch.slots.start, stretch.slots.end);
        if !mentions.is_empty() || is_live || stretch.overlay_spans(Holder::Register(vreg.into())).next().is_some() {
            ribbons.push(stretch.virtual_ribbon(vreg, mentions));
        }
    }
    let spill_slots = scene.spill_slots().iter().filter(|slot| stretch.shows(slot));
    ribbons.extend(spill_slots.map(|slot| stretch.slot_ribbon(slot)));
    // Folded code lacks the rows that the other registers' segments end in.
    if let Some(focus) = &stretch.column.focus {
        ribbons.retain(|ribbon| ribbon.aliases.contains(focus));
    }
    ribbons
}

impl Stretch<'_> {
    pub fn calls(&self) -> Vec<Call> {
        let scene = &self.column.scene;
        let call = |(slot, mask): &(Slot, RegMask)| Call {
            row: self.column.point(*slot).row,
            description: scene.describe_clobbers(mask),
        };
        self.masks().map(call).collect()
    }

    /// Of the calls that have a row here. Folded code lacks some.
    fn masks(&self) -> impl Iterator<Item = &(Slot, RegMask)> {
        let scene = &self.column.scene;
        let has_row = |slot: Slot| scene.liveness.slots.inst_at(slot).is_some_and(|id| self.insts.contains(&id));
        scene.units.masks_between(self.slots.start, self.slots.end).iter().filter(move |(slot, _)| has_row(*slot))
    }

    fn mentions(&self) -> FxHashMap<Reg, Vec<Mention>> {
        let scene = &self.column.scene;
        let mut mentions: FxHashMap<Reg, Vec<Mention>> = FxHashMap::default();
        for &id in &self.insts {
            let inst = &scene.function[id];
            let Some(slot) = scene.liveness.slots.find(id) else { continue };
            // A bundle acts at one slot, in the row of its first instruction.
            let row = self.column.point(slot).row;
            // A PHI reads at the ends of the blocks before it, which is where its inputs' segments end.
            for &operand in inst.regs().filter(|operand| operand.is_def() || !inst.is_phi()) {
                mentions.entry(operand.reg).or_default().push(Mention { row, slot, operand });
            }
        }
        mentions
    }

    fn virtual_ribbon(&self, vreg: VReg, mentions: &[Mention]) -> Ribbon {
        let scene = &self.column.scene;
        let function = &scene.function;
        // Lane masks compare only within a class.
        let earlier = self.column.baseline.as_ref().and_then(|baseline| {
            let namesake = *self.column.namesakes.get(&function[vreg].name)?;
            (baseline.function.all_lanes(namesake) == function.all_lanes(vreg)).then_some((baseline, namesake))
        });
        let stripe = |(name, lanes): (String, LaneMask)| {
            let range = scene.range_of(vreg, lanes);
            let marks = marks(mentions, range, |operand| function.lanes_of(vreg, operand.sub).overlaps(lanes));
            let segments = self.segments(range, scene.is_never_defined(vreg, lanes));
            let overlay_spans = self
                .overlay_spans(Holder::Register(vreg.into()))
                .filter(|overlay_span| overlay_span.lanes.overlaps(lanes));
            let overlays =
                self.overlays(overlay_spans, range, earlier.map(|(baseline, vreg)| baseline.range_of(vreg, lanes)));
            Stripe { name, lanes: hex(lanes), units: Vec::new(), segments, marks, overlays }
        };
        Ribbon {
            register: function.reg_text(vreg),
            number: scene.number_of(vreg.into()),
            aliases: vec![function.reg_text(vreg)],
            class: Some(function.kind_text(vreg).to_owned()),
            assignment: scene.assignment(vreg),
            stripes: stripes(function, vreg, &scene.elements(vreg.into())).into_iter().map(stripe).collect(),
        }
    }

    fn physical_ribbon(&self, ribbon: &PhysicalRibbon, mentions: &[Mention]) -> Ribbon {
        let scene = &self.column.scene;
        let function = &scene.function;
        let stripe = |UnitStripe { name, lanes, units }: &UnitStripe| {
            let range = scene.units.range(units[0]);
            let holds_some = |reg| function.target.units(reg).any(|unit| units.contains(&unit));
            let overlay_spans = [ribbon.reg]
                .into_iter()
                .chain(ribbon.aliases.iter().copied().filter(|&alias| alias != ribbon.reg))
                .flat_map(|reg| {
                    let own_lanes = function.target.unit_lanes(reg).iter().filter(|(unit, _)| units.contains(unit));
                    let own_lanes: LaneMask = own_lanes.map(|&(_, lanes)| lanes).collect();
                    self.overlay_spans(Holder::Register(reg.into()))
                        .filter(move |overlay_span| overlay_span.lanes.overlaps(own_lanes))
                });
            let earlier = self.column.baseline.as_ref().map(|baseline| baseline.units.range(units[0]));
            let mut marks = marks(mentions, range, |operand| operand.reg.phys().is_some_and(holds_some));
            for (slot, mask) in self.masks() {
                let row = self.column.point(*slot).row;
                let is_written = marks.iter().any(|mark| mark.row == row && mark.kind != MarkKind::Use);
                // AArch64 preserves `$d8`, but not the rest of `$q8`.
                let mut names = ribbon.aliases.iter().filter(|&&alias| holds_some(alias));
                if !is_written && names.all(|&alias| mask.clobbers(&function.target, alias)) {
                    marks.push(Mark { row, kind: MarkKind::Clobbered });
                }
            }
            // A read at the same call is drawn over the clobber.
            marks.sort_by_key(|mark| (mark.row, mark.kind != MarkKind::Clobbered));
            Stripe {
                overlays: self.overlays(overlay_spans, range, earlier.filter(|range| !range.is_empty())),
                name: name.clone(),
                lanes: hex(*lanes),
                units: units.iter().map(|&unit| UnitLiveness::unit_name(function, unit)).collect(),
                segments: self.segments(range, false),
                marks,
            }
        };
        Ribbon {
            register: function.reg_text(ribbon.reg),
            number: scene.number_of(ribbon.reg.into()),
            aliases: [&ribbon.reg].into_iter().chain(&ribbon.aliases).map(|&reg| function.reg_text(reg)).collect(),
            class: None,
            assignment: None,
            stripes: ribbon.stripes.iter().map(stripe).collect(),
        }
    }

    fn reserved_ribbon(&self, ribbon: &PhysicalRibbon, mentions: &[Mention]) -> Ribbon {
        let mark = |mention: &Mention| Mark {
            row: mention.row,
            kind: if mention.operand.is_def() { MarkKind::Def } else { MarkKind::Use },
        };
        let mut marks: Vec<_> = mentions.iter().map(mark).collect();
        marks.sort_unstable();
        marks.dedup();
        let (start, end) = (self.column.point(self.slots.start), self.column.point(self.slots.end));
        let stripe = Stripe {
            name: String::new(),
            lanes: hex(LaneMask::ALL),
            units: Vec::new(),
            segments: Vec::new(),
            marks,
            overlays: vec![Overlay { kind: OverlayKind::Reserved, start, end }],
        };
        Ribbon { stripes: vec![stripe], ..self.physical_ribbon(ribbon, &[]) }
    }

    fn shows(&self, slot: &SpillSlot) -> bool {
        let has_something = |stripe: &SlotStripe| {
            !stripe.spans_within(self.slots.start, self.slots.end).is_empty()
                || stripe.accesses.iter().any(|(at, _)| self.slots.contains(at))
        };
        slot.stripes.iter().any(has_something) || self.overlay_spans(Holder::SpillSlot(slot.object)).next().is_some()
    }

    fn slot_ribbon(&self, slot: &SpillSlot) -> Ribbon {
        let column = self.column;
        let stripe = |stripe: &SlotStripe| {
            let segment = |&(start, end): &(Slot, Slot)| SegmentView {
                start: column.point(start),
                end: column.point(end),
                undefined: false,
                notation: column.scene.span_text((start, end)),
            };
            let mark = |&(at, stores): &(Slot, bool)| {
                let kind = match stores {
                    false => MarkKind::Use,
                    true if stripe.is_live_at(at) => MarkKind::Def,
                    true => MarkKind::DeadDef,
                };
                Mark { row: column.point(at).row, kind }
            };
            let overlay_spans = self
                .overlay_spans(Holder::SpillSlot(slot.object))
                .filter(|overlay_span| overlay_span.lanes.overlaps(stripe.lanes));
            Stripe {
                name: stripe.name.clone(),
                lanes: hex(LaneMask::ALL),
                units: Vec::new(),
                segments: stripe.spans_within(self.slots.start, self.slots.end).iter().map(segment).collect(),
                marks: stripe.accesses.iter().filter(|(at, _)| self.slots.contains(at)).map(mark).collect(),
                overlays: self.overlays(overlay_spans, &LiveRange::default(), None),
            }
        };
        Ribbon {
            register: slot.object.to_string(),
            number: slot.object.id,
            aliases: vec![slot.object.to_string()],
            class: Some("spill slot".to_owned()),
            assignment: None,
            stripes: slot.stripes.iter().map(stripe).collect(),
        }
    }

    fn overlay_spans(&self, holder: Holder) -> impl Iterator<Item = &OverlaySpan> {
        let all = [&self.column.scene.annotations, &self.column.annotations].map(|all| all.overlay_spans_on(holder));
        all.into_iter()
            .flatten()
            .filter(|overlay_span| overlay_span.start < self.slots.end && self.slots.start < overlay_span.end)
    }

    /// `earlier` is the stripe's range in the baseline. The two are compared just after each line that both have.
    fn overlays<'a>(
        &self,
        overlay_spans: impl Iterator<Item = &'a OverlaySpan>,
        range: &LiveRange,
        earlier: Option<&LiveRange>,
    ) -> Vec<Overlay> {
        let overlay = |kind, start, end| Overlay { kind, start: self.column.point(start), end: self.column.point(end) };
        let mut overlays: Vec<_> = overlay_spans
            .map(|overlay_span| overlay(overlay_span.kind, overlay_span.start, overlay_span.end))
            .collect();
        let change = |&(old, new): &(Slot, Slot)| match (earlier?.is_live_at(old.dead()), range.is_live_at(new.dead()))
        {
            (false, true) => Some(OverlayKind::Gained),
            (true, false) => Some(OverlayKind::Lost),
            _ => None,
        };
        for run in self.shared.chunk_by(|a, b| change(a) == change(b)) {
            let end = self.column.scene.liveness.slots.next_entry(run[run.len() - 1].1);
            overlays.extend(change(&run[0]).map(|kind| overlay(kind, run[0].1.register(), end)));
        }
        overlays.dedup();
        overlays
    }

    fn segments(&self, range: &LiveRange, is_never_defined: bool) -> Vec<SegmentView> {
        let scene = &self.column.scene;
        let slots = &scene.liveness.slots;
        let is_implicit =
            |value| scene.liveness.defining_inst(range, value).is_some_and(|id| scene.function[id].is_implicit_def());
        let within = range.segments_from(self.slots.start).iter().take_while(|segment| segment.start < self.slots.end);
        within
            .map(|segment| SegmentView {
                start: self.column.point(segment.start),
                end: self.column.point(segment.end),
                undefined: !segment.start.same_instruction(segment.end)
                    && (is_never_defined || is_implicit(segment.value)),
                notation: format!("[{},{}:{})", slots.text(segment.start), slots.text(segment.end), segment.value),
            })
            .collect()
    }
}

/// The marks on a stripe with this live range. `touches` says whether an operand names any of its lanes.
fn marks(mentions: &[Mention], range: &LiveRange, touches: impl Fn(&RegOperand) -> bool) -> Vec<Mark> {
    let mark = |&Mention { row, slot, ref operand }: &Mention| {
        let seen = range.at(slot);
        let kind = if !touches(operand) {
            // Another operand of the instruction may write these lanes.
            let is_written = |other: &Mention| other.row == row && other.operand.is_def() && touches(&other.operand);
            let undefines = operand.is_def() && operand.is_undef() && operand.sub.is_part();
            (undefines && !mentions.iter().any(is_written)).then_some(MarkKind::LeftUndefined)?
        } else if operand.is_use() {
            let has_value = seen.incoming.is_some() || operand.flags.contains(RegFlags::INTERNAL);
            if has_value && !operand.is_undef() { MarkKind::Use } else { MarkKind::UndefinedUse }
        } else {
            match (operand.is_early_clobber(), seen.outgoing.is_some()) {
                (false, true) => MarkKind::Def,
                (false, false) => MarkKind::DeadDef,
                (true, true) => MarkKind::EarlyClobber,
                (true, false) => MarkKind::DeadEarlyClobber,
            }
        };
        Some(Mark { row, kind })
    };
    let mut marks: Vec<_> = mentions.iter().filter_map(mark).collect();
    marks.sort_unstable();
    marks.dedup();
    marks
}
