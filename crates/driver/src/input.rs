//! A text, its target, and its functions.

mod pack;
mod reading;
mod target;
mod truncation;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use lanescope_machine::Machine;
use lanescope_mir::{Diagnostic, Function, FunctionSource, Lines, MirFile, SourceMap};
use lanescope_paste::{LogIndex, Note, Paste, Source};
use lanescope_target::{Pack, Target, TargetSpec, catalog};

pub use reading::Reading;

use crate::Options;
use crate::flags::Flag;
use crate::log::reported;

/// A text that has been split into functions. Each is parsed when asked for, by which time its pack must be at hand.
pub struct Input<'text> {
    text: &'text str,
    pub lines: Lines<'text>,
    source: Source<'text>,
    /// For a log, the function of its first dump.
    pub file: MirFile,
    /// As given, and completed from a command line in the text or from the names that it uses.
    pub options: Options,
    /// What was recognised, assumed or repaired in the text as a whole.
    pub notes: Vec<Note>,
    /// The targets to choose from, where the text names none and its names fit several.
    pub candidates: Vec<&'static catalog::Entry>,
    /// Set if the text holds dumps, even just one.
    pub log: Option<LogIndex>,
    /// The user's own `-mtriple` or `-march`.
    target_flag: Option<Flag>,
    /// The target that the text is for when no flag is given. Only an error message asks for it.
    own_target: OnceLock<Option<&'static catalog::Entry>>,
    functions_by_name: OnceLock<HashMap<String, usize>>,
    /// Most functions of a text have the same hundreds of features.
    last_target: Mutex<Option<Arc<Target>>>,
}

/// A function that has been parsed and verified.
pub struct LoadedFunction {
    pub function: Function,
    pub machine: Machine,
    pub source_map: SourceMap,
}

impl<'text> Input<'text> {
    /// What could not be read is in `file.diagnostics`.
    pub fn read(text: &'text str, options: &Options) -> Self {
        Self::read_with_progress(text, options, &mut |_| {})
    }

    /// While a log is indexed, `progress` is told how many bytes are done.
    pub fn read_with_progress(text: &'text str, options: &Options, progress: &mut dyn FnMut(usize)) -> Self {
        Self::new(text, Paste::read(text, progress), options)
    }

