//! The liveness of spill slots, element by element.
//!
//! A store writes the whole slot. An element of a tuple stays live only as far as a reload whose own element is used.

use lanescope_analysis::Slot;
use lanescope_mir::{Function, InstId, Operand, Reg, StackRef};
use lanescope_target::{LaneMask, SubReg};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Scene;

pub struct SpillSlot {
    pub object: StackRef,
    pub stripes: Vec<SlotStripe>,
}

pub struct SlotStripe {
    pub name: String,
    /// A slot has no lanes of its own, so its elements count as one each.
    pub lanes: LaneMask,
    /// Sorted: the `r` slot of each access, and whether it stores.
    pub accesses: Vec<(Slot, bool)>,
    pub spans: Vec<(Slot, Slot)>,
}

impl SlotStripe {
    /// Those that overlap the stretch from `start` to `end`.
    pub fn spans_within(&self, start: Slot, end: Slot) -> &[(Slot, Slot)] {
        let later = &self.spans[self.spans.partition_point(|span| span.1 <= start)..];
        &later[..later.partition_point(|span| span.0 < end)]
    }

    pub fn is_live_at(&self, slot: Slot) -> bool {
        self.spans.get(self.spans.partition_point(|span| span.1 <= slot)).is_some_and(|span| span.0 <= slot)
    }
}

/// One element of a tuple that is stored or reloaded whole.
#[derive(Clone, Copy)]
struct Element {
    tuple: Reg,
    index: SubReg,
}

pub fn spill_slots(scene: &Scene) -> Vec<SpillSlot> {
    let function = &scene.function;
    let mut accessors: FxHashMap<StackRef, Vec<InstId>> = FxHashMap::default();
    for id in function.all_insts() {
        slot_accessed(function, id).into_iter().for_each(|object| accessors.entry(object).or_default().push(id));
    }
    let mut objects: Vec<_> = accessors.keys().copied().collect();
    objects.sort_unstable();
    objects.into_iter().map(|object| SpillSlot { object, stripes: stripes(scene, &accessors[&object]) }).collect()
}

pub fn slot_accessed(function: &Function, id: InstId) -> Option<StackRef> {
    let inst = Some(&function[id]).filter(|inst| inst.may_load() || inst.may_store())?;
    let described = inst.memory.iter().filter_map(|access| access.stack_object());
    let mut objects = inst.operands.iter().filter_map(Operand::stack).chain(described);
    objects.find(|&object| function.frame.get(object).is_some_and(|object| object.is_spill_slot()))
}

/// The lanes of a slot that this store or reload moves to or from these lanes of `reg`.
pub fn slot_lanes_of(scene: &Scene, id: InstId, reg: Reg, lanes: LaneMask) -> LaneMask {
    let target = &scene.function.target;
    let overlaps = |&Element { tuple, index }: &Element| match (tuple, reg) {
        (Reg::Phys(tuple), Reg::Phys(reg)) => target.sub_reg(tuple, index).is_some_and(|part| {
            let mut units = target.unit_lanes(reg).iter().filter(|(_, own)| own.overlaps(lanes));
            units.any(|&(unit, _)| target.units(part).any(|other| other == unit))
        }),
        _ => tuple == reg && target.lanes(index).overlaps(lanes),
    };
    let elements = moved_elements(scene, id).into_iter().enumerate();
    elements.filter(|(_, element)| overlaps(element)).map(|(position, _)| LaneMask(1 << position)).collect()
}

fn stripes(scene: &Scene, insts: &[InstId]) -> Vec<SlotStripe> {
    let moved: Vec<_> = insts.iter().map(|&id| moved_elements(scene, id)).collect();
    let stripe = |position: Option<usize>| {
        let mut accesses = Vec::new();
        for (&id, elements) in insts.iter().zip(&moved) {
            let (inst, slot) = (&scene.function[id], scene.liveness.slots.of(id));
            let is_needed = || position.is_none_or(|position| is_live(scene, elements[position], slot.dead()));
            if inst.may_load() && is_needed() {
                accesses.push((slot.register(), false));
            }
            if inst.may_store() {
                accesses.push((slot.register(), true));
            }
        }
        let name = position.map_or("", |position| &scene.function.target.sub_reg_names[moved[0][position].index]);
        let lanes = position.map_or(LaneMask::ALL, |position| LaneMask(1 << position));
        SlotStripe { name: name.to_owned(), lanes, spans: live_spans(scene, &accesses), accesses }
    };
    // A slot that registers of different shapes share is one stripe.
    let count = moved[0].len();
    if count > 0 && moved.iter().all(|elements| elements.len() == count) {
        (0..count).map(Some).map(stripe).collect()
    } else {
        vec![stripe(None)]
    }
}

/// None unless the instruction moves a whole tuple.
fn moved_elements(scene: &Scene, id: InstId) -> Vec<Element> {
    let inst = &scene.function[id];
    let moved = inst.regs().find(|operand| operand.is_def() == inst.may_load() && !operand.is_implicit());
    let tuple = moved.filter(|operand| operand.sub.is_whole()).map_or(Reg::None, |operand| operand.reg);
    scene.elements(tuple).iter().map(|&index| Element { tuple, index }).collect()
}

fn is_live(scene: &Scene, Element { tuple, index }: Element, slot: Slot) -> bool {
    let target = &scene.function.target;
    match tuple {
        Reg::Virt(vreg) => scene.liveness[vreg].lanes_at(slot).overlaps(target.lanes(index)),
        _ => (tuple.phys().and_then(|tuple| target.sub_reg(tuple, index)))
            .is_none_or(|part| target.units(part).any(|unit| scene.units.range(unit).is_live_at(slot))),
    }
}

/// From each load back to the stores that reach it.
fn live_spans(scene: &Scene, accesses: &[(Slot, bool)]) -> Vec<(Slot, Slot)> {
    let slots = &scene.liveness.slots;
    let stores: Vec<_> = accesses.iter().filter(|access| access.1).map(|access| access.0).collect();
    let loads = accesses.iter().filter(|access| !access.1);
    let mut pending: Vec<_> = loads.map(|&(slot, _)| (slots.block_at(slot), slot)).collect();
    let (mut spans, mut live_out) = (Vec::new(), FxHashSet::default());
    while let Some((block, end)) = pending.pop() {
        let store =
            stores[..stores.partition_point(|&store| store < end)].last().filter(|&&store| store > slots.start(block));
        spans.push((store.copied().unwrap_or(slots.start(block)), end));
        if store.is_none() {
            let previous = scene.function[block].predecessors().iter().filter(|&&previous| live_out.insert(previous));
            pending.extend(previous.map(|&previous| (previous, slots.end(previous))));
        }
    }
    lanescope_reports::banks::merged(spans)
}
