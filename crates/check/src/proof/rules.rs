//! Reduces a goal to subgoals.

use lanescope_mir::InstId;
use lanescope_target::OpcodeFlags;

use super::changed_code::ChangedCode;
use super::forms::{Forms, ReadPairs};
use super::loads::Witnesses;
use super::rebase::Rebaser;
use super::shortcuts::{Shortcuts, Watched};
use super::stretches::Stretches;
use crate::model::{Location, Piece, Role, RunId, Severity, Side, Source, Terms, Value, Versions, overlay};
use crate::product::{CutPoint, Product, StretchId};

/// How many like stores on either side are tried in place of the one that a store was paired with.
const REORDERING_REACH: usize = 32;
/// A proof carries few terms back. A search that fails can carry each through every block, at 300 bytes a time.
const MAX_REBASED_TERMS: usize = 100_000;
const MAX_REBASED_TERMS_FOR_EACH_INSTRUCTION: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    /// These paired events read the same. Where stores may have been reordered, the one in the function `of` reads the
    /// same as some store near it in the other.
    Event {
        stretch: StretchId,
        event: usize,
        of: Side,
    },
    /// These runs give the same results or, with `first_only`, at least the same first operand.
    Runs {
        at: CutPoint,
        before: RunId,
        after: RunId,
        first_only: bool,
    },
    Bits {
        at: CutPoint,
        before: Piece,
        after: Piece,
    },
    /// This load of the later function cannot trap unless the earlier does too: that one accesses the same address in
    /// this stretch, or on every way to it. `rank` counts the loads like it that come before it in the stretch.
    Safe {
        stretch: StretchId,
        load: RunId,
        rank: u32,
    },
}

/// How a subgoal arose. `bit` is where its pieces start within the read, or within the pieces of the goal.
#[derive(Clone, Copy, Debug)]
pub enum Link {
    Read { before: u16, after: u16, bit: u32 },
    Through { stretch: StretchId, bit: u32 },
}

type Subgoals = Vec<(Link, Goal)>;

pub struct Rules<'a> {
    versions: Versions<'a>,
    product: &'a Product,
    stretches: &'a Stretches,
    terms: Terms,
    witnesses: Witnesses,
    forms: Forms<'a>,
    rebaser: Rebaser,
    shortcuts: Shortcuts,
    /// Present once the step gets the benefit of the doubt.
    changes: Option<&'a ChangedCode>,
}

impl Goal {
    /// Moves the goal to another cut point, and says where it was.
    pub fn relocate(&mut self, to: CutPoint) -> CutPoint {
        match self {
            Self::Event { .. } | Self::Safe { .. } => to,
            Self::Runs { at, .. } | Self::Bits { at, .. } => std::mem::replace(at, to),
        }
    }
}

impl Link {
    pub fn read(self) -> Option<u16> {
        if let Self::Read { before, .. } = self { Some(before) } else { None }
    }
}

impl<'a> Rules<'a> {
    pub fn new(versions: Versions<'a>, product: &'a Product, stretches: &'a Stretches, terms: Terms) -> Self {
        Self {
            versions,
            product,
            stretches,
            witnesses: Witnesses::new(versions, stretches, &terms),
            terms,
            forms: Forms::new(versions),
            rebaser: Rebaser::default(),
            shortcuts: Shortcuts::new(product, &stretches.outcomes, versions.after.function.target.register_count()),
            changes: None,
        }
    }

    pub fn allow_for(&mut self, changes: &'a ChangedCode) {
        self.changes = Some(changes);
        self.forms.allows_possible_swaps = true;
        self.rebaser.keeps_mismatches = true;
    }

    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    /// Of the function after the step, or a few more.
    pub fn instructions(&self) -> usize {
        self.versions.after.function.inst_capacity()
    }

    pub fn has_too_many_terms(&self) -> bool {
        self.rebaser.count() > MAX_REBASED_TERMS + MAX_REBASED_TERMS_FOR_EACH_INSTRUCTION * self.instructions()
    }

    /// The subgoals of one way to show `goal`, or nothing if there are not so many ways.
    pub fn reduce(&mut self, goal: Goal, alternative: usize) -> Option<Subgoals> {
        match goal {
            Goal::Event { stretch, event, of } => {
                let (at, (before, after)) =
                    (self.product.stretches[stretch].from, self.stretches.outcomes[stretch].events[event]);
                if alternative == 0 || self.changes.is_none() || !self.may_be_reordered(before) {
                    return self.runs(at, before, after, false, alternative);
                }
                let signature = self.terms.runs[before].signature;
                let events = &self.stretches.outcomes[stretch].events;
                let is_like = |&&(_, other): &&(RunId, RunId)| self.terms.runs[other].signature == signature;
                let later = events[event + 1..].iter().filter(is_like).take(REORDERING_REACH);
                let &other = later
                    .chain(events[..event].iter().rev().filter(is_like).take(REORDERING_REACH))
                    .nth(alternative - 1)?;
                let (before, after) = if of == Side::Before { (before, other.1) } else { (other.0, after) };
                self.runs(at, before, after, false, 0)
            }
            Goal::Runs { at, before, after, first_only } => self.runs(at, before, after, first_only, alternative),
            Goal::Bits { at, before, after } if alternative == 0 => self.bits(at, before, after),
            Goal::Bits { .. } => None,
            Goal::Safe { stretch, load, rank } => self.safe(stretch, load, rank, alternative),
        }
    }