    /// Another text for the same machine. A compiler's output has lost the `RUN` line that named it.
    pub fn read_alike<'other>(&self, text: &'other str) -> Input<'other> {
        let mut paste = Paste::read(text, &mut |_| {});
        paste.command = None;
        Input::new(text, paste, &self.options)
    }

    fn new(text: &'text str, mut paste: Paste<'text>, given: &Options) -> Self {
        truncation::explain_file(text, &mut paste.file);
        let (options, candidates) = target::complete(given, &mut paste, text);
        let Paste { file, source, log, notes, .. } = paste;
        let target_flag = given.flag("march").or(given.flag("mtriple")).cloned();
        let (own_target, functions_by_name, last_target) = Default::default();
        Self {
            text,
            lines: Lines::new(text),
            source,
            file,
            options,
            notes,
            candidates,
            log,
            target_flag,
            own_target,
            functions_by_name,
            last_target,
        }
    }

    pub fn function_count(&self) -> usize {
        self.log.as_ref().map_or(self.file.functions.len(), |log| log.functions.len())
    }

    pub fn function_names(&self) -> Vec<&str> {
        (0..self.function_count()).map(|function| self.function_name(function)).collect()
    }

    /// The place of the first function of that name among [`Input::function_names`].
    pub fn function_named(&self, name: &str) -> Option<usize> {
        let entry = |function| (self.function_name(function).to_owned(), function);
        self.functions_by_name.get_or_init(|| (0..self.function_count()).rev().map(entry).collect()).get(name).copied()
    }

    pub fn function_name(&self, function: usize) -> &str {
        match &self.log {
            Some(log) => &log.functions[function].name,
            None => &self.file.functions[function].header.name,
        }
    }

    /// Whether the text is a log with more than one dump of some function.
    pub fn has_steps(&self) -> bool {
        self.log.as_ref().is_some_and(|log| log.functions.iter().any(|function| function.steps.len() > 1))
    }

    pub fn pack_needed(&self) -> Result<&'static catalog::Entry, String> {
        let triple = self.options.triple.as_deref().ok_or_else(|| match &*self.candidates {
            [] => "the text names no target: choose one, as with -mtriple=aarch64, or add a 'target triple' to its IR"
                .to_owned(),
            several => {
                let choices: Vec<_> =
                    several.iter().map(|entry| format!("{} (-mtriple={})", entry.title, entry.triple)).collect();
                format!("the text names no target, and its names fit several: choose {}", choices.join(", or "))
            }
        })?;
        catalog::for_triple(triple).ok_or_else(|| {
            let known: Vec<_> = catalog::ENTRIES.iter().map(|entry| entry.title).collect();
            format!("no target fits the triple '{triple}'; there are {}", known.join(", "))
        })
    }

    /// One for each CPU or feature in the options that the target does not have.
    pub fn warnings(&self, pack: &Pack) -> Vec<String> {
        let spec = TargetSpec {
            triple: String::new(),
            cpu: self.options.cpu.clone().unwrap_or_default(),
            features: self.options.features.clone(),
        };
        pack.unknown_names(&spec)
            .into_iter()
            .map(|name| format!("the target has no CPU or feature '{name}', so it is ignored"))
            .collect()
    }

    /// `source` is one of `file.functions`. Fails with its syntax errors, or else with the verifier's complaints.
    pub fn load(&self, source: &FunctionSource, pack: &Arc<Pack>) -> Result<LoadedFunction, Vec<Diagnostic>> {
        self.open(source, pack)?.verified()
    }

    /// Like [`Input::load`], but a function that fails verification is returned with its violations.
    pub fn open(&self, source: &FunctionSource, pack: &Arc<Pack>) -> Result<Reading, Vec<Diagnostic>> {
        let mut reading = Reading::new(&self.source, source, &self.options, |spec| self.target(pack, spec)).map_err(
            |mut errors| {
                truncation::explain_errors(self.text, &mut errors);
                self.blame_target_flag(errors)
            },
        )?;
        truncation::explain_violations(self.text, &mut reading);
        if let Some(log) = &self.log {
            reported::add(&log.surroundings(self.text, 0), &mut reading);
        }
        Ok(reading)
    }

    /// Opens one of [`Input::function_names`]: of a log, its first dump.
    pub fn open_function(&self, function: usize, pack: &Arc<Pack>) -> Result<Reading, Vec<Diagnostic>> {
        match &self.log {
            Some(log) if function > 0 => self.open_dump(log.functions[function].steps[0].dump, pack, &self.options),
            _ => self.open(self.file.functions.get(function).ok_or_else(Vec::new)?, pack),
        }
    }

    /// `dump` is that of a step of the log. Fails on syntax errors only.
    pub fn open_dump(&self, dump: usize, pack: &Arc<Pack>, options: &Options) -> Result<Reading, Vec<Diagnostic>> {
        let log = self.log.as_ref().expect("only a log has dumps");
        let source = log.source(self.text, dump);
        let file = source.documents();
        let Some(function) = file.functions.first() else { return Err(file.diagnostics) };
        let mut reading = Reading::new(&source, function, options, |spec| self.target(pack, spec))
            .map_err(|errors| self.blame_target_flag(errors))?;
        reported::add(&log.surroundings(self.text, dump), &mut reading);
        Ok(reading)
    }

    fn target(&self, pack: &Arc<Pack>, spec: TargetSpec) -> Arc<Target> {
        let mut last = self.last_target.lock().expect("nothing panics while it holds the lock");
        last.take_if(|target| target.spec != spec || !Arc::ptr_eq(&target.pack, pack));
        last.get_or_insert_with(|| Arc::new(Target::new(pack.clone(), spec))).clone()
    }

    /// Names that a target lacks are the flag's fault if the text is for another.
    fn blame_target_flag(&self, mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
        if let (Some(flag), Some(first), Ok(chosen)) = (&self.target_flag, errors.first_mut(), self.pack_needed())
            && let Some(own) =
                self.own_target.get_or_init(|| Input::read(self.text, &Options::default()).pack_needed().ok())
            && own.name != chosen.name
        {
            first.message += &format!("; the flag {flag} asks for {}, but the text is for {}", chosen.title, own.title);
        }
        errors
    }
}
