//! Compiler command lines: a lit test's `RUN` lines, a shell line in a report, or the arguments in a crash dump.

use memchr::memmem;

use crate::text::{line_at, regex};

/// Lines that name a compiler, and have no flag, are few in any real text.
const MAX_LINES: usize = 200;
/// A command stands before a long log or after it.
const END_BYTES: usize = 256 << 10;
const COMMAND_BYTES: usize = 8 << 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    pub tool: Tool,
    /// Its arguments, as a shell would split them.
    pub words: Vec<String>,
    pub is_run_line: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// Or `lanescope`, which takes its flags.
    Llc,
    Clang,
}

impl Command {
    /// The first `RUN` line, or else the first command that names a machine, or else the first with any flag.
    pub fn find(text: &str) -> Option<Self> {
        let (head, rest) = text.split_at(text.floor_char_boundary(END_BYTES));
        Self::find_in(head)
            .or_else(|| Self::find_in(&rest[rest.floor_char_boundary(rest.len().saturating_sub(END_BYTES))..]))
    }

    fn find_in(text: &str) -> Option<Self> {
        let mentions =
            ["llc", "lanescope", "clang"].map(|tool| memmem::find_iter(text.as_bytes(), tool).take(MAX_LINES));
        let mut starts: Vec<_> = mentions.into_iter().flatten().collect();
        starts.sort_unstable();
        let commands: Vec<_> = starts.into_iter().filter_map(|start| Self::at(text, start)).collect();
        let with_word = |pattern: &regex_lite::Regex| {
            commands.iter().find(|command| command.words.iter().any(|word| pattern.is_match(word)))
        };
        let run_line = commands.iter().find(|command| command.is_run_line);
        run_line
            .or_else(|| with_word(regex!("^--?(m?triple|target|march|mcpu|mattr|offload-arch)")))
            .or_else(|| with_word(regex!("^--?[a-zO]")))
            .cloned()
    }

    fn at(text: &str, start: usize) -> Option<Self> {
        let before = &text[line_at(text, start).start..start];
        let is_removed = before.trim_start_matches(['>', ' ']).starts_with('-') && before.contains("RUN:");
        // Elsewhere our name is more likely a folder's, and we have not made the text.
        let is_only_named = text[start..].starts_with("lanescope") && !before.contains("RUN:");
        if is_removed || is_only_named || before.ends_with(|last: char| last.is_alphanumeric()) {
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
        let command = command.split(['|', '`', ';']).next()?;
        // Prose after a command may have an apostrophe, which no shell would take.
        let mut words = shlex::split(command)
            .unwrap_or_else(|| command.split_whitespace().map(|word| word.replace(['\'', '"'], "")).collect());
        words.drain(..words.len().min(1));
        let tool = if text[start..].starts_with("clang") { Tool::Clang } else { Tool::Llc };
        Some(Self { tool, words, is_run_line: before.contains("RUN:") && tool == Tool::Llc })
    }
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
