//! What every allocator works with: the intervals, the assignments so far, and what stands in the way of another.

use cranelift_entity::SecondaryMap;
use lanescope_analysis::{Frequencies, Liveness, Loops, Segment, Slot, UnitLiveness};
use lanescope_hooks::Machine;
use lanescope_mir::{Function, Inst, InstId, Reg, RegMask, VReg};
use lanescope_step::{Allocation, Context, Halt, Interference, Progress, Reason};
use lanescope_target::PhysReg;
use smallvec::SmallVec;

use crate::matrix::{Matrix, footprint};
use crate::weights::Worth;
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
    pub matrix: Matrix,
    pub rematerializer: Rematerializer<'c>,
    pub worth: SecondaryMap<VReg, Worth>,
    /// Registers that need one again, or for the first time, for the allocator to queue.
    pub unassigned: Vec<VReg>,
}

/// The registers to try for one virtual register, in order.
pub(crate) struct Candidates {
    pub regs: Vec<PhysReg>,
    /// So many of them, from the first, are hints.
    pub hinted: usize,
    /// The different masks of the calls that it is live across.
    masks: SmallVec<[RegMask; 2]>,
}

impl<'a, 'c> Allocator<'a, 'c> {
    pub fn new(
        function: &'a mut Function,
        liveness: &'a mut Liveness,
        allocation: &'a mut Allocation,
        context: &'a mut Context<'c>,
    ) -> Self {
        let machine = context.machine;
        let loops = Loops::new(function, &liveness.dominators);
        let mut allocator = Self {
            frequencies: Frequencies::new(function, &liveness.dominators, &loops),
            loops,
            fixed: UnitLiveness::new(function, machine, liveness),
            matrix: Matrix::new(&machine.target),
            rematerializer: Rematerializer::new(function, machine),
            worth: SecondaryMap::new(),
            unassigned: Vec::new(),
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
        if !self.function.is_unused(vreg) && (self.context.round.includes)(self.function, vreg) {
            self.appraise(vreg);
            self.unassigned.push(vreg);
        }
    }

    /// Whether a register from the queue still needs allocating. It may have been queued twice, or have gone since.
    pub fn is_waiting(&self, vreg: VReg) -> bool {
        self.allocation.assigned[vreg].is_none() && !self.function.is_unused(vreg)
    }

    /// To be called between steps, when nothing else holds a slot.
    pub fn make_room_for_slots(&mut self) {
        if self.liveness.slots.is_crowded() {
            *self.liveness = Liveness::new(self.function, self.machine, self.liveness.slots.respace(self.function));
            self.fixed = UnitLiveness::new(self.function, self.machine, self.liveness);
            self.matrix = Matrix::new(&self.machine.target);
            for (vreg, reg) in self.allocation.assigned.iter().filter_map(|(vreg, reg)| Some((vreg, (*reg)?))) {
                self.matrix.enter(&self.machine.target, vreg, &self.liveness[vreg], reg);
            }
        }
    }

    pub fn candidates(&self, vreg: VReg) -> Candidates {
        let order = self.machine.allocation_order(self.function.class(vreg));
        let resolved = self.worth[vreg]
            .hints
            .iter()
            .filter_map(|hint| hint.phys().or_else(|| self.allocation.assigned[hint.virt()?]));
        let mut regs = Vec::with_capacity(order.len());
        for hint in resolved.filter(|hint| order.contains(hint)) {
            regs.extend(Some(hint).filter(|hint| !regs.contains(hint)));
        }
        let hinted = regs.len();
        for &reg in order {
            regs.extend(Some(reg).filter(|reg| !regs[..hinted].contains(reg)));
        }
        let mut masks = SmallVec::new();
        for (_, mask) in self.fixed.masks_within(&self.liveness[vreg].main) {
            masks.extend(Some(mask).filter(|mask| !masks.contains(*mask)).cloned());
        }
        Candidates { regs, hinted, masks }
    }

    /// Whether a call or a physical register in the code rules `reg` out, whatever else is moved.
    pub fn is_barred(&self, vreg: VReg, reg: PhysReg, candidates: &Candidates) -> bool {
        let target = &self.machine.target;
        // Where the overlap starts with a copy between the two, both hold the same value.
        let is_harmless = |(a, b): (&Segment, &Segment)| self.copies_between(a.start.max(b.start), vreg, reg);
        candidates.masks.iter().any(|mask| mask.clobbers(target, reg))
            || footprint(target, &self.liveness[vreg], reg)
                .any(|(unit, _, range)| !range.overlaps(self.fixed.range(unit)).all(is_harmless))
    }

    fn copies_between(&self, slot: Slot, vreg: VReg, reg: PhysReg) -> bool {
        let copy = self.liveness.slots.inst_at(slot).map(|id| &self.function[id]).filter(|inst| inst.is_copy());
        copy.is_some_and(|copy| {
            let (own, other) =
                if copy.reg(0).is(vreg) { (copy.reg(0), copy.reg(1)) } else { (copy.reg(1), copy.reg(0)) };
            own.is(vreg) && self.machine.target.sub_reg(reg, own.sub).map(Reg::from) == Some(other.reg)
        })
    }

    pub fn is_occupied(&self, vreg: VReg, reg: PhysReg) -> bool {
        footprint(&self.machine.target, &self.liveness[vreg], reg)
            .any(|(unit, _, range)| self.matrix.occupants(unit, range).next().is_some())
    }

    pub fn is_free(&self, vreg: VReg, reg: PhysReg, candidates: &Candidates) -> bool {
        !self.is_occupied(vreg, reg) && !self.is_barred(vreg, reg, candidates)
    }

    /// The registers that `vreg` would collide with in `reg`, unless one of them fails `test`.
    pub fn occupants(&self, vreg: VReg, reg: PhysReg, mut test: impl FnMut(VReg) -> bool) -> Option<Vec<Interference>> {
        let mut found: Vec<Interference> = Vec::new();
        for (unit, lanes, range) in footprint(&self.machine.target, &self.liveness[vreg], reg) {
            for other in self.matrix.occupants(unit, range) {
                match found.iter_mut().rfind(|known| known.vreg == other) {
                    Some(known) => known.lanes |= lanes,
                    None => found.push(test(other).then_some(Interference {
                        vreg: other,
                        weight: self.worth[other].weight,
                        lanes,
                    })?),
                }
            }
        }
        Some(found)
    }

    pub fn assign(&mut self, vreg: VReg, reg: PhysReg, candidates: &Candidates) -> Progress {
        self.matrix.enter(&self.machine.target, vreg, &self.liveness[vreg], reg);
        self.allocation.assigned[vreg] = Some(reg);
        let hinted = candidates.regs[..candidates.hinted].contains(&reg);
        self.context
            .decide(self.first_inst(vreg), Reason::Assigned { vreg, reg, hinted, weight: self.worth[vreg].weight })
    }

    pub fn unassign(&mut self, vreg: VReg) {
        self.matrix.withdraw(vreg);
        self.allocation.assigned[vreg] = None;
    }

    pub fn first_inst(&self, vreg: VReg) -> Option<InstId> {
        self.liveness[vreg].main.defs.iter().find_map(|&def| self.liveness.slots.inst_at(def))
    }

    /// A new register for a piece of `parent`.
    pub fn new_piece(&mut self, parent: VReg) -> VReg {
        let piece = self.function.new_vreg_like(parent);
        self.allocation.split_from[piece] = Some(self.allocation.origin(parent));
        piece
    }

    /// The instruction that can recompute the value that `vreg` has at `slot`, and where that was first computed.
    pub fn recipe(&self, vreg: VReg, slot: Slot) -> Option<(&Inst, Slot)> {
        let range = &self.liveness[vreg].main;
        let def = range.defs[range.value_at(slot)?];
        let id = self.liveness.slots.inst_at(def).filter(|&id| !self.function.is_bundled(id))?;
        Some((&self.function[id], def)).filter(|(inst, _)| {
            inst.reg_at(0).is_some_and(|result| result.is(vreg))
                && self.rematerializer.is_candidate(self.function, inst)
        })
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
            self.allocation.split_from[part] = Some(self.allocation.origin(parent));
            self.submit(part);
        }
        cleanup.removed.into_iter().try_for_each(|(id, reg)| self.context.decide(id, Reason::DeadCodeRemoved { reg }))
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
