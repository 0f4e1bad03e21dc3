//! The files that a hunt writes. Their names depend on the fault alone, so that folders can be copied together.

use std::path::Path;

use crate::llc::Program;
use crate::llc::fault::Fault;
use crate::llc::write_up::{words, write_up};

const LONGEST_NAME: usize = 100;

pub fn make(folder: &Path) -> Result<(), String> {
    std::fs::create_dir_all(folder).map_err(|error| format!("cannot make {}: {error}", folder.display()))
}

pub fn write_miscompile(folder: &Path, fault: &Fault) -> Result<(), String> {
    let written = write_up(fault)?;
    let Program { text, flags, passes, .. } = &fault.program;
    let files = [
        ("before.mir", text.clone()),
        ("after.mir", written.output.unwrap_or_default()),
        ("flags", words(flags) + "\n"),
        ("passes", format!("{}\n", passes[0].text()?)),
        ("test.mir", written.test),
        ("report.md", written.report),
    ];
    make(folder)?;
    files.into_iter().try_for_each(|(name, text)| write(&folder.join(name), &text))
}

/// The input as it was generated, with the `RUN` line that `reduce --llc` needs.
pub fn write_input(folder: &Path, description: &str, program: &Program) -> Result<(), String> {
    let lower = description.to_ascii_lowercase();
    let parts: Vec<_> =
        lower.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).collect();
    let mut name = parts.join("-");
    name.truncate(LONGEST_NAME);
    let (flags, passes) = (words(&program.flags), words(&program.passes));
    write(
        &folder.join(name + ".mir"),
        &format!("# {description}\n# RUN: llc {flags} {passes} %s -o -\n{}", program.text),
    )
}

fn write(path: &Path, text: &str) -> Result<(), String> {
    std::fs::write(path, text).map_err(|error| format!("cannot write {}: {error}", path.display()))
}
