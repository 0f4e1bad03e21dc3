//! What the reports say about the function on screen.

use lanescope_driver::{Moment, RunError, Stage};
use lanescope_reports::replay::{ReplayedStep, Replayer};
use lanescope_reports::spills::{Cause, FunctionSpills, causes};
use lanescope_reports::survey::{Skipped, SpillReport};
use serde::Serialize;

use super::Session;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Replay {
    pub steps: Vec<ReplayedStep>,
    /// How many each step of the run has now.
    pub decisions: Vec<usize>,
}

impl Session {
    /// Takes the replay of a log a little further. A step that has been replayed has our pass's decisions, and moments
    /// inside it. Once no step is left, it gives the result.
    pub fn replay_step(&mut self) -> Option<Replay> {
        let replayer = self.replayer.get_or_insert_with(|| Replayer::new(&self.run));
        if replayer.advance(&mut self.run) {
            return None;
        }
        let steps = self.replayer.take()?.replayed;
        let count = |stage: &Stage| stage.record.as_ref().map_or(0, |record| record.decisions.len());
        Some(Replay { steps, decisions: self.run.stages.iter().map(count).collect() })
    }

    /// A report on this one function. All the steps must have run.
    pub fn spills(&mut self) -> SpillReport {
        let name = self.document.input().function_name(self.document.requested_function());
        match FunctionSpills::count(&mut self.run) {
            Ok(mut spills) => {
                spills.explain(&self.run);
                SpillReport { functions: vec![spills], skipped: Vec::new() }
            }
            Err(reason) => {
                SpillReport { functions: Vec::new(), skipped: vec![Skipped { name: name.to_owned(), reason }] }
            }
        }
    }

    /// The decisions that led to a reload, a store or a copy in the code after `step`. A log must have been replayed.
    pub fn causes(&mut self, step: usize, instruction: u32) -> Result<Vec<Cause>, RunError> {
        let scene = self.scene(Moment::from(step))?;
        Ok(self.find(&scene, Some(instruction)).map(|id| causes(&self.run, step, id)).unwrap_or_default())
    }
}
