//! Compiler command lines: a lit test's `RUN` lines, a shell line in a report, or the arguments in a crash dump.

use memchr::memmem;

use crate::text::{line_at, regex};

/// Lines that name a compiler, and have no flag about the machine, are few in any real text.
const MAX_LINES: usize = 200;
/// A command stands before a long log or after it.
const END_BYTES: usize = 256 << 10;
const COMMAND_BYTES: usize = 8 << 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// The flags that describe the machine, in `llc`'s spellings.
    pub flags: Vec<String>,
    pub is_run_line: bool,
}

impl Command {
    /// The first `RUN` line, or else the first command that says something about the machine.
    pub(crate) fn find(text: &str) -> Option<Self> {
        let (head, rest) = text.split_at(text.floor_char_boundary(END_BYTES));
        Self::find_in(head)
            .or_else(|| Self::find_in(&rest[rest.floor_char_boundary(rest.len().saturating_sub(END_BYTES))..]))
    }

    fn find_in(text: &str) -> Option<Self> {
        let mentions = ["llc", "clang"].map(|tool| memmem::find_iter(text.as_bytes(), tool).take(MAX_LINES));
        let mut starts: Vec<_> = mentions.into_iter().flatten().collect();
        starts.sort_unstable();
        let mut commands = starts.into_iter().filter_map(|start| Self::at(text, start));
        commands
            .clone()
            .find(|command| command.is_run_line)
            .or_else(|| commands.find(|command| !command.flags.is_empty()))
    }

    fn at(text: &str, start: usize) -> Option<Self> {
        let before = &text[line_at(text, start).start..start];
        let is_removed = before.trim_start_matches(['>', ' ']).starts_with('-') && before.contains("RUN:");
        if is_removed || before.ends_with(|last: char| last.is_alphanumeric()) {
            return None;
        }
        let text = &text[..text.floor_char_boundary(start + COMMAND_BYTES)];
        let mut command = String::new();
        let mut lines =
            text[start..].lines().filter(|line| !regex!(r"^[> ]*-[#;]").is_match(line)).take(MAX_LINES).peekable();
        let unmarked = |line| regex!(r"^[>+ \t]*([#;/]+ *RUN:)?[ \t]*").replace(line, "");
        while let Some(line) = lines.next() {
            command.extend([unmarked(line).trim_end().trim_end_matches('\\'), " "]);
            // A mailer may have moved the last flags to a line of their own.
            let is_wrapped = lines.peek().is_some_and(|next| regex!(r"^[> ]*--?[a-z]").is_match(next));
            if !line.trim_end().ends_with('\\') && !is_wrapped {
                break;
            }
        }
        let words = command.split(['|', '`']).next()?.split_whitespace().map(|word| word.replace(['\'', '"'], ""));
        let flags = machine_flags(words);
        let is_run_line = before.contains("RUN:") && text[start..].starts_with("llc");
        Some(Self { flags, is_run_line })
    }
}

fn machine_flags(mut words: impl Iterator<Item = String>) -> Vec<String> {
    let is_llc = words.next().is_some_and(|tool| tool.starts_with("llc"));
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        let Some(flag) = word.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) else { continue };
        let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value.to_owned())));
        let name = match name {
            "mtriple" | "target" | "triple" => "mtriple",
            "mcpu" | "target-cpu" | "offload-arch" => "mcpu",
            "mattr" | "target-feature" => "mattr",
            // For clang, this names an instruction set and not a backend.
            "march" if is_llc => "march",
            "enable-subreg-liveness" | "aarch64-enable-subreg-liveness-tracking" => {
                flags.push(word.clone());
                continue;
            }
            _ => continue,
        };
        flags.extend(value.or_else(|| words.next()).map(|value| format!("-{name}={value}")));
    }
    flags
}

/// After LLVM 22, an AMDGPU triple holds the processor: `amdgpu9.0a-amd-amdhsa`. Gives LLVM 22's triple and CPU.
pub fn current_triple(triple: &str) -> Option<(String, Option<String>)> {
    let rest = triple.strip_prefix("amdgpu")?;
    let (version, platform) = rest.split_at(rest.find('-').unwrap_or(rest.len()));
    let cpu = match version.split_once('.') {
        _ if version.is_empty() => None,
        Some((major, minor)) if minor.len() > 1 => Some(format!("gfx{major}{minor}")),
        Some((major, minor)) => Some(format!("gfx{major}-{minor}-generic")),
        None => Some(format!("gfx{version}-generic")),
    };
    Some((format!("amdgcn{platform}"), cpu))
}
