//! What the allocators on intervals share: the code, who has which register, and the queue. LLVM's `RegAllocBase`.

use std::cell::{OnceCell, RefCell};

use cranelift_entity::{EntitySet, SecondaryMap};
use fixedbitset::FixedBitSet;
use lanescope_analysis::{Frequencies, LiveEditor, Loops};
use lanescope_machine::Machine;
use lanescope_mir::{InstId, Reg, RegFlags, VReg};
use lanescope_pass::{Allocation, Context, Halt, Progress, Removal, Snapshot};
use lanescope_target::PhysReg;
use smallvec::SmallVec;

use crate::debug_values::DebugValues;
use crate::matrix::Matrix;
use crate::queue::{Queue, QueueOrder};
use crate::spill::StoreGroups;
use crate::taken_blocks::Places;
use crate::weights::UNSPILLABLE;
use crate::{AllocationReason, Choice, DeadCodeOwner, Rematerializer, remove_dead_code};

pub(crate) struct Allocator<'a, 'c> {
    pub code: LiveEditor<'a>,
    pub context: &'a mut Context<'c>,
    pub machine: &'a Machine,
    pub loops: &'a Loops,
    pub frequencies: &'a Frequencies,
    pub rematerializer: &'a Rematerializer<'a>,
    pub allocation: &'a mut Allocation,
    pub matrix: Matrix,
    places: OnceCell<Places>,
    pub queue: Queue,
    /// The registers that each is copied to or from, the most rewarding first.
    pub hints: SecondaryMap<VReg, SmallVec<[Reg; 2]>>,
    /// A range evicts only those of an older cascade, so that no two can evict each other for ever.
    pub cascades: SecondaryMap<VReg, u32>,
    pub stores: StoreGroups,
    pub debug_values: DebugValues,
    /// The copies of parts that splits have made. Some may have been removed since.
    pub part_copies: Vec<InstId>,
    pub may_copy_artificial: bool,
    pub weighs_by_frequency: bool,
    /// Dead defs that stay until the end, so that other pieces of their register can still be recomputed from them.
    dead_remats: Vec<InstId>,
    /// The registers that those write. They are never allocated.
    placeholders: EntitySet<VReg>,
    /// Once every range has its register, one that shrinks keeps it.
    is_finishing: bool,
    /// The physical registers whose own ranges LLVM would have looked at.
    pub considered: RefCell<FixedBitSet>,
}

/// One allocator's rules.
pub(crate) trait Strategy {
    /// Whether it first spaces the slot numbers evenly.
    const PACKS_SLOTS: bool = false;
    /// Whether its spill weights leave out block frequencies in a function that is to be small.
    const HEEDS_SIZE: bool = false;

    /// Finds `vreg` a register, or else splits, spills or postpones it. What is to be queued goes into `new`.
    fn place(&mut self, allocator: &mut Allocator, vreg: VReg, new: &mut Vec<VReg>) -> Progress;

    /// Runs once the queue is empty.
    fn polish(&mut self, _allocator: &mut Allocator) -> Progress {
        Ok(())
    }
}

