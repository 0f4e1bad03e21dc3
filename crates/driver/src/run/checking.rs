//! The verdict on each step. The checker gets the code on either side, and nothing else.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::{Run, RunError, Stage, Version};
use crate::verdicts::{Doubt, Judgement, Verdict, judge, judge_dumps};

/// One step, or an allocator with its rewriter, that has been judged.
pub struct Checked {
    pub steps: RangeInclusive<usize>,
    /// Such as `machine-cp`, or `greedy+virtregrewriter`. Nothing for a pair whose pass is not known.
    pub passes: Option<String>,
    /// The code before and after. Nothing if a dump cannot be read.
    pub versions: Option<[Rc<Version>; 2]>,
    pub judgement: Judgement,
    /// Whether a log prints the very same text on both sides.
    pub is_same_dump: bool,
}

impl Run {
    /// Whether the step gets a verdict. The input does not, nor a pass that is off, nor an allocator by itself.
    pub fn has_verdict(&self, step: usize) -> bool {
        let group = self.group_of(step);
        step > 0 && step == *group.end() && !self.stages[group].iter().all(Stage::is_off)
    }

    pub fn check(&self, step: usize) -> Result<Option<Checked>, RunError> {
        if !self.can_show(step) {
            return Err(RunError::NotRun(step));
        }
        if !self.has_verdict(step) {
            return Ok(None);
        }
        let steps = self.group_of(step);
        let (versions, judgement) = match (self.version(steps.start() - 1), self.version(step)) {
            (Ok(before), Ok(after)) => {
                let judgement = if Rc::ptr_eq(&before, &after) {
                    Judgement { method: Some("the code is unchanged.".to_owned()), ..Verdict::Proved.into() }
                } else if self.stages[step].is_dump() {
                    judge_dumps(before.function(), after.function(), &after.machine)
                } else {
                    judge(before.function(), after.function(), &after.machine)
                };
                (Some([before, after]), judgement)
            }
            (Err(RunError::Unreadable(cause)), _) | (_, Err(RunError::Unreadable(cause))) => {
                (None, Verdict::Undecided(Doubt::new(format!("a dump cannot be read at {cause}"))).into())
            }
            (Err(error), _) | (_, Err(error)) => return Err(error),
        };
        let is_same_dump = versions.as_ref().is_some_and(|[before, after]| Rc::ptr_eq(before, after));
        Ok(Some(Checked { passes: self.group_name(step), steps, versions, judgement, is_same_dump }))
    }

    /// The passes that are checked together with this step, as in [`Checked::passes`].
    pub fn group_name(&self, step: usize) -> Option<String> {
        let (first, last) = self.group_of(step).into_inner();
        let name = if first == last {
            self.stages[last].pass.replace(',', "+")
        } else {
            format!("{}+{}", self.stages[first].pass, self.stages[last].pass)
        };
        (!name.is_empty()).then_some(name)
    }

    /// Takes steps up to the next that has a verdict. Nothing at the end, or once a pass has failed.
    pub fn next_verdict(&mut self) -> Option<Checked> {
        loop {
            let step = self.advance().ok()?;
            if let Some(checked) = self.check(step).ok()? {
                return Some(checked);
            }
        }
    }
}
