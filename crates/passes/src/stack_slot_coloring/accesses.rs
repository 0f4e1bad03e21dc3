//! What the code does with each spill slot.
//!
//! When a slot is live is read from its loads and stores, so a slot can only be followed if
//! every instruction that names it has a memory operand to say what it does there.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;
use lanescope_machine::Machine;
use lanescope_mir::{Function, Inst, InstId, MemoryOperand, Operand, Reg, StackRef};
use lanescope_pass::ControlFlow;

pub struct Slot {
    pub object: StackRef,
    /// Its loads and stores for one run of the function.
    pub weight: f32,
    pub first_access: Option<InstId>,
    /// An instruction that rules out sharing it.
    pub obstacle: Option<InstId>,
    /// No load reaches beyond so many bytes.
    extent: u64,
}

#[derive(Clone, Copy)]
pub struct Access {
    /// A position in [`Accesses::slots`].
    pub slot: usize,
    pub reads: bool,
    pub writes: bool,
    /// Whether nothing that was in the slot can be read afterwards.
    pub replaces: bool,
}

pub struct Accesses {
    pub slots: Vec<Slot>,
    pub by_inst: SecondaryMap<InstId, Vec<Access>>,
    /// The instructions that copy one slot to another, which may therefore be the same.
    pub copies: BTreeSet<InstId>,
}

impl Accesses {
    pub fn new(function: &Function, machine: &Machine, control_flow: &ControlFlow) -> Self {
        let candidates = function.frame.iter().filter(|&(at, object)| !at.fixed && object.is_unplaced_spill_slot());
        let mut slots: Vec<_> = candidates
            .map(|(object, _)| Slot { object, weight: 0.0, first_access: None, obstacle: None, extent: 0 })
            .collect();
        let mut by_inst = SecondaryMap::<_, Vec<_>>::new();
        let mut copies = BTreeSet::new();
        if slots.is_empty() {
            return Self { slots, by_inst, copies };
        }
        let positions: BTreeMap<_, _> = slots.iter().enumerate().map(|(at, slot)| (slot.object, at)).collect();
        let frequencies = control_flow.frequencies(function);

        let mut stores = Vec::new();
        for id in function.all_insts().filter(|&id| !function[id].is_debug()) {
            let inst = &function[id];
            let named = || inst.operands.iter().filter_map(Operand::stack);
            let described = || inst.memory.iter().filter_map(|memory| Some((memory.stack_object()?, memory)));
            for object in named().chain(described().map(|(object, _)| object)) {
                let is_plain = named().any(|other| other == object)
                    && described().any(|(other, _)| other == object)
                    && !inst.memory.iter().any(MemoryOperand::is_ordered)
                    && !function.is_bundled(id)
                    && !machine.hooks.needs_own_slot(&machine.target, inst);
                if !is_plain && let Some(&at) = positions.get(&object) {
                    slots[at].obstacle.get_or_insert(id);
                }
            }
            for (at, memory) in described().filter_map(|(object, memory)| Some((*positions.get(&object)?, memory))) {
                // When llc folds a tied operand, as in `ADD32mr`, the memory operand mentions only the store.
                let reads = memory.loads() || inst.may_load() && !inst.memory.iter().any(MemoryOperand::loads);
                let (slot, writes) = (&mut slots[at], memory.stores());
                slot.weight += frequencies.of(function.block_of(id)) as f32;
                slot.first_access.get_or_insert(id);
                if reads {
                    slot.extent = slot.extent.max(memory.byte_range().map_or(u64::MAX, |bytes| bytes.end));
                }
                if let Some(bytes) = memory.byte_range().filter(|bytes| writes && bytes.start == 0) {
                    stores.push((id, by_inst[id].len(), bytes.end));
                }
                by_inst[id].push(Access { slot: at, reads, writes, replaces: false });
            }
        }
        for (id, index, size) in stores {
            copies.extend(machine.hooks.copies_slot(&machine.target, &function[id]).then_some(id));
            let access = &mut by_inst[id][index];
            access.replaces = size >= slots[access.slot].extent && always_stores(machine, &function[id], size);
        }
        Self { slots, by_inst, copies }
    }
}

/// A store with a mask or a condition gives itself away by reading a register besides those that it stores.
fn always_stores(machine: &Machine, inst: &Inst, size: u64) -> bool {
    let target = &machine.target;
    let is_data = |reg: &Reg| *reg != Reg::None && !reg.phys().is_some_and(|reg| machine.is_reserved(reg));
    let read = || inst.uses().filter(|operand| !operand.is_implicit()).map(|operand| operand.reg).filter(is_data);
    let bits = |reg: Reg| Some(u64::from(target.bits(target.minimal_class(reg.phys()?)?)));
    read().count() <= 1 || read().map(bits).sum::<Option<u64>>() == size.checked_mul(8)
}