pub(crate) fn allocate<S: Strategy>(
    snapshot: &mut Snapshot,
    context: &mut Context,
    order: QueueOrder,
    strategy: impl FnOnce(&Allocator) -> S,
) -> Progress {
    let (machine, control_flow) = (context.machine, snapshot.control_flow.clone());
    let (loops, frequencies) = (control_flow.loops(&snapshot.function), control_flow.frequencies(&snapshot.function));
    let rematerializer = Rematerializer::new(&snapshot.function, machine);
    let weighs_by_frequency = !(S::HEEDS_SIZE && snapshot.function.header.ir.optimizes_for_size());
    snapshot.function.properties.is_ssa = false;
    // Each round starts from the code alone, as LLVM's does.
    snapshot.allocation.split_from.clear();
    snapshot.allocation.spill_slots.clear();
    snapshot.edit(machine, |code, allocation| {
        let mut allocator = Allocator {
            debug_values: DebugValues::new(&code),
            matrix: Matrix::holding(&code, &allocation.assigned),
            places: OnceCell::new(),
            queue: Queue::new(order),
            code,
            context,
            machine,
            loops,
            frequencies,
            rematerializer: &rematerializer,
            allocation,
            hints: SecondaryMap::new(),
            cascades: SecondaryMap::new(),
            stores: StoreGroups::default(),
            part_copies: Vec::new(),
            may_copy_artificial: true,
            weighs_by_frequency,
            dead_remats: Vec::new(),
            placeholders: EntitySet::new(),
            is_finishing: false,
            considered: RefCell::new(FixedBitSet::with_capacity(machine.target.register_count())),
        };
        let mut strategy = strategy(&allocator);
        allocator.run(&mut strategy)
    })
}

impl Allocator<'_, '_> {
    fn run<S: Strategy>(&mut self, strategy: &mut S) -> Progress {
        let function = self.code.function();
        let used: Vec<_> = function.vregs().filter(|&vreg| !function.is_unused(vreg)).collect();
        if S::PACKS_SLOTS && used.iter().any(|&vreg| (self.context.round.includes)(function, vreg)) {
            self.code.pack_slot_numbers();
        }
        self.hints.resize(self.code.function().vregs().len());
        for &vreg in &used {
            let hint = self.code.function()[vreg].hint;
            if hint != Reg::None {
                self.hints[vreg].push(hint);
            }
            self.weigh(vreg);
        }
        used.into_iter().for_each(|vreg| self.enqueue(vreg));

        self.empty_queue(strategy)?;
        while self.replace_artificial_copies()? {
            self.empty_queue(strategy)?;
        }
        self.is_finishing = true;
        self.hoist_stores()?;
        for id in std::mem::take(&mut self.dead_remats) {
            if self.code.function().contains(id) {
                // Its placeholder means nothing to a reader.
                let placeholder = self.code[id].reg(0).reg;
                let reg = placeholder.virt().map_or(placeholder, |vreg| self.allocation.origin(vreg).into());
                self.code.remove(id);
                self.context.decide(id, || Removal::DeadCode { reg })?;
            }
        }
        let considered = self.considered.take();
        self.code.drop_physical_kills(considered.ones().flat_map(|reg| self.machine.target.units(PhysReg::from(reg))));
        std::mem::take(&mut self.debug_values).relocate(&mut self.code, self.allocation);
        Ok(())
    }

    fn empty_queue(&mut self, strategy: &mut impl Strategy) -> Progress {
        let mut new = Vec::new();
        while let Some(vreg) = self.queue.pop() {
            if !self.is_waiting(vreg) {
                continue;
            }
            self.make_room_for_slots();
            if let Err(halt) = strategy.place(self, vreg, &mut new) {
                self.publish_queue(vreg, new);
                return Err(halt);
            }
            new.drain(..).for_each(|vreg| self.enqueue(vreg));
        }
        strategy.polish(self)
    }

    /// If the budget ends halfway through a turn, `current` is still the next.
    fn publish_queue(&mut self, current: VReg, new: Vec<VReg>) {
        new.into_iter().filter(|&vreg| vreg != current).for_each(|vreg| self.enqueue(vreg));
        let waiting: Vec<_> = std::iter::once(current).chain(std::iter::from_fn(|| self.queue.pop())).collect();
        self.allocation.queue = waiting.into_iter().filter(|&vreg| self.is_waiting(vreg)).collect();
    }

    pub fn is_waiting(&self, vreg: VReg) -> bool {
        self.allocation.assigned[vreg].is_none() && !self.code.function().is_unused(vreg)
    }

    pub fn enqueue(&mut self, vreg: VReg) {
        if self.is_waiting(vreg) && (self.context.round.includes)(self.code.function(), vreg) {
            let key = self.queue_key(vreg);
            self.queue.push(key, vreg);
        }
    }

