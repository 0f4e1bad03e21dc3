//! Which register is evicted to make room for another?

use lanescope_mir::VReg;
use lanescope_pass::Decision;
use lanescope_regalloc::AllocationReason;

use super::{MarkedChoice, PosedExercise};
use crate::naming;
use crate::{Choice, Mistake, Phrase, Viewpoint};
use lanescope_view::Session;
use lanescope_view::{Moment, Scene};

pub fn pose(session: &mut Session, register: &Phrase) -> Result<PosedExercise, Mistake> {
    let first = session.run.stages.iter().enumerate().find_map(|(step, stage)| {
        let record = stage.record.as_ref()?;
        let function = &record.version.snapshot.function;
        let is_wanted = |decision| eviction(decision).is_some_and(|(vreg, _)| function.reg_text(vreg) == register.text);
        let index = record.decisions.iter().position(is_wanted)?;
        // Clearing one register may take several evictions, which follow each other.
        let all = record.decisions[index..].iter().take_while(|decision| is_wanted(decision));
        let all: Vec<_> = all.filter_map(|each| Some((eviction(each)?, each.sentence(function)))).collect();
        Some((step, index, all))
    });
    let (step, index, evictions) =
        first.ok_or_else(|| register.mistake(format!("`{}` evicts nothing in this run", register.text)))?;
    let (pairs, outcome): (Vec<_>, Vec<_>) = evictions.into_iter().unzip();
    let (evictor, victims) = (pairs[0].0, pairs.iter().map(|pair| pair.1).collect::<Vec<_>>());

    let moment = Moment { step, decisions: Some(index) };
    let scene = naming::scene_for(session, moment, register)?;
    let function = &scene.function;
    let wanted = scene.machine.allocation_order(function.class(evictor));
    let marked = |vreg| {
        if function.is_unused(vreg) {
            return None;
        }
        let held = scene.allocation.assigned[vreg]?;
        let is_right = victims.contains(&vreg);
        let detail = Some(format!("in {}, weight {}", function.reg_text(held), weight_text(&scene, vreg)));
        wanted.iter().any(|&reg| function.target.overlap(reg, held)).then(|| MarkedChoice {
            choice: Choice { detail, ..Choice::plain(function.reg_text(vreg)) },
            is_right,
            why: (!is_right).then(|| why_spared(&scene, vreg, evictor, &victims)),
        })
    };
    let prompt = format!(
        "`{}` (weight {}) needs a register. Which of these is evicted for it?",
        register.text,
        weight_text(&scene, evictor)
    );
    let viewpoint =
        |decisions| Viewpoint { register: Some(register.text.clone()), ..Viewpoint::at(Moment { step, decisions }) };
    // The decision after the evictions gives the register away.
    let (opening, reveal) = (viewpoint(Some(index)), viewpoint(Some(index + victims.len() + 1)));
    Ok(PosedExercise::one_of(prompt, function.vregs().filter_map(marked).collect(), outcome, opening, reveal))
}

/// Who evicts, and whom.
fn eviction(decision: &Decision) -> Option<(VReg, VReg)> {
    match *decision.reason_as()? {
        AllocationReason::Evicted { vreg, victim, .. } => Some((vreg, victim.vreg)),
        _ => None,
    }
}

fn weight(scene: &Scene, vreg: VReg) -> f32 {
    scene.allocation.weights[vreg].unwrap_or_default()
}

fn weight_text(scene: &Scene, vreg: VReg) -> String {
    lanescope_regalloc::figure(weight(scene, vreg))
}

fn why_spared(scene: &Scene, spared: VReg, evictor: VReg, victims: &[VReg]) -> String {
    let name = |vreg| format!("`{}`", scene.function.reg_text(vreg));
    let heaviest = victims.iter().map(|&victim| weight(scene, victim)).fold(0.0, f32::max);
    if scene.liveness[spared].main.overlaps(&scene.liveness[evictor].main).next().is_none() {
        format!("{} is never live together with {}, so it is not in the way.", name(spared), name(evictor))
    } else if weight(scene, spared) >= weight(scene, evictor) {
        format!("{} weighs no less than {}, so it keeps its register.", name(spared), name(evictor))
    } else if weight(scene, spared) > heaviest {
        format!("{} is lighter than {}, but another register is cheaper to clear.", name(spared), name(evictor))
    } else {
        format!(
            "{} is light enough. But a register is judged by all that is in the way there and by the hints that would \
             break, and of equals the first wins.",
            name(spared)
        )
    }
}
