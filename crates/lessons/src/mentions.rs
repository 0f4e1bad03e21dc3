//! What a step has on screen, so that its text can be held to speaking only of that.

use std::rc::Rc;

use lanescope_target::PhysReg;

use super::naming::{row_text, stands_for, words};
use super::{Mistake, Phrase, Viewpoint};
use lanescope_view::Session;
use lanescope_view::{Moment, Scene, switches};

#[derive(Default)]
pub struct Screen {
    /// The code after the step, and then before it.
    scenes: Vec<Rc<Scene>>,
    /// Those of the other run, in a comparison.
    other_runs: Vec<Rc<Scene>>,
    passes: Vec<String>,
    offered: Vec<PhysReg>,
}

impl Screen {
    pub fn of(session: &mut Session, viewpoint: &Viewpoint) -> Self {
        let passes = session.run.stages.iter().map(|stage| stage.pass.clone()).collect();
        let mut screen = Self { passes, ..Self::default() };
        screen.add(session, viewpoint);
        screen
    }

    pub fn add(&mut self, session: &mut Session, &Viewpoint { step, decisions, base, .. }: &Viewpoint) {
        let moments = [Moment { step, decisions }, base.unwrap_or(step.saturating_sub(1)).into()];
        self.scenes.extend(moments.into_iter().filter_map(|moment| session.scene(moment).ok()));
        if let Some(other) = &mut session.other {
            let namesake = other.run.stages.iter().position(|stage| stage.name == session.run.stages[step].name);
            self.other_runs.extend(namesake.and_then(|step| other.scene(step.into()).ok()));
        }
    }

    /// Counts in the physical registers that an exercise lists.
    pub fn offer(&mut self, registers: &Phrase) {
        let find = |word| self.scenes.first()?.register_named(word)?.phys();
        self.offered = words(&registers.text).filter_map(find).collect();
    }

    /// Those that the step has removed count only if no other fits.
    pub fn instructions(&self, phrase: &Phrase) -> Result<Vec<u32>, Mistake> {
        let in_scene = |scene: &Rc<Scene>| -> Vec<_> {
            phrase.instructions_in(scene).into_iter().map(|id| scene.public_id(id)).collect()
        };
        self.scenes.iter().map(in_scene).find(|ids| !ids.is_empty()).ok_or_else(|| phrase.no_instruction())
    }

    /// `%3.qsub1` as a register and a stripe.
    pub fn part(&self, phrase: &Phrase) -> Result<(String, Option<String>), Mistake> {
        let (register, lane) = split_lane(&phrase.text);
        let part = self.has_register(&phrase.text).then(|| (register.to_owned(), lane.map(str::to_owned)));
        part.ok_or_else(|| phrase.mistake(format!("the code here has no register `{}`", phrase.text)))
    }

    /// A word is looked for only if its shape says what it is, so that a text is free to quote `x + 1` or `llc`.
    pub fn lacks(&self, mentions: &[Phrase]) -> Vec<Mistake> {
        let missing = |word: Phrase| {
            let text = word.text.as_str();
            let (what, is_there) = if let Some(number) = slot_number(text) {
                ("slot", self.any(|scene| has_slot(scene, number)))
            } else if text.trim_start_matches('%').starts_with("bb.") {
                let is_it = |scene: &Scene, block| scene.block_name(block) == text.trim_start_matches('%');
                ("block", self.any(|scene| scene.function.blocks().iter().any(|&block| is_it(scene, block))))
            } else if text.starts_with(['%', '$']) && text.len() > 1 {
                ("register", self.has_register(text) || self.has_word(text))
            } else if text.starts_with(char::is_uppercase) && text.len() > 2 {
                ("instruction", self.has_word(text))
            } else if text.starts_with(char::is_lowercase) && text.contains('-') {
                let is_bug = || switches().iter().any(|switch| switch.name == text);
                ("pass or flag", self.passes.iter().any(|pass| pass == text) || self.has_word(text) || is_bug())
            } else {
                return None;
            };
            (!is_there).then(|| word.mistake(format!("the text speaks of `{text}`, but this step has no such {what}")))
        };
        mentions.iter().flat_map(Phrase::words).filter_map(missing).collect()
    }

    fn any(&self, test: impl Fn(&Scene) -> bool) -> bool {
        self.scenes.iter().chain(&self.other_runs).any(|scene| test(scene))
    }

    fn has_word(&self, wanted: &str) -> bool {
        let is_in_row = |scene: &Scene, id| words(&row_text(scene, id)).any(|word| stands_for(wanted, word));
        self.any(|scene| scene.function.all_insts().any(|id| is_in_row(scene, id)))
    }

    /// A physical register is there if any part of it is named, live, assigned or offered.
    fn has_register(&self, text: &str) -> bool {
        let (register, lane) = split_lane(text);
        self.any(|scene| {
            let Some(reg) = scene.register_named(register) else { return false };
            let lane_ranges = scene.lane_ranges(reg);
            let assigned = scene.function.vregs().filter_map(|vreg| scene.allocation.assigned[vreg]);
            let mut held = assigned.chain(self.offered.iter().copied());
            lane_ranges.iter().any(|lane_range| lane.is_none_or(|lane| lane == lane_range.name))
                || reg.phys().is_some_and(|reg| lane.is_none() && held.any(|it| scene.function.target.overlap(it, reg)))
        })
    }
}

fn split_lane(text: &str) -> (&str, Option<&str>) {
    text.split_once('.').map_or((text, None), |(register, lane)| (register, Some(lane)))
}

fn slot_number(word: &str) -> Option<u32> {
    word.strip_suffix(['B', 'e', 'r', 'd'])?.parse().ok()
}

fn has_slot(scene: &Scene, number: u32) -> bool {
    let (function, slots) = (&scene.function, &scene.liveness.slots);
    let bounds = function.blocks().iter().flat_map(|&block| [slots.start(block), slots.end(block)]);
    function.all_insts().filter_map(|id| slots.find(id)).chain(bounds).any(|slot| slots.number(slot) == number)
}
