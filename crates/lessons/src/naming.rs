//! Finds the passes, decisions, instructions and registers that a lesson names.

use std::rc::Rc;

use lanescope_mir::{InstId, Reg};
use lanescope_target::nearest;

use super::{Mistake, Phrase};
use lanescope_view::Session;
use lanescope_view::{Moment, Scene};

/// `undef %3.qsub0:qq = COPY %1` has the words `undef`, `%3.qsub0`, `qq`, `=`, `COPY` and `%1`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| letter.is_whitespace() || ",:()[]".contains(letter)).filter(|word| !word.is_empty())
}

/// `%3` stands for `%3.qsub0` too, but not for `%30`.
pub fn stands_for(wanted: &str, word: &str) -> bool {
    word.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The instruction as its row shows it, slot first.
pub fn row_text(scene: &Scene, id: InstId) -> String {
    let slots = &scene.liveness.slots;
    format!("{} {}", slots.find(id).map(|slot| slots.text(slot)).unwrap_or_default(), scene.function.inst_text(id))
}

impl Phrase {
    pub(super) fn words(&self) -> impl Iterator<Item = Phrase> {
        words(&self.text).map(|word| Phrase { text: word.to_owned(), line: self.line })
    }

    /// Whether `text` has the phrase's words in their order, perhaps with others between them.
    fn matches(&self, text: &str) -> bool {
        let mut rest = words(text);
        words(&self.text).all(|wanted| rest.any(|word| stands_for(wanted, word)))
    }

    pub(super) fn instructions_in(&self, scene: &Scene) -> Vec<InstId> {
        scene.function.all_insts().filter(|&id| self.matches(&row_text(scene, id))).collect()
    }

    pub(super) fn instruction_in(&self, scene: &Scene) -> Result<InstId, Mistake> {
        match self.instructions_in(scene)[..] {
            [id] if scene.liveness.slots.find(id).is_some() && !scene.function[id].is_debug() => Ok(id),
            [] | [_] => Err(self.no_instruction()),
            ref all @ [first, second, ..] => Err(self.mistake(format!(
                "`{}` must name one instruction, but fits {}, such as {} and {}",
                self.text,
                all.len(),
                scene.describe(first),
                scene.describe(second)
            ))),
        }
    }

    pub(super) fn no_instruction(&self) -> Mistake {
        self.mistake(format!("no instruction here has the words `{}`", self.text))
    }

    /// Each word is a register that the code has. One that is named twice counts once.
    pub(super) fn registers_in(&self, scene: &Scene) -> Result<Vec<Reg>, Mistake> {
        let mut regs = Vec::new();
        for word in words(&self.text) {
            let reg = scene.register_named(word).filter(|&reg| !scene.lane_ranges(reg).is_empty());
            let reg = reg.ok_or_else(|| self.mistake(format!("the code here has no register `{word}`")))?;
            if !regs.contains(&reg) {
                regs.push(reg);
            }
        }
        if regs.is_empty() { Err(self.mistake(format!("`{}` names no register", self.text))) } else { Ok(regs) }
    }
}

pub fn step_named(session: &Session, pass: &Phrase) -> Result<usize, Mistake> {
    let names = || session.run.stages.iter().map(|stage| stage.name.as_str());
    let step = names().position(|name| name == pass.text).ok_or_else(|| {
        let hint = nearest(&pass.text, names()).map(|name| format!(". Did you mean `{name}`?"));
        pass.mistake(format!("this run has no pass `{}`{}", pass.text, hint.unwrap_or_default()))
    })?;
    let has_result = session.run.version_at(step.into()).is_ok();
    has_result.then_some(step).ok_or_else(|| pass.mistake(format!("the run fails before `{}` is done", pass.text)))
}

/// The first whose kind and registers have the phrase's words: `evict %4 %1`.
pub fn decision_named(session: &Session, step: usize, phrase: &Phrase) -> Result<usize, Mistake> {
    let decisions = session.decisions(step).unwrap_or_default();
    let names: Vec<_> = decisions.iter().map(|each| format!("{} {}", each.kind, each.registers.join(" "))).collect();
    names.iter().position(|name| phrase.matches(name)).ok_or_else(|| {
        let hint = nearest(&phrase.text, names.iter().map(String::as_str));
        let hint = hint.map(|name| format!(". Did you mean `{name}`?")).unwrap_or_default();
        phrase.mistake(format!("`{}` makes no decision `{}`{hint}", session.run.stages[step].name, phrase.text))
    })
}

pub fn scene_for(session: &mut Session, moment: Moment, phrase: &Phrase) -> Result<Rc<Scene>, Mistake> {
    session.scene(moment).map_err(|error| phrase.mistake(error.to_string()))
}
