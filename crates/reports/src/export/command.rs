//! The input and the flags with which `llc` takes one step again.

use std::ops::RangeInclusive;
use std::sync::Arc;

use lanescope_driver::flags::Flag;
use lanescope_driver::{Document, Needs, Request, Run, RunError, Source, Stage, Step, Version};

use super::{filecheck, print};

/// The analysis whose kill flags `phi-node-elimination` and `twoaddressinstruction` rely on. It needs SSA form.
const LIVE_VARIABLES: &str = "livevars";

pub struct Invocation {
    pub before: Arc<Version>,
    /// `before` as a file.
    pub input: String,
    flags: Vec<Flag>,
    /// Whether `llc` has all the flags and passes.
    pub is_for_llc: bool,
    pub caveat: Option<&'static str>,
}

impl Invocation {
    /// For the group of steps that ends with `last`. Nothing if its passes are not known.
    pub fn of(run: &Run, last: usize) -> Result<Option<Self>, RunError> {
        let stage = &run.stages[last];
        if last > 0 && matches!(&*stage.pass, "" | "unlisted") {
            return Ok(None);
        }
        let alone = Self::for_steps(run, *run.group_of(last).start()..=last)?;
        if last == 0 || !stage.is_dump() {
            return Ok(Some(alone));
        }
        // Our pass stands in for llc's in finding out whether the dump before it is all that it needs.
        let dump = run.version(last)?;
        if !alone.before.function().has_vregs() || alone.reproduces(run, &dump) {
            return Ok(Some(alone));
        }
        let group = *run.group_of(last).start();
        let starting_at = |first: usize, caveat| {
            Self::for_steps(run, first..=last).map(|steps| Self { caveat: Some(caveat), ..steps })
        };
        let state_start = first_with_state(run, last).filter(|&first| first < group);
        let caveat = "It starts some passes earlier, since this one relies on the analyses that they leave.";
        let with_state = state_start.map(|first| starting_at(first, caveat)).transpose()?;
        // A file does not keep the order of a register's uses, which is the order in which passes made them.
        if let Some(first) = (1..group).rfind(|&step| run.stages[step].pass == LIVE_VARIABLES)
            && state_start != Some(first)
            && are_listed(run, first..=last)
            && !with_state.as_ref().is_some_and(|steps| steps.reproduces(run, &dump))
        {
            let from_ssa = starting_at(
                first,
                "It starts in SSA form, since this pass relies on the order in which uses were made.",
            )?;
            if from_ssa.reproduces(run, &dump) {
                return Ok(Some(from_ssa));
            }
        }
        Ok(Some(with_state.unwrap_or(alone)))
    }

    fn reproduces(&self, run: &Run, dump: &Version) -> bool {
        self.rerun(run).is_some_and(|result| self.gives(run, &result, dump))
    }

    fn for_steps(run: &Run, steps: RangeInclusive<usize>) -> Result<Self, RunError> {
        let (first, last) = steps.clone().into_inner();
        let before = run.version(first.saturating_sub(1))?;
        let stages: Vec<_> = run.stages[first.max(1)..=last].iter().filter(|stage| !stage.is_off()).collect();
        let mut flags = run.options.machine_flags();
        if run.stages[last].is_dump() {
            flags.retain(Flag::is_in_llc);
        }
        let mut chosen: Vec<_> =
            flags.extract_if(.., |flag| flag.name.ends_with("regalloc") && !flag.name.starts_with("stress")).collect();
        flags.retain(|flag| !matches!(&*flag.name, "renumber-slot-indexes" | "rerun-peephole"));

        // `-run-pass` has an allocator take all the registers, so an earlier round needs llc's own pipeline.
        if has_earlier_round(run, steps) {
            if let Some(allocator) = stages.iter().find(|stage| stage.is_allocator() && stage.pass != "greedy")
                && chosen.is_empty()
            {
                chosen.push(Flag::new("regalloc", allocator.pass.trim_start_matches("regalloc")));
            }
            flags.extend(per_round(chosen, &run.rounds()));
            flags.extend([
                Flag::new("start-before", &run.stages[first].name),
                Flag::new("stop-after", &run.stages[last].name),
            ]);
        } else {
            flags.push(Flag::new("run-pass", &pass_list(&stages)));
        }
        let is_in_llc = |stage: &&Stage| stage.our_pass.is_none_or(|pass| pass.in_llc);
        let is_for_llc = flags.iter().all(Flag::is_in_llc) && stages.iter().all(is_in_llc);
        let function = if run.stages[last].is_dump() { run.as_llc_had_it(&before) } else { before.function().clone() };
        Ok(Self { input: print(run, &function), before, flags, is_for_llc, caveat: None })
    }

