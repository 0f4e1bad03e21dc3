//! Finds machine functions in pasted text: files, fragments, dumps and logs, in any wrapping and from any release.
//!
//! Reading has two halves. [`Paste::read`] needs no target: it rewrites the text, stage by stage, into a well-formed
//! MIR file. [`Source::parse`] then reads one function of that file for a target, and repairs what LLVM 22 spells
//! otherwise. An ordinary file skips every stage. Whatever changes a function leaves a [`Note`], and every span that
//! leaves this crate points into the text as it was pasted.

mod document;
mod drift;
mod dump;
mod foreign;
mod incoming;
mod log;
mod machine;
mod note;
mod shape;
mod source;
mod text;
mod unwrap;

use lanescope_mir::{Diagnostic, FunctionSource, MAX_TEXT_BYTES, MirFile, Yaml};
use memchr::memmem;

pub use dump::Margins;
pub use log::{LogFunction, LogIndex, LogStep, Role, Surroundings};
pub use machine::{Command, Tool, Vocabulary, current_triple};
pub use note::{Note, NoteKind};
pub use source::{Guesses, Parsed, Source};

use note::Notes;
use source::Form;
use text::Text;

pub struct Paste<'a> {
    /// For a log, the function of its first dump.
    pub file: MirFile,
    /// What parses the functions of `file`.
    pub source: Source<'a>,
    pub log: Option<LogIndex>,
    /// The compiler's command line, if the text shows it.
    pub command: Option<Command>,
    pub notes: Vec<Note>,
}

impl<'a> Paste<'a> {
    /// While a log is indexed, `progress` is told how many bytes are done.
    pub fn read(original: &'a str, progress: &mut dyn FnMut(usize)) -> Self {
        let as_it_is = |file| {
            let source = Source::new(Text::new(original), Form::File);
            Self { file, source, log: None, command: None, notes: Vec::new() }
        };
        if original.len() > MAX_TEXT_BYTES {
            return as_it_is(MirFile::read(original));
        }
        let may_be_file = dump::first_header(original).is_none() && has_body(original);
        if let Some(file) = may_be_file.then(|| MirFile::read(original)).filter(|file| is_ordinary(file, original)) {
            return Self { command: Command::find(original), ..as_it_is(file) };
        }

        let mut notes = Notes::default();
        let plain = unwrap::plain_characters(Text::new(original), &mut notes);
        let command = Command::find(&plain.string);
        let text = unwrap::wrappers(plain, &mut notes);
        let (source, log) = match dump::first_header(&text.string) {
            Some(header) if !has_body(&text.string[..header.start]) => {
                let log = LogIndex::new(text, &mut notes, progress);
                (log.as_ref().map(|log| log.source(original, 0)), log)
            }
            _ => (documents(text, &mut notes), None),
        };
        let Some(source) = source else {
            let mut file = MirFile::read(original);
            if file.functions.is_empty() && !file.is_ir_only {
                let named = foreign::describe(original).map(|message| vec![Diagnostic::new(0..0, message)]);
                file.diagnostics = named.unwrap_or(file.diagnostics);
            }
            return Self { command, ..as_it_is(file) };
        };
        Self { file: source.file(&mut notes), source, log, command, notes: notes.0 }
    }

    /// The names that the functions use.
    pub fn vocabulary(&self, original: &str) -> Vocabulary {
        match &self.log {
            Some(log) => Vocabulary::of(log.samples(original)),
            None => Vocabulary::of([self.source.text()]),
        }
    }
}

fn has_body(text: &str) -> bool {
    let is_key =
        |at: usize| shape::is_body_key(&text[at..]) && text[..at].trim_end_matches([' ', '\t']).ends_with('\n');
    memmem::find_iter(text.as_bytes(), "body:").any(is_key)
}

/// Whether the YAML is sound, and no body shows a sign of needing a stage.
fn is_ordinary(file: &MirFile, text: &str) -> bool {
    let is_plain = |body: &str| {
        let has = |mark: &str| memmem::find(body.as_bytes(), mark.as_bytes()).is_some();
        let mut code =
            body.lines().map(str::trim_ascii).filter(|line| !line.is_empty() && !line.starts_with([';', '#']));
        let has_dollars = || body.split('$').skip(1).any(|name| name.starts_with(char::is_lowercase));
        body.is_ascii()
            && code.next().is_none_or(|first| first.starts_with("bb."))
            && ![",\n", ",\r", "\x1b", "B\t"].into_iter().any(has)
            && (has_dollars() || dump::dollar_registers(body, &mut Notes::default()).is_none())
    };
    // A key without a value has lost the indentation of its children.
    let is_nested = |fields: &Yaml| {
        fields.entries().iter().all(|(key, value)| value.text() != Some("") || key == "name" || key == "body")
    };
    let is_sound = |function: &FunctionSource| {
        function.fault.is_none() && is_plain(&text[function.body()]) && is_nested(&function.header.fields)
    };
    file.diagnostics.is_empty() && file.functions.iter().all(is_sound) && !has_odd_spaces(text)
}

fn has_odd_spaces(text: &str) -> bool {
    !text.is_ascii() && text.contains(|character: char| character.is_whitespace() && !character.is_ascii())
}

/// Nothing if the text has no MIR.
fn documents<'a>(text: Text<'a>, notes: &mut Notes) -> Option<Source<'a>> {
    let mut form = None;
    let text = text.then(|text| unwrap::join_wrapped_lines(text, notes)).then(|text| {
        let documents = document::rebuild(text, notes)?;
        form = Some(documents.fragment.map_or(Form::File, Form::Fragment));
        Some(documents.text)
    });
    let form = form?;
    Some(Source::new(text.then(|text| dump::dollar_registers(text, notes)), form))
}
