//! The liveness of spill slots, element by element.
//!
//! A store writes the whole slot. An element of a tuple stays live only as far as a reload whose own element is used.

use std::collections::BTreeMap;

use lanescope_analysis::Slot;
use lanescope_mir::{InstId, Operand, Reg, StackRef};
use rustc_hash::FxHashSet;

use super::Scene;
use super::physical::split_tuple;
use super::stripes::elements;

pub struct SpillSlot {
    pub object: StackRef,
    pub stripes: Vec<SlotStripe>,
}

pub struct SlotStripe {
    pub name: String,
    /// Sorted: the `r` slot of each access, and whether it stores.
    pub accesses: Vec<(Slot, bool)>,
    pub spans: Vec<(Slot, Slot)>,
}

pub fn spill_slots(scene: &Scene) -> Vec<SpillSlot> {
    let function = &scene.function;
    let mut accessors: BTreeMap<StackRef, Vec<InstId>> = BTreeMap::new();
    for id in function.all_insts().filter(|&id| function[id].may_load() || function[id].may_store()) {
        let described = function[id].memory.iter().filter_map(|access| access.stack_object());
        let mut objects = function[id].operands.iter().filter_map(Operand::stack).chain(described);
        let slot = objects.find(|&object| function.frame.get(object).is_some_and(|object| object.is_spill_slot()));
        slot.into_iter().for_each(|object| accessors.entry(object).or_default().push(id));
    }
    accessors.into_iter().map(|(object, insts)| SpillSlot { object, stripes: stripes(scene, &insts) }).collect()
}

fn stripes(scene: &Scene, insts: &[InstId]) -> Vec<SlotStripe> {
    let parts: Vec<_> = insts.iter().map(|&id| moved_elements(scene, id)).collect();
    // A slot that registers of different shapes share is one stripe.
    let is_uniform = parts.iter().all(|each| each.len() == parts[0].len());
    let names = parts[0].iter().filter(|_| is_uniform).map(|(name, _)| name.clone()).collect::<Vec<_>>();
    let stripe = |(element, name): (usize, String)| {
        let mut accesses = Vec::new();
        for (&id, parts) in insts.iter().zip(&parts) {
            let (inst, slot) = (&scene.function[id], scene.liveness.slots.of(id).register());
            let is_needed = parts.get(element).is_none_or(|&(_, is_live)| is_live || !is_uniform);
            accesses.extend((inst.may_load() && is_needed).then_some((slot, false)));
            accesses.extend(inst.may_store().then_some((slot, true)));
        }
        accesses.sort_unstable();
        SlotStripe { name, spans: live_spans(scene, &accesses), accesses }
    };
    (if names.is_empty() { vec![String::new()] } else { names }).into_iter().enumerate().map(stripe).collect()
}

/// If the instruction moves a whole tuple, each element's name and whether it is live afterwards.
fn moved_elements(scene: &Scene, id: InstId) -> Vec<(String, bool)> {
    let (function, target) = (&scene.function, &scene.function.target);
    let after = scene.liveness.slots.of(id).dead();
    let of_operand = |reg: Reg| -> Option<Vec<_>> {
        let class = reg.virt().map_or_else(|| target.minimal_class(reg.phys()?), |vreg| function[vreg].class())?;
        let is_live = |position: usize, index| match reg {
            Reg::Virt(vreg) => scene.liveness[vreg].lanes_at(after).overlaps(target.lanes(index)),
            _ => reg
                .phys()
                .and_then(|reg| split_tuple(target, reg).get(position).copied())
                .is_none_or(|part| target.units(part).any(|unit| scene.units.range(unit).is_live_at(after))),
        };
        let indices = elements(target, class).into_iter().enumerate();
        Some(
            indices
                .map(|(position, index)| (target.sub_reg_names[index].to_owned(), is_live(position, index)))
                .collect(),
        )
    };
    let inst = &function[id];
    let moved = inst.regs().find(|operand| operand.is_def() == inst.may_load() && !operand.is_implicit());
    moved.filter(|operand| operand.sub.is_whole()).and_then(|operand| of_operand(operand.reg)).unwrap_or_default()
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
    super::banks::merged(spans)
}
