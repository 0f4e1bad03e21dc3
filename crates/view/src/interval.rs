//! Live intervals in LLVM's notation.

use lanescope_analysis::{LiveRange, UnitLiveness};
use lanescope_mir::{Reg, VReg};
use lanescope_target::{LaneMask, PhysReg};
use serde::Serialize;

use super::scene::hex;
use super::spill_slots::{SlotStripe, SpillSlot};
use super::{Holder, Scene};
use lanescope_driver::log::reported::ReportedInterval;

/// A register's live interval, in LLVM's notation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct IntervalView {
    pub register: String,
    pub class: Option<String>,
    pub assignment: Option<String>,
    /// The spill weight, once an allocator has worked it out.
    pub weight: Option<String>,
    /// The main range and then each subrange; for a physical register, the range of each unit.
    pub ranges: Vec<RangeView>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct RangeView {
    /// The subregisters or the unit that the range is about. Empty for a main range.
    pub name: String,
    pub lanes: Option<String>,
    pub notation: String,
}

impl Scene {
    /// The interval of a register or a spill slot, spelt as in MIR.
    pub fn interval(&self, name: &str) -> Option<IntervalView> {
        match self.holder_named(name)? {
            Holder::Register(Reg::Virt(vreg)) => Some(self.virtual_interval(vreg)),
            Holder::Register(reg) => self.physical_interval(reg.phys()?),
            Holder::SpillSlot(object) => Some(self.slot_interval(self.spill_slot(object)?)),
        }
    }

    fn virtual_interval(&self, vreg: VReg) -> IntervalView {
        let (function, interval) = (&self.function, &self.liveness[vreg]);
        let subranges = interval.subranges.iter().map(|subrange| {
            let name = function.target.describe_lanes(function.class(vreg), subrange.lanes);
            self.range_view(name, Some(subrange.lanes), &subrange.range)
        });
        IntervalView {
            register: function.reg_text(vreg),
            class: Some(function.kind_text(vreg).to_owned()),
            assignment: self.assignment(vreg),
            weight: self.allocation.weights[vreg]
                .map(|weight| if weight.is_finite() { format!("{weight:.3e}") } else { "∞".to_owned() }),
            ranges: [self.range_view(String::new(), None, &interval.main)].into_iter().chain(subranges).collect(),
        }
    }

    /// A subrange whose mask is another release's goes by that mask alone.
    pub fn reported_ranges(
        &self,
        ReportedInterval { vreg, interval, unnamed_lanes, .. }: &ReportedInterval,
    ) -> Vec<RangeView> {
        let function = &self.function;
        let named = interval.subranges.iter().map(|subrange| {
            let name = function.target.describe_lanes(function.class(*vreg), subrange.lanes);
            self.range_view(format!("LLVM's {name}"), Some(subrange.lanes), &subrange.range)
        });
        let unnamed = unnamed_lanes
            .iter()
            .map(|(lanes, range)| self.range_view("LLVM's, by another release's mask".to_owned(), Some(*lanes), range));
        [self.range_view("LLVM's main range".to_owned(), None, &interval.main)]
            .into_iter()
            .chain(named)
            .chain(unnamed)
            .collect()
    }

    fn physical_interval(&self, reg: PhysReg) -> Option<IntervalView> {
        let view = |unit| self.range_view(UnitLiveness::unit_name(&self.function, unit), None, self.units.range(unit));
        let ranges: Vec<_> = self.function.target.units(reg).map(view).collect();
        let register = self.function.reg_text(reg);
        (!ranges.is_empty()).then_some(IntervalView { register, class: None, assignment: None, weight: None, ranges })
    }

    fn slot_interval(&self, slot: &SpillSlot) -> IntervalView {
        let view = |stripe: &SlotStripe| {
            let spans: String = stripe.spans.iter().map(|&span| self.span_text(span)).collect();
            let notation = if spans.is_empty() { "EMPTY".to_owned() } else { spans };
            RangeView { name: stripe.name.clone(), lanes: None, notation }
        };
        let (register, ranges) = (slot.object.to_string(), slot.stripes.iter().map(view).collect());
        IntervalView { register, class: None, assignment: None, weight: None, ranges }
    }

    fn range_view(&self, name: String, lanes: Option<LaneMask>, range: &LiveRange) -> RangeView {
        RangeView { name, lanes: lanes.map(hex), notation: range.text(&self.liveness.slots) }
    }
}
