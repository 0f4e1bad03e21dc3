//! How many registers a loop needs at once, which values take them, and which pass made them too many.

use std::collections::BTreeSet;
use std::sync::Arc;

use lanescope_analysis::{Liveness, Slot, UnitLiveness};
use lanescope_check::pair_instructions;
use lanescope_driver::{Run, Version};
use lanescope_mir::{BlockId, Function, InstId, Reg, RegMask, VReg};
use lanescope_pass::Form;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::LoopSpills;
use super::debug_info::DebugInfo;
use crate::banks::Banks;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ClassPressure {
    /// The widest class of plain registers. A tuple counts as those of its members that are live.
    pub class: String,
    pub available: usize,
    pub peak: usize,
    /// The first instruction after which the peak is reached.
    pub at: Option<String>,
    pub source: Option<String>,
    /// The call that most values are live across, if they are more than it preserves registers for.
    pub call: Option<CallPressure>,
    /// The last pass that took the peak past what is available. Absent if it never was, or was from the first step.
    pub raised_by: Option<String>,
    /// The peak after each step that changed it, back to one at which it was low enough.
    pub by_pass: Vec<PassPressure>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct CallPressure {
    pub text: String,
    pub source: Option<String>,
    pub live: usize,
    pub preserved: usize,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct PassPressure {
    pub step: String,
    pub peak: usize,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct IdleValue {
    pub register: String,
    pub class: String,
    /// Its name in the source.
    pub variable: Option<String>,
}

/// The pressure throughout one version of the function.
struct Profile {
    version: Arc<Version>,
    liveness: Liveness,
    banks: Banks,
    /// For each bank, how many of its registers are needed from each slot on.
    levels: Vec<Vec<(Slot, usize)>>,
}

/// `step` is the one before the first allocator.
pub fn explain(run: &Run, step: usize, loops: &mut [LoopSpills]) {
    let Some(profile) = Profile::of(run, step) else { return };
    let version = profile.version.clone();
    let debug_info = DebugInfo::new(run, &version);
    let variables = debug_info.variables();
    let function = profile.version.function();
    for each in &mut *loops {
        let Some(blocks) = profile.blocks(each.header) else { continue };
        each.pressure = (0..profile.levels.len()).map(|bank| profile.pressure(bank, &blocks, &debug_info)).collect();
        each.pressure.retain(|pressure| pressure.peak > 0);
        if each.header.is_some() {
            let describe = |vreg| IdleValue {
                register: function.reg_text(vreg),
                class: function.kind_text(vreg).to_owned(),
                variable: variables.get(&function[vreg].name).cloned(),
            };
            each.idle_values = profile.idle_values(&blocks).map(describe).collect();
        }
    }
    trace_back(run, step, profile, loops);
}

/// Goes back through the steps for as long as some peak is too high.
fn trace_back(run: &Run, last: usize, mut profile: Profile, loops: &mut [LoopSpills]) {
    let mut open: Vec<_> =
        loops.iter_mut().flat_map(|each| std::iter::repeat(each.header).zip(&mut each.pressure)).collect();
    open.retain(|(_, pressure)| pressure.peak > pressure.available);
    for (_, pressure) in &mut open {
        pressure.by_pass.push(PassPressure { step: run.stages[last].name.clone(), peak: pressure.peak });
    }
    for step in (0..last).rev() {
        if open.is_empty() {
            return;
        }
        if !run.version(step).is_ok_and(|version| Arc::ptr_eq(&version, &profile.version)) {
            let Some(earlier) = Profile::of(run, step) else { return };
            if let Some(numbers) = earlier_numbers(earlier.version.function(), profile.version.function()) {
                open.retain(|(header, _)| header.is_none_or(|number| numbers.contains_key(&number)));
                open.iter_mut().for_each(|(header, _)| *header = header.map(|number| numbers[&number]));
            }
            profile = earlier;
        }
        open.retain_mut(|(header, pressure)| {
            let Some(blocks) = profile.blocks(*header) else { return false };
            let Some(bank) = (0..profile.levels.len()).find(|&bank| profile.class_name(bank) == pressure.class) else {
                return false;
            };
            let (peak, name) = (profile.peak(bank, &blocks).0, run.stages[step].name.clone());
            if peak == pressure.by_pass[0].peak {
                pressure.by_pass[0].step = name;
            } else {
                pressure.by_pass.insert(0, PassPressure { step: name, peak });
            }
            if peak <= pressure.available {
                pressure.raised_by = Some(run.stages[step + 1].name.clone());
            }
            peak > pressure.available
        });
    }
}

/// The number that each block had before a step. Nothing if the step has not numbered the blocks anew.
fn earlier_numbers(before: &Function, after: &Function) -> Option<FxHashMap<u32, u32>> {
    let mut later = after.blocks().iter().map(|&block| after[block].number);
    if before.blocks().iter().all(|&block| later.any(|number| number == before[block].number)) {
        return None;
    }
    let pairs = pair_instructions(before, after).blocks;
    Some(pairs.into_iter().map(|(old, new)| (after[new].number, before[old].number)).collect())
}

impl Profile {
    /// Nothing for code that has no intervals.
    fn of(run: &Run, step: usize) -> Option<Self> {
        let version = run.version(step).ok()?;
        let (function, machine) = (version.function(), &version.machine);
        if !function.is_well_formed() || !Form::Selected.holds(function) {
            return None;
        }
        let liveness = version.snapshot.liveness(machine);
        let banks = Banks::new(&version.snapshot, machine, &liveness, &UnitLiveness::new(function, machine, &liveness));
        let levels = (0..banks.classes.len()).map(|bank| banks.levels(bank)).collect();
        Some(Self { version, liveness, banks, levels })
    }

    fn class_name(&self, bank: usize) -> &str {
        &self.version.function().target.class_names[self.banks.classes[bank]]
    }

    /// Those of the loop whose header has this number, header first, or those outside all loops.
    fn blocks(&self, header: Option<u32>) -> Option<Vec<BlockId>> {
        let function = self.version.function();
        let (loops, blocks) = (self.version.snapshot.control_flow.loops(function), function.blocks().iter().copied());
        let Some(number) = header else {
            return Some(blocks.filter(|&block| loops.innermost(block).is_none()).collect());
        };
        let (id, found) = loops.iter().find(|(_, each)| function[each.header].number == number)?;
        let others = blocks.filter(|&block| block != found.header && loops.contains(id, block));
        Some([found.header].into_iter().chain(others).collect())
    }

    fn peak(&self, bank: usize, blocks: &[BlockId]) -> (usize, Option<InstId>) {
        let (levels, slots) = (&self.levels[bank], &self.liveness.slots);
        let mut peak = (0, None);
        for &block in blocks {
            let (start, end) = (slots.start(block), slots.end(block));
            let first = levels.partition_point(|&(slot, _)| slot <= start).saturating_sub(1);
            for &(slot, level) in levels[first..].iter().take_while(|&&(slot, _)| slot < end) {
                if level > peak.0 {
                    peak = (level, slots.inst_at(slot.max(start)).or(self.version.function().first_inst(block)));
                }
            }
        }
        peak
    }

    fn pressure(&self, bank: usize, blocks: &[BlockId], debug_info: &DebugInfo) -> ClassPressure {
        let function = self.version.function();
        let order = self.version.machine.allocation_order(self.banks.classes[bank]);
        let (peak, at) = self.peak(bank, blocks);

        let calls =
            blocks.iter().flat_map(|&block| function.insts(block)).filter(|&id| function[id].masks().next().is_some());
        let at_call = |id: InstId| {
            let keeps = |reg, mask: &RegMask| !mask.clobbers(&function.target, reg);
            let preserved = order.iter().filter(|&&reg| function[id].masks().all(|mask| keeps(reg, mask))).count();
            let slot = self.liveness.slots.of(id);
            let is_across = |spans: &[(Slot, Slot)]| {
                spans.get(spans.partition_point(|&(_, end)| end <= slot.dead())).is_some_and(|&(start, _)| start < slot)
            };
            let claims = self.banks.claims.iter().filter(|claim| claim.bank == bank && claim.holder.is_virt());
            (claims.filter(|claim| is_across(&claim.spans)).count(), preserved, id)
        };
        let worst = calls
            .map(at_call)
            .filter(|(live, preserved, _)| live > preserved)
            .max_by_key(|(live, preserved, _)| live - preserved);
        ClassPressure {
            class: self.class_name(bank).to_owned(),
            available: order.len(),
            peak,
            at: at.map(|id| function.inst_text(id)),
            source: at.and_then(|id| debug_info.line_near(id)),
            call: worst.map(|(live, preserved, id)| CallPressure {
                text: function.inst_text(id),
                source: debug_info.line_near(id),
                live,
                preserved,
            }),
            raised_by: None,
            by_pass: Vec::new(),
        }
    }

    fn idle_values(&self, blocks: &[BlockId]) -> impl Iterator<Item = VReg> {
        let function = self.version.function();
        let insts = blocks.iter().flat_map(|&block| function.insts(block)).filter(|&id| !function[id].is_debug());
        let used: BTreeSet<Reg> = insts.flat_map(|id| function[id].regs()).map(|operand| operand.reg).collect();
        let start = self.liveness.slots.start(blocks[0]);
        let is_live = move |vreg| self.liveness[vreg].by_lanes().any(|(_, range)| range.is_live_at(start));
        function.vregs().filter(move |&vreg| !function.is_unused(vreg) && !used.contains(&vreg.into()) && is_live(vreg))
    }
}