    /// One for each pair of events, and each of these sides.
    pub fn event_goals(&self, sides: &[Side]) -> Vec<Goal> {
        let mut goals = Vec::new();
        for (stretch, outcome) in &self.stretches.outcomes {
            for event in 0..outcome.events.len() {
                goals.extend(sides.iter().map(|&of| Goal::Event { stretch, event, of }));
            }
        }
        goals
    }

    /// The instruction of the later function that one of [`Self::event_goals`] is about.
    pub fn later_event(&self, goal: Goal) -> InstId {
        let Goal::Event { stretch, event, .. } = goal else { unreachable!("the goal is about an event") };
        self.terms.runs[self.stretches.outcomes[stretch].events[event].1].inst
    }

    /// One for each load of the later function that might trap.
    pub fn safety_goals(&self) -> Vec<Goal> {
        let loads = self.witnesses.doubtful_loads(self.versions, self.stretches, &self.terms);
        loads.into_iter().map(|(stretch, load, rank)| Goal::Safe { stretch, load, rank }).collect()
    }

    fn safe(&mut self, stretch: StretchId, load: RunId, rank: u32, alternative: usize) -> Option<Subgoals> {
        let (at, mut subgoals) = (self.product.stretches[stretch].from, Vec::new());
        let candidates = self.witnesses.candidates(self.versions, &self.terms, stretch, load, rank);
        if let Some(&witness) = candidates.get(alternative) {
            let inputs = |run: RunId| self.terms.runs[run].reads.iter().filter(|read| read.severity == Severity::Fault);
            for (index, (old, new)) in (0..).zip(inputs(witness).zip(inputs(load))) {
                self.compare(
                    at,
                    &old.value,
                    &new.value,
                    |bit| Link::Read { before: index, after: index, bit },
                    &mut subgoals,
                );
            }
            return Some(subgoals);
        }
        if alternative > candidates.len() || at == Product::ENTRY {
            return None;
        }
        let mut address = self.terms.runs[load].clone();
        address.reads.retain(|read| read.severity == Severity::Fault);
        let address = Piece::new(Source::Result(self.terms.runs.push(address), Role::Memory), 1, None);
        for &stretch in &self.product.arrivals[at] {
            let earlier = self.rebaser.rebase(address, &self.stretches.outcomes[stretch].after, &mut self.terms);
            let Source::Result(mut restated, _) = earlier.0[0].source else { return None };
            // Without inputs it is the same everywhere, and must be known again when a loop leads back to it.
            if self.terms.runs[restated].reads.is_empty() {
                restated = load;
            }
            subgoals.push((Link::Through { stretch, bit: 0 }, Goal::Safe { stretch, load: restated, rank: u32::MAX }));
        }
        Some(subgoals)
    }

    /// A scheduler may swap two stores that differ only in their registers, and then they are paired crosswise.
    fn may_be_reordered(&self, event: RunId) -> bool {
        let store = &self.versions.before.function[self.terms.runs[event].inst];
        let is_fixed = store.has(OpcodeFlags::CALL | OpcodeFlags::TERMINATOR) || store.has_side_effects();
        !is_fixed && self.changes.is_some_and(|changes| changes.may_reorder)
    }

    fn runs(
        &mut self,
        at: CutPoint,
        before: RunId,
        after: RunId,
        first_only: bool,
        alternative: usize,
    ) -> Option<Subgoals> {
        let (old, new) = (&self.terms.runs[before], &self.terms.runs[after]);
        if self.changes.is_some_and(|changes| changes.reads_rewritten_code(old, new)) {
            return Some(Vec::new());
        }
        let pairs: ReadPairs = match self.forms.pair_reads(old, new, first_only, alternative) {
            // The same instruction with other implicit operands is beyond the checker.
            None if alternative == 0
                && self.changes.is_some()
                && (old.signature == new.signature || old.event.is_some()) =>
            {
                ReadPairs::new()
            }
            pairs => pairs?,
        };
        let memory_counts = self.changes.is_some_and(|changes| changes.loads_stayed(old.inst, new.inst));
        let sees_same_memory = self.stretches.see_same_memory(self.versions.before, &self.terms, before, after);
        let mut subgoals = Vec::new();
        for (before, after) in pairs {
            let (old, new) = (&old.reads[usize::from(before)], &new.reads[usize::from(after)]);
            if old.role == Role::Memory && sees_same_memory {
                continue;
            }
            if old.severity == Severity::Fault || self.changes.is_none() || old.role == Role::Memory && memory_counts {
                self.compare(at, &old.value, &new.value, |bit| Link::Read { before, after, bit }, &mut subgoals);
            }
        }
        Some(subgoals)
    }

