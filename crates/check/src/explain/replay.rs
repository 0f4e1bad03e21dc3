//! Runs the path of a failure again, and finds the first instruction on it that reads something wrong.

use std::ops::Range;

use lanescope_machine::semantics::Unfolded;
use lanescope_mir::{BlockId, InstId, Operand, Reg, RegOperand};
use lanescope_target::LaneMask;

use super::lanes;
use super::origin::{by_arguments, origin};
use crate::align::pair_instructions;
use crate::model::{
    Execution, Location, Piece, Read, RunId, Source, Span, Step, Terms, Value, Version, Versions, Write, overlay,
};
use crate::product::{Product, StretchId};
use crate::proof::{ChangedCode, Failure, Goal, Link};
use crate::verdict::{BrokenLanes, Finding, FindingKind, Leg};

/// One function's way along the path.
struct Replay {
    steps: Vec<Step>,
    /// The event that fails.
    event: RunId,
}

/// A bit that two runs do not read alike.
#[derive(Clone, Copy)]
struct Level {
    before: usize,
    after: usize,
    bit: u32,
}

pub fn finding(versions: Versions, product: &Product, changes: &ChangedCode, failure: &Failure) -> Finding {
    let Goal::Event { stretch, event, .. } = failure.goal else { unreachable!("only an event reads a wrong value") };
    let (path, levels) = (path(product, stretch, failure), levels(failure));
    let mut terms = Terms::default();
    let old = replay(versions.before, &path, |id| &product.stretches[id].before, event, &mut terms);
    let new = replay(versions.after, &path, |id| &product.stretches[id].after, event, &mut terms);

    // The blame passes to an instruction that is the right one but was given a wrong operand.
    let (mut runs, mut blamed) = ((old.event, new.event), None);
    for level in levels {
        let (before, after) = (&terms.runs[runs.0], &terms.runs[runs.1]);
        let (Some(expected), Some(found)) = (before.reads.get(level.before), after.reads.get(level.after)) else {
            break;
        };
        blamed = Some((runs.1, expected, found, level.bit));
        let source = |read: &Read| read.value.slice(level.bit, 1).0.first().map(|piece| piece.source);
        let (Some(Source::Result(a, _)), Some(Source::Result(b, _))) = (source(expected), source(found)) else { break };
        let (a_inst, b_inst) = (terms.runs[a].inst, terms.runs[b].inst);
        let is_in_step =
            changes.are_counterparts(a_inst, b_inst) && terms.runs[a].events_before == terms.runs[b].events_before;
        if terms.runs[b].event.is_some() || !(is_in_step || changes.has_arrived(b_inst)) {
            break;
        }
        runs = (a, b);
    }
    let Some((run, expected, found, bit)) = blamed else {
        let id = terms.runs[new.event].inst;
        return Finding::new(
            FindingKind::WrongValue,
            format!("{} reads something else.", versions.after.function.opcode_name(id)),
            Some(id),
        );
    };
    describe(
        versions,
        &terms,
        &new.steps[..=terms.runs[run].time as usize],
        terms.runs[run].inst,
        (expected, found),
        bit,
    )
}

/// From the entry to the stretch of the event.
fn path(product: &Product, stretch: StretchId, failure: &Failure) -> Vec<StretchId> {
    let mut path = vec![stretch];
    let go_back_to = |point, path: &mut Vec<StretchId>| {
        while let Some(from) = path.last().map(|&stretch| product.stretches[stretch].from).filter(|&from| from != point)
        {
            path.push(product.arrivals[from][0]);
        }
    };
    for &(link, goal) in &failure.chain {
        if let Link::Through { stretch, .. } = link {
            path.push(stretch);
        }
        // Any way will do through code that a goal has skipped.
        if let Goal::Bits { at, .. } = goal {
            go_back_to(at, &mut path);
        }
    }
    go_back_to(Product::ENTRY, &mut path);
    path.reverse();
    path
}

/// From the event inward.
fn levels(failure: &Failure) -> Vec<Level> {
    let mut levels: Vec<Level> = Vec::new();
    for &(link, _) in &failure.chain {
        match (link, levels.last_mut()) {
            (Link::Read { before, after, bit }, _) => {
                levels.push(Level { before: before.into(), after: after.into(), bit })
            }
            (Link::Through { bit, .. }, Some(level)) => level.bit += bit,
            (Link::Through { .. }, None) => {}
        }
    }
    levels
}

