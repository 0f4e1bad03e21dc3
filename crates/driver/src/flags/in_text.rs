//! The flags of a command that stands in the text: a `RUN` line, a line from a shell, or the arguments in a crash dump.

use lanescope_paste::{Command, Tool};

use super::{Effect, Flag, split};

/// The flags of `clang`, driver or `-cc1`, that take a value, each with `llc`'s name for it.
const OF_CLANG: [(&str, &str); 8] = [
    ("target", "mtriple"),
    ("triple", "mtriple"),
    ("mcpu", "mcpu"),
    ("offload-arch", "mcpu"),
    ("target-cpu", "mcpu"),
    ("target-feature", "mattr"),
    ("target-abi", "target-abi"),
    ("mrelocation-model", "relocation-model"),
];

/// In `llc`'s spellings. Flags about the command's own files and printing are left out.
pub fn flags_in_text(command: &Command) -> Vec<Flag> {
    let mut flags = match command.tool {
        Tool::Llc => split(&command.words).0,
        Tool::Clang => from_clang(&command.words),
    };
    flags.retain(|flag| match flag.effect() {
        Ok(Effect::Command | Effect::Diagnostic | Effect::Ignore) => false,
        // A test says what to run on the text. Any other command is the one that made the text.
        Ok(Effect::Selection | Effect::Output) | Err(_) => command.is_run_line,
        Ok(_) => true,
    });
    flags
}

pub fn selects_passes(flag: &Flag) -> bool {
    flag.effect() == Ok(Effect::Selection)
}

fn from_clang(words: &[String]) -> Vec<Flag> {
    let (mut words, mut for_llc) = (words.iter(), Vec::new());
    while let Some(word) = words.next() {
        if !word.starts_with('-') {
            continue;
        }
        let body = word.trim_start_matches('-');
        let (name, joined) = body.split_once('=').map_or((body, None), |(name, value)| (name, Some(value)));
        let mut value = || joined.or_else(|| words.next().map(String::as_str));
        if name == "mllvm" {
            for_llc.extend(value().map(str::to_owned));
        } else if name == "fno-omit-frame-pointer" {
            for_llc.push("-frame-pointer=all".to_owned());
        } else if name == "mframe-pointer" {
            for_llc.extend(value().map(|value| format!("-frame-pointer={value}")));
        } else if let Some((_, in_llc)) = OF_CLANG.iter().find(|(own, _)| *own == name) {
            for_llc.extend(value().map(|value| format!("-{in_llc}={value}")));
        }
    }
    split(for_llc).0
}
