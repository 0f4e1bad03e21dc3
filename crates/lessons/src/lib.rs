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
pub fn stage(session: &mut Session, spec: &StepSpec) -> StepSetup {
    let mut mistakes = Vec::new();
    let moment = noting(&mut mistakes, moment_of(session, spec)).unwrap_or(0.into());
    let posed =
        spec.exercise.as_ref().and_then(|exercise| noting(&mut mistakes, exercises::pose(session, exercise, moment)));
    let mut viewpoint = posed.as_ref().map_or_else(|| Viewpoint::at(moment), |posed| posed.opening.clone());
    viewpoint.base = spec.base.as_ref().and_then(|base| noting(&mut mistakes, naming::step_named(session, base)));

    let mut screen = Screen::of(session, &viewpoint);
    for phrase in &spec.highlight {
        viewpoint.instructions.extend(noting(&mut mistakes, screen.instructions(phrase)).unwrap_or_default());
    }
    if let Some(part) = spec.select.as_ref().and_then(|phrase| noting(&mut mistakes, screen.part(phrase))) {
        (viewpoint.register, viewpoint.lane) = (Some(part.0), part.1);
    }
    let pins = spec.pin.iter().flat_map(Phrase::words);
    viewpoint.pinned = pins.filter_map(|word| Some(noting(&mut mistakes, screen.part(&word))?.0)).collect();

    if let Some(Exercise::Assign { from, .. }) = &spec.exercise {
        screen.offer(from);
    }
    mistakes.extend(screen.lacks(&spec.mentions));
    // Without its exercise, there is no telling what the text after it is about.
    if let Some(posed) = &posed {
        screen.add(session, &posed.reveal);
        mistakes.extend(screen.lacks(&spec.later_mentions));
    }
    mistakes.sort_by_key(|mistake| mistake.line);
    StepSetup { viewpoint, question: posed.map(|posed| posed.question), mistakes }
}

/// `answer` holds the ids of the choices that were made. Nothing if the spec has no exercise that can be posed.
pub fn grade(session: &mut Session, spec: &StepSpec, answer: &[String]) -> Option<Grade> {
    Some(posed_for(session, spec)?.grade(answer))
}

/// What is already wrong with an assignment by hand, which need not be complete.
pub fn conflicts(session: &mut Session, spec: &StepSpec, answer: &[String]) -> Vec<Conflict> {
    posed_for(session, spec).map(|posed| posed.conflicts(answer)).unwrap_or_default()
}

fn posed_for(session: &mut Session, spec: &StepSpec) -> Option<PosedExercise> {
    let moment = moment_of(session, spec).unwrap_or(0.into());
    exercises::pose(session, spec.exercise.as_ref()?, moment).ok()
}

fn moment_of(session: &Session, spec: &StepSpec) -> Result<Moment, Mistake> {
    let step = spec.pass.as_ref().map_or(Ok(0), |pass| naming::step_named(session, pass))?;
    let index = spec.decision.as_ref().map(|decision| naming::decision_named(session, step, decision)).transpose()?;
    Ok(Moment { step, decisions: index.map(|index| index + 1) })
}

fn noting<T>(mistakes: &mut Vec<Mistake>, result: Result<T, Mistake>) -> Option<T> {
    result.map_err(|mistake| mistakes.push(mistake)).ok()
}
