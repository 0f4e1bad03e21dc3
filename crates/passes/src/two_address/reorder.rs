//! Reorders two instructions so that the one with a tie is the last to read its source.
//!
//! This is done only where one other read is in the way, nearby, and no other value lives longer for it. Matches
//! `rescheduleMIBelowKill` and `rescheduleKillAboveMI`.

use lanescope_machine::Machine;
use lanescope_mir::{Function, Inst, InstId, Reg, RegFlags, RegOperand};

use super::tracker::{Tracker, kills, tied_result};

/// How many instructions may be crossed.
const HORIZON: usize = 11;

/// Moves `id`, and the copies of its result that follow it, below the last read of `source`.
/// Returns that reader, and the instruction that now stands where `id` did.
pub(super) fn sink_below_last_read(
    function: &mut Function,
    machine: &Machine,
    id: InstId,
    source: Reg,
) -> Option<(InstId, InstId)> {
    let inst = &function[id];
    if kills(inst, source) || !inst.is_movable(&function.frame) || machine.hooks.latency(&machine.target, inst) > 1 {
        return None;
    }
    let mut moving = vec![id];
    for next in function.following(id).filter(|&next| !function[next].is_debug()) {
        let is_moving =
            |reg| moving.iter().any(|&earlier| function[earlier].defs().any(|def| overlap(function, def.reg, reg)));
        if !function[next].is_copy() || !is_moving(function[next].reg(1).reg) {
            break;
        }
        moving.push(next);
    }
    let crossed = up_to_last_read(function, *moving.last()?, source)?;
    let (&resume, &reader) = crossed.first().zip(crossed.last())?;
    if is_fence(&function[reader]) || !may_swap(function, &moving, &crossed, source) {
        return None;
    }
    let (first, position) = (with_debug_before(function, id), function.after(reader));
    let span: Vec<_> =
        [first].into_iter().chain(function.following(first)).take_while(|&next| next != resume).collect();
    span.into_iter().for_each(|moved| function.move_to(moved, position));
    pass_kill(function, reader, id, source);
    Some((reader, resume))
}

/// Moves the last read of `source` above `id`, and returns it.
pub(super) fn hoist_last_read(
    function: &mut Function,
    machine: &Machine,
    tracker: &Tracker,
    id: InstId,
    source: Reg,
) -> Option<InstId> {
    if kills(&function[id], source) {
        return None;
    }
    let mut crossed = up_to_last_read(function, id, source)?;
    let reader = crossed.pop()?;
    crossed.insert(0, id);
    let is_too_close = |def: InstId| match tracker.step_of(def).zip(tracker.step_of(id)) {
        Some((written, here)) => def == id || machine.hooks.latency(&machine.target, &function[def]) > here - written,
        None => true,
    };
    let waits = |operand: &RegOperand| {
        let counts = |&def: &InstId| function.block_of(def) == tracker.block && !function[def].is_copy_like();
        match operand.reg {
            Reg::Virt(vreg) => function.defs_of(vreg).map(|(def, ..)| def).filter(counts).any(is_too_close),
            Reg::Phys(reg) => function.following(id).filter(counts).any(|later| function[later].access(reg).writes),
            Reg::None => false,
        }
    };
    if !function[reader].is_movable(&function.frame)
        || crossed.iter().any(|&other| is_fence(&function[other]))
        || !may_swap(function, &crossed, &[reader], source)
        || function[reader].uses().any(waits)
    {
        return None;
    }
    let (first, position) = (with_debug_before(function, reader), function.before(with_debug_before(function, id)));
    let debug: Vec<_> =
        [first].into_iter().chain(function.following(first)).take_while(|&next| next != reader).collect();
    debug.into_iter().chain([reader]).for_each(|moved| function.move_to(moved, position));
    pass_kill(function, reader, id, source);
    Some(reader)
}

/// The first of the debug instructions that stand just before `id`, or else `id`.
fn with_debug_before(function: &Function, id: InstId) -> InstId {
    function.preceding(id).take_while(|&earlier| function[earlier].is_debug()).last().unwrap_or(id)
}

/// The instructions after `start` up to the next read of `source`, if that is its last and is a plain one.
fn up_to_last_read(function: &Function, start: InstId, source: Reg) -> Option<Vec<InstId>> {
    let mut span: Vec<_> = function.following(start).filter(|&id| !function[id].is_debug()).take(HORIZON).collect();
    // To LLVM, even an `undef` source is a read.
    let is_read = |inst: &Inst| inst.access(source).reads || inst.uses().any(|operand| operand.reg == source);
    span.truncate(span.iter().position(|&id| is_read(&function[id]))? + 1);
    let (&last, between) = span.split_last()?;
    let reader = &function[last];
    // A copy may be coalesced away, and another tie would just inherit the problem.
    let is_plain =
        source.is_virt() && kills(reader, source) && !reader.is_copy_like() && tied_result(reader, source).is_none();
    let is_open = !between.iter().any(|&id| is_fence(&function[id])) && !span.iter().any(|&id| function.is_bundled(id));
    (is_plain && is_open).then_some(span)
}

fn is_fence(inst: &Inst) -> bool {
    inst.has_side_effects() || inst.is_call() || inst.is_terminator() || inst.is_position()
}

fn overlap(function: &Function, a: Reg, b: Reg) -> bool {
    a != Reg::None && (a == b || a.phys().zip(b.phys()).is_some_and(|(a, b)| function.target.overlap(a, b)))
}

/// Whether `later` may run before `earlier`, changing the last read of no register but `source`.
fn may_swap(function: &Function, earlier: &[InstId], later: &[InstId], source: Reg) -> bool {
    let mut written = Vec::new();
    for inst in earlier.iter().map(|&id| &function[id]) {
        let is_independent =
            |first: &RegOperand, other: &Inst, second: &RegOperand| match (first.is_def(), second.is_def()) {
                _ if !overlap(function, first.reg, second.reg) => true,
                (true, true) => second.is_dead(),
                (true, false) => false,
                // What is both written and read among the earlier instructions is safe from a write that moves above them.
                (false, true) => written.contains(&first.reg),
                (false, false) => first.reg == source || !kills(other, second.reg),
            };
        let mut seconds = later.iter().flat_map(|&id| function[id].regs().map(move |second| (&function[id], second)));
        if !seconds.all(|(other, second)| inst.regs().all(|first| is_independent(first, other, second))) {
            return false;
        }
        written.extend(inst.defs().map(|def| def.reg));
    }
    true
}

fn pass_kill(function: &mut Function, from: InstId, to: InstId, reg: Reg) {
    let is_read = |operand: &RegOperand| operand.is_use() && operand.reg == reg;
    function.edit(from, |inst| inst.set_flags(RegFlags::KILL, false, is_read));
    function.edit(to, |inst| {
        if let Some(first) = inst.regs_mut().find(|operand| is_read(operand) && operand.reads()) {
            first.flags |= RegFlags::KILL;
        }
    });
}
