//! A physical register that is read must be live on every path there, if only by an `IMPLICIT_DEF`.
//!
//! LLVM's verifier takes each block's live-ins at their word. This follows them back through the predecessors.

use cranelift_entity::SecondaryMap;
use fixedbitset::FixedBitSet;
use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, InstId};
use lanescope_target::{PhysReg, RegUnit};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Finding, FindingKind};

/// A read, and a path to it from a block at whose end the register is not live.
struct Gap {
    inst: InstId,
    operand: usize,
    reg: PhysReg,
    path: Vec<BlockId>,
}

/// Register units.
#[derive(Clone, Default)]
struct Summary {
    written: FixedBitSet,
    live_out: FixedBitSet,
}

pub fn check(before: &Function, after: &Function, machine: &Machine) -> Vec<Finding> {
    // With lanes, a virtual register's part may be unwritten on a path, and so may the register that it is given.
    let is_comparable = |function: &Function| function.properties.tracks_liveness && !function.has_vregs();
    let mut found = if is_comparable(before) && is_comparable(after) { gaps(after, machine) } else { Vec::new() };
    if !found.is_empty() && !gaps(before, machine).is_empty() {
        found.clear();
    }
    // A copy or a spill of a partly written tuple is rightly expanded into one for each part, written or not.
    let was_read = |gap: &Gap| {
        before.all_insts().any(|id| {
            before[id].opcode() == after[gap.inst].opcode()
                && before[id].reg_at(gap.operand).is_some_and(|source| source.is(gap.reg))
        })
    };
    let count = |function: &Function, gap: &Gap| {
        function.all_insts().filter(|&id| function[id].opcode() == after[gap.inst].opcode()).count()
    };
    found.retain(|gap| was_read(gap) && count(after, gap) <= count(before, gap));
    let finding = |Gap { inst, operand, reg, path }| {
        let message = format!(
            "{} reads {} without 'undef', but on the path from bb.{} it is not live: nothing has written it, not even an IMPLICIT_DEF.",
            after.opcode_name(inst),
            after.reg_text(reg),
            after[path[0]].number
        );
        Finding { operand: Some(operand), path, ..Finding::new(FindingKind::NeverWritten, message, Some(inst)) }
    };
    found.into_iter().map(finding).collect()
}

fn gaps(function: &Function, machine: &Machine) -> Vec<Gap> {
    let (target, always_live) = (&function.target, machine.always_live(function));
    let (mut summaries, mut exposed) = (SecondaryMap::<BlockId, Summary>::new(), Vec::new());
    for &block in function.blocks() {
        let summary = &mut summaries[block];
        (summary.written, summary.live_out) =
            (FixedBitSet::with_capacity(target.unit_count()), FixedBitSet::with_capacity(target.unit_count()));
        summary
            .live_out
            .extend(function[block].live_ins.iter().flat_map(|&(reg, _)| target.units(reg)).map(usize::from));
        for id in function.insts(block).filter(|&id| !function[id].is_debug()) {
            let inst = &function[id];
            let physical =
                || inst.indexed_regs().filter_map(|(index, operand)| Some((index, operand, operand.reg.phys()?)));
            for (index, _, reg) in physical()
                .filter(|(_, source, reg)| source.is_use() && source.reads() && !always_live.contains(reg.index()))
            {
                // Where a wider register is read too, that read is the one to judge.
                let is_part = inst
                    .uses()
                    .filter_map(|other| other.reg.phys())
                    .any(|other| other != reg && target.includes(other, reg));
                if !is_part && !target.units(reg).any(|unit| summary.written.contains(unit.index())) {
                    exposed.push((id, index, reg));
                }
            }
            for (.., reg) in physical().filter(|(_, source, _)| source.is_kill()) {
                target.units(reg).for_each(|unit| summary.live_out.remove(unit.index()));
            }
            for mask in inst.masks() {
                let is_lost = |&unit: &usize| {
                    target.unit_roots(RegUnit::from(unit)).iter().all(|&root| mask.clobbers(target, root))
                };
                summary
                    .live_out
                    .ones()
                    .filter(is_lost)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|unit| summary.live_out.remove(unit));
            }
            for (_, def, reg) in physical().filter(|(_, def, _)| def.is_def()) {
                summary.written.extend(target.units(reg).map(usize::from));
                summary.live_out.extend(target.units(reg).filter(|_| !def.is_dead()).map(usize::from));
            }
        }
    }

    let mut searched = FxHashSet::default();
    let search = |(inst, operand, reg): (InstId, usize, PhysReg)| {
        let touches = |units: &FixedBitSet| target.units(reg).any(|unit| units.contains(unit.index()));
        let (mut pending, mut leads_to) = (vec![function.block_of(inst)], FxHashMap::default());
        while let Some(block) = pending.pop() {
            // The unwinder writes a landing pad's registers.
            if !searched.insert((block, reg)) || function[block].is_landing_pad() {
                continue;
            }
            for &from in function[block].predecessors() {
                if !touches(&summaries[from].live_out) {
                    let path = [from]
                        .into_iter()
                        .chain(std::iter::successors(Some(block), |block| leads_to.get(block).copied()))
                        .collect();
                    return Some(Gap { inst, operand, reg, path });
                }
                if !touches(&summaries[from].written) && !searched.contains(&(from, reg)) {
                    leads_to.insert(from, block);
                    pending.push(from);
                }
            }
        }
        None
    };
    exposed.into_iter().filter_map(search).collect()
}
