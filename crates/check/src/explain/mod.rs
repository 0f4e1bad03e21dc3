//! Turns a failed goal into a finding, or into the reason for a doubt.
//!
//! The goals say on which path something goes wrong, and in which bit of which operand. That path is run again from the
//! entry, in both functions and keeping the trail of each value, so that all can be told in terms of instructions.

mod lanes;
mod origin;
mod replay;

use lanescope_mir::{Function, InstId};

use crate::Doubt;
use crate::model::{Piece, Role, Source, Terms};
use crate::product::Versions;
use crate::proof::{Failure, Goal, Link, Novelty};
pub use replay::finding;

/// Such as "the LDRXui in bb.2".
pub fn mention(function: &Function, id: InstId) -> String {
    format!("the {} in bb.{}", function.opcode_name(id), function[function.block_of(id)].number)
}

/// `failure` is one of the strict attempt, which the benefit of the doubt has since excused.
pub fn doubt(versions: Versions, terms: &Terms, novelty: &Novelty, failure: &Failure) -> Doubt {
    let (before, after) = (versions.before.function, versions.after.function);
    let (mut last, mut fallback) =
        (None, Doubt::new("the step changed an instruction's implicit operands, or the order of its stores"));
    for &(link, goal) in &failure.chain {
        if let (Link::Read { before: read, .. }, Some((old, new))) = (link, last) {
            let (old, new): (&crate::model::Run, &crate::model::Run) = (&terms.runs[old], &terms.runs[new]);
            if old.reads[usize::from(read)].role == Role::Memory {
                let reason = format!(
                    "{} has crossed a store or a call, which may or may not change what it loads",
                    mention(after, new.inst)
                );
                return Doubt { reason, before: Some(old.inst), after: Some(new.inst) };
            }
        }
        let result = |run| Piece::new(Source::Later, 1, Some(terms.runs[run].inst));
        let (old, new) = match goal {
            Goal::Bits { before, after, .. } => (before, after),
            Goal::Runs { before, after, .. } => {
                last = Some((before, after));
                (result(before), result(after))
            }
            Goal::Event { .. } => continue,
        };
        let reason = match (old.by, new.by) {
            (_, Some(by)) if novelty.is_new(new) => {
                format!("the step made {}, and the checker does not know what it computes", mention(after, by))
            }
            (Some(by), _) if novelty.is_gone(old) => format!(
                "the step did away with {}, and the checker does not know what it computed",
                mention(before, by)
            ),
            (_, Some(by)) if novelty.is_off_every_thread(new) => {
                format!(
                    "{} has an undef input, which is right only if no one thread takes that path",
                    mention(after, by)
                )
            }
            (_, Some(by)) => {
                let reason =
                    format!("the checker cannot follow how the step rearranged the code around {}", mention(after, by));
                fallback = Doubt { reason, before: old.by, after: new.by };
                continue;
            }
            _ => continue,
        };
        return Doubt { reason, before: old.by, after: new.by };
    }
    fallback
}
