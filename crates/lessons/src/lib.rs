//! What a step of a lesson asks of a run: a view of it, and perhaps an exercise about it.
//!
//! A lesson names things by what outlasts a change to the passes: an instruction by words of its line, a decision by
//! its kind and its registers. Whatever the run does not have is a [`Mistake`], on the line of the lesson that names it.

mod exercises;
mod mentions;
mod model;
mod naming;

use exercises::PosedExercise;
use lanescope_view::Moment;
use lanescope_view::Session;
use mentions::Screen;
pub use model::*;

/// All the steps must have run. What cannot be found is left out of the view.
pub fn stage(session: &mut Session, cue: &Cue) -> Staging {
    let mut mistakes = Vec::new();
    let moment = noting(&mut mistakes, moment_of(session, cue)).unwrap_or(0.into());
    let posed =
        cue.exercise.as_ref().and_then(|exercise| noting(&mut mistakes, exercises::pose(session, exercise, moment)));
    let mut shot = posed.as_ref().map_or_else(|| Shot::at(moment), |posed| posed.opening.clone());
    shot.base = cue.base.as_ref().and_then(|base| noting(&mut mistakes, naming::step_named(session, base)));

    let mut screen = Screen::of(session, &shot);
    for phrase in &cue.highlight {
        shot.instructions.extend(noting(&mut mistakes, screen.instructions(phrase)).unwrap_or_default());
    }
    if let Some(part) = cue.select.as_ref().and_then(|phrase| noting(&mut mistakes, screen.part(phrase))) {
        (shot.register, shot.lane) = (Some(part.0), part.1);
    }
    let pins = cue.pin.iter().flat_map(Phrase::words);
    shot.pinned = pins.filter_map(|word| Some(noting(&mut mistakes, screen.part(&word))?.0)).collect();

    if let Some(Exercise::Assign { from, .. }) = &cue.exercise {
        screen.offer(from);
    }
    mistakes.extend(screen.lacks(&cue.mentions));
    // Without its exercise, there is no telling what the text after it is about.
    if let Some(posed) = &posed {
        screen.add(session, &posed.reveal);
        mistakes.extend(screen.lacks(&cue.later_mentions));
    }
    mistakes.sort_by_key(|mistake| mistake.line);
    Staging { shot, question: posed.map(|posed| posed.question), mistakes }
}

/// `answer` holds the ids of the choices that were made. Nothing if the cue has no exercise that can be posed.
pub fn grade(session: &mut Session, cue: &Cue, answer: &[String]) -> Option<Grade> {
    Some(posed_for(session, cue)?.grade(answer))
}

/// What is already wrong with an assignment by hand, which need not be complete.
pub fn conflicts(session: &mut Session, cue: &Cue, answer: &[String]) -> Vec<Conflict> {
    posed_for(session, cue).map(|posed| posed.conflicts(answer)).unwrap_or_default()
}

fn posed_for(session: &mut Session, cue: &Cue) -> Option<PosedExercise> {
    let moment = moment_of(session, cue).unwrap_or(0.into());
    exercises::pose(session, cue.exercise.as_ref()?, moment).ok()
}

fn moment_of(session: &Session, cue: &Cue) -> Result<Moment, Mistake> {
    let step = cue.pass.as_ref().map_or(Ok(0), |pass| naming::step_named(session, pass))?;
    let index = cue.decision.as_ref().map(|decision| naming::decision_named(session, step, decision)).transpose()?;
    Ok(Moment { step, decisions: index.map(|index| index + 1) })
}

fn noting<T>(mistakes: &mut Vec<Mistake>, result: Result<T, Mistake>) -> Option<T> {
    result.map_err(|mistake| mistakes.push(mistake)).ok()
}
