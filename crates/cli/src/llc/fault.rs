//! What is wrong with `llc` on some input, and the search for a small machine function on which it still is.

use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use lanescope_driver::flags::Flag;
use lanescope_driver::verdicts::FindingKind;
use lanescope_driver::{Document, Input, Needs, Options, Request};
use lanescope_mir::{Function, IrSection, PrintOptions, print_file};
use lanescope_reduce::{Progress, Reducer};
use lanescope_target::Pack;

use super::{Ending, Llc, Program, run_limited};

/// A smaller input that takes this much longer than the first has set off an endless loop.
const SLOWEST_CANDIDATE: u32 = 20;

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

/// The first finding in a text.
pub struct Found {
    pub function: String,
    /// The names of the first and the last step that share the blame.
    pub steps: [String; 2],
    /// For `-run-pass`.
    pub passes: String,
    pub kind: FindingKind,
    pub message: String,
    pub is_after_allocation: bool,
}

#[derive(Clone)]
pub struct Fault {
    pub llc: Llc,
    pub pack: Arc<Pack>,
    pub program: Program,
    pub symptom: Symptom,
}

/// `text` is a log, or with `after` the input of a step.
pub fn first_finding(text: String, after: Option<String>, flags: Vec<String>, pack: &Arc<Pack>) -> Option<Found> {
    let document = Document::read(text, Request { flags, after, ..Request::default() }, &mut |_| {});
    if document.request.after.is_none() && !document.input().has_steps() {
        return None;
    }
    (0..document.input().function_names().len()).find_map(|function| {
        let mut run = document.open(function, pack, Needs::VERDICTS).1?;
        let checked =
            std::iter::from_fn(|| run.next_verdict()).find(|checked| !checked.judgement.findings().is_empty())?;
        let (finding, [before, _]) = (&checked.judgement.findings()[0], checked.versions.as_ref()?);
        Some(Found {
            function: document.input().function_name(function).to_owned(),
            steps: [checked.steps.start(), checked.steps.end()].map(|&step| run.stages[step].name.clone()),
            passes: checked.passes.clone().unwrap_or_default().replace('+', ","),
            kind: finding.kind,
            message: finding.message.clone(),
            is_after_allocation: !before.function().has_vregs(),
        })
    })
}

/// What `llc` said as it died, and in which pass, without the numbers that change as the input shrinks.
pub fn crash_signature(stderr: &str) -> String {
    let after = |mark: &str| stderr.lines().find_map(|line| Some(line.split_once(mark)?.1));
    let causes =
        [after("*** Bad machine code: "), after("Assertion "), after("UNREACHABLE executed"), after("LLVM ERROR: ")];
    let cause = causes.into_iter().flatten().next().unwrap_or("a fatal signal");
    let cause =
        cause.split(|letter: char| letter.is_ascii_digit() || "%$*".contains(letter)).next().unwrap_or_default().trim();
    let pass = stderr.lines().rev().find_map(|line| line.split_once("Running pass '")?.1.split('\'').next());
    format!("{cause}{}", pass.map(|pass| format!(", in {pass}")).unwrap_or_default())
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
                let found = first_finding(self.llc.log(program)?.stderr, None, program.words(), &self.pack);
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
                let file = crate::files::temporary(&program.text)?;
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
        let flags = program.flags.iter().chain(&program.passes).map(Flag::to_string).collect();
        let found = first_finding(program.text.clone(), Some(finished.stdout.clone()), flags, &self.pack);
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

    /// The finding's passes alone, on the code just before them.
    pub fn isolated(&self, found: &Found) -> Option<Self> {
        self.resumed(
            Flag::new("stop-before", &found.steps[0]),
            vec![Flag::new("run-pass", &found.passes)],
            Symptom::Finding(found.kind),
        )
    }

    /// The fault in one function of its MIR, made as small as it will go. `likeliest` is tried first, and `width`
    /// candidates at a time.
    pub fn reduced(
        &self,
        likeliest: Option<&str>,
        width: usize,
        mut progress: impl FnMut(Progress),
    ) -> Result<(Self, Progress), String> {
        let input = Input::read(&self.program.text, &Options::new(self.program.flags.clone())?);
        let mut sources: Vec<_> = input.file.functions.iter().collect();
        sources.sort_by_key(|source| Some(&*source.header.name) != likeliest);
        let mut fault = self.clone();
        fault.program.flags.retain(|flag| flag.name != "march" && flag.name != "mtriple");
        fault.program.flags.splice(0..0, input.options.triple.iter().map(|triple| Flag::new("mtriple", triple)));

        let functions = sources.into_iter().filter_map(|source| input.load(source, &self.pack).ok());
        let mut alone =
            functions.flat_map(|loaded| [None, input.file.ir.clone()].map(|ir| (loaded.function.clone(), ir)));
        let mut started = Instant::now();
        let found = alone.find(|(function, ir)| {
            started = Instant::now();
            fault.with(function, ir.as_ref()).shows()
        });
        let (function, ir) = found.ok_or("the fault does not show in any one function that Lanescope can read")?;
        fault.llc.time_limit = fault.llc.time_limit.min(started.elapsed() * SLOWEST_CANDIDATE + Duration::from_secs(5));

        let (tester, its_ir) = (fault.clone(), ir.clone());
        let test = move |function: &Function| tester.with(function, its_ir.as_ref()).shows();
        let mut reducer = Reducer::with_test(function, input.options.clone(), Arc::new(test), width);
        while reducer.advance() {
            progress(reducer.progress());
        }
        let bare = fault.with(reducer.function(), None);
        let small = if ir.is_none() || bare.shows() { bare } else { fault.with(reducer.function(), ir.as_ref()) };
        Ok((small, reducer.progress()))
    }

    fn with(&self, function: &Function, ir: Option<&IrSection>) -> Self {
        let Program { flags, passes, .. } = &self.program;
        let text = print_file(ir, [function], PrintOptions { simplify: true });
        let program = Program { text, is_mir: true, flags: flags.clone(), passes: passes.clone() };
        Self { program, llc: self.llc.clone(), pack: self.pack.clone(), symptom: self.symptom.clone() }
    }
}
