//! What every allocator works with: the intervals and the assignments so far.

use cranelift_entity::{EntitySet, SecondaryMap};
use lanescope_analysis::{Frequencies, Liveness, Loops, UnitLiveness};
use lanescope_machine::Machine;
use lanescope_mir::{Function, InstId, Reg, RegMask, VReg};
use lanescope_pass::{Allocation, Context, Halt, Progress, Removal};
use lanescope_target::{Pack, PhysReg};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::matrix::Matrix;
use crate::origins::Origin;
use crate::spiller::SlotAccess;
use crate::weights::Worth;
use crate::{AllocationReason, Choice, Interference};
use crate::{Cleanup, Rematerializer};

pub(crate) struct Allocator<'a, 'c> {
    pub function: &'a mut Function,
    pub liveness: &'a mut Liveness,
    pub allocation: &'a mut Allocation,
    pub context: &'a mut Context<'c>,
    pub machine: &'c Machine,
    pub loops: Loops,
    pub frequencies: Frequencies,
    /// The physical registers that the code names, and the calls.
    pub fixed: UnitLiveness,
    /// The different masks of those calls.
    pub masks: FxHashSet<RegMask>,
    pub matrix: Matrix,
    pub rematerializer: Rematerializer<'c>,
    pub worth: SecondaryMap<VReg, Worth>,
    /// Registers that need one again, or for the first time, for the allocator to queue.
    pub unassigned: Vec<VReg>,
    pub origins: FxHashMap<VReg, Origin>,
    /// The copies between pieces of one register that splitting has made.
    pub split_copies: FxHashSet<InstId>,
    /// The loads and stores that spilling has made.
    pub slot_accesses: FxHashMap<InstId, SlotAccess>,
}

/// The registers to try for one virtual register, in order.
pub(crate) struct Candidates {
    pub regs: Vec<PhysReg>,
    /// So many of them, from the first, are hints.
    pub hinted: usize,
    /// The different masks of the calls that it is live across.
    masks: SmallVec<[RegMask; 2]>,
}

impl Candidates {
    /// Why the free register at `position` would be chosen.
    pub fn choice_at(&self, position: usize) -> Choice {
        if position < self.hinted { Choice::Hinted } else { Choice::FirstFree }
    }

    pub fn is_clobbered(&self, pack: &Pack, reg: PhysReg) -> bool {
        self.masks.iter().any(|mask| mask.clobbers(pack, reg))
    }
}

impl<'a, 'c> Allocator<'a, 'c> {
    pub fn new(
        function: &'a mut Function,
        liveness: &'a mut Liveness,
        allocation: &'a mut Allocation,
        context: &'a mut Context<'c>,
    ) -> Self {
        let machine = context.machine;
        // Split copies and reloads give a register several defs.
        function.properties.is_ssa = false;
        let loops = Loops::new(function, &liveness.dominators);
        let fixed = UnitLiveness::new(function, machine, liveness);
        let mut allocator = Self {
            frequencies: Frequencies::new(function, &liveness.dominators, &loops),
            loops,
            masks: fixed.masks().iter().map(|(_, mask)| mask.clone()).collect(),
            fixed,
            matrix: Matrix::new(&machine.target),
            rematerializer: Rematerializer::new(function, machine),
            worth: SecondaryMap::new(),
            unassigned: Vec::new(),
            origins: FxHashMap::default(),
            split_copies: FxHashSet::default(),
            slot_accesses: FxHashMap::default(),
            machine,
            function,
            liveness,
            allocation,
            context,
        };
        allocator.allocation.assigned.clear();
        for vreg in allocator.function.vregs() {
            allocator.submit(vreg);
        }
        allocator
    }

    /// Weighs `vreg` and has it queued, if it is in use and belongs to this round.
    pub fn submit(&mut self, vreg: VReg) {
        if self.is_in_round(vreg) {
            self.appraise(vreg);
            self.unassigned.push(vreg);
        }
    }

    /// Whether a register from the queue still needs allocating. It may have been queued twice, or have gone since.
    pub fn is_waiting(&self, vreg: VReg) -> bool {
        self.allocation.assigned[vreg].is_none() && !self.function.is_unused(vreg)
    }

    /// Leaves the weights, and those of `queue` that are still waiting, for whoever looks at the snapshot.
    pub fn publish(&mut self, queue: impl Iterator<Item = VReg>) {
        let mut listed = EntitySet::new();
        self.allocation.queue = queue.filter(|&vreg| self.is_waiting(vreg) && listed.insert(vreg)).collect();
        self.allocation.weights.clear();
        for vreg in self.function.vregs().filter(|&vreg| self.is_in_round(vreg)).collect::<Vec<_>>() {
            self.allocation.weights[vreg] = Some(self.worth[vreg].weight);
        }
    }

    fn is_in_round(&self, vreg: VReg) -> bool {
        !self.function.is_unused(vreg) && (self.context.round.includes)(self.function, vreg)
    }

    /// To be called between steps, when nothing else holds a slot.
    pub fn make_room_for_slots(&mut self) {
        if self.liveness.slots.is_crowded() {
            let slots = self.liveness.slots.respace(self.function);
            for Origin { range, .. } in self.origins.values_mut() {
                let ends = range.segments.iter_mut().flat_map(|segment| [&mut segment.start, &mut segment.end]);
                ends.chain(&mut range.defs).for_each(|slot| *slot = slots.counterpart(&self.liveness.slots, *slot));
            }
            *self.liveness = Liveness::new(self.function, self.machine, slots);
            self.fixed = UnitLiveness::new(self.function, self.machine, self.liveness);
            self.matrix = Matrix::new(&self.machine.target);
            for (vreg, reg) in self.allocation.assigned.iter().filter_map(|(vreg, reg)| Some((vreg, (*reg)?))) {
                self.matrix.enter(&self.machine.target, vreg, &self.liveness[vreg], reg);
            }
        }
    }

