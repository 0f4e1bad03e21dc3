//! What the workshop asks about a run, once all its steps have run.

use lanescope_lessons::{self as lessons, Conflict, Cue, Grade, Staging};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::{Explorer, Reply, list, optional};

#[wasm_bindgen]
impl Explorer {
    /// The view that a step of a lesson calls for, its question, and what it names that the run lacks.
    pub fn stage(&mut self, cue: Ts<Cue>) -> Reply<Ts<Staging>> {
        Ok(lessons::stage(self.session()?, &cue.to_rust()?).into_ts()?)
    }

    /// `answer` holds the ids of the choices that were made.
    pub fn grade(&mut self, cue: Ts<Cue>, answer: Vec<String>) -> Reply<Option<Ts<Grade>>> {
        optional(lessons::grade(self.session()?, &cue.to_rust()?, &answer))
    }

    /// What is already wrong with an assignment by hand.
    pub fn conflicts(&mut self, cue: Ts<Cue>, answer: Vec<String>) -> Reply<Vec<Ts<Conflict>>> {
        list(&lessons::conflicts(self.session()?, &cue.to_rust()?, &answer))
    }
}
