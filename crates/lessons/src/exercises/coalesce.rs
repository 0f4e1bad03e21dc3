//! Does the coalescer join the two ends of a copy?

use lanescope_mir::{InstId, RegOperand};
use lanescope_pass::Decision;
use lanescope_passes::coalescer::{Coalescing, JoinObstacle};

use super::{MarkedChoice, PosedExercise, accounts};
use crate::naming;
use crate::{Choice, Mistake, Phrase, Viewpoint};
use lanescope_view::Session;
use lanescope_view::{Moment, Scene};

const PASS: &str = "register-coalescer";

pub fn pose(session: &mut Session, copy: &Phrase) -> Result<PosedExercise, Mistake> {
    let step = naming::step_named(session, &Phrase { text: PASS.to_owned(), line: copy.line })?;
    let before = naming::scene_for(session, (step - 1).into(), copy)?;
    let (function, id) = (&before.function, copy.instruction_in(&before)?);
    let ends = function[id].defs().next().zip(function[id].regs().find(|operand| operand.is_use()));
    let (true, Some((destination, source))) = (function[id].is_copy_like(), ends) else {
        return Err(copy.mistake(format!("{} is not a copy", before.describe(id))));
    };
    let Some(record) = &session.run.stages[step].record else {
        return Err(copy.mistake(format!("`{PASS}` does not run here")));
    };

    // A copy that stays is tried again after other joins, and the last word counts.
    let is_verdict = |each: &Decision| !matches!(each.reason_as(), Some(Coalescing::ClassWidened { .. }));
    let index = record.decisions.iter().rposition(|each| each.at == Some(id) && is_verdict(each));
    let decision = index.map(|index| &record.decisions[index]);
    let after = &record.version.snapshot.function;
    let is_joined = decision.map_or(!after.contains(id), |decision| {
        matches!(
            decision.reason_as(),
            Some(Coalescing::Joined { .. } | Coalescing::JoinedReserved { .. } | Coalescing::CopiesItself { .. })
        )
    });
    let mut outcome = vec![match decision {
        Some(decision) => decision.sentence(after),
        None if is_joined => "The join of another copy makes its two ends one register, and it goes too.".to_owned(),
        None => "The coalescer leaves this copy alone.".to_owned(),
    }];
    let mut instructions = vec![before.public_id(id)];
    if let Some(&Coalescing::JoinRefused { obstacle: JoinObstacle::Conflict { writer, .. }, .. }) =
        decision.and_then(Decision::reason_as)
        && function.contains(writer)
    {
        instructions.push(before.public_id(writer));
        // The value that would be lost is in the end that the writer leaves alone.
        let is_written = |reg| function[writer].defs().any(|operand| operand.reg == reg);
        let kept = [source.reg, destination.reg].into_iter().filter(|&reg| !is_written(reg));
        let needed = kept.flat_map(|reg| accounts(&before, reg, writer)).filter(|account| account.is_live);
        outcome.extend(needed.map(|account| format!("After {}, {}", before.describe(writer), account.sentence)));
    }

    if is_joined {
        outcome.extend(why_harmless(&before, id, source, destination));
    }

    let [from, to] = [source, destination].map(|operand| function.part_text(operand.reg, operand.sub));
    let prompt = format!("Can `{from}` and `{to}` become one register, so that {} goes?", before.describe(id));
    let marked = |(label, says_joined)| MarkedChoice {
        choice: Choice::plain(label),
        is_right: says_joined == is_joined,
        why: None,
    };
    let opening = Viewpoint { instructions: vec![before.public_id(id)], ..Viewpoint::at((step - 1).into()) };
    let reveal = Viewpoint {
        register: decision.and_then(|decision| Some(after.reg_text(*decision.reason.regs().first()?))),
        instructions,
        ..Viewpoint::at(Moment { step, decisions: index.map(|index| index + 1) })
    };
    Ok(PosedExercise::one_of(prompt, [("Yes", true), ("No", false)].map(marked).into(), outcome, opening, reveal))
}

/// Goes through the defs of one end at which the other is live.
fn why_harmless(scene: &Scene, copy: InstId, source: &RegOperand, destination: &RegOperand) -> Vec<String> {
    let mut sentences = vec!["No def of either overwrites a value that the other still needs.".to_owned()];
    // Otherwise a lane of one end is not the lane of the same name in the other.
    if source.sub != destination.sub {
        return sentences;
    }
    for writer in scene.function.all_insts() {
        let is_written = |reg| scene.function[writer].defs().any(|operand| operand.reg == reg);
        let other = match [source.reg, destination.reg] {
            [written, other] | [other, written] if is_written(written) && !is_written(other) => other,
            _ => continue,
        };
        let (live, dead): (Vec<_>, Vec<_>) = accounts(scene, other, writer).into_iter().partition(|it| it.is_live);
        let place = scene.describe(writer);
        if live.is_empty() {
            continue;
        } else if writer == copy {
            sentences.push(format!("Both are live after {place}, but they hold the same value."));
        } else {
            sentences.extend(dead.into_iter().map(|account| format!("After {place}, {}", account.sentence)));
        }
    }
    sentences
}
