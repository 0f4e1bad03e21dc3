//! What is wrong with `llc` on some input, and whether it still is on another.

use std::process::Command;
use std::sync::Arc;

use lanescope_driver::flags::Flag;
use lanescope_driver::verdicts::FindingKind;
use lanescope_target::Pack;

use super::findings::{COALESCER, Found, crash_signature, finding_in_log, finding_in_output};
use super::process::temporary;
use super::{Ending, Llc, Program, run_limited};

#[derive(Clone)]
pub enum Symptom {
    /// The checker faults these passes in the log.
    FindingInLog { passes: String, kind: FindingKind },
    /// The checker faults the output against the input.
    Finding(FindingKind),
    /// With its [`crash_signature`]. The machine verifier ends `llc` in this way too.
    Crash(String),
    /// This other `llc` gives other code.
    Difference(Llc),
    /// This command exits with 0 when the input's path is added to it.
    Accepted(Vec<String>),
}

#[derive(Clone)]
pub struct Fault {
    pub llc: Llc,
    pub pack: Arc<Pack>,
    pub program: Program,
    pub symptom: Symptom,
}

/// The blocks of each function, which is all that two releases can agree on.
fn bodies(mir: &str) -> Vec<&str> {
    mir.split("\nbody:").skip(1).filter_map(|rest| rest.split("\n...").next()).collect()
}

impl Fault {
    pub fn shows(&self) -> bool {
        self.shows_in(&self.program).unwrap_or(false)
    }

    /// Fails if `llc` cannot be run, or does not end.
    pub fn shows_in(&self, program: &Program) -> Result<bool, String> {
        let compile = |llc: &Llc| llc.run(program, &program.passes);
        Ok(match &self.symptom {
            Symptom::FindingInLog { passes, kind } => {
                let found = finding_in_log(self.llc.log(program)?.stderr, program, &self.pack);
                found.is_some_and(|found| found.passes == *passes && found.kind == *kind)
            }
            Symptom::Finding(kind) => self.finding_in(program)?.is_some_and(|(found, _)| found.kind == *kind),
            Symptom::Crash(signature) => {
                let finished = compile(&self.llc)?;
                finished.ending == Ending::Crashed && crash_signature(&finished.stderr) == *signature
            }
            Symptom::Difference(other) => {
                let (own, other) = (compile(&self.llc)?, compile(other)?);
                own.ending == Ending::Done
                    && other.ending == Ending::Done
                    && bodies(&own.stdout) != bodies(&other.stdout)
            }
            Symptom::Accepted(words) => {
                let file = temporary(&program.text)?;
                let mut command = Command::new(&words[0]);
                command.args(&words[1..]).arg(file.path());
                run_limited(command, "", self.llc.time_limit)?.ending == Ending::Done
            }
        })
    }

    /// The checker's finding between the program and what `llc` makes of it, and that output.
    pub fn finding_in(&self, program: &Program) -> Result<Option<(Found, String)>, String> {
        let finished = self.llc.run(program, &program.passes)?;
        if finished.ending != Ending::Done {
            return Ok(None);
        }
        let found = finding_in_output(program, finished.stdout.clone(), &self.pack);
        Ok(found.map(|found| (found, finished.stdout)))
    }

    /// The same fault in the MIR that `llc` has at `stop`, if it shows when `passes` run on that.
    pub fn resumed(&self, stop: Flag, passes: Vec<Flag>, symptom: Symptom) -> Option<Self> {
        let mut up_to: Vec<_> =
            self.program.passes.iter().filter(|flag| flag.name.starts_with("start")).cloned().collect();
        up_to.push(stop);
        let finished = self.llc.run(&self.program, &up_to).ok().filter(|finished| finished.ending == Ending::Done)?;
        let program = Program { text: finished.stdout, is_mir: true, flags: self.program.flags.clone(), passes };
        Some(Self { program, symptom, ..self.clone() }).filter(Self::shows)
    }

    /// The finding's passes alone, on the code just before them. Failing that, all from the coalescer on, since the
    /// intervals that it leaves may differ from those that are computed afresh.
    pub fn isolated(&self, found: &Found) -> Option<Self> {
        let from = |first: &str, passes: &str| {
            self.resumed(
                Flag::new("stop-before", first),
                vec![Flag::new("run-pass", passes)],
                Symptom::Finding(found.kind),
            )
        };
        from(&found.steps[0], &found.passes).or_else(|| from(COALESCER, found.since_coalescer.as_ref()?))
    }
}
