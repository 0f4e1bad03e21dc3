//! Which pass is the first that the checker finds at fault?

use lanescope_mir::Reg;
use lanescope_pass::Role;
use lanescope_view::DecisionView;

use super::{MarkedChoice, PosedExercise};
use crate::{Choice, Viewpoint};
use lanescope_view::Moment;
use lanescope_view::{Session, VerdictKind, VerdictView};

const NONE: &str = "None of them";

pub fn pose(session: &mut Session, moment: Moment) -> PosedExercise {
    let scene = session.scene(0.into()).expect("the input can always be shown");
    let steps: Vec<_> = (1..session.run.steps_run()).filter(|&step| session.run.version(step).is_ok()).collect();
    let verdicts: Vec<_> = steps.iter().filter_map(|&step| Some((step, session.check(step).ok()??))).collect();
    let fault = verdicts.iter().find_map(|(step, verdict)| Some((*step, verdict.findings.first()?)));
    // An allocator's choices reach the code only through its rewriter, so the two share the blame.
    let is_guilty = |step| fault.is_some_and(|(last, _)| session.run.group_of(last).contains(&step));

    let decisions = |step| session.decisions(step).unwrap_or_default();
    let changes_code = |step: usize| {
        let lines = |step| {
            let version = session.run.version(step).ok()?;
            let function = &version.snapshot.function;
            Some(function.all_insts().map(|id| function.inst_text(id)).collect::<Vec<_>>())
        };
        lines(step) != lines(step - 1)
    };
    // An analysis, or a pass that did nothing, is no suspect, unless leaving it out would leave out the answer.
    let did_something = |step: usize| {
        session.run.stages[step].role() != Some(Role::Analysis) && (changes_code(step) || !decisions(step).is_empty())
    };
    let suspects = steps.iter().copied().filter(|&step| is_guilty(step) || did_something(step));
    let marked = |step: usize| {
        let name = &session.run.stages[step].name;
        let verdict = verdicts.iter().find(|(judged, _)| judged == session.run.group_of(step).end());
        let why = if is_guilty(step) { None } else { verdict.map(|(_, verdict)| why_not(name, verdict)) };
        MarkedChoice { choice: Choice::plain(name), is_right: is_guilty(step), why }
    };
    let none = MarkedChoice { choice: Choice::plain(NONE), is_right: fault.is_none(), why: None };
    let marked_choices = suspects.map(marked).chain([none]).collect();

    let (outcome, reveal) = match fault {
        Some((step, finding)) => {
            let omissions: Vec<_> = (1..=step).flat_map(decisions).filter(|decision| decision.kind == "bug").collect();
            // A replayed bug may leave out several things, of which only one does harm.
            let target = &scene.function.target;
            let physical = |name: &String| scene.register_named(name).and_then(Reg::phys);
            let broken = finding.register.as_ref().and_then(physical);
            let is_harmful = |omission: &&DecisionView| {
                let mut regs = omission.registers.iter().filter_map(physical);
                broken.is_some_and(|broken| regs.any(|reg| target.overlap(reg, broken)))
            };
            let cause = omissions.iter().rfind(is_harmful).or(omissions.first());
            let outcome = [format!("After `{}`: {}", session.run.stages[step].name, finding.sentence)];
            let viewpoint = Viewpoint {
                register: finding.register.clone(),
                instructions: finding.instruction.into_iter().collect(),
                ..Viewpoint::at(step.into())
            };
            (outcome.into_iter().chain(cause.map(|decision| decision.sentence.clone())).collect(), viewpoint)
        }
        None => (vec!["The checker finds no fault in any pass.".to_owned()], Viewpoint::at(moment)),
    };
    let prompt = "Which pass is the first to make the code wrong?".to_owned();
    PosedExercise::one_of(prompt, marked_choices, outcome, Viewpoint::at(moment), reveal)
}

/// Why the pass is not the answer.
fn why_not(pass: &str, verdict: &VerdictView) -> String {
    match verdict.kind {
        VerdictKind::Proved => format!("The checker proves that `{pass}` keeps what the code does."),
        VerdictKind::Tested => format!("`{pass}` keeps what the code does on every input that the checker tries."),
        VerdictKind::Undecided => format!("The checker cannot judge `{pass}`, and finds no fault in it."),
        VerdictKind::Findings => format!("The code is already wrong when `{pass}` gets it."),
    }
}
