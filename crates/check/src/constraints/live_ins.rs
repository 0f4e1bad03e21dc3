//! A physical register that is read must be live on every path there, if only by an `IMPLICIT_DEF`.
//!
//! LLVM's verifier takes each block's live-ins at their word. This follows them back through the predecessors.

use cranelift_entity::SecondaryMap;
use fixedbitset::FixedBitSet;
use lanescope_machine::Machine;
use lanescope_mir::{BlockId, Function, Inst, InstId};
use lanescope_target::{PhysReg, RegUnit, Target};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::verdict::{Finding, FindingKind, Warning};

/// A read of a register that the live-ins and the flags do not carry there.
pub struct Gap {
    pub inst: InstId,
    operand: usize,
    reg: PhysReg,
    /// From a block at whose end the register is not live. Empty if the read's own block does not list it.
    path: Vec<BlockId>,
    /// Whether every path has written the register all the same, so that only the bookkeeping is off.
    pub is_written: bool,
}

/// Sets of register units.
#[derive(Clone, Default)]
struct Summary {
    live_in: FixedBitSet,
    written: FixedBitSet,
    /// By a call, and not written since.
    clobbered: FixedBitSet,
    live_out: FixedBitSet,
}

type Summaries = SecondaryMap<BlockId, Summary>;

impl Gap {
    pub fn finding(&self, function: &Function) -> Finding {
        let message = format!(
            "{} reads {} without 'undef', but on the path from bb.{} it is not live: nothing has written it, not even an IMPLICIT_DEF.",
            function.opcode_name(self.inst),
            function.reg_text(self.reg),
            function[self.path[0]].number
        );
        let finding = Finding::new(FindingKind::NeverWritten, message, Some(self.inst));
        Finding { operand: Some(self.operand), path: self.path.clone(), ..finding }
    }

    pub fn warning(&self, function: &Function) -> Warning {
        let (name, reg) = (function.opcode_name(self.inst), function.reg_text(self.reg));
        let (own, number) = (function.block_of(self.inst), |block: BlockId| function[block].number);
        let fault = match *self.path {
            [from, to, ..] => {
                format!("{reg} is a live-in of bb.{}, but is not live at the end of bb.{}", number(to), number(from))
            }
            _ => format!("{reg} is missing from the live-ins of bb.{}", number(own)),
        };
        Warning { message: format!("{fault}, and the {name} in bb.{} reads it.", number(own)), inst: Some(self.inst) }
    }

    /// Whether the step has left a read of the earlier function without its value. A copy or a spill of a partly
    /// written tuple is rightly expanded into one for each part, written or not, and those reads are new.
    pub fn has_lost_its_value(&self, before: &Function, after: &Function) -> bool {
        let opcode = after[self.inst].opcode();
        let like = |function: &'_ Function| {
            function.all_insts().filter(|&id| function[id].opcode() == opcode).collect::<Vec<_>>()
        };
        let (old, new) = (like(before), like(after));
        let was_read = old.iter().any(|&id| before[id].reg_at(self.operand).is_some_and(|source| source.is(self.reg)));
        !self.is_written && !self.path.is_empty() && was_read && new.len() <= old.len()
    }

    /// Whether the step has taken the `undef` flag from a read like this one, and so made a claim that is new.
    pub fn was_undef(&self, before: &Function, after: &Function) -> bool {
        let is_undef_twin = |inst: &Inst| {
            inst.opcode() == after[self.inst].opcode()
                && inst.reg_at(self.operand).is_some_and(|source| source.is(self.reg) && source.is_undef())
        };
        let count = |function: &Function| function.all_insts().filter(|&id| is_undef_twin(&function[id])).count();
        count(after) < count(before)
    }
}

pub fn gaps(function: &Function, machine: &Machine) -> Vec<Gap> {
    if !function.properties.tracks_liveness || function.has_vregs() {
        return Vec::new();
    }
    let (target, always_live) = (&function.target, machine.always_live(function));
    let (mut summaries, mut exposed) = (Summaries::new(), Vec::new());
    for &block in function.blocks() {
        summaries[block] = summarize(function, block, &always_live, &mut exposed);
    }
    let (mut searched, mut gaps) = (FxHashSet::default(), Vec::new());
    for (inst, operand, reg) in exposed {
        let block = function.block_of(inst);
        let path = if touches(target, reg, &summaries[block].live_in) {
            path_without(function, &summaries, block, reg, &mut searched)
        } else {
            searched.insert((block, reg)).then(Vec::new)
        };
        if let Some(path) = path {
            let ends = if path.is_empty() { function[block].predecessors() } else { &path[..1] };
            let is_written = !ends.is_empty() && is_always_written(function, &summaries, ends, reg);
            gaps.push(Gap { inst, operand, reg, path, is_written });
        }
    }
    gaps
}