    /// A physical register itself, or the one that a virtual register has been given.
    pub fn register_of(&self, reg: Reg) -> Option<PhysReg> {
        reg.phys().or_else(|| self.allocation.assigned[reg.virt()?])
    }

    pub fn candidates(&self, vreg: VReg) -> Candidates {
        let order = self.machine.allocation_order(self.function.class(vreg));
        let resolved = self.worth[vreg].hints.iter().filter_map(|&hint| self.register_of(hint));
        let mut regs = Vec::with_capacity(order.len() + 2);
        for hint in resolved.filter(|hint| order.contains(hint)) {
            regs.extend(Some(hint).filter(|hint| !regs.contains(hint)));
        }
        let further = self.machine.hooks.further_hints(self.function, vreg, &|reg| self.register_of(reg));
        for &reg in order.iter().take_while(|_| !further.is_empty()).filter(|reg| further.contains(reg)) {
            regs.extend(Some(reg).filter(|reg| !regs.contains(reg)));
        }
        let hinted = regs.len();
        regs.extend_from_slice(order);
        for position in 0..hinted {
            let again = regs.iter().rposition(|&reg| reg == regs[position]).expect("a hint is in the order");
            regs.remove(again);
        }
        let mut masks = SmallVec::new();
        for (_, mask) in self.fixed.masks_within(&self.liveness[vreg].main) {
            masks.extend(Some(mask).filter(|mask| !masks.contains(*mask)).cloned());
            if masks.len() == self.masks.len() {
                break;
            }
        }
        Candidates { regs, hinted, masks }
    }

    pub fn decide_about(&mut self, vreg: VReg, reason: AllocationReason) -> Progress {
        self.context.decide(self.first_inst(vreg), || reason)
    }

    /// Reports that `vreg` is going to memory.
    pub fn refuse(&mut self, vreg: VReg, candidates: &Candidates) -> Progress {
        let (weight, obstacles) = (self.worth[vreg].weight, self.obstacles(vreg, candidates));
        self.decide_about(vreg, AllocationReason::Refused { vreg, weight, obstacles })
    }

    pub fn assign(&mut self, vreg: VReg, reg: PhysReg, choice: Choice) -> Progress {
        self.reassign(vreg, Some(reg));
        self.decide_about(vreg, AllocationReason::Assigned { vreg, reg, choice, weight: self.worth[vreg].weight })
    }

    /// Takes its register from `victim`, so that `vreg` can have `reg`.
    pub fn evict(&mut self, vreg: VReg, reg: PhysReg, victim: Interference) -> Progress {
        let during = self
            .first_collision(vreg, reg, victim.vreg)
            .map(|ends| ends.map(|slot| self.liveness.slots.numbered(slot)));
        self.unassign(victim.vreg);
        let (weight, victim) = (self.worth[vreg].weight, Interference { during, ..victim });
        self.decide_about(vreg, AllocationReason::Evicted { vreg, weight, reg, victim })
    }

    /// Changes an assignment without reporting it.
    pub fn reassign(&mut self, vreg: VReg, reg: Option<PhysReg>) {
        self.matrix.withdraw(vreg);
        self.allocation.assigned[vreg] = reg;
        reg.inspect(|&reg| self.matrix.enter(&self.machine.target, vreg, &self.liveness[vreg], reg));
    }

    pub fn unassign(&mut self, vreg: VReg) {
        self.reassign(vreg, None);
    }

    pub fn first_inst(&self, vreg: VReg) -> Option<InstId> {
        self.liveness[vreg].main.defs.iter().find_map(|&def| self.liveness.slots.inst_at(def))
    }

    /// Takes note of removed code. A register that has shrunk may now fit somewhere better, so it is queued again.
    pub fn absorb(&mut self, cleanup: Cleanup) -> Progress {
        for vreg in cleanup.shrunk {
            if self.allocation.assigned[vreg].is_some() {
                self.unassign(vreg);
                self.submit(vreg);
            }
        }
        for (part, parent) in cleanup.split_off {
            // The parts of a register that was never split are registers in their own right.
            self.allocation.split_from[part] =
                Some(self.allocation.origin(parent)).filter(|origin| self.origins.contains_key(origin));
            self.submit(part);
        }
        self.report_removed(cleanup.removed)
    }

    pub fn report_removed(&mut self, removed: Vec<(InstId, Reg)>) -> Progress {
        removed.into_iter().try_for_each(|(id, reg)| self.context.decide(id, || Removal::DeadCode { reg }))
    }

    pub fn out_of_registers(&self, vreg: VReg) -> Halt {
        let function = &*self.function;
        // An inline asm with too many operands is the usual cause, and otherwise the instruction with the most.
        let culprit = function.users(vreg).max_by_key(|&id| {
            (function[id].is_inline_asm(), function[id].regs().filter(|operand| operand.reg.is_virt()).count(), id)
        });
        let (name, class) = (function.reg_text(vreg), function.kind_text(vreg));
        let needed_by = culprit.map(|id| format!(" in '{}'", function.inst_text(id))).unwrap_or_default();
        Halt::failed(
            culprit,
            match self.machine.allocation_order(function.class(vreg)).len() {
                0 => format!("cannot allocate {name}{needed_by}: every register of class {class} is reserved"),
                count => format!(
                    "ran out of registers for {name}{needed_by}: class {class} has {count}, and none can be freed there"
                ),
            },
        )
    }
}
