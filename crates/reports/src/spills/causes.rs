//! The decisions that led to one reload, store or copy.

use lanescope_driver::{Moment, Record, Run, Version};
use lanescope_mir::{Function, InstId, Reg, VReg};
use lanescope_pass::Decision;
use serde::Serialize;

use super::debug_info::DebugInfo;
use crate::costs::{Overhead, step_before_allocation};
use crate::difference::{all_real_insts, correspondence};
use crate::moves::pair_with_moves;

/// A longer chain is given by its end.
const MOST_CAUSES: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Cause {
    pub step: usize,
    /// Its position among the step's decisions.
    pub index: usize,
    pub sentence: String,
}

/// `id` is an instruction of the code after `step`. The causes are in the order in which they were decided. There are
/// none for an instruction that the allocator has nothing to do with, or in a log that our passes do not reproduce.
pub fn causes(run: &Run, step: usize, id: InstId) -> Vec<Cause> {
    // A later round of allocation passes on what an earlier one made.
    let mut allocators = (1..=step).rev().filter(|&earlier| run.stages[earlier].is_allocator());
    let in_round =
        |allocator| causes_in(run, allocator, in_our_code(run, (step, id), step.min(*run.group_of(allocator).end()))?);
    allocators.find_map(in_round).unwrap_or_default()
}

/// The id that our passes have at `goal` for an instruction of the code after some step.
fn in_our_code(run: &Run, (step, id): (usize, InstId), goal: usize) -> Option<InstId> {
    if !run.stages[step].is_dump() {
        return Some(id);
    }
    let (shown, dump, ours) =
        (run.version(step).ok()?, run.version(goal).ok()?, &run.stages[goal].record.as_ref()?.version);
    let id = if step == goal {
        id
    } else {
        let pairing = pair_with_moves(dump.function(), shown.function());
        pairing.insts.iter().find(|&&(_, later)| later == id)?.0
    };
    correspondence(dump.function(), ours.function()).ok()?;
    Some(all_real_insts(ours.function())[all_real_insts(dump.function()).iter().position(|&other| other == id)?])
}

/// Nothing if the instruction is not this allocator's doing.
fn causes_in(run: &Run, step: usize, id: InstId) -> Option<Vec<Cause>> {
    let Record { version, decisions, .. } = run.stages[step].record.as_ref()?;
    let function = version.function();
    let kind_at = |function: &Function| {
        let is_there = (id.as_u32() as usize) < function.inst_capacity() && function.contains(id);
        is_there.then(|| Overhead::of(function, &function[id]).next())
    };
    let kind = kind_at(function)?;
    let is_made_by = |count: usize| {
        run.version_at(Moment { step, decisions: Some(count) })
            .is_ok_and(|version| kind_at(version.function()) == Some(kind))
    };
    let cause = |index: usize| Cause { step, index, sentence: decisions[index].sentence(function) };
    let ends: Vec<_> = function[id].regs().filter_map(|operand| operand.reg.virt()).collect();
    let assignments = || {
        let last_about = |vreg| {
            decisions.iter().rposition(|decision| decision.reason.kind() == "assign" && subject(decision) == Some(vreg))
        };
        let mut indices: Vec<_> = ends.iter().copied().filter_map(last_about).collect();
        indices.sort_unstable();
        indices.into_iter().map(cause)
    };

    if is_made_by(0) {
        if kind != Some(Overhead::Copy) || ends.is_empty() {
            return None;
        }
        return Some(refusal_to_join(run, step, id).into_iter().chain(assignments()).collect());
    }
    // The allocator is run again for each guess at the decision after which the instruction is there. It is nearly
    // always one that edits a piece of the same register, and there are few of those.
    let first_to_make =
        |indices: &[usize]| indices.get(indices.partition_point(|&index| !is_made_by(index + 1))).copied();
    let origin = |vreg| version.snapshot.allocation.origin(vreg);
    let is_likely = |decision: &Decision| {
        !matches!(decision.reason.kind(), "assign" | "evict" | "refuse")
            && subject(decision).is_some_and(|vreg| ends.iter().any(|&end| origin(end) == origin(vreg)))
    };
    let all: Vec<_> = (0..decisions.len()).collect();
    let likely: Vec<_> = all.iter().copied().filter(|&index| is_likely(&decisions[index])).collect();
    let maker = match first_to_make(&likely) {
        Some(index) if !is_made_by(index) => index,
        _ => first_to_make(&all).or(all.last().copied())?,
    };
    let mut chain = ancestry(decisions, maker);
    chain.drain(..chain.len().saturating_sub(MOST_CAUSES));
    let mut found: Vec<_> = chain.into_iter().map(cause).collect();
    if let Some(vreg) = subject(&decisions[maker])
        && let Some(origin) = variable_of(run, version, vreg)
    {
        found[0].sentence.insert_str(0, &origin);
    }
    if kind == Some(Overhead::Copy) {
        found.extend(assignments());
    }
    Some(found)
}

/// A sentence on the variable that a register of the allocator's is a piece of, if there is debug information.
fn variable_of(run: &Run, allocated: &Version, vreg: VReg) -> Option<String> {
    let (function, origin) = (allocated.function(), allocated.snapshot.allocation.origin(vreg));
    let input = run.version(step_before_allocation(run)?).ok()?;
    let name = DebugInfo::new(run, &input).variables().remove(&function[origin].name)?;
    Some(format!("{} holds `{name}`. ", function.reg_text(origin)))
}

fn subject(decision: &Decision) -> Option<VReg> {
    decision.reason.regs().first()?.virt()
}

/// The decision `last`, after those that refused, evicted or split its register or one that this came from.
fn ancestry(decisions: &[Decision], last: usize) -> Vec<usize> {
    let mut chain = vec![last];
    let Some(mut vreg) = decisions[last].reason.lineage().map(|(parent, _)| parent).or(subject(&decisions[last]))
    else {
        return chain;
    };
    for (index, decision) in decisions[..last].iter().enumerate().rev() {
        let reason = &decision.reason;
        if let Some((parent, pieces)) = reason.lineage()
            && pieces.contains(&vreg)
        {
            vreg = parent;
            chain.push(index);
        } else if (reason.kind() == "refuse" && subject(decision) == Some(vreg))
            || (reason.kind() == "evict" && reason.regs()[1..].contains(&Reg::Virt(vreg)))
        {
            chain.push(index);
        }
    }
    chain.reverse();
    chain
}

/// What an earlier pass said last about a copy that it left, if its ids are the allocator's.
fn refusal_to_join(run: &Run, allocator: usize, id: InstId) -> Option<Cause> {
    let lineage = run.stages[allocator].record.as_ref()?.version.lineage;
    (1..allocator).rev().find_map(|step| {
        let Record { version, decisions, .. } =
            run.stages[step].record.as_ref().filter(|record| record.version.lineage == lineage)?;
        let index =
            decisions.iter().rposition(|decision| decision.at == Some(id) && decision.reason.kind() == "refuse")?;
        Some(Cause { step, index, sentence: decisions[index].sentence(version.function()) })
    })
}
