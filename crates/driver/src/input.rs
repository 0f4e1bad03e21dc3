//! A text, its target, and its functions.

mod machine;
mod pack;
mod reading;
mod truncation;

use std::sync::Arc;

use lanescope_machine::Machine;
use lanescope_mir::{Diagnostic, Function, FunctionSource, IrSection, MirFile, SourceMap};
use lanescope_paste::{Note, Paste, Source};
use lanescope_target::{Pack, TargetSpec, catalog};

pub use reading::Reading;

use crate::Options;
use crate::log::Log;

/// A text that has been split into functions. Each is parsed when asked for, by which time its pack must be at hand.
pub struct Input<'text> {
    text: &'text str,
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
    pub log: Option<Log>,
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
        let mut paste = Paste::read(text, progress);
        truncation::explain_file(text, &mut paste.file);
        let (options, candidates) = machine::complete(options, &mut paste, text);
        let Paste { file, source, log, notes, .. } = paste;
        let mut input = Self { text, source, file, options, notes, candidates, log: None };
        input.log =
            log.map(|index| Log::new(index, Options { triple: input.triple(), arch: None, ..input.options.clone() }));
        input
    }

    /// From the flags, or else a command line in the text, its IR, or the names that it uses.
    pub fn triple(&self) -> Option<String> {
        let stated = self
            .options
            .triple
            .as_deref()
            .or_else(|| self.file.ir.as_ref().and_then(IrSection::triple))
            .filter(|triple| !triple.is_empty());
        let Some(arch) = self.options.arch.as_deref() else { return stated.map(str::to_owned) };
        let arch = match arch {
            "x86-64" => "x86_64",
            "x86" => "i386",
            other => other,
        };
        Some(match stated {
            // The triple may know the architecture more exactly: `thumbv7m` for `thumb`.
            Some(triple) if triple.starts_with(arch) => triple.to_owned(),
            _ => [arch, stated.and_then(|triple| triple.find('-').map(|dash| &triple[dash..])).unwrap_or_default()]
                .concat(),
        })
    }

    pub fn pack_needed(&self) -> Result<&'static catalog::Entry, String> {
        let triple = self.triple().ok_or_else(|| match &*self.candidates {
            [] => "the text names no target: choose one, as with -mtriple=aarch64, or add a 'target triple' to its IR"
                .to_owned(),
            several => {
                let choices: Vec<_> =
                    several.iter().map(|entry| format!("{} (-mtriple={})", entry.title, entry.triple)).collect();
                format!("the text names no target, and its names fit several: choose {}", choices.join(", or "))
            }
        })?;
        catalog::for_triple(&triple).ok_or_else(|| {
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
        let options = Options { triple: self.triple(), ..self.options.clone() };
        let mut reading = Reading::new(&self.source, source, pack, &options).map_err(|mut errors| {
            truncation::explain_errors(self.text, &mut errors);
            errors
        })?;
        truncation::explain_violations(self.text, &mut reading);
        if let Some(log) = &self.log {
            log.add_reported(self.text, 0, &mut reading);
        }
        Ok(reading)
    }
}
