//! The verdict on each step. The checker gets the code on either side, and nothing else.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Run, RunError, Source, Stage, Version};
use crate::verdicts::{Doubt, FindingKind, Guesses, Judgement, Step, Verdict, Warning};

/// One step, or an allocator with its rewriter, that has been judged.
pub struct Checked {
    pub steps: RangeInclusive<usize>,
    /// Such as `machine-cp`, or `greedy+virtregrewriter`. Nothing for a pair whose pass is not known.
    pub passes: Option<String>,
    /// The code before and after. Nothing if a dump cannot be read.
    pub versions: Option<[Arc<Version>; 2]>,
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
        let (versions, mut judgement) = match (self.version(steps.start() - 1), self.version(step)) {
            (Ok(before), Ok(after)) => {
                let judgement = if Arc::ptr_eq(&before, &after) {
                    let method = Some("the code is unchanged.".to_owned());
                    Judgement { method, is_unchanged: true, ..Verdict::Proved.into() }
                } else {
                    self.settle_undefined_lanes(self.judge(&before, &after, steps.clone()), &after, &steps)
                };
                (Some([before, after]), judgement)
            }
            (Err(RunError::Unreadable(cause)), _) | (_, Err(RunError::Unreadable(cause))) => {
                (None, Verdict::Undecided(Doubt::new(format!("a dump cannot be read at {cause}"))).into())
            }
            (Err(error), _) | (_, Err(error)) => return Err(error),
        };
        judgement.warnings.splice(0..0, self.stages[steps.clone()].iter().flat_map(said_by_llc));
        let is_same_dump = versions.as_ref().is_some_and(|[before, after]| Arc::ptr_eq(before, after));
        Ok(Some(Checked { passes: self.group_name(step), steps, versions, judgement, is_same_dump }))
    }

    /// What is doubtful in the input, before any step.
    pub fn input_warnings(&self) -> Vec<Warning> {
        let Ok(input) = self.version(0) else { return Vec::new() };
        said_by_llc(&self.stages[0]).chain(lanescope_check::input_warnings(input.function(), &input.machine)).collect()
    }

    /// The names of the passes among `steps`, but for those that a log shows to have changed nothing. Empty
    /// if they are not known.
    pub fn passes_in(&self, steps: RangeInclusive<usize>) -> Vec<&str> {
        let is_idle = |step: usize| match (&self.stages[step - 1].source, &self.stages[step].source) {
            (Source::Dump(old, _), Source::Dump(new, _)) => old == new,
            _ => self.stages[step].is_off(),
        };
        let names = steps.filter(|&step| !is_idle(step)).flat_map(|step| self.stages[step].pass.split(','));
        let names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
        // Where a function has changed between two banners, any passes may have run.
        if names.contains(&"unlisted") { Vec::new() } else { names }
    }

    fn judge(&self, before: &Version, after: &Version, steps: RangeInclusive<usize>) -> Judgement {
        let guesses = [before, after]
            .map(|version| Guesses { masks: &version.guesses.masks, repaired: &version.guesses.repaired });
        let has_guesses = guesses.iter().any(|guesses| !guesses.masks.is_empty());
        let is_read = matches!(self.stages[*steps.end()].source, Source::Text(_));
        let dumps = (self.stages[*steps.end()].is_dump() || is_read && has_guesses).then_some(guesses);
        let passes = self.passes_in(steps);
        // Each dump has a machine of its own, and both sides of a step are judged on the later one's.
        let health = Arc::ptr_eq(&before.machine, &after.machine).then_some([&before.health, &after.health]);
        Step { passes: &passes, dumps, health, ..Step::new(before.function(), after.function(), &after.machine) }
            .judge()
    }

    /// Some passes give an undefined value a defined one in the text, and keep intervals in which it is still undefined.
    /// The text then promises more than the later passes know of. Whether a value that one of them lost ever mattered
    /// shows in the code from before that pass.
    fn settle_undefined_lanes(
        &self,
        judgement: Judgement,
        after: &Version,
        steps: &RangeInclusive<usize>,
    ) -> Judgement {
        let findings = judgement.findings();
        if findings.is_empty() || findings.iter().any(|finding| finding.kind != FindingKind::WrongValue) {
            return judgement;
        }
        let Some((step, name)) = self.step_that_hides_undefined_values(*steps.start(), after) else { return judgement };
        let Ok(earlier) = self.version(step - 1) else { return judgement };
        let (first, whole) = (&findings[0], self.judge(&earlier, after, step..=*steps.end()));
        match whole.verdict {
            Verdict::Findings(_) => judgement,
            Verdict::Proved => {
                let message =
                    format!("This does no harm, since the lane was undefined before {name}: {}", first.message);
                Judgement { warnings: vec![Warning { message, inst: first.inst }], ..Verdict::Proved.into() }
            }
            Verdict::Undecided(_) => {
                let message = first.message.trim_end_matches('.');
                let reason = format!("this matters only if the lane was defined before {name}: {message}");
                Verdict::Undecided(Doubt { reason, before: None, after: first.inst }).into()
            }
        }
    }

    /// The earliest step whose intervals the step at `start` may rely on, and what to call it. The allocator is one: its
    /// spiller does not store an undefined value, so the slot seems to keep its last one.
    fn step_that_hides_undefined_values(&self, start: usize, after: &Version) -> Option<(usize, &'static str)> {
        let colors_slots = self.stages[start].pass == "stack-slot-coloring";
        // The expansion of a copy goes by the live-in lists, which the rewriter has taken from the intervals.
        let uses_intervals = colors_slots
            || self.stages[start].pass == "postrapseudos"
            || self.version(start - 1).is_ok_and(|before| before.function().has_vregs());
        if uses_intervals && after.machine.sub_reg_liveness {
            for step in 1..start {
                let Some(name) = self.stages[step].name_if_it_may_hide_undefined_lanes() else { continue };
                // If that step is right backwards too, it gave no value to a lane that is read.
                if let (Ok(old), Ok(new)) = (self.version(step - 1), self.version(step))
                    && self.judge(&new, &old, step..=step).verdict != Verdict::Proved
                {
                    return Some((step, name));
                }
            }
        }
        let rewriter = (1..start).rfind(|&step| colors_slots && self.stages[step].pass == "virtregrewriter")?;
        Some(((*self.group_of(rewriter).start()).max(1), "the allocator"))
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

fn said_by_llc(stage: &Stage) -> impl Iterator<Item = Warning> {
    stage.messages.iter().map(|message| Warning { message: format!("{message}."), inst: None })
}
