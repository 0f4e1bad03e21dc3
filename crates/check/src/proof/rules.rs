//! Reduces a goal to subgoals.

use cranelift_entity::PrimaryMap;
use lanescope_mir::InstId;
use lanescope_target::OpcodeFlags;

use super::forms::{Forms, ReadPairs};
use super::rebase::Rebaser;
use super::shortcuts::{Shortcuts, Watched};
use super::{Novelty, Outcome};
use crate::model::{Location, Piece, Role, RunId, Side, Source, Terms, Value, Weight, overlay};
use crate::product::{Junction, Product, StretchId, Versions};

/// How many like stores on either side are tried in place of the one that a store was paired with.
const REORDERING_REACH: usize = 32;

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
        at: Junction,
        before: RunId,
        after: RunId,
        first_only: bool,
    },
    Bits {
        at: Junction,
        before: Piece,
        after: Piece,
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
    outcomes: &'a PrimaryMap<StretchId, Outcome>,
    terms: Terms,
    forms: Forms<'a>,
    rebaser: Rebaser,
    shortcuts: Shortcuts,
    /// Present once the step gets the benefit of the doubt.
    novelty: Option<&'a Novelty>,
}

impl Goal {
    /// Moves the goal to another junction, and says where it was.
    pub fn relocate(&mut self, to: Junction) -> Junction {
        match self {
            Self::Event { .. } => to,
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
    pub(super) fn new(
        versions: Versions<'a>,
        product: &'a Product,
        outcomes: &'a PrimaryMap<StretchId, Outcome>,
        terms: Terms,
    ) -> Self {
        Self {
            versions,
            product,
            outcomes,
            terms,
            forms: Forms::new(versions),
            rebaser: Rebaser::default(),
            shortcuts: Shortcuts::new(product, outcomes, versions.after.function.target.register_count()),
            novelty: None,
        }
    }

    pub fn allow_for(&mut self, novelty: &'a Novelty) {
        self.novelty = Some(novelty);
        self.forms.allows_possible_swaps = true;
        self.rebaser.keeps_hopeless_terms = true;
    }

    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    /// The subgoals of one way to show `goal`, or nothing if there are not so many ways.
    pub fn reduce(&mut self, goal: Goal, alternative: usize) -> Option<Subgoals> {
        match goal {
            Goal::Event { stretch, event, of } => {
                let (at, (before, after)) =
                    (self.product.stretches[stretch].from, self.outcomes[stretch].events[event]);
                if alternative == 0 || self.novelty.is_none() || !self.may_be_reordered(before) {
                    return self.runs(at, before, after, false, alternative);
                }
                let signature = self.terms.runs[before].signature;
                let events = &self.outcomes[stretch].events;
                let is_like = |&&(_, other): &&(RunId, RunId)| self.terms.runs[other].signature == signature;
                let later = events[event + 1..].iter().filter(is_like).take(REORDERING_REACH);
                let &other = later
                    .chain(events[..event].iter().rev().filter(is_like).take(REORDERING_REACH))
                    .nth(alternative - 1)?;
                let (before, after) = if of == Side::Before { (before, other.1) } else { (other.0, after) };
                self.runs(at, before, after, false, 0)
            }
            Goal::Runs { at, before, after, first_only } => self.runs(at, before, after, first_only, alternative),
            Goal::Bits { at, before, after } => self.bits(at, before, after).filter(|_| alternative == 0),
        }
    }

    /// A scheduler may swap two stores that differ only in their registers, and then they are paired crosswise.
    fn may_be_reordered(&self, event: RunId) -> bool {
        let store = &self.versions.before.function[self.terms.runs[event].inst];
        let is_fixed = store.has(OpcodeFlags::CALL | OpcodeFlags::TERMINATOR) || store.has_side_effects();
        !is_fixed && self.novelty.is_some_and(|novelty| !novelty.is_allocation)
    }

    fn runs(
        &mut self,
        at: Junction,
        before: RunId,
        after: RunId,
        first_only: bool,
        alternative: usize,
    ) -> Option<Subgoals> {
        let (old, new) = (&self.terms.runs[before], &self.terms.runs[after]);
        if self.novelty.is_some_and(|novelty| novelty.reads_rewritten_code(old, new)) {
            return Some(Vec::new());
        }
        let pairs: ReadPairs = match self.forms.pair_reads(old, new, first_only, alternative) {
            // The same instruction with other implicit operands is beyond the checker.
            None if alternative == 0
                && self.novelty.is_some()
                && (old.signature == new.signature || old.event.is_some()) =>
            {
                ReadPairs::new()
            }
            pairs => pairs?,
        };
        let memory_counts = self.novelty.is_some_and(|novelty| novelty.loads_stayed(old.inst, new.inst));
        let mut subgoals = Vec::new();
        for (before, after) in pairs {
            let (old, new) = (&old.reads[usize::from(before)], &new.reads[usize::from(after)]);
            if old.weight == Weight::Fault || self.novelty.is_none() || old.role == Role::Memory && memory_counts {
                self.compare(at, &old.value, &new.value, |bit| Link::Read { before, after, bit }, &mut subgoals);
            }
        }
        Some(subgoals)
    }

    fn bits(&mut self, at: Junction, before: Piece, after: Piece) -> Option<Subgoals> {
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
            let Outcome { before: old, after: new, .. } = &self.outcomes[stretch];
            let before = self.rebaser.rebase(before, old, &mut self.terms);
            let after = self.rebaser.rebase(after, new, &mut self.terms);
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
        at: Junction,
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
    fn goal(&self, at: Junction, before: Piece, after: Piece) -> Option<Goal> {
        if self.novelty.is_some_and(|novelty| novelty.excuses(before, after)) {
            return None;
        }
        let is_aligned = before.offset == after.offset;
        match (before.source, after.source) {
            (Source::Undefined(_), _) => return None,
            (Source::Fixed(_) | Source::VectorLength(_), same) if same == before.source && is_aligned => return None,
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
        let is_hopeless =
            matches!(after.source, Source::Undefined(_) | Source::Later) && before.source.depends_on_entry();
        let needs_maker =
            self.novelty.is_some() || after.by.is_some_and(|by| self.versions.after.function[by].is_phi());
        let after = if is_hopeless && !needs_maker { Piece::new(Source::Later, after.width, None) } else { after };
        let at = Watched::of(before, after, &self.terms).map_or(at, |watched| self.shortcuts.earliest(at, &watched));
        Some(Goal::Bits { at, before, after })
    }

    /// Two loads that are events give different results from the same operands, but a store's write-back does not.
    fn are_swappable(&self, inst: InstId, event: RunId) -> bool {
        !self.versions.before.function[inst].may_load() && self.may_be_reordered(event)
    }
}
