//! A text, its target, and its functions.

use std::sync::Arc;

use lanescope_hooks::Machine;
use lanescope_mir::{Diagnostic, Function, FunctionSource, IrSection, MirFile, SourceMap};
use lanescope_target::{Pack, Target, TargetSpec, catalog};

use crate::Options;

/// A text that has been split into functions. Each is parsed when asked for, by which time its pack must be at hand.
pub struct Input<'text> {
    text: &'text str,
    pub file: MirFile,
    /// As given, and completed from the text's `RUN` line.
    pub options: Options,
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
        Self { text, file: MirFile::read(text), options: options.or_from_run_line(text) }
    }

    /// From the flags, or else the `RUN` line, or else the IR section.
    pub fn triple(&self) -> Option<String> {
        let stated = self
            .options
            .triple
            .as_deref()
            .or(self.file.ir.as_ref().and_then(IrSection::triple))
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
        let triple = self.triple().ok_or(
            "the text names no target: choose one, as with -mtriple=aarch64, or add a 'target triple' to its IR",
        )?;
        catalog::for_triple(&triple).ok_or_else(|| {
            let known: Vec<_> = catalog::ENTRIES.iter().map(|entry| entry.title).collect();
            format!("no target fits the triple '{triple}'; there are {}", known.join(", "))
        })
    }

    /// As in `llc`, a function's own CPU wins over the flag's, and the flag's features win over its own.
    fn spec(&self, source: &FunctionSource) -> TargetSpec {
        let attribute = |name| source.header.ir.attribute(name);
        TargetSpec {
            triple: self.triple().unwrap_or_default(),
            cpu: attribute("target-cpu").or(self.options.cpu.as_deref()).unwrap_or_default().to_owned(),
            features: [attribute("target-features").unwrap_or_default(), &self.options.features].concat(),
        }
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
        let target = Arc::new(Target::new(pack.clone(), self.spec(source)));
        let (function, source_map) = source.parse(self.text, target)?;
        let machine = self.options.machine(&function);

        let violations = lanescope_mir::verify(&function, &machine.always_live(&function));
        if !violations.is_empty() {
            return Err(violations
                .into_iter()
                .map(|violation| Diagnostic::new(source_map.span(violation.place), violation.message))
                .collect());
        }
        Ok(LoadedFunction { function, machine, source_map })
    }
}
