//! Shrinks the input of a step while its finding remains.

use lanescope_mir::Function;
use serde::Serialize;

use super::document::read_flags;
use super::stages::Source;
use super::{Session, SessionError};
use crate::Link;
use lanescope_reduce::{NOTHING_TO_REDUCE, Progress, Reducer, Subject};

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
    /// Those that bring the finding about.
    flags: Vec<String>,
    /// The step that has it, unless the subject is a pair.
    pass: Option<String>,
}

impl Session {
    /// A step of ours is run again on each smaller function. Any other is reduced as a pair.
    pub fn start_reduction(&mut self, step: usize) -> Result<ReductionView, SessionError> {
        let (stages, unit) = (&self.stages, self.stages.unit_of(step));
        let function = |step: usize| self.version_at(step.into()).map(|version| version.snapshot.function.clone());
        let (before, after) = (function(unit.start().saturating_sub(1))?, function(step)?);
        let run_from = |first: usize, function: Function| {
            let range = [
                format!("-start-before={}", stages.list[first].name),
                format!("-stop-after={}", stages.list[step].name),
            ];
            let flags = [&self.flags[..], &range].concat();
            let reducer = Reducer::new(Subject::Run { function, options: read_flags(&flags).0 }).ok()?;
            Some(Reduction { reducer, flags, pass: Some(stages.list[step].name.clone()) })
        };
        let is_ours = step > 0 && matches!(stages.list[step].source, Source::Pass(_));
        // The step's own input is the better start, but it lacks what earlier passes left beside the code.
        let run = is_ours.then(|| run_from(*unit.start(), before.clone()).or_else(|| run_from(1, function(0).ok()?)));
        let reduction = run.flatten().map(Ok).unwrap_or_else(|| {
            let find = if matches!(stages.list[step].source, Source::Dump(..)) {
                Reducer::find_in_dumps
            } else {
                Reducer::find
            };
            let reducer = find(Subject::Pair { before, after, options: read_flags(&self.flags).0 })?;
            let reducer = reducer.ok_or_else(|| NOTHING_TO_REDUCE.to_owned())?;
            Ok(Reduction { reducer, flags: self.flags.clone(), pass: None })
        });
        match reduction {
            Ok(reduction) => Ok(self.reduction.insert(reduction).view(false)),
            Err(failure) => Ok(ReductionView { is_done: true, failure: Some(failure), ..ReductionView::default() }),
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
        let Reduction { reducer, flags, pass } = self.reduction.as_ref()?;
        let mut texts = reducer.subject().texts(self.ir.as_ref()).into_iter();
        Some(Link {
            source: texts.next()?,
            after: texts.next(),
            flags: flags.clone(),
            pass: pass.clone(),
            ..Link::default()
        })
    }
}

impl Reduction {
    fn view(&self, is_done: bool) -> ReductionView {
        let Progress { attempts, instructions, started_with } = self.reducer.progress();
        ReductionView { attempts, instructions, original: started_with, is_done, failure: None }
    }
}