    pub fn queue_key(&mut self, vreg: VReg) -> u64 {
        let (weight, has_preference) = (self.weight(vreg), self.preferred_register(vreg).is_some());
        self.queue.key(&self.code, vreg, weight, has_preference)
    }

    pub fn make_room_for_slots(&mut self) {
        if let Some(respacing) = self.code.respace_if_crowded() {
            self.matrix = Matrix::holding(&self.code, &self.allocation.assigned);
            self.places.take();
            self.stores.move_slots(&respacing);
            self.allocation.slot_ranges.move_slots(&respacing);
            self.debug_values.move_slots(&respacing);
        }
    }

    pub fn places(&self) -> &Places {
        self.places.get_or_init(|| Places::new(&self.code))
    }

    pub fn register_of(&self, reg: Reg) -> Option<PhysReg> {
        reg.phys().or_else(|| self.allocation.assigned[reg.virt()?])
    }

    /// The register of the first hint, if that has one yet.
    pub fn preferred_register(&self, vreg: VReg) -> Option<PhysReg> {
        self.register_of(*self.hints[vreg].first()?)
    }

    /// A new register for a piece of `parent`, or for what a spill leaves of it.
    pub fn new_piece(&mut self, model: VReg, parent: VReg) -> VReg {
        let piece = self.code.new_vreg_like(model);
        self.allocation.split_from[piece] = Some(self.allocation.origin(parent));
        if !self.is_spillable(parent) {
            self.allocation.weights[piece] = Some(UNSPILLABLE);
        }
        piece
    }

    /// The registers that an edit has made, given how many there were before. Each gets its class, weight and hints.
    pub fn finish_pieces(&mut self, earlier: usize) -> Vec<VReg> {
        let pieces = self.pieces_since(earlier);
        for &piece in &pieces {
            self.code.widen_class(piece);
            self.weigh(piece);
        }
        pieces
    }

    pub fn pieces_since(&self, earlier: usize) -> Vec<VReg> {
        let ids = earlier as u32..self.code.function().vregs().len() as u32;
        ids.map(VReg::from_u32).filter(|&vreg| !self.placeholders.contains(vreg)).collect()
    }

    pub fn decide(&mut self, vreg: VReg, reason: impl FnOnce(&Self) -> AllocationReason) -> Progress {
        if !self.context.is_heard() {
            return self.context.decide_unheard();
        }
        let (first_def, reason) = (self.first_def(vreg), reason(self));
        self.context.decide(first_def, || reason)
    }

    pub fn first_def(&self, vreg: VReg) -> Option<InstId> {
        self.code[vreg].main.segments.iter().find_map(|segment| self.code.slots().inst_at(segment.start))
    }

    pub fn assign(&mut self, vreg: VReg, reg: PhysReg, choice: Choice) -> Progress {
        self.reassign(vreg, Some(reg));
        self.decide(vreg, |this| AllocationReason::Assigned {
            vreg,
            reg,
            choice,
            weight: this.weight(vreg),
            missed_hint: this.missed_hint(vreg, reg),
        })
    }

    /// Takes its register from `victim`, so that `vreg` can have `reg`.
    pub fn evict(&mut self, vreg: VReg, reg: PhysReg, victim: VReg) -> Progress {
        let collision = self.context.is_heard().then(|| self.interference(vreg, reg, victim));
        self.reassign(victim, None);
        self.decide(vreg, |this| AllocationReason::Evicted {
            vreg,
            weight: this.weight(vreg),
            reg,
            victim: collision.expect("it was looked up for a listener"),
        })
    }

    /// Changes an assignment without reporting it.
    pub fn reassign(&mut self, vreg: VReg, reg: Option<PhysReg>) {
        self.matrix.withdraw(vreg);
        self.allocation.assigned[vreg] = reg;
        if let Some(reg) = reg {
            self.matrix.enter(&self.machine.target, vreg, &self.code[vreg], reg);
        }
    }

