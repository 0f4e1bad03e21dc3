//! Reading a text as the page and the command do, without starting a process.

use std::sync::{Arc, Mutex};

use lanescope_driver::log::Reading;
use lanescope_driver::{Input, Options};
use lanescope_mir::{Diagnostic, PrintOptions};
use lanescope_target::Pack;
use lanescope_target::catalog::Entry;

/// Inflating a pack takes longer than most of these tests.
pub fn pack(entry: &'static Entry) -> Arc<Pack> {
    static LOADED: Mutex<Vec<Arc<Pack>>> = Mutex::new(Vec::new());
    let mut loaded = LOADED.lock().unwrap();
    loaded.iter().find(|pack| pack.name == entry.name).cloned().unwrap_or_else(|| {
        loaded.push(entry.load());
        loaded.last().unwrap().clone()
    })
}

pub fn input(text: &str) -> Input<'_> {
    Input::read(text, &Options::default())
}

/// The first function, with the notes on the whole text before its own.
pub fn try_open(text: &str) -> Result<Reading, Vec<Diagnostic>> {
    let input = input(text);
    if !input.file.diagnostics.is_empty() {
        return Err(input.file.diagnostics);
    }
    let entry = input.pack_needed().map_err(|message| vec![Diagnostic::new(0..0, message)])?;
    let mut reading = input.open(&input.file.functions[0], &pack(entry))?;
    reading.notes.splice(0..0, input.notes);
    Ok(reading)
}

#[track_caller]
pub fn open(text: &str) -> Reading {
    try_open(text).unwrap_or_else(|errors| panic!("{errors:?} in\n{text}"))
}

/// The lines of the first function, which must verify, without indentation.
#[track_caller]
pub fn code(text: &str) -> String {
    let reading = open(text);
    assert_eq!(reading.violations, [], "in\n{text}");
    let body = reading.function.body_text(PrintOptions { simplify: true });
    body.lines().map(str::trim).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}

#[track_caller]
pub fn assert_noted(reading: &Reading, words: &str) {
    assert!(reading.notes.iter().any(|note| note.message.contains(words)), "{:#?}", reading.notes);
}

/// The first complaint, and the text that it points at.
#[track_caller]
pub fn refusal(text: &str) -> (String, &str) {
    let error = try_open(text).and_then(Reading::verified).err().expect("the text is refused").remove(0);
    (error.message, &text[error.span])
}