fn touches(target: &Target, reg: PhysReg, units: &FixedBitSet) -> bool {
    target.units(reg).any(|unit| units.contains(unit.index()))
}

/// Also lists the reads of registers that the block has neither written nor clobbered by then.
fn summarize(
    function: &Function,
    block: BlockId,
    always_live: &FixedBitSet,
    exposed: &mut Vec<(InstId, usize, PhysReg)>,
) -> Summary {
    let target = &function.target;
    let empty = FixedBitSet::with_capacity(target.unit_count());
    let (mut live_in, mut written, mut clobbered) = (empty.clone(), empty.clone(), empty);
    live_in.extend(function[block].live_ins.iter().flat_map(|&(reg, _)| target.units(reg)).map(usize::from));
    let (mut live_out, mut masks) = (live_in.clone(), Vec::new());
    for id in function.insts(block).filter(|&id| !function[id].is_debug()) {
        let inst = &function[id];
        let physical =
            || inst.indexed_regs().filter_map(|(index, operand)| Some((index, operand, operand.reg.phys()?)));
        for (index, source, reg) in physical() {
            if !source.is_use()
                || !source.reads()
                || always_live.contains(reg.index())
                || touches(target, reg, &written)
            {
                continue;
            }
            // Where a wider register is read too, that read is the one to judge.
            let mut others = inst.uses().filter_map(|other| other.reg.phys());
            if !others.any(|other| other != reg && target.includes(other, reg)) && !touches(target, reg, &clobbered) {
                exposed.push((id, index, reg));
            }
        }
        for (.., reg) in physical().filter(|(_, source, _)| source.is_kill()) {
            target.units(reg).for_each(|unit| live_out.remove(unit.index()));
        }
        for mask in inst.masks() {
            if masks.last().is_none_or(|(last, _)| *last != mask) {
                let is_lost = |&unit: &usize| {
                    target.unit_roots(RegUnit::from(unit)).iter().all(|&root| mask.clobbers(target, root))
                };
                masks.push((mask, (0..target.unit_count()).filter(is_lost).collect::<FixedBitSet>()));
            }
            let (_, lost) = masks.last().expect("one has been added");
            live_out.difference_with(lost);
            clobbered.union_with(lost);
        }
        for (_, def, reg) in physical().filter(|(_, def, _)| def.is_def()) {
            for unit in target.units(reg).map(usize::from) {
                written.insert(unit);
                clobbered.remove(unit);
                if !def.is_dead() {
                    live_out.insert(unit);
                }
            }
        }
    }
    Summary { live_in, written, clobbered, live_out }
}

/// A path to `block` from one at whose end `reg` is not live.
fn path_without(
    function: &Function,
    summaries: &Summaries,
    block: BlockId,
    reg: PhysReg,
    searched: &mut FxHashSet<(BlockId, PhysReg)>,
) -> Option<Vec<BlockId>> {
    let (mut pending, mut leads_to) = (vec![block], FxHashMap::default());
    while let Some(block) = pending.pop() {
        // The unwinder writes a landing pad's registers.
        if !searched.insert((block, reg)) || function[block].is_landing_pad() {
            continue;
        }
        for &from in function[block].predecessors() {
            if !touches(&function.target, reg, &summaries[from].live_out) {
                let rest = std::iter::successors(Some(block), |block| leads_to.get(block).copied());
                return Some([from].into_iter().chain(rest).collect());
            }
            if !touches(&function.target, reg, &summaries[from].written) && !searched.contains(&(from, reg)) {
                leads_to.insert(from, block);
                pending.push(from);
            }
        }
    }
    None
}

/// Whether a value of `reg` that nothing has killed or clobbered reaches the end of each of these blocks on every path.
fn is_always_written(function: &Function, summaries: &Summaries, ends: &[BlockId], reg: PhysReg) -> bool {
    let (mut pending, mut seen) = (ends.to_vec(), FxHashSet::default());
    while let Some(block) = pending.pop() {
        let (has, summary) = (|units| touches(&function.target, reg, units), &summaries[block]);
        if has(&summary.live_out) || !seen.insert(block) {
            continue;
        }
        if has(&summary.clobbered) || has(&summary.written) || has(&summary.live_in) || block == function.blocks()[0] {
            return false;
        }
        pending.extend(function[block].predecessors());
    }
    true
}
