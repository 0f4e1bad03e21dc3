//! Restates a piece that speaks of the end of a stretch in terms of its start.
//!
//! A rematerialized value is computed later in one function than in the other. To find its twin, its term is carried
//! back, and its inputs with it.

use lanescope_mir::InstId;
use rustc_hash::FxHashMap;

use crate::model::{Piece, Run, RunId, Severity, Signature, Source, State, Terms, Value};

/// A larger term has not been moved, but is simply another value.
const MAX_RUNS: usize = 48;
/// Without a limit, a term that is carried around a loop would grow for ever.
const MAX_GROWTH: u8 = 2;

/// Equal terms get one id, so that a goal is recognised when it comes up again.
#[derive(Default)]
pub struct Rebaser {
    known: FxHashMap<(InstId, Signature, Vec<Value>), RunId>,
    /// Whether to carry back a term that can no longer match, so that a finding can name the input that differs.
    pub keeps_mismatches: bool,
}

impl Rebaser {
    /// How many terms it has made.
    pub fn count(&self) -> usize {
        self.known.len()
    }

    pub fn rebase(&mut self, piece: Piece, state: &State, terms: &mut Terms) -> Value {
        let mut budget = MAX_RUNS;
        let later = Piece { source: Source::Later, offset: 0, ..piece };
        self.piece(piece, state, terms, &mut budget).unwrap_or_else(|| later.into())
    }

    fn piece(&mut self, piece: Piece, state: &State, terms: &mut Terms, budget: &mut usize) -> Option<Value> {
        let later = Piece { source: Source::Later, offset: 0, ..piece };
        let (id, role) = match piece.source {
            Source::Result(id, role) => (id, role),
            Source::Memory(_) => return Some(later.into()),
            _ => return Some(state.look_up(piece)),
        };
        *budget = budget.checked_sub(1)?;
        if terms.runs[id].event.is_some() {
            return Some(later.into());
        }
        if terms.runs[id].reads.is_empty() {
            return Some(piece.into());
        }
        let mut run: Run = terms.runs[id].clone();
        let mut grows = false;
        for read in &mut run.reads {
            let mut value = Value::default();
            for &old in &read.value.0 {
                let new = self.piece(old, state, terms, budget)?;
                for part in &new.0 {
                    let Source::Result(inner, _) = part.source else { continue };
                    grows |= old.source.depends_on_entry() && terms.runs[inner].event.is_none();
                    run.growth = run.growth.max(terms.runs[inner].growth);
                }
                value.extend(&new);
            }
            // What is computed from something that does not exist yet does not exist yet either.
            let cannot_match =
                read.severity != Severity::None && value.0.iter().any(|part| part.source == Source::Later);
            if cannot_match && !self.keeps_mismatches {
                return None;
            }
            read.value = value;
        }
        run.growth += u8::from(grows);
        if run.growth > MAX_GROWTH {
            return None;
        }
        let key = (run.inst, run.signature, run.reads.iter().map(|read| read.value.clone()).collect());
        let id = *self.known.entry(key).or_insert_with(|| terms.runs.push(run));
        Some(Piece { source: Source::Result(id, role), ..piece }.into())
    }
}
