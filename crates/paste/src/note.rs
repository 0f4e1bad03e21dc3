//! What the reader tells the user about how it took their text.

use std::ops::Range;

/// More would not be read.
const MAX_NOTES: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub kind: NoteKind,
    pub message: String,
    /// The first place that it applies to, or `0..0` for the text as a whole.
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    Recognised,
    /// The text does not say, and we chose.
    Assumed,
    /// The text says it otherwise than LLVM 22 does.
    Repaired,
    /// Something is lost or unknown.
    Warning,
}

/// Notes without repeats.
#[derive(Default)]
pub(crate) struct Notes(pub Vec<Note>);

impl Notes {
    pub fn add(&mut self, kind: NoteKind, span: Range<usize>, message: impl Into<String>) {
        let message = message.into();
        let is_new = |note: &Note| note.message != message;
        if self.0.iter().filter(|note| note.kind == kind).count() < MAX_NOTES && self.0.iter().all(is_new) {
            self.0.push(Note { kind, message, span });
        }
    }

    pub fn recognised(&mut self, message: impl Into<String>) {
        self.add(NoteKind::Recognised, 0..0, message);
    }

    pub fn assumed(&mut self, message: impl Into<String>) {
        self.add(NoteKind::Assumed, 0..0, message);
    }

    pub fn repaired(&mut self, message: impl Into<String>) {
        self.add(NoteKind::Repaired, 0..0, message);
    }

    pub fn warning(&mut self, message: impl Into<String>) {
        self.add(NoteKind::Warning, 0..0, message);
    }
}
