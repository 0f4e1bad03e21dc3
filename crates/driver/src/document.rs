//! A text, or the two of a pair, that has been looked through. Its functions are parsed when they are opened, by which
//! time the target's pack must be at hand.

use std::ops::Range;
use std::sync::Arc;

use lanescope_mir::{Diagnostic, InstId, Lines};
use lanescope_paste::{Note, NoteKind};
use lanescope_target::Pack;
use serde::Deserialize;

use crate::run::{self, Needs, Run};
use crate::{Input, Options};

/// What to make of a text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default)]
pub struct Request {
    /// The words of a command line.
    pub flags: Vec<String>,
    /// The first function is taken if the text has none of this name.
    pub function: Option<String>,
    /// The steps that are switched off.
    pub skip: Vec<String>,
    /// A second text. Its function is then the only step, made by some other compiler, unless both texts are logs.
    pub after: Option<String>,
    /// The dump of a log from which our own passes go on.
    pub resume: Option<String>,
    /// The flags of a second run, to compare with.
    pub compare: Option<Vec<String>>,
}

/// Something to tell the user about the text or the flags.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub kind: RemarkKind,
    pub message: String,
    /// In bytes. Nothing if it is about the flags or the whole text.
    pub span: Option<Range<usize>>,
    /// Whether it is about the second text of a pair.
    pub is_in_after: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    Error,
    /// The function fails verification, perhaps at an instruction. It can be shown and checked, but no pass runs on it.
    Violation(Option<InstId>),
    Note(NoteKind),
}

impl Remark {
    pub fn new(kind: RemarkKind, message: String, span: Range<usize>) -> Self {
        Self { kind, message, span: (span != (0..0)).then_some(span), is_in_after: false }
    }

    pub fn error(message: String) -> Self {
        Self::new(RemarkKind::Error, message, 0..0)
    }

    pub fn warning(message: String) -> Self {
        Self::new(RemarkKind::Note(NoteKind::Warning), message, 0..0)
    }

    pub fn is_error(&self) -> bool {
        !matches!(self.kind, RemarkKind::Note(_))
    }

    /// The word that introduces it.
    pub fn label(&self) -> &'static str {
        match self.kind {
            RemarkKind::Error | RemarkKind::Violation(_) => "error",
            RemarkKind::Note(NoteKind::Warning) => "warning",
            RemarkKind::Note(NoteKind::Recognised) => "recognised",
            RemarkKind::Note(NoteKind::Assumed) => "assumed",
            RemarkKind::Note(NoteKind::Repaired) => "repaired",
        }
    }

    fn in_after(self) -> Self {
        Self { is_in_after: true, ..self }
    }
}

impl From<Diagnostic> for Remark {
    fn from(Diagnostic { span, message }: Diagnostic) -> Self {
        Self::new(RemarkKind::Error, message, span)
    }
}

impl From<Note> for Remark {
    fn from(Note { kind, message, span }: Note) -> Self {
        Self::new(RemarkKind::Note(kind), message, span)
    }
}

self_cell::self_cell!(
    pub(crate) struct Scan {
        owner: Arc<String>,
        #[covariant]
        dependent: Input,
    }
);

/// A clone shares the texts and what was found in them.
#[derive(Clone)]
pub struct Document {
    pub(crate) first: Arc<Scan>,
    second: Option<Arc<Scan>>,
    pub request: Arc<Request>,
    flag_error: Option<String>,
}

impl Document {
    /// `progress` hears how many bytes of a long log have been read.
    pub fn read(text: impl Into<Arc<String>>, request: Request, progress: &mut dyn FnMut(usize)) -> Self {
        let (options, flag_error) = match Options::from_words(&request.flags) {
            Ok(options) => (options, None),
            Err(message) => (Options::default(), Some(message)),
        };
        let first = Arc::new(Scan::new(text.into(), |text| Input::read_with_progress(text, &options, progress)));
        Self::with_first(first, request, flag_error)
    }

    fn with_first(first: Arc<Scan>, request: Request, flag_error: Option<String>) -> Self {
        let after = request.after.clone().filter(|text| !text.trim().is_empty());
        let second = after.map(|text| Scan::new(text.into(), |text| first.borrow_dependent().read_alike(text)).into());
        Self { first, second, request: request.into(), flag_error }
    }

    /// The same text for another request, without a second scan. Nothing if its flags differ, since a scan uses them.
    pub fn for_request(&self, request: Request) -> Option<Self> {
        (request.flags == self.request.flags)
            .then(|| Self::with_first(self.first.clone(), request, self.flag_error.clone()))
    }

    pub fn text(&self) -> &Arc<String> {
        self.first.borrow_owner()
    }

    /// Of the text that a remark's span is in.
    pub fn lines_of(&self, remark: &Remark) -> &Lines<'_> {
        match self.second_input() {
            Some(second) if remark.is_in_after => &second.lines,
            _ => &self.input().lines,
        }
    }

    pub fn input(&self) -> &Input<'_> {
        self.first.borrow_dependent()
    }

    /// The second text of a pair, unless it is blank.
    pub fn second_input(&self) -> Option<&Input<'_>> {
        self.second.as_ref().map(|scan| scan.borrow_dependent())
    }

    /// If both texts are logs, they are two runs and not the ends of one step. Returns the old one, and then the new.
    pub fn two_logs(&self) -> Option<[Self; 2]> {
        let scans = [&self.first, self.second.as_ref()?];
        if !scans.iter().all(|scan| scan.borrow_dependent().has_steps()) {
            return None;
        }
        let Request { flags, function, skip, resume, .. } = &*self.request;
        let (flags, function, skip, resume) = (flags.clone(), function.clone(), skip.clone(), resume.clone());
        let request = Request { flags, function, skip, resume, after: None, compare: None };
        Some(scans.map(|scan| Self::with_first(scan.clone(), request.clone(), self.flag_error.clone())))
    }

    /// What can be said without a pack.
    pub fn remarks(&self) -> Vec<Remark> {
        let of = |input: &Input| -> Vec<Remark> {
            let errors = input.file.diagnostics.iter().cloned().map(Remark::from);
            errors.chain(input.notes.iter().cloned().map(Remark::from)).collect()
        };
        let mut remarks: Vec<_> = self.flag_error.iter().cloned().map(Remark::error).chain(of(self.input())).collect();
        match self.second_input() {
            Some(second) => remarks.extend(of(second).into_iter().map(Remark::in_after)),
            None if self.request.after.is_some() => {
                remarks
                    .push(Remark::warning("paste the function as it is after the step into the second box".to_owned()));
            }
            None => {}
        }
        remarks
    }

    /// The place of the request's function among [`Input::function_names`].
    pub fn requested_function(&self) -> usize {
        self.request.function.as_deref().and_then(|name| self.input().function_named(name)).unwrap_or(0)
    }

    /// Parses one of [`Input::function_names`], and lists its steps. Without a run, the remarks say why.
    pub fn open(&self, function: usize, pack: &Arc<Pack>, needs: Needs) -> (Vec<Remark>, Option<Run>) {
        if self.flag_error.is_some() {
            return (Vec::new(), None);
        }
        run::open(self, function, pack, needs)
    }
}
