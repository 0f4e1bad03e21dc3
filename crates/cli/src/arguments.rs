//! The command line: a command, its inputs, and flags from the driver's table.

use std::ops::RangeInclusive;

use lanescope_driver::Options;
use lanescope_driver::flags::{self, Effect, Flag};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Command {
    /// Stand in for `llc`.
    Transform,
    Check,
    Reduce,
    Link,
    Export,
    Spills,
    Replay,
    Compare,
    Hunt,
}

/// Each with its name, how many inputs it takes, and the flags of our own that only some commands take.
const COMMANDS: &[(Command, &str, RangeInclusive<usize>, &[&str])] = &[
    (Command::Transform, "", 1..=1, &["print-decisions"]),
    (Command::Check, "check", 1..=usize::MAX, &["each", "function", "json", "llc", "timeout"]),
    (Command::Reduce, "reduce", 1..=2, &["function", "llc", "test", "timeout"]),
    (Command::Link, "link", 1..=1, &["base", "function", "note", "pass"]),
    (Command::Export, "export", 1..=2, &["function", "pass"]),
    (Command::Spills, "spills", 1..=1, &["function", "json", "llc", "timeout"]),
    (Command::Replay, "replay", 1..=1, &["function", "json"]),
    (Command::Compare, "compare", 2..=2, &["function", "json"]),
    (Command::Hunt, "hunt", 0..=0, &["llc", "seeds", "timeout"]),
];

pub struct Arguments {
    pub command: Command,
    /// As given. The text may add to them.
    pub options: Options,
    /// `-` is standard input, which is also read if there are none.
    pub inputs: Vec<String>,
}

impl Arguments {
    pub fn parse(words: Vec<String>) -> Result<Self, String> {
        let (flags, mut inputs) = flags::split(words);
        let options = Options::new(flags)?;
        // On its own, `check` is the name of a file if there is one.
        let word = inputs.first().filter(|word| inputs.len() > 1 || !std::path::Path::new(word).is_file());
        let named = COMMANDS[1..].iter().find(|(_, name, ..)| word.is_some_and(|word| word == name));
        let (command, _, counts, _) = named.unwrap_or(&COMMANDS[0]);
        inputs.drain(..usize::from(named.is_some()));

        if inputs.len() > *counts.end() || (*counts.start() > 1 && inputs.len() < *counts.start()) {
            let expected = match (counts.start(), counts.end()) {
                (_, 0) => "no input",
                (_, 1) => "one input",
                (1, _) => "one input or two",
                _ => "two inputs",
            };
            return Err(format!("expected {expected}, but got '{}'", inputs.join("', '")));
        }
        if inputs.iter().filter(|path| *path == "-").count() > 1 {
            return Err("only one input can be standard input".to_owned());
        }
        if let Some(kind) = options.value("filetype").filter(|kind| !matches!(*kind, "asm" | "null")) {
            return Err(format!("-filetype={kind} asks for machine code, and Lanescope writes only MIR"));
        }
        if let Some(language) =
            options.value("x").filter(|&language| language != "mir" && options.flag("llc").is_none())
        {
            return Err(format!("-x {language} names a language that Lanescope does not read: it reads MIR"));
        }
        Ok(Self { command: *command, options, inputs })
    }

    /// One for each flag that asks for something that this command does not print.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let own = COMMANDS.iter().find(|(command, ..)| *command == self.command).expect("each command is listed").3;
        let is_idle = move |flag: &&Flag| {
            let is_for_some = COMMANDS.iter().any(|(.., flags)| flags.contains(&&*flag.name));
            flag.effect() == Ok(Effect::Diagnostic) || (is_for_some && !own.contains(&&*flag.name))
        };
        self.options.flags.iter().filter(is_idle).map(|flag| format!("-{} has no effect here", flag.name))
    }

    /// Nothing for standard output.
    pub fn output(&self) -> Option<&str> {
        self.options.value("o").filter(|&path| path != "-")
    }

    /// The flags that say what to run and for which machine, as the words of a request or a link.
    pub fn words(&self) -> Vec<String> {
        let counted =
            self.options.flags.iter().filter(|flag| !matches!(flag.effect(), Ok(Effect::Command | Effect::Diagnostic)));
        let ignored = self.options.ignored.iter().map(|name| Flag::new("ignore", name));
        counted.cloned().chain(ignored).map(|flag| flag.to_string()).collect()
    }
}
