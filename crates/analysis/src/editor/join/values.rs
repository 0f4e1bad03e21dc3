//! Decides what becomes of each value of two ranges if they are joined. The verdicts are those of LLVM's `JoinVals`.
//!
//! Two values overlap only if one is defined while the other is live, so it is enough to look at each def.

use std::cell::RefCell;

use lanescope_machine::Bug;
use lanescope_mir::{InstId, VReg};
use lanescope_target::{LaneMask, SubReg};
use smallvec::SmallVec;

use super::{JoinConflict, JoinPair, JoinedPart};
use crate::{AtInstruction, LiveEditor, LiveRange, Slot, SlotKind, ValueId};

/// 0 for the register that stays, and 1 for the one that goes.
pub type Side = usize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fate {
    #[default]
    Undecided,
    Stays,
    /// It is the other side's value over again, or no value at all, so its instruction goes.
    Erased,
    /// One instruction or block defines it and a value of the other side, and the two become one.
    Shared,
    /// It takes over from the other side's value, of which it overwrites nothing that is needed.
    Replaces,
    /// The same, provided that nothing later in the block reads the lanes that it overwrites.
    MayReplace,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Verdict {
    pub fate: Fate,
    /// The other side's value at its def.
    pub other: Option<ValueId>,
    /// Its number in the joined range.
    pub number: ValueId,
    /// Whether the next four are known. Most values never meet the other side, and nothing asks about their lanes.
    pub has_lanes: bool,
    pub written: LaneMask,
    /// The lanes in which it holds something.
    pub valid: LaneMask,
    /// Whether it keeps lanes of the value before it.
    pub is_update: bool,
    /// Whether it comes from an `IMPLICIT_DEF` that may go once something replaces it.
    pub is_erasable: bool,
    pub is_replaced: bool,
    /// Whether it is erased for being a second copy of a third value.
    pub is_duplicate: bool,
}

impl Verdict {
    pub fn is_spare_implicit_def(&self) -> bool {
        self.fate == Fate::Stays && self.is_erasable && self.is_replaced
    }

    pub fn loses_its_instruction(&self) -> bool {
        self.fate == Fate::Erased || self.is_spare_implicit_def()
    }
}

/// What becomes of the values of two ranges.
pub struct ValueMap {
    pub verdicts: [Vec<Verdict>; 2],
    /// The value that each of the joined range's is.
    pub survivors: Vec<(Side, ValueId)>,
}

pub struct Judge<'a> {
    pub code: &'a LiveEditor<'a>,
    pub pair: &'a JoinPair,
    pub parts: [JoinedPart; 2],
    pub ranges: [&'a LiveRange; 2],
    /// For two subranges, their lanes. Whether lanes clash has then been settled on the main ranges.
    pub subrange: Option<LaneMask>,
    /// The registers through which copies have been followed.
    pub followed: RefCell<SmallVec<[VReg; 4]>>,
}

/// What a def finds: the other side as it is there, and the value of its own side whose other lanes it keeps.
#[derive(Clone, Copy, Default)]
struct Meeting {
    seen: AtInstruction,
    updated: Option<ValueId>,
}

/// The values, in order, that may update one with a higher number. That one must be decided first.
fn values_after_later_numbers(range: &LiveRange) -> Vec<ValueId> {
    let mut found = Vec::new();
    for [earlier, later] in range.segments.array_windows() {
        if earlier.value > later.value && earlier.end > later.start.base() {
            found.push(later.value);
        }
    }
    found.sort_unstable();
    found
}

impl<'a> Judge<'a> {
    pub fn new(
        code: &'a LiveEditor<'a>,
        pair: &'a JoinPair,
        parts: [JoinedPart; 2],
        ranges: [&'a LiveRange; 2],
        subrange: Option<LaneMask>,
    ) -> Self {
        Self { code, pair, parts, ranges, subrange, followed: RefCell::default() }
    }

    pub fn map_values(&self) -> Result<ValueMap, JoinConflict> {
        let verdicts = self.ranges.map(|range| vec![Verdict::default(); range.defs.len()]);
        let mut map = ValueMap { survivors: Vec::with_capacity(verdicts[0].len() + verdicts[1].len()), verdicts };
        for side in 0..2 {
            let (start, end) = self.ranges[1 - side].extent().unwrap_or_default();
            let follows_later =
                if self.subrange.is_some() { Vec::new() } else { values_after_later_numbers(self.ranges[side]) };
            for (value, &def) in self.ranges[side].defs.iter().enumerate() {
                let verdict = &mut map.verdicts[side][value];
                if verdict.fate != Fate::Undecided {
                    continue;
                }
                if (def.dead() < start || end <= def.base()) && follows_later.binary_search(&value).is_err() {
                    (verdict.fate, verdict.number) = (Fate::Stays, map.survivors.len());
                    map.survivors.push((side, value));
                } else {
                    self.decide_after_earlier_values(&mut map, side, value)?;
                }
            }
        }
        self.settle_replacements(&mut map)?;
        Ok(map)
    }

    fn decide_after_earlier_values(&self, map: &mut ValueMap, side: Side, value: ValueId) -> Result<(), JoinConflict> {
        // A chain of updates can be as long as the function, so this keeps a stack of its own.
        let mut pending = SmallVec::<[(Side, ValueId, Option<Meeting>); 4]>::new();
        pending.push((side, value, None));
        while let Some((side, value, meeting)) = pending.pop() {
            if map.verdicts[side][value].fate != Fate::Undecided {
                continue;
            }
            if let Some(meeting) = meeting {
                self.decide(map, side, value, meeting)?;
                continue;
            }
            let def = self.ranges[side].defs[value];
            // A value waits for at most two others. So these wait for each other, round a loop into which nothing comes.
            if pending.len() > 3 * (map.verdicts[0].len() + map.verdicts[1].len()) {
                return Err(self.conflict(def, LaneMask::ALL));
            }
            let meeting = self.meeting(side, def);
            let earlier = self.earlier_values(side, def, meeting);
            let mut undecided = (earlier.into_iter().flatten())
                .filter(|&(side, value)| map.verdicts[side][value].fate == Fate::Undecided)
                .peekable();
            if undecided.peek().is_none() {
                self.decide(map, side, value, meeting)?;
            } else {
                pending.push((side, value, Some(meeting)));
                undecided.for_each(|(side, value)| pending.push((side, value, None)));
            }
        }
        Ok(())
    }

    fn meeting(&self, side: Side, def: Slot) -> Meeting {
        if def == Slot::NOWHERE {
            return Meeting::default();
        }
        Meeting { seen: self.ranges[1 - side].at(def), updated: self.updated_value(side, def) }
    }

    /// What must be decided first: the other side's value at the def and, before that, the value that is updated.
    fn earlier_values(
        &self,
        side: Side,
        def: Slot,
        Meeting { seen, updated }: Meeting,
    ) -> [Option<(Side, ValueId)>; 2] {
        let other = match seen.defined {
            Some(other) if self.ranges[1 - side].defs[other] < def => Some(other),
            Some(_) => None,
            None => seen.incoming,
        };
        // A lane that is undefined on the way in can meet its own later value round a loop.
        let comes_first =
            |&other: &ValueId| self.subrange.is_none() || self.precedes(self.ranges[1 - side].defs[other], def);
        [other.filter(comes_first).map(|other| (1 - side, other)), updated.map(|value| (side, value))]
    }

    fn precedes(&self, earlier: Slot, later: Slot) -> bool {
        let place = |slot| (self.code.dominators().rank(self.code.slots().block_at(slot)), slot);
        place(earlier) < place(later)
    }

    fn updated_value(&self, side: Side, def: Slot) -> Option<ValueId> {
        if self.subrange.is_some() || def.is_block() {
            return None;
        }
        let incoming = self.ranges[side].value_at(def.base())?;
        let inst = &self.code[self.code.slots().inst_at(def)?];
        inst.defs().any(|operand| operand.is(self.parts[side].vreg) && operand.reads()).then_some(incoming)
    }

    fn decide(&self, map: &mut ValueMap, side: Side, value: ValueId, meeting: Meeting) -> Result<(), JoinConflict> {
        let def = self.ranges[side].defs[value];
        let mut verdict = Verdict { fate: Fate::Stays, ..Verdict::default() };
        if let Some(other) = meeting.seen.defined.or(meeting.seen.incoming) {
            if map.verdicts[1 - side][other].fate != Fate::Undecided {
                self.complete(map, 1 - side, other);
            }
            if let Some(updated) = meeting.updated {
                self.complete(map, side, updated);
            }
            self.find_lanes(map, side, def, meeting.updated, &mut verdict);
            let fate = self.fate(map, side, value, meeting.seen, &mut verdict);
            verdict.fate = fate.ok_or_else(|| self.conflict(def, verdict.written))?;
        }
        match (verdict.fate, verdict.other) {
            (Fate::Erased | Fate::Shared, Some(other)) => verdict.number = map.verdicts[1 - side][other].number,
            (fate, other) => {
                if let (Fate::Replaces | Fate::MayReplace, Some(other)) = (fate, other) {
                    map.verdicts[1 - side][other].is_replaced = true;
                }
                verdict.number = map.survivors.len();
                map.survivors.push((side, value));
            }
        }
        verdict.is_replaced = map.verdicts[side][value].is_replaced;
        map.verdicts[side][value] = verdict;
        Ok(())
    }

    pub fn conflict(&self, def: Slot, lanes: LaneMask) -> JoinConflict {
        JoinConflict { writer: self.code.slots().inst_at(def), block: self.code.slots().block_at(def), lanes }
    }

    /// Finds the lanes of a value that has been decided without them, and so those of the values that it updates.
    pub fn complete(&self, map: &mut ValueMap, side: Side, value: ValueId) {
        let mut chain = SmallVec::<[(ValueId, Option<ValueId>); 8]>::new();
        let mut next = Some(value);
        while let Some(value) = next {
            let verdict = &mut map.verdicts[side][value];
            let def = self.ranges[side].defs[value];
            if def == Slot::NOWHERE || std::mem::replace(&mut verdict.has_lanes, true) {
                break;
            }
            next = self.updated_value(side, def);
            chain.push((value, next));
        }
        for &(value, updated) in chain.iter().rev() {
            let mut verdict = map.verdicts[side][value];
            self.find_lanes(map, side, self.ranges[side].defs[value], updated, &mut verdict);
            map.verdicts[side][value] = verdict;
        }
    }

    fn find_lanes(&self, map: &ValueMap, side: Side, def: Slot, updated: Option<ValueId>, verdict: &mut Verdict) {
        verdict.has_lanes = true;
        let (target, part) = (&self.code.function().target, self.parts[side]);
        let inst = self.code.slots().inst_at(def).map(|id| &self.code[id]);
        verdict.is_erasable = inst.is_some_and(|inst| inst.is_implicit_def());
        verdict.written = match (self.subrange, inst) {
            (Some(lanes), _) => lanes,
            (None, None) => part.lanes(target, SubReg::WHOLE),
            (None, Some(inst)) => {
                inst.defs().filter(|def| def.is(part.vreg)).map(|def| part.lanes(target, def.sub)).collect()
            }
        };
        if !(verdict.is_erasable && self.subrange.is_some()) {
            verdict.valid = verdict.written;
        }
        if let Some(updated) = updated {
            verdict.is_update = true;
            verdict.valid |= map.verdicts[side][updated].valid;
        }
    }

    /// Nothing if the value rules the join out.
    fn fate(
        &self,
        map: &mut ValueMap,
        side: Side,
        value: ValueId,
        seen: AtInstruction,
        verdict: &mut Verdict,
    ) -> Option<Fate> {
        let (def, other_range) = (self.ranges[side].defs[value], self.ranges[1 - side]);
        if let Some(other) = seen.defined {
            verdict.other = Some(other);
            let theirs = map.verdicts[1 - side][other];
            let clobbers_an_input = def < other_range.defs[other] && seen.incoming.is_some();
            return match theirs.fate {
                _ if clobbers_an_input => None,
                Fate::Undecided => Some(Fate::Stays),
                _ if !def.is_block() && verdict.valid.overlaps(theirs.valid) => None,
                _ => Some(Fate::Shared),
            };
        }
        let Some(other) = seen.incoming else { return Some(Fate::Stays) };
        verdict.other = Some(other);
        let writer = self.code.slots().inst_at(def);
        if map.verdicts[1 - side][other].is_erasable {
            self.complete_updates_of(map, 1 - side, other);
            self.see_through_implicit_def(side, writer, other_range.defs[other], &mut map.verdicts[1 - side][other]);
        }
        let theirs = map.verdicts[1 - side][other];
        // A clash at a merge would show in a predecessor.
        let Some(id) = writer else { return Some(Fate::Replaces) };
        if theirs.fate == Fate::Undecided {
            return Some(Fate::Replaces);
        }

        if self.code[id].is_implicit_def() {
            return Some(Fate::Erased);
        }
        if self.pair.absorbs(self.code.function(), id) {
            verdict.valid &= !verdict.written | theirs.valid;
            return Some(Fate::Erased);
        }
        if seen.killed && seen.end <= Some(def) {
            return Some(Fate::Stays);
        }
        if self.code[id].is_full_copy() && !self.pair.is_partial && self.are_copies_of_one_value(side, value, other) {
            verdict.is_duplicate = true;
            return Some(Fate::Erased);
        }
        if def.kind() == SlotKind::EarlyClobber && self.overlaps_own_source(side, id, verdict.written) {
            return None;
        }
        if self.subrange.is_some() || !verdict.written.overlaps(theirs.valid) {
            return Some(Fate::Replaces);
        }
        self.fate_of_overwrite(side, def, verdict.written, seen)
    }

    /// An early-clobber result may not take even the undefined lanes of what its instruction reads of the other side.
    fn overlaps_own_source(&self, side: Side, id: InstId, written: LaneMask) -> bool {
        let (machine, other) = (self.code.machine(), self.parts[1 - side]);
        let mut sources = self.code[id].uses().filter(|source| source.is(other.vreg) && source.tied.is_none());
        self.subrange.is_none()
            && machine.target.variant().early_clobber_avoids_undef
            && !machine.replays(Bug::JoinOverUndefSource)
            && sources.any(|source| other.lanes(&machine.target, source.sub).overlaps(written))
    }

    /// The values that have been decided so far must keep the lanes that `value` has now.
    fn complete_updates_of(&self, map: &mut ValueMap, side: Side, value: ValueId) {
        if self.subrange.is_some() {
            return;
        }
        let range = self.ranges[side];
        for segment in range.segments_of(value).filter(|segment| !segment.end.is_block()) {
            if let Some(next) = range.at(segment.end).defined
                && map.verdicts[side][next].fate != Fate::Undecided
            {
                self.complete(map, side, next);
            }
        }
    }

    /// The lanes of an `IMPLICIT_DEF` hold nothing, unless it has to stay to define the register on some path.
    fn see_through_implicit_def(&self, side: Side, writer: Option<InstId>, def: Slot, theirs: &mut Verdict) {
        let (function, slots) = (self.code.function(), self.code.slots());
        let block = slots.block_at(def);
        let reaches_further = |id| function.block_of(id) != block || self.ranges[side].is_live_at(slots.start(block));
        if !writer.is_some_and(reaches_further) && !function[block].successors().any(|to| function[to].is_landing_pad())
        {
            theirs.valid = theirs.valid.without(theirs.written);
            // The def that replaces an erased one keeps no lanes, so one that passes lanes on must stay.
            theirs.is_erasable &= theirs.valid.is_empty() || self.code.machine().replays(Bug::ImplicitDefForgetsLanes);
            return;
        }
        theirs.is_erasable = false;
        let implicit_def = &function[slots.inst_at(def).expect("an IMPLICIT_DEF defines it")];
        let named = function.target.lanes(implicit_def.reg(0).sub);
        // LLVM forgets here that a def of one part leaves the other lanes their values.
        theirs.valid =
            if self.code.machine().replays(Bug::ImplicitDefForgetsLanes) { named } else { named | theirs.valid };
    }

    /// The def writes lanes in which the other side holds something, which may or may not be needed.
    fn fate_of_overwrite(&self, side: Side, def: Slot, written: LaneMask, seen: AtInstruction) -> Option<Fate> {
        let (machine, slots, other) = (self.code.machine(), self.code.slots(), self.parts[1 - side]);
        let target = &machine.target;
        if seen.killed || written.covers(target.lanes(other.becomes)) {
            return None;
        }
        if !machine.tracks_lanes_of(self.pair.class) {
            let leaves_block = seen.end >= Some(slots.end(slots.block_at(def)));
            return if leaves_block { None } else { Some(Fate::MayReplace) };
        }
        let interval = &self.code[other.vreg];
        let is_needed = if interval.subranges.is_empty() {
            written.overlaps(target.lanes(other.becomes))
        } else {
            let overwritten = interval
                .subranges
                .iter()
                .filter(|subrange| written.overlaps(target.lanes_outward(other.becomes, subrange.lanes)));
            overwritten
                .map(|subrange| subrange.range.at(def))
                .any(|seen| seen.incoming.is_some() && seen.end > Some(def))
        };
        if is_needed { None } else { Some(Fate::Replaces) }
    }

    fn are_copies_of_one_value(&self, side: Side, value: ValueId, other: ValueId) -> bool {
        let other_def = self.ranges[1 - side].defs[other];
        let (ours, our_losses) = self.follow_copies(side, self.ranges[side].defs[value]);
        if ours == (self.parts[1 - side].vreg, Some(other_def)) {
            return true;
        }
        // The other side's copy is the one that stays, so it must bring every lane that ours does.
        let (theirs, their_losses) = self.follow_copies(1 - side, other_def);
        ours == theirs && (our_losses.covers(their_losses) || self.code.machine().replays(Bug::TwinCopyLosesLanes))
    }

    /// The register and the def at which a chain of whole copies starts. There is no def if it copies nothing.
    /// For main ranges, also the lanes that are undefined somewhere along the chain.
    fn follow_copies(&self, side: Side, mut def: Slot) -> ((VReg, Option<Slot>), LaneMask) {
        let (mut vreg, mut lost) = (self.parts[side].vreg, LaneMask::NONE);
        while def.kind() != SlotKind::Block {
            let copy = self.code.slots().inst_at(def).map(|id| &self.code[id]).filter(|inst| inst.is_full_copy());
            let Some(source) = copy.and_then(|copy| copy.reg(1).reg.virt()) else { break };
            self.followed.borrow_mut().push(source);
            let interval = &self.code[source];
            let incoming = |range: &LiveRange| range.at(def).incoming.map(|value| range.defs[value]);
            let mut found = incoming(&interval.main);
            if let Some(lanes) = self.subrange
                && !interval.subranges.is_empty()
            {
                let relevant = interval.subranges.iter().filter(|subrange| subrange.lanes.overlaps(lanes));
                let mut defs = relevant.filter_map(|subrange| incoming(&subrange.range));
                found = defs.next();
                if defs.next().is_some() {
                    break;
                }
            }
            if self.subrange.is_none() && !interval.subranges.is_empty() {
                lost |= self.code.function().all_lanes(source).without(interval.lanes_at(def.base()));
            }
            let Some(found) = found else { return ((source, None), lost) };
            (vreg, def) = (source, found);
        }
        ((vreg, Some(def)), lost)
    }
}
