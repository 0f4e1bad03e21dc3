//! One version of a function, with the liveness that is drawn beside it.

use std::cell::{OnceCell, RefCell};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use lanescope_analysis::{LaneFlow, LiveRange, Liveness, Slot, UnitLiveness, mode_changed_insts};
use lanescope_machine::Machine;
use lanescope_mir::{BlockId, InstId, Reg, StackRef, VReg, VRegName};
use lanescope_pass::Snapshot;
use lanescope_target::{Class, LaneMask, PhysReg, SubReg};
use rustc_hash::{FxHashMap, FxHashSet};

use super::entries::Entry;
use super::physical::{PhysicalRibbon, physical_ribbons};
use super::spill_slots::{SpillSlot, spill_slots};
use super::{Annotations, Lineage};
use lanescope_reports::banks::Banks;
use lanescope_reports::tuples::elements;

/// A physical register, or the class of a virtual one.
type Shape = (Option<PhysReg>, Option<Class>);

pub struct Scene {
    snapshot: Arc<Snapshot>,
    pub machine: Arc<Machine>,
    pub lineage: Lineage,
    pub liveness: Liveness,
    pub units: UnitLiveness,
    pub physical: Vec<PhysicalRibbon>,
    /// Present in SSA form, where an interval does not tell that `INSERT_SUBREG` left lanes undefined.
    flow: Option<LaneFlow>,
    pub annotations: Annotations,
    pub in_other_mode: FxHashSet<InstId>,
    banks: OnceCell<Banks>,
    reserved: OnceCell<Vec<PhysicalRibbon>>,
    spill_slots: OnceCell<Vec<SpillSlot>>,
    elements: RefCell<FxHashMap<Shape, Rc<[SubReg]>>>,
    never_written: LiveRange,
}

impl Deref for Scene {
    type Target = Snapshot;
    fn deref(&self) -> &Snapshot {
        &self.snapshot
    }
}

impl Scene {
    pub fn new(snapshot: &Arc<Snapshot>, machine: &Arc<Machine>, lineage: Lineage) -> Self {
        let function = &snapshot.function;
        let is_well_formed = function.is_well_formed();
        let liveness =
            if is_well_formed { snapshot.liveness(machine) } else { without_broken_phis(snapshot).liveness(machine) };
        let units = UnitLiveness::new(function, machine, &liveness);
        let physical = physical_ribbons(function, &units, |reg| !machine.is_reserved(reg));
        let is_selected = function.vregs().all(|vreg| function[vreg].class().is_some());
        let flow = (function.properties.is_ssa && is_selected && is_well_formed).then(|| LaneFlow::new(function));
        Self {
            annotations: Annotations::default(),
            in_other_mode: mode_changed_insts(function, machine).into_iter().collect(),
            spill_slots: OnceCell::new(),
            snapshot: snapshot.clone(),
            machine: machine.clone(),
            lineage,
            liveness: liveness.compacted(),
            units,
            physical,
            flow,
            banks: OnceCell::new(),
            reserved: OnceCell::new(),
            elements: RefCell::default(),
            never_written: LiveRange::default(),
        }
    }

    pub fn banks(&self) -> &Banks {
        self.banks.get_or_init(|| self.find_banks())
    }

    pub(crate) fn find_banks(&self) -> Banks {
        Banks::new(&self.snapshot, &self.machine, &self.liveness, &self.units)
    }

    pub fn reserved(&self) -> &[PhysicalRibbon] {
        self.reserved.get_or_init(|| physical_ribbons(&self.function, &self.units, |reg| self.machine.is_reserved(reg)))
    }

    pub fn spill_slots(&self) -> &[SpillSlot] {
        self.spill_slots.get_or_init(|| spill_slots(self))
    }

    pub fn spill_slot(&self, object: StackRef) -> Option<&SpillSlot> {
        self.spill_slots().iter().find(|slot| slot.object == object)
    }

    /// Those of a tuple, first to last. Finding them takes a search of the target's tables.
    pub fn elements(&self, reg: Reg) -> Rc<[SubReg]> {
        let target = &self.function.target;
        let mut known = self.elements.borrow_mut();
        let shape = reg.virt().map_or((reg.phys(), None), |vreg| (None, self.function[vreg].class()));
        let find = || match shape.1.or_else(|| target.minimal_class(shape.0?)) {
            Some(class) => elements(target, class).into(),
            None => Rc::default(),
        };
        known.entry(shape).or_insert_with(find).clone()
    }

    pub fn public_id(&self, id: InstId) -> u32 {
        self.lineage.publish(id)
    }

    /// The range of a stripe.
    pub fn range_of(&self, vreg: VReg, lanes: LaneMask) -> &LiveRange {
        let mut ranges = self.liveness[vreg].by_lanes();
        ranges.find(|(live, _)| live.overlaps(lanes)).map_or(&self.never_written, |(_, range)| range)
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

    /// `[16r,48r)`.
    pub fn span_text(&self, (start, end): (Slot, Slot)) -> String {
        format!("[{},{})", self.liveness.slots.text(start), self.liveness.slots.text(end))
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