fn replay<'p>(
    version: &Version,
    path: &[StretchId],
    steps_of: impl Fn(StretchId) -> &'p Vec<Step>,
    event: usize,
    terms: &mut Terms,
) -> Replay {
    let (mut execution, mut earlier) = (Execution::new(version, terms, 0).keeping_trails(), 0);
    for &stretch in path {
        earlier = execution.events.len();
        steps_of(stretch).iter().for_each(|&step| execution.step(step));
    }
    Replay {
        event: execution.events[earlier + event],
        steps: path.iter().flat_map(|&stretch| steps_of(stretch)).copied().collect(),
    }
}

fn describe(
    versions: Versions,
    terms: &Terms,
    steps: &[Step],
    id: InstId,
    (expected, found): (&Read, &Read),
    bit: u32,
) -> Finding {
    let (after, function) = (versions.after, versions.after.function);
    let (bits, wanted, got) =
        broken_bits(&by_arguments(versions.before, &expected.value), &by_arguments(after, &found.value), bit);
    let slot = function[id].operands.iter().filter_map(Operand::stack).next();
    let operand = Some(found.operand).filter(|operand| operand.reg != Reg::None && operand.reg != Unfolded::memory());
    let part = lanes::prefix(
        after,
        &operand.unwrap_or(RegOperand::read(Reg::None)),
        expected.value.width().min(found.value.width()),
        &bits,
    );
    let name = match (operand, slot) {
        (Some(operand), _) => part + &function.part_text(operand.reg, operand.sub),
        (None, Some(slot)) => format!("{part}{slot}"),
        (None, None) => format!("{part}its memory operand"),
    };

    let survivors = pair_instructions(versions.before.function, function).insts;
    let is_deleted = |id: InstId| {
        let was = versions.before.inst(id).opcode();
        let count = |version: &Version| {
            version.function.all_insts().filter(|&other| version.inst(other).opcode() == was).count()
        };
        survivors.iter().all(|&(old, _)| old != id) && count(after) < count(versions.before)
    };
    let (expected, mut found_origin) = (origin(versions.before, wanted, &is_deleted), origin(after, got, &|_| false));
    if expected.description == found_origin.description {
        let is_same = survivors.iter().any(|&pair| Some(pair) == wanted.by().zip(got.by()));
        found_origin.description = if is_same {
            "that of another round of the loop".to_owned()
        } else {
            found_origin.description.replacen(" of the ", " of another ", 1)
        };
    }
    // A write may have carried more than the bits that went wrong.
    let wrong = found.value.slice(bits.start, got.width).0[0];
    let narrowed = |write: Write| {
        let start = write.span.start + wrong.offset.saturating_sub(write.offset);
        Write { span: Span { start, width: wrong.width.min(write.span.width), ..write.span }, ..write }
    };
    let mut writes: Vec<Write> = std::iter::successors(got.via.expand(), |&write| terms.writes[write].previous)
        .map(|write| narrowed(terms.writes[write]))
        .collect();
    writes.reverse();
    let placed_by = writes.last().map(|write| write.inst).filter(|&last| Some(last) != got.by());
    let placement = placed_by.map(|by| format!(", put there by {}", after.mention(by))).unwrap_or_default();
    let message = format!(
        "{} reads {name}. It should be {}, but it holds {}{placement}.",
        function.opcode_name(id),
        expected.description,
        found_origin.description
    );

    let lanes = operand.map_or(LaneMask::ALL, |operand| lanes::mask(after, &operand, &bits));
    let register = operand.map_or(Reg::None, |operand| operand.reg);
    let last = Leg { register, lanes, slot: if operand.is_none() { slot } else { None }, from: None, to: id };
    let trail = trail(after, got, &writes, last);
    let position = operand.and_then(|operand| {
        function[id].indexed_regs().find(|(_, own)| own.is_use() && (own.reg, own.sub) == (operand.reg, operand.sub))
    });
    Finding {
        operand: found
            .role
            .position()
            .filter(|&index| function[id].reg_at(index) == operand.as_ref())
            .or(position.map(|(index, _)| index)),
        lanes: Some(BrokenLanes { register, lanes, name, expected, found: found_origin, placed_by, trail }),
        path: blocks(after, steps, got.by(), writes.first().map(|write| write.time)),
        ..Finding::new(FindingKind::WrongValue, message, Some(id))
    }
}

