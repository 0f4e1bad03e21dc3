//! Shrinks the input of a step while its finding remains.

use lanescope_reduce::{Progress, Reducer};
use lanescope_reports::Link;
use serde::Serialize;

use super::Session;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ReductionView {
    pub attempts: usize,
    pub instructions: usize,
    pub original: usize,
    pub is_done: bool,
    /// Why it could not start.
    pub failure: Option<String>,
}

pub struct Reduction {
    reducer: Reducer,
    step: usize,
}

impl Session {
    pub fn start_reduction(&mut self, step: usize) -> ReductionView {
        match Reducer::of_step(&self.run, step) {
            Ok(reducer) => self.reduction.insert(Reduction { reducer, step }).view(false),
            Err(failure) => ReductionView { is_done: true, failure: Some(failure), ..ReductionView::default() },
        }
    }

    /// Makes attempts for as long as `has_time` allows, and at least one.
    pub fn reduce(&mut self, mut has_time: impl FnMut() -> bool) -> Option<ReductionView> {
        let reduction = self.reduction.as_mut()?;
        loop {
            let is_done = !reduction.reducer.advance();
            if is_done || !has_time() {
                return Some(reduction.view(is_done));
            }
        }
    }

    /// The smallest case so far.
    pub fn reduced(&self) -> Option<Link> {
        let Reduction { reducer, step } = self.reduction.as_ref()?;
        Some(reducer.case(&self.run, *step))
    }
}

impl Reduction {
    fn view(&self, is_done: bool) -> ReductionView {
        let Progress { attempts, instructions, started_with } = self.reducer.progress();
        ReductionView { attempts, instructions, original: started_with, is_done, failure: None }
    }
}
