//! What the workshop asks about a run, once all its steps have run.

use lanescope_lessons::{self as lessons, Conflict, Grade, StepSetup, StepSpec};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::{Explorer, Reply, list, optional};

#[wasm_bindgen]
impl Explorer {
    /// The view that a step of a lesson calls for, its question, and what it names that the run lacks.
    pub fn stage(&mut self, spec: Ts<StepSpec>) -> Reply<Ts<StepSetup>> {
        Ok(lessons::stage(self.session()?, &spec.to_rust()?).into_ts()?)
    }

    /// `answer` holds the ids of the choices that were made.
    pub fn grade(&mut self, spec: Ts<StepSpec>, answer: Vec<String>) -> Reply<Option<Ts<Grade>>> {
        optional(lessons::grade(self.session()?, &spec.to_rust()?, &answer))
    }

    /// What is already wrong with an assignment by hand.
    pub fn conflicts(&mut self, spec: Ts<StepSpec>, answer: Vec<String>) -> Reply<Vec<Ts<Conflict>>> {
        list(&lessons::conflicts(self.session()?, &spec.to_rust()?, &answer))
    }
}