    /// Removes `dead`, and whatever only served it. The registers in `whole` are not split into components.
    pub fn remove_dead(&mut self, dead: Vec<InstId>, whole: &[VReg]) -> Vec<(InstId, Reg)> {
        remove_dead_code(self, self.rematerializer, dead, whole)
    }

    pub fn report_removed(&mut self, removed: Vec<(InstId, Reg)>) -> Progress {
        removed.into_iter().try_for_each(|(id, reg)| self.context.decide(id, || Removal::DeadCode { reg }))
    }

    pub fn out_of_registers(&self, vreg: VReg) -> Halt {
        let function = self.code.function();
        // An inline asm with too many operands is the usual cause, and otherwise the instruction with the most.
        let culprit = function.users(vreg).max_by_key(|&id| {
            (function[id].is_inline_asm(), function[id].regs().filter(|operand| operand.reg.is_virt()).count(), id)
        });
        let (name, class) = (function.reg_text(vreg), function.kind_text(vreg));
        let needed_by = culprit.map(|id| format!(" in '{}'", function.inst_text(id))).unwrap_or_default();
        let candidates = self.candidates(vreg);
        let obstacles: Vec<_> = candidates.iter().map(|reg| (reg, self.obstacle(vreg, reg, &candidates))).collect();
        let message = match self.machine.allocation_order(function.class(vreg)).len() {
            0 => format!("cannot allocate {name}{needed_by}: every register of class {class} is reserved"),
            count => format!(
                "ran out of registers for {name}{needed_by}: class {class} has {count}, and none can be freed there: {}",
                crate::reason::list_obstacles(function, &obstacles)
            ),
        };
        Halt::failed(culprit, message)
    }
}

impl<'a> DeadCodeOwner<'a> for Allocator<'a, '_> {
    fn code(&mut self) -> &mut LiveEditor<'a> {
        &mut self.code
    }

    fn is_original_def(&self, id: InstId) -> bool {
        let (inst, slot) = (&self.code[id], self.code.slots().of(id).register());
        let result = inst.reg_at(0).filter(|result| result.is_def()).and_then(|result| result.reg.virt());
        let defines_origin = |result| self.code.def_reaching(self.allocation.origin(result), slot) == Some(id);
        !self.is_finishing && self.machine.target.opcode(inst.opcode()).defs == 1 && result.is_some_and(defines_origin)
    }

    fn keep_for_remat(&mut self, id: InstId) {
        let result = self.code[id].reg(0).reg;
        let placeholder = self.code.new_vreg_like(result.virt().expect("an original def writes a virtual register"));
        self.allocation.split_from[placeholder] = result.virt().map(|vreg| self.allocation.origin(vreg));
        self.code.edit(id, |inst| {
            inst.regs_mut()
                .filter(|operand| operand.reg == result)
                .for_each(|operand| operand.reg = placeholder.into());
            inst.reg_mut(0).flags |= RegFlags::DEAD;
        });
        self.code.recompute(placeholder);
        self.placeholders.insert(placeholder);
        self.dead_remats.push(id);
    }

    /// A register that has shrunk may fit somewhere better, so it is queued again.
    fn will_shrink(&mut self, vreg: VReg) {
        if self.allocation.assigned[vreg].is_some() && !self.is_finishing {
            self.reassign(vreg, None);
            self.enqueue(vreg);
        }
    }

    fn will_forget(&mut self, vreg: VReg) {
        self.reassign(vreg, None);
    }

    fn has_split_off(&mut self, whole: VReg, part: VReg) {
        // The parts of a register that was never split are registers in their own right.
        self.allocation.split_from[part] = self.allocation.split_from[whole];
        if self.is_finishing {
            self.allocation.assigned[part] = self.allocation.assigned[whole];
        } else if self.queue.restart(whole, part) {
            self.cascades[part] = self.cascades[whole];
        }
    }
}
