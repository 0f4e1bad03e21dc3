//! One version of a function, with the liveness that is drawn beside it.

use std::cell::OnceCell;
use std::rc::Rc;

use lanescope_analysis::{LaneFlow, LiveRange, Liveness, Slot, UnitLiveness, mode_changed_insts};
use lanescope_hooks::Machine;
use lanescope_mir::{BlockId, Function, InstId, Reg, VReg, VRegName};
use lanescope_step::{Allocation, Snapshot};
use lanescope_target::{LaneMask, PhysReg};
use rustc_hash::FxHashSet;

use super::banks::Banks;
use super::entries::Entry;
use super::physical::{PhysicalRibbon, physical_ribbons};
use super::spill_slots::{SpillSlot, spill_slots};
use super::{Annotations, IntervalView, Lineage, RangeView};
use crate::log::reported::ReportedInterval;

pub struct Scene {
    pub function: Function,
    pub machine: Rc<Machine>,
    pub lineage: Lineage,
    pub liveness: Liveness,
    pub units: UnitLiveness,
    pub physical: Vec<PhysicalRibbon>,
    pub allocation: Allocation,
    /// Present in SSA form, where an interval does not tell that `INSERT_SUBREG` left lanes undefined.
    flow: Option<LaneFlow>,
    pub annotations: Annotations,
    pub in_other_mode: FxHashSet<InstId>,
    banks: OnceCell<Banks>,
    spill_slots: OnceCell<Vec<SpillSlot>>,
    never_written: LiveRange,
}

impl Scene {
    pub fn new(snapshot: &Snapshot, machine: &Rc<Machine>, lineage: Lineage) -> Self {
        let function = snapshot.function.clone();
        let is_well_formed = function.is_well_formed();
        let liveness =
            if is_well_formed { snapshot.liveness(machine) } else { without_broken_phis(snapshot).liveness(machine) };
        let units = UnitLiveness::new(&function, machine, &liveness);
        let physical = physical_ribbons(&function, machine, &units);
        let is_selected = function.vregs().all(|vreg| function[vreg].class().is_some());
        let flow = (function.properties.is_ssa && is_selected && is_well_formed).then(|| LaneFlow::new(&function));
        Self {
            annotations: Annotations::default(),
            in_other_mode: mode_changed_insts(&function, machine).into_iter().collect(),
            spill_slots: OnceCell::new(),
            function,
            machine: machine.clone(),
            lineage,
            liveness,
            units,
            physical,
            allocation: snapshot.allocation.clone(),
            flow,
            banks: OnceCell::new(),
            never_written: LiveRange::default(),
        }
    }

    pub fn banks(&self) -> &Banks {
        self.banks.get_or_init(|| Banks::of(self))
    }

    pub fn spill_slots(&self) -> &[SpillSlot] {
        self.spill_slots.get_or_init(|| spill_slots(self))
    }

    pub fn public_id(&self, id: InstId) -> u32 {
        self.lineage.publish(id)
    }

    /// The range of a stripe.
    pub fn range_of(&self, vreg: VReg, lanes: LaneMask) -> &LiveRange {
        let mut ranges = self.liveness[vreg].by_lanes();
        ranges.find(|(live, _)| live.overlaps(lanes)).map_or(&self.never_written, |(_, range)| range)
    }

    /// A physical register, or a virtual one that is in use, spelt as in MIR.
    pub fn register_named(&self, name: &str) -> Option<Reg> {
        let function = &self.function;
        if let Some(physical) = name.strip_prefix('$') {
            return function.target.register_names.find(physical).map(Reg::from);
        }
        function.vregs().find(|&vreg| !function.is_unused(vreg) && function.reg_text(vreg) == name).map(Reg::from)
    }

    /// Whether the instruction names any part of the register.
    pub fn names(&self, id: InstId, reg: Reg) -> bool {
        self.function[id].regs().any(|operand| match (operand.reg, reg) {
            (Reg::Phys(named), Reg::Phys(reg)) => self.function.target.overlap(named, reg),
            (named, _) => named == reg,
        })
    }

    /// What gives a register the same colour from step to step.
    pub fn number_of(&self, reg: Reg) -> u32 {
        match reg {
            Reg::None => 0,
            Reg::Phys(reg) => self.function.target.encoding(reg).into(),
            Reg::Virt(vreg) => match self.function[vreg].name {
                VRegName::Number(number) => number,
                _ => vreg.as_u32(),
            },
        }
    }

    pub fn block_name(&self, block: BlockId) -> String {
        format!("bb.{}", self.function[block].number)
    }

    /// `ADDXri at 48B`.
    pub fn describe(&self, id: InstId) -> String {
        format!("{} at {}", self.function.opcode_name(id), self.liveness.slots.text(self.liveness.slots.of(id)))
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
        match self.register_named(name)? {
            Reg::Virt(vreg) => Some(self.virtual_interval(vreg)),
            reg => self.physical_interval(reg.phys()?),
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

    fn range_view(&self, name: String, lanes: Option<LaneMask>, range: &LiveRange) -> RangeView {
        RangeView { name, lanes: lanes.map(hex), notation: range.text(&self.liveness.slots) }
    }
}

/// Liveness takes a PHI's operands in pairs, so a PHI that has an odd one out loses its inputs.
fn without_broken_phis(snapshot: &Snapshot) -> Snapshot {
    let mut mended = snapshot.clone();
    for id in snapshot.function.all_insts() {
        let inst = &snapshot.function[id];
        if inst.is_phi()
            && (inst.operands.len().is_multiple_of(2) || inst.operands.last().is_some_and(|last| last.reg().is_some()))
        {
            mended.function.edit(id, |inst| {
                inst.operands.truncate(usize::from(inst.reg_at(0).is_some_and(|result| result.is_def())))
            });
        }
    }
    mended
}

pub fn hex(lanes: LaneMask) -> String {
    format!("0x{lanes}")
}
