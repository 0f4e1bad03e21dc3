//! Which lanes are live just after an instruction?

use super::{Account, Key, MarkedChoice, PosedExercise, accounts};
use crate::naming;
use crate::{Choice, ChoiceGroup, Mistake, Phrase, Question, Viewpoint};
use lanescope_view::Moment;
use lanescope_view::Session;

pub fn pose(
    session: &mut Session,
    moment: Moment,
    registers: &Phrase,
    after: &Phrase,
) -> Result<PosedExercise, Mistake> {
    let scene = naming::scene_for(session, moment, after)?;
    let (regs, at) = (registers.registers_in(&scene)?, after.instruction_in(&scene)?);
    let accounts = regs.iter().flat_map(|&reg| accounts(&scene, reg, at));
    let marked = |Account { part, is_live, sentence }| MarkedChoice {
        choice: Choice::plain(part),
        is_right: is_live,
        why: Some(sentence),
    };
    let marked_choices: Vec<_> = accounts.map(marked).collect();

    let what = if marked_choices.len() > regs.len() { "lanes" } else { "registers" };
    let prompt = format!("Which of these {what} are live just after {}?", scene.describe(at));
    let choices = marked_choices.iter().map(|marked| marked.choice.clone()).collect();
    let groups = vec![ChoiceGroup { label: String::new(), takes_many: true, choices }];
    let register = if let [only] = regs[..] { Some(scene.function.reg_text(only)) } else { None };
    let viewpoint = Viewpoint { register, instructions: vec![scene.public_id(at)], ..Viewpoint::at(moment) };
    let question = Question { prompt, groups, way_out: None };
    Ok(PosedExercise { question, opening: viewpoint.clone(), reveal: viewpoint, key: Key::AllOf(marked_choices) })
}
