//! One version of a function, with the liveness that is drawn beside it.

use lanescope_analysis::{LaneFlow, LiveRange, Liveness, Slot, UnitLiveness};
use lanescope_hooks::Machine;
use lanescope_mir::{Function, InstId, VReg};
use lanescope_step::{Allocation, Snapshot};
use lanescope_target::{LaneMask, PhysReg};

use super::entries::Entry;
use super::physical::{PhysicalRibbon, physical_ribbons};
use super::{IntervalView, RangeView};

pub struct Scene {
    pub function: Function,
    pub liveness: Liveness,
    pub units: UnitLiveness,
    pub physical: Vec<PhysicalRibbon>,
    allocation: Allocation,
    /// Present in SSA form, where an interval does not tell that `INSERT_SUBREG` left lanes undefined.
    flow: Option<LaneFlow>,
}

impl Scene {
    pub fn new(snapshot: &Snapshot, machine: &Machine) -> Self {
        let function = snapshot.function.clone();
        let liveness = snapshot.liveness(machine);
        let units = UnitLiveness::new(&function, machine, &liveness);
        let physical = physical_ribbons(&function, machine, &units);
        let is_selected = function.vregs().all(|vreg| function[vreg].class().is_some());
        let flow = (function.properties.is_ssa && is_selected).then(|| LaneFlow::new(&function));
        Self { function, liveness, units, physical, allocation: snapshot.allocation.clone(), flow }
    }

    /// Whether it is known that nothing ever gives these lanes a value.
    pub fn is_never_defined(&self, vreg: VReg, lanes: LaneMask) -> bool {
        self.flow.as_ref().is_some_and(|flow| !flow.of(vreg).defined.overlaps(lanes))
    }

    /// The slot printed beside a line. Of a bundle, only the first instruction shows it.
    pub fn slot_of(&self, entry: Entry) -> Option<Slot> {
        match entry {
            Entry::Label(block) => Some(self.liveness.slots.start(block)),
            Entry::Inst(id) if !self.function[id].is_bundled_with_previous() => self.liveness.slots.find(id),
            _ => None,
        }
    }

    pub fn assignment(&self, vreg: VReg) -> Option<String> {
        Some(self.function.reg_text(self.allocation.assigned[vreg]?))
    }

    pub fn assignments_at(&self, id: InstId) -> Vec<String> {
        let written = self.function[id].defs().filter_map(|operand| operand.reg.virt());
        let describe = |vreg| Some(format!("{} → {}", self.function.reg_text(vreg), self.assignment(vreg)?));
        let mut assignments: Vec<_> = written.filter_map(describe).collect();
        assignments.dedup();
        assignments
    }

    /// The interval of a register spelt as in MIR.
    pub fn interval(&self, name: &str) -> Option<IntervalView> {
        let function = &self.function;
        match name.strip_prefix('$') {
            Some(physical) => self.physical_interval(function.target.register_names.find(physical)?),
            None => {
                let mut used = function.vregs().filter(|&vreg| !function.is_unused(vreg));
                Some(self.virtual_interval(used.find(|&vreg| function.reg_text(vreg) == name)?))
            }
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
            ranges: [self.range_view(String::new(), None, &interval.main)].into_iter().chain(subranges).collect(),
        }
    }

    fn physical_interval(&self, reg: PhysReg) -> Option<IntervalView> {
        let view = |unit| self.range_view(UnitLiveness::unit_name(&self.function, unit), None, self.units.range(unit));
        let ranges: Vec<_> = self.function.target.units(reg).map(view).collect();
        let register = self.function.reg_text(reg);
        (!ranges.is_empty()).then_some(IntervalView { register, class: None, assignment: None, ranges })
    }

    fn range_view(&self, name: String, lanes: Option<LaneMask>, range: &LiveRange) -> RangeView {
        RangeView { name, lanes: lanes.map(hex), notation: range.text(&self.liveness.slots) }
    }
}

pub fn hex(lanes: LaneMask) -> String {
    format!("0x{lanes}")
}
