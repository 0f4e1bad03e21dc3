//! Whether two registers can be one.
//!
//! They can unless a def of one overwrites a lane whose value the other still needs. Three kinds of def overwrite
//! nothing, and are erased by the join: a copy between the two, a copy of a value that the other already holds, and an
//! `IMPLICIT_DEF`. Merges need no test, since values that clash in a merge clash at some def before it.

use lanescope_analysis::{LiveRange, Liveness, Slot, ValueId};
use lanescope_mir::{Function, InstId, VReg};
use lanescope_target::{LaneMask, SubReg};

use super::pair::{Pair, Side};
use super::reason::JoinObstacle;

/// What a join must do besides renaming.
#[derive(Default)]
pub(super) struct JoinPlan {
    /// Sorted.
    pub erased: Vec<InstId>,
}

pub(super) fn check(
    function: &Function,
    liveness: &Liveness,
    pair: &Pair,
    tracks_lanes: bool,
) -> Result<JoinPlan, JoinObstacle> {
    let sides = [pair.destination, pair.source];
    let holding = sides.map(|side| vec![None; liveness[side.vreg].main.defs.len()]);
    let mut check = Check {
        function,
        liveness,
        pair,
        sides,
        tracks_lanes,
        holding,
        plan: JoinPlan::default(),
        relied_on: Vec::new(),
        written_into: Vec::new(),
    };
    for own in 0..2 {
        for value in check.range(own).defined_during(check.range(1 - own)) {
            check.def(own, value)?;
        }
    }
    // A placeholder can be erased for more than one reason.
    check.plan.erased.sort_unstable();
    check.plan.erased.dedup();
    // An erased copy makes all lanes of the twin value live again, including those that were free to be overwritten.
    match check.written_into.iter().find(|(value, ..)| check.relied_on.contains(value)) {
        Some(&(_, writer, lanes)) => Err(check.conflict(writer, lanes)),
        None => Ok(check.plan),
    }
}

/// A side, by its position in `Check::sides`, and one of its values.
type Value = (usize, ValueId);

struct Check<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    pair: &'a Pair,
    sides: [Side; 2],
    tracks_lanes: bool,
    /// For each value, once asked for, the lanes of the joined register in which it holds something.
    holding: [Vec<Option<LaneMask>>; 2],
    plan: JoinPlan,
    /// Values that stand in for an erased copy of their twin.
    relied_on: Vec<Value>,
    /// Values that have some of their lanes overwritten by the other side, by which instruction, and which lanes.
    written_into: Vec<(Value, InstId, LaneMask)>,
}