/// The bits around `bit` that have gone wrong in the same way, and what they should be and are.
fn broken_bits(expected: &Value, found: &Value, bit: u32) -> (Range<u32>, Piece, Piece) {
    let pieces: Vec<_> = overlay(expected, found).collect();
    let at = pieces.iter().rposition(|&(start, ..)| start <= bit).expect("a failed read has bits");
    let continues = |low: Piece, high: Piece| Piece { via: low.via, ..high } == low.slice(low.width, high.width);
    let joins = |low: usize| continues(pieces[low].1, pieces[low + 1].1) && continues(pieces[low].2, pieces[low + 1].2);
    let first = (0..at).rev().take_while(|&low| joins(low)).last().unwrap_or(at);
    let last = (at..pieces.len() - 1).take_while(|&low| joins(low)).last().map_or(at, |low| low + 1);
    let (start, wanted, got) = pieces[first];
    let width = pieces[last].0 + pieces[last].1.width - start;
    (start..start + width, Piece { width, ..wanted }, Piece { width, ..got })
}

/// `last` is the register or slot that is finally read.
fn trail(after: &Version, got: Piece, writes: &[Write], last: Leg) -> Vec<Leg> {
    let mut trail = Vec::new();
    let mut held = |register, lanes, slot, from| trail.push(Leg { register, lanes, slot, from, to: last.to });
    // An argument or a clobber gets into its first register without a write.
    if let Some(first) = writes.first().filter(|first| Some(first.inst) != got.by()) {
        let argument = match got.source {
            Source::Entry(Location::Cell(reg)) => Some(Reg::Phys(reg)),
            _ => None,
        };
        let source = argument.or_else(|| after.function[first.inst].uses().map(|source| source.reg).next());
        held(source.unwrap_or_default(), LaneMask::ALL, None, got.by());
    }
    for write in &writes[..writes.len().saturating_sub(1)] {
        match (write.span.location, write.operand) {
            (Location::Slot(slot), _) => held(Reg::None, LaneMask::ALL, Some(slot), Some(write.inst)),
            (_, Some(operand)) => {
                held(operand.reg, lanes::mask_of_span(after, &operand, write.span), None, Some(write.inst))
            }
            (Location::Virtual(vreg), None) => held(
                vreg.into(),
                lanes::mask_of_span(after, &RegOperand::read(vreg), write.span),
                None,
                Some(write.inst),
            ),
            (Location::Cell(reg), None) => held(reg.into(), LaneMask::ALL, None, Some(write.inst)),
            _ => {}
        }
    }
    trail.push(Leg { from: writes.last().map(|write| write.inst).or(got.by()), ..last });
    for index in 1..trail.len() {
        trail[index - 1].to = trail[index].from.unwrap_or(last.to);
    }
    trail
}

/// Those from the last run of `cause` before the first write, or from the entry, to the end of `steps`.
fn blocks(after: &Version, steps: &[Step], cause: Option<InstId>, first_write: Option<usize>) -> Vec<BlockId> {
    let function = after.function;
    let is_cause = |step: &Step| match (*step, cause) {
        (Step::Run(head), Some(cause)) => head == function.bundle_head(cause),
        (Step::Enter { block, .. }, Some(cause)) => function[cause].is_phi() && block == function.block_of(cause),
        (_, None) => false,
    };
    let start = steps[..first_write.map_or(steps.len(), |time| steps.len().min(time + 1))]
        .iter()
        .rposition(is_cause)
        .unwrap_or(0);
    let block = |(index, step): (usize, &Step)| match *step {
        Step::Enter { block, .. } => Some(block),
        Step::Run(head) => (index == 0).then(|| function.block_of(head)),
    };
    steps[start..].iter().enumerate().filter_map(block).collect()
}
