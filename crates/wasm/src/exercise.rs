//! What the workshop asks about a run, once all its steps have run.

use lanescope_explorer::lesson::{Conflict, Cue, Grade, Staging};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::{Explorer, Reply, list, optional};

#[wasm_bindgen]
impl Explorer {
    /// The view that a step of a lesson calls for, its question, and what it names that the run lacks.
    pub fn stage(&mut self, cue: Ts<Cue>) -> Reply<Ts<Staging>> {
        Ok(self.session()?.stage(&cue.to_rust()?).into_ts()?)
    }

    /// `answer` holds the ids of the choices that were made.
    pub fn grade(&mut self, cue: Ts<Cue>, answer: Vec<String>) -> Reply<Option<Ts<Grade>>> {
        optional(self.session()?.grade(&cue.to_rust()?, &answer))
    }

    /// What is already wrong with an assignment by hand.
    pub fn conflicts(&mut self, cue: Ts<Cue>, answer: Vec<String>) -> Reply<Vec<Ts<Conflict>>> {
        list(&self.session()?.conflicts(&cue.to_rust()?, &answer))
    }
}
