//! Which lanes are live just after an instruction?

use super::{Account, Key, Puzzle, Ruling, accounts};
use crate::naming;
use crate::{Choice, ChoiceGroup, Mistake, Phrase, Question, Shot};
use lanescope_view::Moment;
use lanescope_view::Session;

pub fn pose(session: &mut Session, moment: Moment, registers: &Phrase, after: &Phrase) -> Result<Puzzle, Mistake> {
    let scene = naming::scene_for(session, moment, after)?;
    let (regs, at) = (registers.registers_in(&scene)?, after.instruction_in(&scene)?);
    let accounts = regs.iter().flat_map(|&reg| accounts(&scene, reg, at));
    let ruling = |Account { part, is_live, sentence }| Ruling {
        choice: Choice::plain(part),
        is_right: is_live,
        why: Some(sentence),
    };
    let rulings: Vec<_> = accounts.map(ruling).collect();

    let what = if rulings.len() > regs.len() { "lanes" } else { "registers" };
    let prompt = format!("Which of these {what} are live just after {}?", scene.describe(at));
    let choices = rulings.iter().map(|ruling| ruling.choice.clone()).collect();
    let groups = vec![ChoiceGroup { label: String::new(), takes_many: true, choices }];
    let register = if let [only] = regs[..] { Some(scene.function.reg_text(only)) } else { None };
    let shot = Shot { register, instructions: vec![scene.public_id(at)], ..Shot::at(moment) };
    let question = Question { prompt, groups, way_out: None };
    Ok(Puzzle { question, opening: shot.clone(), reveal: shot, key: Key::AllOf(rulings) })
}
