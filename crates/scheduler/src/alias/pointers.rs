//! Whether two pointers of the IR may reach the same bytes. Matches `BasicAAResult`, the only analysis that `llc` has
//! when it starts from MIR, but for some of its reasoning about the ranges of indices.

use lanescope_mir::ir_values::{Value, ValueId, Values};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Questions that nest deeper are answered with "may".
const MAX_DEPTH: usize = 64;

pub struct Pointers<'a> {
    pub values: Values<'a>,
    pub(super) escaping: FxHashMap<ValueId, bool>,
    answers: FxHashMap<Question, Answer>,
    /// The questions that have been answered since the outermost one was asked, or are still open.
    asked: Vec<Question>,
    depth: usize,
    /// Behind a PHI, the two pointers may come from different rounds of a loop.
    crosses_iterations: bool,
}

type Question = (Location, Location, bool);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub pointer: ValueId,
    pub extent: Extent,
}

/// The bytes that are accessed from a pointer on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Extent {
    Exactly(u64),
    /// A scalable vector.
    AtLeast(u64),
    /// Also before the pointer.
    Anywhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    No,
    May,
    /// The pointers are equal.
    Must,
}

impl Location {
    pub fn anywhere_from(pointer: ValueId) -> Self {
        Self { pointer, extent: Extent::Anywhere }
    }
}

impl<'a> Pointers<'a> {
    pub fn new(values: Values<'a>) -> Self {
        let (escaping, answers) = Default::default();
        Self { values, escaping, answers, asked: Vec::new(), depth: 0, crosses_iterations: false }
    }

    pub fn may_alias(&mut self, a: Location, b: Location) -> bool {
        self.asked.clear();
        self.alias(a, b) != Answer::No
    }

    /// Whether the two are the same value at run time too.
    pub(super) fn are_equal(&self, a: ValueId, b: ValueId) -> bool {
        a == b && !(self.crosses_iterations && self.values[a].block.is_some())
    }

    pub(super) fn alias(&mut self, a: Location, b: Location) -> Answer {
        if self.are_equal(a.pointer, b.pointer) {
            return Answer::Must;
        }
        let (first, second) = (self.underlying_object(a.pointer), self.underlying_object(b.pointer));
        if self.cannot_reach(a, first, second) || self.cannot_reach(b, second, first) {
            return Answer::No;
        }
        let merges = |object| matches!(self.values[object].value, Value::Phi { .. } | Value::Select { .. });
        if self.depth >= MAX_DEPTH {
            Answer::May
        } else if merges(first) || merges(second) {
            self.alias_by_induction(a, b)
        } else {
            self.alias_by_definitions(a, b)
        }
    }

    /// Whether an access through `location`, which points into `own`, cannot be one to `other`.
    fn cannot_reach(&mut self, location: Location, own: ValueId, other: ValueId) -> bool {
        let least = match location.extent {
            Extent::Exactly(bytes) | Extent::AtLeast(bytes) => bytes,
            Extent::Anywhere => 0,
        };
        let least = match self.values[location.pointer].value {
            Value::Argument { dereferenceable_bytes, .. } => least.max(dereferenceable_bytes),
            _ => least,
        };
        if let Value::Alloca { size: Some(size) } | Value::Global { size: Some(size) } = self.values[other].value
            && size < least
        {
            return true;
        }
        match self.values[own].value {
            Value::Null | Value::Undefined => true,
            _ if own == other => false,
            _ if self.is_identified(own) && self.is_identified(other) => true,
            Value::Argument { .. } => self.is_local(other),
            Value::Fetched | Value::IntToPtr(_) => self.is_local(other) && !self.escapes(other),
            _ => false,
        }
    }

    /// Around a loop a question comes back, and is then assumed to have the answer "no".
    fn alias_by_induction(&mut self, a: Location, b: Location) -> Answer {
        let question = (a.min(b), a.max(b), self.crosses_iterations);
        if let Some(&known) = self.answers.get(&question) {
            return known;
        }
        self.answers.insert(question, Answer::No);
        self.asked.push(question);
        let since = self.asked.len();
        let mut answer = self.alias_by_definitions(a, b);
        if answer != Answer::No {
            // Whatever was found meanwhile may rest on the wrong assumption, unless it is the safe answer.
            for later in self.asked.drain(since..) {
                if self.answers[&later] != Answer::May {
                    self.answers.remove(&later);
                }
            }
            answer = Answer::May;
        }
        self.answers.insert(question, answer);
        answer
    }

    fn alias_by_definitions(&mut self, a: Location, b: Location) -> Answer {
        type Rule<'a> = fn(&mut Pointers<'a>, Location, Location) -> Option<Answer>;
        let rules: [Rule<'a>; 3] = [Self::alias_by_offsets, Self::alias_through_phi, Self::alias_through_select];
        self.depth += 1;
        let mut answers = rules.into_iter().filter_map(|rule| rule(self, a, b).or_else(|| rule(self, b, a)));
        let answer = answers.find(|&answer| answer != Answer::May);
        self.depth -= 1;
        answer.unwrap_or(Answer::May)
    }

    fn alias_through_phi(&mut self, phi: Location, other: Location) -> Option<Answer> {
        let Value::Phi { inputs } = &self.values[phi.pointer].value else { return None };
        if let Value::Phi { inputs: others } = &self.values[other.pointer].value
            && self.values[phi.pointer].block == self.values[other.pointer].block
            && !self.crosses_iterations
        {
            let partner = |block| others.iter().find(|input| input.1 == block).map(|input| input.0);
            let pairs = inputs.iter().map(|&(input, block)| Some((input, partner(block)?)));
            return Some(self.alias_of_all(&pairs.collect::<Option<Vec<_>>>()?, phi.extent, other.extent));
        }

        // An input that is derived from the PHI itself moves the pointer by an unknown amount.
        let (mut pairs, mut extent) = (SmallVec::<[_; 4]>::new(), phi.extent);
        for &(input, _) in inputs.iter().filter(|input| input.0 != phi.pointer) {
            if self.underlying_object(input) == phi.pointer {
                extent = Extent::Anywhere;
            } else if !pairs.contains(&(input, other.pointer)) {
                pairs.push((input, other.pointer));
            }
        }
        // LLVM gives up here to bound its work.
        if pairs.len() > 1 && pairs.iter().any(|pair| matches!(self.values[pair.0].value, Value::Phi { .. })) {
            return Some(Answer::May);
        }
        let crossed = std::mem::replace(&mut self.crosses_iterations, true);
        let answer = self.alias_of_all(&pairs, extent, other.extent);
        self.crosses_iterations = crossed;
        Some(answer)
    }

    fn alias_through_select(&mut self, select: Location, other: Location) -> Option<Answer> {
        let Value::Select { condition, choices } = self.values[select.pointer].value else { return None };
        let partners = match self.values[other.pointer].value {
            Value::Select { condition: own, choices } if self.are_equal(condition, own) => choices,
            _ => [other.pointer; 2],
        };
        Some(self.alias_of_all(&[(choices[0], partners[0]), (choices[1], partners[1])], select.extent, other.extent))
    }

    fn alias_of_all(&mut self, pairs: &[(ValueId, ValueId)], first: Extent, second: Extent) -> Answer {
        let is_disjoint = |&(a, b): &(ValueId, ValueId)| {
            self.alias(Location { pointer: a, extent: first }, Location { pointer: b, extent: second }) == Answer::No
        };
        if !pairs.is_empty() && pairs.iter().all(is_disjoint) { Answer::No } else { Answer::May }
    }
}
