//! The lanes that run beside some rows: where each stripe is live, and what each instruction does to it.

use std::ops::Range;

use lanescope_analysis::{LiveRange, Slot, UnitLiveness};
use lanescope_mir::{InstId, Reg, RegFlags, RegOperand, VReg, VRegName};
use lanescope_target::{LaneMask, SubReg};
use rustc_hash::FxHashMap;

use super::listing::Column;
use super::physical::{PhysicalRibbon, UnitStripe};
use super::scene::hex;
use super::stripes::{elements, stripes};
use super::{Mark, MarkKind, Ribbon, SegmentView, Stripe};

/// Some consecutive rows of a pane.
pub struct Stretch<'a> {
    pub column: &'a Column,
    pub slots: Range<Slot>,
    pub insts: Vec<InstId>,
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

    let physical = scene.physical.iter().map(|ribbon| {
        let mentions: Vec<_> = ribbon.aliases.iter().flat_map(|&alias| mentions_of(alias.into())).copied().collect();
        stretch.physical_ribbon(ribbon, &mentions)
    });
    let has_something = |stripe: &Stripe| !stripe.segments.is_empty() || !stripe.marks.is_empty();
    let mut ribbons: Vec<_> = physical.filter(|ribbon| ribbon.stripes.iter().any(has_something)).collect();

    let mut elements_of_class = FxHashMap::default();
    for vreg in function.vregs() {
        let mentions = mentions_of(vreg.into());
        if !mentions.is_empty() || scene.liveness[vreg].main.overlaps_span(stretch.slots.start, stretch.slots.end) {
            let class = function[vreg].class();
            let find = || class.map(|class| elements(&function.target, class)).unwrap_or_default();
            ribbons.push(stretch.virtual_ribbon(vreg, elements_of_class.entry(class).or_insert_with(find), mentions));
        }
    }
    ribbons
}

impl Stretch<'_> {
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

    fn virtual_ribbon(&self, vreg: VReg, elements: &[SubReg], mentions: &[Mention]) -> Ribbon {
        let scene = &self.column.scene;
        let (function, interval) = (&scene.function, &scene.liveness[vreg]);
        let never_written = LiveRange::default();
        let stripe = |(name, lanes): (String, LaneMask)| {
            let range = match interval.subranges.iter().find(|subrange| subrange.lanes.overlaps(lanes)) {
                Some(subrange) => &subrange.range,
                None if interval.subranges.is_empty() => &interval.main,
                None => &never_written,
            };
            let marks = marks(mentions, range, |operand| function.lanes_of(vreg, operand.sub).overlaps(lanes));
            let segments = self.segments(range, scene.is_never_defined(vreg, lanes));
            Stripe { name, lanes: hex(lanes), units: Vec::new(), segments, marks }
        };
        Ribbon {
            register: function.reg_text(vreg),
            number: if let VRegName::Number(number) = function[vreg].name { number } else { vreg.as_u32() },
            aliases: vec![function.reg_text(vreg)],
            class: Some(function.kind_text(vreg).to_owned()),
            assignment: scene.assignment(vreg),
            stripes: stripes(function, vreg, elements).into_iter().map(stripe).collect(),
        }
    }

    fn physical_ribbon(&self, ribbon: &PhysicalRibbon, mentions: &[Mention]) -> Ribbon {
        let scene = &self.column.scene;
        let function = &scene.function;
        let stripe = |UnitStripe { name, lanes, units }: &UnitStripe| {
            let range = scene.units.range(units[0]);
            let holds_some = |reg| function.target.units(reg).any(|unit| units.contains(&unit));
            Stripe {
                name: name.clone(),
                lanes: hex(*lanes),
                units: units.iter().map(|&unit| UnitLiveness::unit_name(function, unit)).collect(),
                segments: self.segments(range, false),
                marks: marks(mentions, range, |operand| operand.reg.phys().is_some_and(holds_some)),
            }
        };
        Ribbon {
            register: function.reg_text(ribbon.reg),
            number: function.target.encoding(ribbon.reg).into(),
            aliases: [&ribbon.reg].into_iter().chain(&ribbon.aliases).map(|&reg| function.reg_text(reg)).collect(),
            class: None,
            assignment: None,
            stripes: ribbon.stripes.iter().map(stripe).collect(),
        }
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
