//! What a user takes away: the MIR of a step, and a command that makes it.

use std::hash::Hasher;
use std::ops::RangeInclusive;

use lanescope_mir::{PrintOptions, print_file};
use serde::Serialize;

use super::stages::{Record, Source, Stage};
use super::{Session, SessionError};
use crate::Link;
use crate::Moment;
use lanescope_driver::{Flag, Input, split_flags};

/// Flags that say how passes behave.
const BEHAVIOUR: [&str; 5] =
    ["regalloc", "stress-regalloc", "mcp-use-is-copy-instr", "coalesce-subreg-to-reg", "replay-bug"];
/// Flags that `llc` does not have.
const OWN_FLAGS: [&str; 2] = ["-replay-bug", "-coalesce-subreg-to-reg"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Reproduction {
    /// What `command` reads, as `input.mir`.
    pub input: String,
    /// For a POSIX shell. Absent for a step whose pass is not known.
    pub command: Option<String>,
    /// A lit test that runs `llc` where it has the passes. Its header says when that passes.
    pub test: Option<String>,
    /// If `test` runs `llc` on one of our passes: the same for `lanescope`, which always passes it.
    pub own_test: Option<String>,
    pub caveat: Option<String>,
}

impl Session {
    pub fn mir(&self, step: usize) -> Result<String, SessionError> {
        Ok(print_file(self.ir.as_ref(), [&self.version_at(step.into())?.snapshot.function], PrintOptions::default()))
    }

    /// FNV-1a of the function's body and then its assignments. Links hold these, so the recipe is fixed.
    pub fn digest(&mut self, at: Moment) -> Result<String, SessionError> {
        let scene = self.scene(at)?;
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(scene.function.body_text(PrintOptions::default()).as_bytes());
        scene.function.vregs().filter_map(|vreg| scene.assignment(vreg)).for_each(|reg| hasher.write(reg.as_bytes()));
        Ok(format!("{:016x}", hasher.finish()))
    }

    pub fn reproduction(&self, step: usize) -> Result<Reproduction, SessionError> {
        let stages = &self.stages.list;
        let stage = stages.get(step).ok_or(SessionError::NotRun(step))?;
        let unit = self.stages.unit_of(step);
        let is_pipeline = |stage: &Stage| matches!(stage.source, Source::Pass(_));
        let (first, range) = match stage.source {
            _ if step == 0 => (0, Some(vec!["-run-pass=none".to_owned()])),
            Source::Text(_) => (0, None),
            _ if stages[1..=step].iter().all(is_pipeline) => {
                (0, Some(vec![format!("-start-before={}", stages[1].name), format!("-stop-after={}", stage.name)]))
            }
            _ => (unit.start() - 1, Some(vec![self.run_pass(unit.clone())])),
        };
        let needs_us = step > 0 && self.needs_us(first + 1..=step);
        let is_llcs = matches!(stage.source, Source::Dump(..));
        let caveat = match () {
            () if needs_us => Some("This needs a pass or a switch that llc-22 does not have, so it runs lanescope."),
            () if step > 1 && first == 0 && !is_llcs => {
                Some("llc also runs passes of its own between ours, such as its scheduler.")
            }
            () => None,
        };
        let (test, own_test) = range.as_ref().filter(|_| step > 0).and_then(|_| self.lit_tests(unit)).unzip();
        Ok(Reproduction {
            input: self.mir(first).or_else(|_| self.mir(0))?,
            test,
            own_test: own_test.flatten(),
            command: range.map(|range| format!("{} input.mir -o -", self.command(needs_us, &range))),
            caveat: caveat.map(str::to_owned),
        })
    }

    /// The step's MIR as a new input, with the flags that take it through the passes after it.
    pub fn continuation(&self, step: usize) -> Result<Link, SessionError> {
        let source = self.mir(step)?;
        // MIR text cannot hold an allocation that has yet to be rewritten, so the allocator runs again.
        let next = if self.stages.list[step].awaits_next { *self.stages.unit_of(step).start() } else { step + 1 };
        let start = match self.stages.list.get(next) {
            _ if self.stages.dumps.is_some() || self.request.after.is_some() => None,
            Some(next) => Some(format!("-start-before={}", next.name)),
            None => (step > 0).then(|| "-run-pass=none".to_owned()),
        };
        Ok(Link { source, flags: self.flags.iter().cloned().chain(start).collect(), ..Link::default() })
    }

    /// `link`, which shows `step`, without the other functions. Of a log, only that step is left, as a pair.
    pub fn excerpt(&mut self, link: Link, step: usize) -> Result<Link, SessionError> {
        if self.stages.dumps.is_some() {
            let (unit, flags, note) = (self.stages.unit_of(step), self.flags.clone(), link.note);
            let Ok(after) = self.mir(*unit.end()) else { return Ok(Link { note, ..self.continuation(step - 1)? }) };
            let source = self.mir(unit.start().saturating_sub(1)).or_else(|_| self.mir(0))?;
            return Ok(Link { source, after: Some(after), flags, note, layout: link.layout, ..Link::default() });
        }
        // The `RUN` line goes with the rest of the text, so its flags are spelt out.
        let machine = self.flags.iter().filter(|flag| !BEHAVIOUR.iter().any(|name| flag[1..].starts_with(name)));
        let with_machine = |flags: &[String]| {
            let is_said = |flag: &String| flags.iter().any(|own| own.split('=').next() == flag.split('=').next());
            machine.clone().filter(|flag| !is_said(flag)).cloned().chain(flags.to_vec()).collect::<Vec<_>>()
        };
        let after = link.after.as_ref().and_then(|_| self.mir(1).ok());
        let (flags, compare) = (with_machine(&link.flags), link.compare.as_deref().map(with_machine));
        let with_ir = Link { source: self.mir(0)?, after, flags, compare, ..link };

        // The IR is that of every function, so it goes too, unless the result depends on it.
        let source = print_file(None, [&self.stages.version(0)?.snapshot.function], PrintOptions::default());
        let mut bare = Link { source, ..with_ir.clone() };
        Ok(if bare.seal(&self.pack).is_ok() && bare.digest == with_ir.digest { bare } else { with_ir })
    }

    pub(super) fn run_pass(&self, steps: RangeInclusive<usize>) -> String {
        let stages = self.stages.list[steps].iter().filter(|stage| !matches!(stage.source, Source::Off));
        let names = stages.map(|stage| stage.pass.as_str()).collect::<Vec<_>>().join(",");
        format!("-run-pass={}", if names.is_empty() { "none" } else { &names })
    }

    /// Whether `llc` lacks one of the flags, the last of the passes, or an earlier one that changed the code.
    pub(super) fn needs_us(&self, steps: RangeInclusive<usize>) -> bool {
        let last = *steps.end();
        let is_only_ours = |step: usize| {
            let Stage { source: Source::Pass(own), record, .. } = &self.stages.list[step] else { return false };
            let edits = |record: &Record| record.decisions.iter().any(|decision| decision.at.is_some());
            !own.pass.in_llc && (step == last || record.as_ref().is_some_and(edits))
        };
        self.flags.iter().any(|flag| OWN_FLAGS.iter().any(|own| flag.starts_with(own)))
            || steps.into_iter().any(is_only_ours)
    }

    pub(super) fn command(&self, needs_us: bool, more: &[String]) -> String {
        // -run-pass names the allocator itself.
        let names_passes = more.iter().any(|flag| flag.starts_with("-run-pass"));
        let flags = self.flags.iter().filter(|flag| !(names_passes && flag.starts_with("-regalloc")));
        let words = flags.chain(more).map(|flag| shell_word(flag));
        [if needs_us { "lanescope" } else { "llc" }.to_owned()].into_iter().chain(words).collect::<Vec<_>>().join(" ")
    }
}

/// The target as the text and the flags describe it together, then the flags that say how passes behave.
pub fn machine_flags(input: &Input, words: &[String]) -> Vec<String> {
    let options = &input.options;
    let target = [
        ("mtriple", input.triple()),
        ("mcpu", options.cpu.clone()),
        ("mattr", options.features.strip_prefix(',').map(str::to_owned)),
        ("enable-subreg-liveness", options.sub_reg_liveness.map(|on| on.to_string())),
    ];
    let switches = options.switches.iter().map(|(name, on)| format!("-{name}={on}"));
    let others = split_flags(words.iter().cloned()).into_iter().filter_map(|flag| match flag {
        Flag::Named { name, value } if BEHAVIOUR.contains(&name.as_str()) => {
            Some(format!("-{name}{}", value.map(|value| format!("={value}")).unwrap_or_default()))
        }
        _ => None,
    });
    target
        .into_iter()
        .filter_map(|(name, value)| Some(format!("-{name}={}", value?)))
        .chain(switches)
        .chain(others)
        .collect()
}

/// Quotes only the value, and only if it needs it. A control character would end a `RUN` line, so it goes.
fn shell_word(flag: &str) -> String {
    let flag = flag.replace(char::is_control, " ");
    match flag.split_once('=') {
        Some((name, value)) if !value.chars().all(|c| c.is_ascii_alphanumeric() || "+-_.,".contains(c)) => {
            format!("{name}={}", shlex::try_quote(value).expect("no NUL is left"))
        }
        _ => flag,
    }
}
