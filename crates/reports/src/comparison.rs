//! Where two runs of one function part, such as the logs of two compilers, and what each step costs in both.

use std::ops::RangeInclusive;
use std::sync::Arc;

use lanescope_check::common_subsequence;
use lanescope_driver::{Run, Source, Stage, Version};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::costs::{Counts, Overhead, recomputations, step_before_allocation};
use crate::difference::{Difference, correspondence};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ComparedFunction {
    pub name: String,
    /// The pass after which the code first differs.
    pub first_difference: Option<String>,
    /// The old line, and then the new.
    pub lines: Option<Difference>,
    /// Whether the code is alike again after the last step that both runs have.
    pub ends_alike: bool,
    /// After the last rewriter that both runs have, or else at the end.
    pub old: Counts,
    pub new: Counts,
    pub steps: Vec<PairedStep>,
}

/// A step of both runs, or of one.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct PairedStep {
    pub pass: String,
    /// The step's name in each run that has it.
    pub old_step: Option<String>,
    pub new_step: Option<String>,
    /// Absent where the step or its code is.
    pub old: Option<Counts>,
    pub new: Option<Counts>,
    /// Absent unless both runs have the step and its code.
    pub differs: Option<bool>,
}

/// Fails if the runs have no step in common whose code can be read. Both must keep their versions.
pub fn compare(name: &str, old: &mut Run, new: &mut Run) -> Result<ComparedFunction, String> {
    old.finish();
    new.finish();
    let mut compared = ComparedFunction {
        name: name.to_owned(),
        first_difference: None,
        lines: None,
        ends_alike: true,
        old: Counts::default(),
        new: Counts::default(),
        steps: Vec::new(),
    };
    // A pass that only one run has, and that has changed the code since the two were last alike.
    let mut suspect = None;
    let (mut has_common_step, mut is_allocated) = (false, false);
    let (mut old_tally, mut new_tally) = (Tally::new(old), Tally::new(new));
    for (old_step, new_step) in aligned(old, new) {
        let sides = [(&*old, old_step), (&*new, new_step)];
        // Reading takes most of the time, and most functions are printed alike by two compilers that are nearly the same.
        let [old_text, new_text] = sides.map(|(run, step)| run.dump_text(step?));
        let is_shared = compared.first_difference.is_none() && old_text.is_some() && old_text == new_text;
        let old_version = old_step.and_then(|step| old.version(step).ok());
        let new_version =
            if is_shared { old_version.clone() } else { new_step.and_then(|step| new.version(step).ok()) };
        let [old_name, new_name] = sides.map(|(run, step)| Some(run.stages[step?].name.clone()));
        let (run, step) = sides.into_iter().find_map(|(run, step)| Some((run, step?))).expect("one run has the step");
        let stage = &run.stages[step];
        let mut paired = PairedStep {
            pass: stage.pass.clone(),
            old_step: old_name,
            new_step: new_name,
            old: old_step.zip(old_version.as_ref()).map(|(step, version)| old_tally.count(step, version)),
            new: new_step.zip(new_version.as_ref()).map(|(step, version)| new_tally.count(step, version)),
            differs: None,
        };
        if let (Some(old_version), Some(new_version)) = (&old_version, &new_version) {
            let difference =
                if is_shared { None } else { correspondence(old_version.function(), new_version.function()).err() };
            (paired.differs, compared.ends_alike) = (Some(difference.is_some()), difference.is_none());
            if difference.is_some() && compared.first_difference.is_none() {
                compared.first_difference = Some(suspect.take().unwrap_or(stage.pass.clone()));
                compared.lines = difference;
            }
            if stage.writes_registers() || !is_allocated {
                (compared.old, compared.new) = (paired.old.unwrap_or_default(), paired.new.unwrap_or_default());
            }
            (suspect, has_common_step, is_allocated) = (None, true, is_allocated || stage.writes_registers());
        } else if has_common_step && compared.first_difference.is_none() && suspect.is_none() && changes_code(run, step)
        {
            suspect = Some(stage.pass.clone());
        }
        compared.steps.push(paired);
    }
    if has_common_step {
        Ok(compared)
    } else {
        Err(format!("the two have no step of {name} in common that can be read"))
    }
}

/// The steps of both runs in order, with those of one pass side by side. All allocators count as one pass, and a pass
/// that a release has renamed goes by its title.
pub fn aligned(old: &Run, new: &Run) -> Vec<(Option<usize>, Option<usize>)> {
    let [old_kinds, new_kinds] = [(old, new), (new, old)].map(|(run, other)| {
        let known: FxHashSet<_> = other.stages.iter().map(|stage| &stage.pass).collect();
        let kinds = run.stages.iter().map(|stage| {
            if stage.is_allocator() {
                ""
            } else if known.contains(&stage.pass) {
                &stage.pass
            } else {
                &stage.summary
            }
        });
        kinds.collect::<Vec<_>>()
    });
    let ends = (old_kinds.len(), new_kinds.len());
    let (mut steps, mut next) = (Vec::new(), (0, 0));
    for (old_step, new_step) in common_subsequence(&old_kinds, &new_kinds).into_iter().chain([ends]) {
        steps.extend((next.0..old_step).map(|step| (Some(step), None)));
        steps.extend((next.1..new_step).map(|step| (None, Some(step))));
        steps.push((Some(old_step), Some(new_step)));
        next = (old_step + 1, new_step + 1);
    }
    steps.pop();
    steps
}

fn changes_code(run: &Run, step: usize) -> bool {
    if let (Source::Dump(before, _), Source::Dump(after, _)) = (&run.stages[step - 1].source, &run.stages[step].source)
        && before == after
    {
        return false;
    }
    match (run.version(step - 1), run.version(step)) {
        (Ok(before), Ok(after)) => correspondence(before.function(), after.function()).is_err(),
        _ => false,
    }
}

/// Counts the steps of one run, in their order.
struct Tally {
    /// The steps from the first allocator to the last rewriter, and the code before them.
    allocation: Option<(RangeInclusive<usize>, Arc<Version>)>,
    /// Later passes change opcodes, so there the recomputations are taken to be those that the allocators left.
    recomputed: Counts,
    /// Most steps of a log change nothing.
    latest: Option<(Arc<Version>, Counts)>,
}

impl Tally {
    fn new(run: &Run) -> Self {
        let allocation = step_before_allocation(run).and_then(|before| {
            Some((before + 1..=run.stages.iter().rposition(Stage::writes_registers)?, run.version(before).ok()?))
        });
        Self { allocation, recomputed: Counts::default(), latest: None }
    }

    fn count(&mut self, step: usize, version: &Arc<Version>) -> Counts {
        if let Some((latest, counts)) = &self.latest
            && Arc::ptr_eq(latest, version)
        {
            return *counts;
        }
        let function = version.function();
        let frequencies = version.snapshot.control_flow.frequencies(function);
        let frequency = |id| frequencies.of(function.block_of(id));
        if let Some((steps, before)) = &self.allocation
            && steps.contains(&step)
        {
            self.recomputed = Counts::default();
            for id in recomputations(before.function(), function) {
                self.recomputed.add(Overhead::Recomputation, frequency(id));
            }
        }
        let mut counts = self.recomputed;
        for id in function.all_insts() {
            Overhead::of(function, &function[id]).for_each(|kind| counts.add(kind, frequency(id)));
        }
        self.latest = Some((version.clone(), counts));
        counts
    }
}
