//! The user's own `llc`, which runs only where `--llc` names it. It gets its input through a pipe and writes no file.

mod fault;
mod findings;
pub mod hunt;
mod process;
pub mod reduce;
mod shrinking;
mod write_up;

use std::process::Command;
use std::time::Duration;

use lanescope_driver::flags::{Effect, Flag, selects_passes};
use lanescope_driver::{Input, Options, Plan};
use lanescope_pass::Role;

use crate::arguments::{self, Arguments};
use crate::error::Error;
use crate::files::File;
use process::{Ending, Finished, run_limited};

const DEFAULT_SECONDS: usize = 120;
/// A generated function takes a fraction of a second, unless it has set off an endless loop.
const HUNT_SECONDS: usize = 10;

#[derive(Clone)]
pub struct Llc {
    pub path: String,
    pub time_limit: Duration,
}

impl Llc {
    fn time_limit(arguments: &Arguments) -> Result<Duration, String> {
        let default = if arguments.command == arguments::Command::Hunt { HUNT_SECONDS } else { DEFAULT_SECONDS };
        let seconds = arguments.options.flag("timeout").map_or(Ok(default), Flag::number)?;
        Ok(Duration::from_secs(seconds as u64))
    }

    /// One for each `--llc`.
    pub fn all(arguments: &Arguments) -> Result<Vec<Self>, String> {
        let time_limit = Self::time_limit(arguments)?;
        let paths =
            arguments.options.flags.iter().filter(|flag| flag.name == "llc").filter_map(|flag| flag.value.clone());
        Ok(paths.map(|path| Self { path, time_limit }).collect())
    }

    pub fn run(&self, program: &Program, more: &[Flag]) -> Result<Finished, String> {
        let mut command = Command::new(&self.path);
        command.args(program.flags.iter().chain(more).map(Flag::to_string));
        command.args(["-x", if program.is_mir { "mir" } else { "ir" }, "-o", "-"]);
        run_limited(command, &program.text, self.time_limit)
    }

    /// Runs the program's passes, with a dump on standard error after each that changes the code. `-print-after-all`
    /// would take ten times as long, since it makes a system call for each word.
    pub fn log(&self, program: &Program) -> Result<Finished, String> {
        let first = program.passes.iter().find(|flag| matches!(&*flag.name, "start-before" | "run-pass"));
        let start = match first.and_then(|flag| flag.value.as_deref()?.split(',').next()) {
            Some(pass) => Flag::new("print-before", pass),
            None if program.is_mir => Flag::new("print-before-all", "true"),
            // The module has the triple and each function's attributes.
            None => Flag::new("print-before", "pre-isel-intrinsic-lowering"),
        };
        // The outliner works on the module, which `-print-changed` does not follow.
        let dumps = [
            start,
            Flag { name: "print-changed".to_owned(), value: None },
            Flag::new("print-after", "machine-outliner"),
        ];
        self.run(program, &[&program.passes[..], &dumps].concat())
    }

    /// Such as `LLVM version 22.1.8`.
    pub fn release(&self) -> Result<String, String> {
        let mut command = Command::new(&self.path);
        command.arg("--version");
        let about = run_limited(command, "", self.time_limit)?.stdout;
        Ok(about.lines().find(|line| line.contains("version")).unwrap_or("an unknown release").trim().to_owned())
    }

    /// Whether `llc`'s verifier accepts the MIR, with its live intervals.
    pub fn accepts(&self, program: &Program) -> bool {
        let finished = self.run(program, &[Flag::new("run-pass", "liveintervals,machineverifier")]);
        finished.is_ok_and(|finished| finished.ending == Ending::Done)
    }

    /// The log of one input, as `check` and `spills` read it, and the flags to read it with.
    pub fn log_file(&self, file: File, arguments: &Arguments) -> Result<(File, Vec<String>), Error> {
        let program = Program::new(file.text, &arguments.options)?;
        let finished = self.log(&program)?;
        match finished.ending {
            Ending::Done if has_dumps(&finished) => {
                Ok((File { name: format!("<log of {}>", file.name), text: finished.stderr }, program.words()))
            }
            Ending::Crashed => {
                let (path, cause) = (&self.path, findings::crash_signature(&finished.stderr));
                Err(Error::Finding(format!(
                    "error: {path} crashes: {cause}; 'lanescope reduce --llc' makes a small test of that"
                )))
            }
            _ => Err(self.complaint(&finished).into()),
        }
    }

    /// Why a run gave nothing to go on with.
    pub fn complaint(&self, finished: &Finished) -> String {
        let said = finished.stderr.lines().find(|line| line.contains("error")).or(finished.stderr.lines().next());
        match (finished.ending, said) {
            (Ending::Done, _) => {
                format!("{} printed no dump of a machine function; is it llc, and has the input a function?", self.path)
            }
            (_, Some(line)) => format!("{} failed: {}", self.path, line.chars().take(300).collect::<String>()),
            (_, None) => format!("{} failed, and said nothing", self.path),
        }
    }
}

fn has_dumps(finished: &Finished) -> bool {
    finished.stderr.contains("# Machine code for function")
}

/// IR or MIR, and how `llc` is to compile it.
#[derive(Clone)]
pub struct Program {
    pub text: String,
    pub is_mir: bool,
    pub flags: Vec<Flag>,
    /// Those that say which passes run.
    pub passes: Vec<Flag>,
}

impl Program {
    /// Unless the flags or its `RUN` line say otherwise, MIR starts where it stands.
    pub fn new(text: String, given: &Options) -> Result<Self, String> {
        let is_for_llc = |flag: &&Flag| {
            flag.is_in_llc() && !matches!(flag.effect(), Ok(Effect::Command | Effect::Diagnostic | Effect::Selection))
        };
        let selection =
            |options: &Options| options.flags.iter().filter(|flag| selects_passes(flag)).cloned().collect::<Vec<_>>();
        let mut flags: Vec<_> = given.flags.iter().filter(is_for_llc).cloned().collect();
        let input = Input::read(&text, given);
        if input.log.is_some() {
            return Err("--llc makes the log itself, so the input must be IR or MIR".to_owned());
        }
        let Some(first) = input.file.functions.first() else {
            let passes = selection(given);
            return Ok(Self { text, is_mir: false, flags, passes });
        };
        let of_machine = input.options.machine_flags();
        flags.retain(|flag| !of_machine.iter().any(|known| known.name == flag.name) && flag.name != "march");
        flags.extend(of_machine.into_iter().filter(Flag::is_in_llc));
        let mut passes = selection(&input.options);
        if passes.iter().all(|flag| flag.name.starts_with("stop")) {
            let loaded = input.load(first, &input.pack_needed()?.load()).map_err(|errors| errors[0].message.clone())?;
            let steps = Plan::new(loaded.function, &loaded.machine, &Default::default())?.steps;
            let start = steps.iter().find(|step| step.pass.in_llc && step.pass.role != Role::Analysis);
            passes.push(Flag::new(
                "start-before",
                start.ok_or("say where llc is to start, with -start-before or -run-pass")?.pass.name,
            ));
        }
        Ok(Self { text, is_mir: true, flags, passes })
    }

    /// Its flags, as the words of a request.
    pub fn words(&self) -> Vec<String> {
        self.flags.iter().map(Flag::to_string).collect()
    }

    /// The same with its passes.
    pub fn all_words(&self) -> Vec<String> {
        self.flags.iter().chain(&self.passes).map(Flag::to_string).collect()
    }
}