    fn bits(&mut self, at: CutPoint, before: Piece, after: Piece) -> Option<Subgoals> {
        if at == Product::ENTRY || !(before.source.depends_on_entry() || after.source.depends_on_entry()) {
            let holds = match before.source {
                Source::Entry(Location::Cell(_) | Location::Memory) => {
                    (before.source, before.offset) == (after.source, after.offset)
                }
                // Nothing is in a virtual register or a slot at the entry, and nothing is known to be cleared.
                source => source.depends_on_entry(),
            };
            return holds.then(Vec::new);
        }
        let (mut subgoals, watched) = (Vec::new(), Watched::of(before, after, &self.terms));
        for &stretch in &self.product.arrivals[at] {
            if let Some(watched) = watched.as_ref().filter(|watched| !self.shortcuts.may_write(stretch, watched)) {
                let at = self.shortcuts.earliest(self.product.stretches[stretch].from, watched);
                subgoals.push((Link::Through { stretch, bit: 0 }, Goal::Bits { at, before, after }));
                continue;
            }
            let outcome = &self.stretches.outcomes[stretch];
            let before = self.rebaser.rebase(before, &outcome.before, &mut self.terms);
            let after = self.rebaser.rebase(after, &outcome.after, &mut self.terms);
            self.compare(
                self.product.stretches[stretch].from,
                &before,
                &after,
                |bit| Link::Through { stretch, bit },
                &mut subgoals,
            );
        }
        Some(subgoals)
    }

    fn compare(
        &self,
        at: CutPoint,
        before: &Value,
        after: &Value,
        link: impl Fn(u32) -> Link,
        subgoals: &mut Subgoals,
    ) {
        for (bit, before, after) in overlay(before, after) {
            let goal =
                self.goal(at, before, after).filter(|&goal| subgoals.last().is_none_or(|&(_, last)| last != goal));
            subgoals.extend(goal.map(|goal| (link(bit), goal)));
        }
    }

    /// Nothing if the pieces are equal as they stand.
    fn goal(&self, at: CutPoint, before: Piece, after: Piece) -> Option<Goal> {
        if self.changes.is_some_and(|changes| changes.may_explain(before, after)) {
            return None;
        }
        let is_aligned = before.offset == after.offset;
        match (before.source, after.source) {
            (Source::Undefined(_), _) => return None,
            (Source::Fixed(_) | Source::VectorLength(_), same) if same == before.source && is_aligned => return None,
            (Source::Memory(old), Source::Memory(new)) if old == new && self.stretches.agree_after(old) => return None,
            (Source::Result(old, role), Source::Result(new, same)) if is_aligned && role.continues_as(same) => {
                let (a, b) = (&self.terms.runs[old], &self.terms.runs[new]);
                let runs = Goal::Runs { at, before: old, after: new, first_only: role == Role::Operand(0) };
                match (a.event, b.event) {
                    (None, None) => return Some(runs),
                    (a, b) if a == b => return None,
                    (Some(_), Some(_)) if a.signature == b.signature && self.are_swappable(a.inst, old) => {
                        return Some(runs);
                    }
                    _ => {}
                }
            }
            _ if before.number().is_some() && before.number() == after.number() => return None,
            _ => {}
        }
        // Only an undefined value can save the goal now. Whatever else is there, that is one question and not many.
        let cannot_match =
            matches!(after.source, Source::Undefined(_) | Source::Later) && before.source.depends_on_entry();
        let needs_maker =
            self.changes.is_some() || after.by().is_some_and(|by| self.versions.after.function[by].is_phi());
        let after = if cannot_match && !needs_maker { Piece::new(Source::Later, after.width, None) } else { after };
        let at = Watched::of(before, after, &self.terms).map_or(at, |watched| self.shortcuts.earliest(at, &watched));
        Some(Goal::Bits { at, before, after })
    }

    /// Two loads that are events give different results from the same operands, but a store's write-back does not.
    fn are_swappable(&self, inst: InstId, event: RunId) -> bool {
        !self.versions.before.function[inst].may_load() && self.may_be_reordered(event)
    }
}