impl<'a> Check<'a> {
    fn range(&self, side: usize) -> &'a LiveRange {
        &self.liveness[self.sides[side].vreg].main
    }

    fn conflict(&self, writer: InstId, lanes: LaneMask) -> JoinObstacle {
        JoinObstacle::Conflict { writer, block: self.function.block_of(writer), class: self.pair.class, lanes }
    }

    /// The lanes of the joined register that the defs, or the reads, of one side name in `id` and its bundle.
    fn lanes_named(&self, side: usize, id: InstId, defs: bool) -> LaneMask {
        let side = self.sides[side];
        let operands =
            self.function.bundle(id).flat_map(|id| self.function[id].regs()).filter(|operand| operand.is(side.vreg));
        let named =
            operands.filter(|operand| if defs { operand.is_def() } else { operand.is_use() && operand.reads() });
        named.map(|operand| side.lanes(&self.function.target, operand.sub)).collect()
    }

    fn def(&mut self, own: usize, value: ValueId) -> Result<(), JoinObstacle> {
        let (other, slot) = (1 - own, self.range(own).defs[value]);
        let Some(id) = self.liveness.slots.inst_at(slot) else { return Ok(()) };
        let (inst, seen) = (&self.function[id], self.range(other).at(slot));
        if seen.incoming.is_none() && seen.defined.is_none() {
            return Ok(());
        }
        let written = self.lanes_named(own, id, true);
        if let Some(sibling) = seen.defined {
            let clashing = written & self.lanes_held((other, sibling));
            let clobbers_input = seen.incoming.is_some() && slot < self.range(other).defs[sibling];
            return if clashing.any() || clobbers_input { Err(self.conflict(id, written)) } else { Ok(()) };
        }
        let Some(rival) = seen.incoming else { return Ok(()) };

        let is_alone = !self.function.is_bundled(id);
        if (inst.is_implicit_def() && inst.operands.len() == 1 && is_alone) || self.pair.absorbs(self.function, id) {
            self.plan.erased.push(id);
            return Ok(());
        }
        if !self.range(other).is_live_at(slot) {
            return Ok(());
        }
        if inst.is_full_copy()
            && is_alone
            && !self.pair.moved.is_partial()
            && self.are_twins((own, value), (other, rival))
        {
            self.plan.erased.push(id);
            self.relied_on.push((other, rival));
            return Ok(());
        }

        let placeholder = self.placeholder((other, rival), own, id);
        let undefined = placeholder.map_or(LaneMask::NONE, |placeholder| self.lanes_named(other, placeholder, true));
        let endangered = written & self.lanes_held((other, rival)).without(undefined);
        if endangered.any() && self.is_needed(other, id, slot, written, endangered) {
            return Err(self.conflict(id, endangered));
        }
        self.written_into.push(((other, rival), id, written));
        let is_unread = |&placeholder: &InstId| {
            let mut between = self.function.following(placeholder).take_while(|&next| next != id).chain([id]);
            between.all(|next| self.function[next].is_debug() || self.lanes_named(other, next, false).is_empty())
        };
        self.plan.erased.extend(placeholder.filter(is_unread));
        Ok(())
    }

    /// The `IMPLICIT_DEF` of `value`, if it is just above `writer` and only waits for such a def to come along.
    /// One that reaches further gives the register a def on paths that have no other, and is treated as a real one.
    fn placeholder(&self, (side, value): Value, writing_side: usize, writer: InstId) -> Option<InstId> {
        let id = self
            .liveness
            .defining_inst(self.range(side), value)
            .filter(|&id| self.function[id].is_implicit_def() && !self.function.is_bundled(id))?;
        let block = self.function.block_of(id);
        let may_throw = self.function[block].successors().any(|to| self.function[to].is_landing_pad());
        let is_near = block == self.function.block_of(writer)
            && !self.range(writing_side).is_live_at(self.liveness.slots.start(block));
        (is_near && !may_throw).then_some(id)
    }

    /// Whether `side` reads any of `endangered` after `writer` and before writing it anew.
    fn is_needed(&self, side: usize, writer: InstId, slot: Slot, written: LaneMask, mut endangered: LaneMask) -> bool {
        let (target, Side { vreg, becomes }) = (&self.function.target, self.sides[side]);
        if written.covers(target.lanes(becomes)) || self.range(side).at(slot).killed {
            return true;
        }
        if self.tracks_lanes {
            let live = self.liveness[vreg].lanes_at(slot);
            return if live == LaneMask::ALL { target.lanes(becomes) } else { target.lanes_outward(becomes, live) }
                .overlaps(endangered);
        }
        // Without subranges LLVM looks no further than the end of the block.
        if slot < slot.register() && self.lanes_named(side, writer, false).overlaps(endangered) {
            return true;
        }
        let end = self.liveness.slots.end(self.function.block_of(writer));
        let mut users: Vec<_> = self
            .function
            .users(vreg)
            .map(|id| (self.liveness.slots.of(id), id))
            .filter(|&(at, _)| slot < at && at < end)
            .collect();
        users.sort_unstable();
        for (_, id) in users {
            if self.lanes_named(side, id, false).overlaps(endangered) {
                return true;
            }
            let access = self.function[id].access(vreg);
            endangered = endangered.without(self.lanes_named(side, id, true));
            if endangered.is_empty() || (access.writes && !self.updates(side, id)) {
                return false;
            }
        }
        self.range(side).value_before(end).is_some()
    }

    /// Whether the def in `id` keeps the lanes that it does not write.
    fn updates(&self, side: usize, id: InstId) -> bool {
        self.function
            .bundle(id)
            .any(|id| self.function[id].defs().any(|def| def.is(self.sides[side].vreg) && def.reads()))
    }

    /// The lanes that a value has been given, by its own def or by those that it updates or copies.
    fn lanes_held(&mut self, asked: Value) -> LaneMask {
        // Chains of partial defs can be thousands long, so this keeps its own stack.
        let mut pending = vec![asked];
        while let Some(&(side, value)) = pending.last() {
            let slot = self.range(side).defs[value];
            let all = self.sides[side].lanes(&self.function.target, SubReg::WHOLE);
            let Some(id) = self.liveness.slots.inst_at(slot).filter(|_| self.holding[side][value].is_none()) else {
                self.holding[side][value].get_or_insert(all);
                pending.pop();
                continue;
            };
            let arriving = |side: usize| self.range(side).at(slot).incoming.map(|value| (side, value));
            let updated = arriving(side).filter(|_| self.updates(side, id));
            let copied = arriving(1 - side).filter(|_| self.pair.absorbs(self.function, id));
            let held = |(side, value): Value| self.holding[side][value];
            // Only unreachable code can make a value depend on itself.
            let is_cyclic = pending.len() > self.holding[0].len() + self.holding[1].len();
            if let Some(unknown) =
                updated.into_iter().chain(copied).find(|&earlier| held(earlier).is_none() && !is_cyclic)
            {
                pending.push(unknown);
                continue;
            }
            let written = self.lanes_named(side, id, true);
            let kept = updated.map_or(LaneMask::NONE, |earlier| held(earlier).unwrap_or(all)).without(written);
            let given = written & copied.and_then(held).unwrap_or(LaneMask::ALL);
            self.holding[side][value] = Some(kept | given);
        }
        self.holding[asked.0][asked.1].expect("the value was on the stack")
    }

    /// Whether both values go back, through whole copies, to the same one.
    fn are_twins(&self, a: Value, b: Value) -> bool {
        let [a, b] = [a, b].map(|(side, value)| (self.sides[side].vreg, value));
        let copied_from = |&(vreg, value): &(VReg, ValueId)| {
            let range = &self.liveness[vreg].main;
            let id = self
                .liveness
                .defining_inst(range, value)
                .filter(|&id| self.function[id].is_full_copy() && !self.function.is_bundled(id))?;
            let source = self.function[id].reg(1).reg.virt().filter(|_| self.function[id].reg(1).reads())?;
            Some((source, self.liveness[source].main.at(range.defs[value]).incoming?))
        };
        let origin = |value| std::iter::successors(Some(value), copied_from).take(self.function.inst_capacity()).last();
        origin(a) == origin(b)
    }
}
