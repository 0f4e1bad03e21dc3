//! The reasons why a step is undecided.

use lanescope_mir::InstId;

use crate::flow::{Flow, Stop};
use crate::model::{Piece, Role, RunId, Source, Terms, Version, Versions};
use crate::proof::{ChangedCode, Failure, Goal, StoreMismatch};
use crate::verdict::Doubt;

/// A name for an instruction of each function. Where the opcode and the block do not tell them apart, the text does.
fn contrast(versions: Versions, old: InstId, new: InstId) -> [String; 2] {
    let sides = [(versions.before, old), (versions.after, new)];
    let mentions = sides.map(|(version, id)| version.mention(id));
    let text = |(version, id): (&Version, InstId)| {
        let text = version.source.given.inst_text(version.source.whole(id)).to_string();
        format!(
            "'{}'",
            text.split(" :: ").next().unwrap_or_default().split(", debug-location").next().unwrap_or_default()
        )
    };
    if mentions[0] == mentions[1] { sides.map(text) } else { mentions }
}

pub fn unpaired_events(flows: [&Flow; 2], old: Stop, new: Stop) -> Doubt {
    let versions = Versions { before: flows[0].version, after: flows[1].version };
    let event = |flow: &Flow, stop| if let Stop::Event(head) = stop { flow.events(head).next() } else { None };
    let (before, after) = (event(flows[0], old), event(flows[1], new));
    let name = |version: &Version, stop, event: Option<InstId>| match (event, stop) {
        (Some(id), _) => version.mention(id),
        (None, Stop::EndlessLoop) => "an endless loop".to_owned(),
        (None, _) => "the end of a block".to_owned(),
    };
    let [had, has] = match before.zip(after) {
        Some((old, new)) => contrast(versions, old, new),
        None => [name(versions.before, old, before), name(versions.after, new, after)],
    };
    let reason = match after {
        Some(id) if had == has => format!("the step changed where {} may lead", versions.after.mention(id)),
        _ => format!("the step changed stores, calls or branches: where it had {had}, it now has {has}"),
    };
    Doubt { reason, before, after }
}

pub fn unpaired_stores(versions: Versions, mismatch: StoreMismatch) -> Doubt {
    let Versions { before: old, after: new } = versions;
    match mismatch {
        StoreMismatch::Reordered { first, second, moved } => {
            let reason = format!(
                "{} has moved above {}, which may store to the same bytes",
                new.mention(moved),
                old.mention(first)
            );
            Doubt { reason, before: Some(second), after: Some(moved) }
        }
        StoreMismatch::Unpaired(before, after) => {
            let reason = match (before, after) {
                (Some(lost), Some(extra)) => {
                    let [had, has] = contrast(versions, lost, extra);
                    format!("the step changed a store: where it had {had}, it now has {has}")
                }
                (Some(lost), None) => format!("the step deleted a store: {}", old.mention(lost)),
                (None, extra) => {
                    format!("the step added a store: {}", extra.map(|id| new.mention(id)).unwrap_or_default())
                }
            };
            Doubt { reason, before, after }
        }
    }
}

/// `failure` is one of the strict search. `event` has the runs of its event, if it is about one.
pub fn failed_goal(
    versions: Versions,
    terms: &Terms,
    changes: &ChangedCode,
    failure: &Failure,
    event: Option<(RunId, RunId)>,
) -> Doubt {
    let Versions { before, after } = versions;
    let Some(mut runs) = event else {
        let Goal::Safe { load, .. } = failure.goal else { unreachable!("a step's goals are events and loads") };
        let id = terms.runs[load].inst;
        let reason = format!(
            "{} may trap: before the step, nothing was sure to load as much, as strictly aligned, from that address by then",
            after.mention(id)
        );
        return Doubt::at(id, reason);
    };
    let mut fallback = differing_runs(versions, terms, runs);
    for &(link, goal) in &failure.chain {
        let (old, new) = (terms.runs[runs.0].inst, terms.runs[runs.1].inst);
        let about_runs = |reason| Doubt { reason, before: Some(old), after: Some(new) };
        match link.read().map(|read| &terms.runs[runs.0].reads[usize::from(read)]) {
            Some(read) if read.role == Role::Memory => {
                let load = after.mention(new);
                return about_runs(format!(
                    "{load} has crossed a store or a call, which may or may not change what it loads"
                ));
            }
            Some(read) if matches!(read.role, Role::PassedOn(_)) => {
                let name = before.function.reg_text(read.operand.reg);
                return about_runs(format!("the step changed what {name} holds at {}", after.mention(new)));
            }
            Some(_) => {
                fallback =
                    about_runs(format!("the checker cannot show that {} reads what it did before", after.mention(new)))
            }
            None => {}
        }
        let result = |run| Piece::new(Source::Later, 1, Some(terms.runs[run].inst));
        let (old, new) = match goal {
            Goal::Bits { before, after, .. } => (before, after),
            Goal::Runs { before, after, .. } => {
                runs = (before, after);
                fallback = differing_runs(versions, terms, runs);
                (result(before), result(after))
            }
            Goal::Event { .. } | Goal::Safe { .. } => continue,
        };
        let reason = match (old.by(), new.by()) {
            (_, Some(by)) if changes.is_new(new) => {
                format!("the step made {}, and the checker does not know what it computes", after.mention(by))
            }
            (Some(by), _) if changes.is_gone(old) => {
                format!("the step did away with {}, and the checker does not know what it computed", before.mention(by))
            }
            (_, Some(by)) if changes.is_undef_input_of_divergent_phi(new) => {
                format!(
                    "{} has an undef input, which is right only if no one thread takes that path",
                    after.mention(by)
                )
            }
            _ => continue,
        };
        return Doubt { reason, before: old.by(), after: new.by() };
    }
    fallback
}

fn differing_runs(versions: Versions, terms: &Terms, (old, new): (RunId, RunId)) -> Doubt {
    let (old, new) = (terms.runs[old].inst, terms.runs[new].inst);
    let reason = match contrast(versions, old, new) {
        [had, has] if had == has => {
            format!("the checker cannot show that {} reads what it did before", versions.after.mention(new))
        }
        [had, has] => format!("the checker cannot show that {has} does what {had} did"),
    };
    Doubt { reason, before: Some(old), after: Some(new) }
}