    pub fn tool(&self) -> &'static str {
        if self.is_for_llc { "llc" } else { "lanescope" }
    }

    pub fn line(&self, tool: &str) -> String {
        let mut words = vec![tool.to_owned()];
        words.extend(self.flags.iter().map(Flag::quoted));
        if tool != "llc" {
            words.push("-number-as-llc".to_owned());
        }
        words.join(" ")
    }

    /// What our passes make of the input under these flags, numbered as `llc` would.
    pub fn rerun(&self, run: &Run) -> Option<Arc<Version>> {
        let flags = self.flags.iter().map(Flag::to_string).chain(["-number-as-llc".to_owned()]).collect();
        let document = Document::read(self.input.clone(), Request { flags, ..Request::default() }, &mut |_| {});
        let mut rerun = document.open(0, &run.pack, Needs::VERDICTS).1?;
        rerun.finish();
        if rerun.stages.len() == 1 && !rerun.version(0).ok()?.violations.is_empty() {
            return None;
        }
        rerun.version(rerun.stages.len() - 1).ok()
    }

    /// Whether the `result` of a rerun passes the checks made from `wanted`, which is a version of the run.
    pub fn gives(&self, run: &Run, result: &Version, wanted: &Version) -> bool {
        let checks = |version: &Version, input| filecheck::patterns(&print(run, version.function()), input);
        checks(result, None) == checks(wanted, Some(self.before.function()))
    }
}

fn pass_list(stages: &[&Stage]) -> String {
    let mut names = Vec::new();
    for stage in stages {
        // In its pipeline llc finds the loops for this pass, and a log does not show that.
        if stage.pass == "phi-node-elimination" && !matches!(stage.source, Source::Text(_)) {
            names.push("machine-loops");
        }
        names.push(&stage.pass);
    }
    if names.is_empty() { "none".to_owned() } else { names.join(",") }
}

/// The step of a log that made the earliest analysis which the group ending with `last` relies on.
fn first_with_state(run: &Run, last: usize) -> Option<usize> {
    let first = *run.group_of(last).start();
    let live_variables = (1..first).rfind(|&step| run.stages[step].pass == LIVE_VARIABLES);
    let has_slots = |step: usize| run.version(step).is_ok_and(|version| version.snapshot.slots.is_some());
    let start = if has_slots(first - 1) {
        let numbering = (0..first).rfind(|&step| !has_slots(step))? + 1;
        // `-start-before` cannot name an analysis that llc adds by itself.
        if has_earlier_round(run, numbering..=last) { live_variables? } else { numbering }
    } else if matches!(&*run.stages[last].pass, "phi-node-elimination" | "twoaddressinstruction") {
        live_variables?
    } else {
        return None;
    };
    are_listed(run, start..=last).then_some(start)
}

fn are_listed(run: &Run, steps: RangeInclusive<usize>) -> bool {
    run.stages[steps].iter().all(|stage| stage.pass != "unlisted")
}

/// Whether the steps have an allocator that leaves some registers to a later one.
fn has_earlier_round(run: &Run, steps: RangeInclusive<usize>) -> bool {
    let Some(allocator) = steps.into_iter().find(|&step| run.stages[step].is_allocator()) else { return false };
    match run.stages[allocator].source {
        Source::Pass(step) => step.round.is_some_and(|round| {
            run.rounds().last().and_then(|last| last.round).is_some_and(|last| last.name != round.name)
        }),
        Source::Dump(..) => {
            run.stages[..allocator].iter().filter(|stage| stage.is_allocator()).count() + 1 < run.rounds().len()
        }
        _ => false,
    }
}

/// To us `-regalloc` is for every round. To `llc` it is only for a round without a flag of its own.
fn per_round(mut chosen: Vec<Flag>, rounds: &[Step]) -> Vec<Flag> {
    let Some(general) = chosen.extract_if(.., |flag| flag.name == "regalloc").last() else { return chosen };
    for round in rounds.iter().filter_map(|step| step.round) {
        let name = round.flag.unwrap_or("regalloc");
        if !chosen.iter().any(|flag| flag.name == name) {
            chosen.push(Flag { name: name.to_owned(), ..general.clone() });
        }
    }
    chosen
}
