//! The command line: the pipeline's options, and the flags that only a terminal has a use for.

use std::num::NonZero;

use lanescope_driver::{Flag, Options, split_flags};

const PRINT_INTERVALS: &str = "print<live-intervals>";

/// Our own flags whose value may follow after a space.
const TAKE_A_VALUE: [&str; 6] = ["base", "function", "pass", "note", "target-pack", "threads"];

pub enum Request {
    Help,
    Version,
    Run(Command, Box<Arguments>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Command {
    /// Stand in for `llc`.
    Transform,
    Check,
    Reduce,
    Link,
}

#[derive(Default)]
pub struct Arguments {
    pub options: Options,
    /// The words that make up `options`.
    pub option_words: Vec<String>,
    /// One, or for a step the file before it and the file after. `-` is standard input.
    pub inputs: Vec<String>,
    pub target_pack: Option<String>,
    /// Nothing for standard output.
    pub output: Option<String>,
    pub simplify: bool,
    pub verify_each: bool,
    pub verify_lanes: bool,
    pub print_after_all: bool,
    pub print_decisions: bool,
    pub time_passes: bool,
    pub threads: Option<NonZero<usize>>,
    /// The intervals are printed after each of these numbers of passes.
    pub print_intervals_after: Vec<usize>,
    /// The flags that have no effect.
    pub ignored: Vec<String>,
    pub link: LinkArguments,
}

#[derive(Default)]
pub struct LinkArguments {
    pub base: Option<String>,
    pub function: Option<String>,
    pub pass: Option<String>,
    pub note: Option<String>,
}

pub fn parse(words: impl IntoIterator<Item = String>) -> Result<Request, String> {
    let mut arguments = Arguments::default();
    let (mut files, mut others) = (Vec::new(), Vec::new());
    for flag in split_flags(with_values_attached(words)) {
        match &flag {
            Flag::Named { name, value } if arguments.options.apply(name, value.as_deref())? => {
                arguments
                    .option_words
                    .push(value.as_ref().map_or(format!("-{name}"), |value| format!("-{name}={value}")));
            }
            _ => others.push(flag),
        }
    }
    for flag in others {
        let (name, value) = match flag {
            Flag::Positional(file) => {
                files.push(file);
                continue;
            }
            Flag::Named { name, value } => (name, value),
        };
        let switch = || Flag::switch(&name, value.as_deref());
        let text = || value.clone().ok_or_else(|| format!("-{name} needs a value"));
        match &*name {
            "h" | "help" => return Ok(Request::Help),
            "version" => return Ok(Request::Version),
            "o" => arguments.output = Some(text()?).filter(|path| path != "-"),
            "x" if value.as_deref() == Some("mir") => {}
            "simplify-mir" => arguments.simplify = switch()?,
            "verify-machineinstrs" => arguments.verify_each = switch()?,
            "verify-lanes" => arguments.verify_lanes = switch()?,
            "target-pack" => arguments.target_pack = Some(text()?),
            "base" => arguments.link.base = Some(text()?),
            "function" => arguments.link.function = Some(text()?),
            "pass" => arguments.link.pass = Some(text()?),
            "note" => arguments.link.note = Some(text()?),
            "print-after-all" => arguments.print_after_all = switch()?,
            "print-decisions" => arguments.print_decisions = switch()?,
            "time-passes" => arguments.time_passes = switch()?,
            "threads" => {
                let count = text()?.parse().ok().filter(|count: &NonZero<usize>| count.get() <= 256);
                arguments.threads = Some(count.ok_or("-threads needs a number from 1 to 256".to_owned())?);
            }
            "passes" => arguments.add_passes(&text()?),
            _ => arguments.ignored.push(name),
        }
    }
    // On its own, `check` is the name of a file if there is one.
    let is_command = |word: &&String| files.len() > 1 || !std::path::Path::new(word).exists();
    let command = match files.first().filter(is_command).map(String::as_str) {
        Some("check") => Command::Check,
        Some("reduce") => Command::Reduce,
        Some("link") => Command::Link,
        _ => Command::Transform,
    };
    arguments.inputs = files.split_off(usize::from(command != Command::Transform));
    let most = if matches!(command, Command::Check | Command::Reduce) { 2 } else { 1 };
    match &*arguments.inputs {
        [] => Err("no input: name a MIR file, or - for standard input (see -help)".to_owned()),
        [first, second] if most == 2 && first == "-" && second == "-" => {
            Err("only one input can be standard input".to_owned())
        }
        files if files.len() > most => {
            Err(format!("expected {}, but got '{}'", ["one input", "one input or two"][most - 1], files.join("', '")))
        }
        _ => Ok(Request::Run(command, Box::new(arguments))),
    }
}

fn with_values_attached(words: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    let mut words = words.into_iter();
    std::iter::from_fn(move || {
        let word = words.next()?;
        let takes_value = word.starts_with('-') && TAKE_A_VALUE.contains(&word.trim_start_matches('-'));
        Some(takes_value.then(|| words.next()).flatten().map_or(word.clone(), |value| format!("{word}={value}")))
    })
}

impl Arguments {
    /// `-passes` is `-run-pass` with printers among the passes.
    fn add_passes(&mut self, list: &str) {
        let passes = &mut self.options.run_passes;
        for name in list.split(',') {
            if name == PRINT_INTERVALS {
                self.print_intervals_after.push(passes.iter().filter(|name| *name != "none").count());
            }
            passes.push(if name == PRINT_INTERVALS { "none" } else { name }.to_owned());
        }
    }
}
