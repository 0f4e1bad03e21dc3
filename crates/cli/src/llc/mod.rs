//! The user's own `llc`, which runs only where `--llc` names it. It gets its input through a pipe and writes no file.

mod fault;
pub mod hunt;
pub mod reduce;
mod write_up;

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use lanescope_driver::flags::{Effect, Flag, selects_passes};
use lanescope_driver::{Input, Options, Plan};
use lanescope_mir::MAX_TEXT_BYTES;
use lanescope_pass::Role;
use process_control::{ChildExt, Control};

use crate::arguments::Arguments;
use crate::error::Error;
use crate::files::File;

const DEFAULT_SECONDS: usize = 120;
const MAX_MEMORY_BYTES: usize = 4 << 30;

#[derive(Clone)]
pub struct Llc {
    pub path: String,
    pub time_limit: Duration,
}

pub struct Finished {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Done,
    /// It exited with another status than 0.
    Refused,
    /// A signal ended it, as after a failed assertion or a fatal error.
    Crashed,
}

/// Runs a program without a shell, within the limits. Fails if it cannot be started, or runs past them.
pub fn run_limited(mut command: Command, input: &str, time_limit: Duration) -> Result<Finished, String> {
    let name = command.get_program().to_string_lossy().into_owned();
    // Putting names to a stack trace takes llc longer than all else.
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| format!("cannot run {name}: {error}"))?;
    let (mut stdin, input) = (child.stdin.take().expect("it is piped"), input.to_owned());
    // A program that fails early does not read all its input, and that is no error of ours.
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    let within_limit = || {
        let mut length = 0;
        move |more: &[u8]| {
            length += more.len();
            if length <= MAX_TEXT_BYTES {
                Ok(true)
            } else {
                Err(io::Error::other(format!("it printed more than {} MiB", MAX_TEXT_BYTES >> 20)))
            }
        }
    };
    let control = child.controlled_with_output().stdout_filter(within_limit()).stderr_filter(within_limit());
    #[cfg(any(target_os = "linux", windows))]
    let control = control.memory_limit(MAX_MEMORY_BYTES);
    let output = control
        .time_limit(time_limit)
        .terminate_for_timeout()
        .wait()
        .map_err(|error| format!("{name} failed: {error}"))?;
    let output =
        output.ok_or_else(|| format!("{name} did not finish within {} s (see --timeout)", time_limit.as_secs()))?;
    let ending = match output.status.code() {
        Some(0) => Ending::Done,
        Some(_) => Ending::Refused,
        None => Ending::Crashed,
    };
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ok(Finished { ending, stdout: text(&output.stdout), stderr: text(&output.stderr) })
}

impl Llc {
    fn time_limit(arguments: &Arguments) -> Result<Duration, String> {
        let seconds = arguments.options.flag("timeout").map_or(Ok(DEFAULT_SECONDS), Flag::number)?;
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

    /// Runs the program's passes, with a dump after each on standard error.
    pub fn log(&self, program: &Program) -> Result<Finished, String> {
        let mut more = program.passes.clone();
        more.push(Flag::new("print-after-all", "true"));
        // The code before the first pass is needed too. For IR, that pass selects the instructions.
        if program.is_mir {
            more.push(Flag::new("print-before-all", "true"));
        }
        self.run(program, &more)
    }

    /// The log of one input, as `check` and `spills` read it, and the flags to read it with.
    pub fn log_file(&self, file: File, arguments: &Arguments) -> Result<(File, Vec<String>), Error> {
        let program = Program::new(file.text, &arguments.options)?;
        let finished = self.log(&program)?;
        match finished.ending {
            Ending::Done if finished.stderr.contains("# Machine code for function") => {
                Ok((File { name: format!("<log of {}>", file.name), text: finished.stderr }, program.words()))
            }
            Ending::Crashed => {
                let (path, cause) = (&self.path, fault::crash_signature(&finished.stderr));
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
}
