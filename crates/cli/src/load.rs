//! What every command needs before it can read a function: the pack, and a word on how the text was taken.

use std::sync::Arc;

use lanescope_driver::Input;
use lanescope_mir::Diagnostic;
use lanescope_paste::{Note, NoteKind};
use lanescope_target::Pack;

use crate::report::{Error, Source};

/// No pack is larger, even inflated.
const MAX_PACK_BYTES: u64 = 64 << 20;

/// The one in the file at `path`, or else the built-in one that the input needs.
pub fn pack(input: &Input, path: Option<&str>) -> Result<Arc<Pack>, Error> {
    let Some(path) = path else { return Ok(input.pack_needed()?.load()) };
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| std::io::copy(&mut std::io::Read::take(file, MAX_PACK_BYTES), &mut bytes))
        .map_err(|error| format!("cannot read {path}: {error}"))?;
    Ok(Input::read_pack(&bytes).map_err(|error| format!("{path}: {error}"))?)
}

/// Prints the notes to standard error.
pub fn tell(source: &Source, notes: &[Note]) {
    for Note { kind, message, span } in notes {
        let label = match kind {
            NoteKind::Recognised => "recognised",
            NoteKind::Assumed => "assumed",
            NoteKind::Repaired => "repaired",
            NoteKind::Warning => "warning",
        };
        let location = || Diagnostic::new(span.clone(), "").location(source.text);
        let place = if *span == (0..0) { String::new() } else { format!("{}:{}: ", source.name, location()) };
        crate::note(&format!("{label}: {place}{message}\n"));
    }
}
