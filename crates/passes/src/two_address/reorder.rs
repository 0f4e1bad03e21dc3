//! Reorders two instructions so that the one with a tie is the last to read its source.
//!
//! This is done only where one other read is in the way, nearby, and no other value lives longer for it.

use lanescope_mir::{Function, Inst, InstId, Reg, RegFlags, RegOperand};

use super::trail::{Trail, kills, tied_result};

const HORIZON: usize = 11;

/// Moves `id`, and the copies of its result that follow it, below the last read of `source`.
/// Returns that reader, and the instruction that now stands where `id` did.
pub(super) fn sink_below_last_read(function: &mut Function, id: InstId, source: Reg) -> Option<(InstId, InstId)> {
    let mut moving = vec![id];
    for next in function.following(id) {
        let copied = Some(&function[next]).filter(|inst| inst.is_copy()).map(|copy| copy.reg(1).reg);
        if !moving.iter().any(|&earlier| function[earlier].defs().any(|def| Some(def.reg) == copied)) {
            break;
        }
        moving.push(next);
    }
    let crossed = up_to_last_read(function, *moving.last()?, source).filter(|_| !kills(&function[id], source))?;
    let (&resume, &reader) = crossed.first().zip(crossed.last())?;
    let is_quick = function[id].is_removable() && !function[id].may_load();
    if !is_quick || is_fence(&function[reader]) || !may_swap(function, &moving, &crossed, source) {
        return None;
    }
    let position = function.after(reader);
    moving.iter().for_each(|&inst| function.move_to(inst, position));
    pass_kill(function, reader, id, source);
    Some((reader, resume))
}

/// Moves the last read of `source` above `id`, and returns it.
pub(super) fn hoist_last_read(function: &mut Function, trail: &Trail, id: InstId, source: Reg) -> Option<InstId> {
    let mut crossed = up_to_last_read(function, id, source).filter(|_| !kills(&function[id], source))?;
    let reader = crossed.pop()?;
    crossed.insert(0, id);
    // A load just above needs time before its result is used.
    let waits = |operand: &RegOperand| {
        let mut defs = operand.reg.virt().into_iter().flat_map(|vreg| function.defs_of(vreg));
        defs.any(|(def, ..)| function[def].may_load() && trail.step_of(def).map(|step| step + 1) == trail.step_of(id))
    };
    if !function[reader].is_movable(&function.frame)
        || function[reader].uses().any(waits)
        || !may_swap(function, &crossed, &[reader], source)
    {
        return None;
    }
    function.move_to(reader, function.before(id));
    pass_kill(function, reader, id, source);
    Some(reader)
}

/// The instructions after `start` up to the next read of `source`, if that is its last and is a plain one.
fn up_to_last_read(function: &Function, start: InstId, source: Reg) -> Option<Vec<InstId>> {
    let mut span: Vec<_> = function.following(start).filter(|&id| !function[id].is_debug()).take(HORIZON).collect();
    span.truncate(span.iter().position(|&id| function[id].access(source).reads)? + 1);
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

/// Whether `later` may run before `earlier`, changing the last read of no register but `source`.
fn may_swap(function: &Function, earlier: &[InstId], later: &[InstId], source: Reg) -> bool {
    let overlap = |a: Reg, b: Reg| {
        a != Reg::None && (a == b || a.phys().zip(b.phys()).is_some_and(|(a, b)| function.target.overlap(a, b)))
    };
    let is_independent = |first: &RegOperand, second: &RegOperand| match (first.is_def(), second.is_def()) {
        _ if !overlap(first.reg, second.reg) => true,
        (true, true) => first.is_dead() && second.is_dead(),
        (false, false) => first.reg == source || !second.is_kill(),
        _ => false,
    };
    let operands = |ids: &[InstId]| ids.iter().flat_map(|&id| function[id].regs()).collect::<Vec<_>>();
    let seconds = operands(later);
    operands(earlier).into_iter().all(|first| seconds.iter().all(|second| is_independent(first, second)))
}

fn pass_kill(function: &mut Function, from: InstId, to: InstId, reg: Reg) {
    for (id, is_last) in [(from, false), (to, true)] {
        function
            .edit(id, |inst| inst.set_flags(RegFlags::KILL, is_last, |operand| operand.is_use() && operand.reg == reg));
    }
}
