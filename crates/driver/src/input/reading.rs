//! A function that has been parsed, with all that is wrong with it or was done to it.

use std::sync::Arc;

use lanescope_analysis::SlotIndexes;
use lanescope_machine::Machine;
use lanescope_mir::{Diagnostic, Function, FunctionSource, SourceMap, Violation, verify};
use lanescope_paste::{Guesses, Note, Parsed, Source};
use lanescope_target::{Target, TargetSpec};

use super::LoadedFunction;
use crate::Options;
use crate::log::numbering::Numbering;
use crate::log::reported::Reported;

pub struct Reading {
    pub function: Function,
    pub machine: Machine,
    pub source_map: SourceMap,
    pub notes: Vec<Note>,
    pub guesses: Guesses,
    /// Unless this is empty, no pass may run.
    pub violations: Vec<Violation>,
    /// `llc`'s own numbers with their gaps, if the text has them in its margin.
    pub slots: Option<SlotIndexes>,
    pub reported: Reported,
    pub(crate) numbering: Option<Numbering>,
}

impl Reading {
    /// `options.triple` has been settled.
    pub(crate) fn new(
        file: &Source,
        source: &FunctionSource,
        options: &Options,
        target_for: impl FnOnce(TargetSpec) -> Arc<Target>,
    ) -> Result<Self, Vec<Diagnostic>> {
        // As in llc, a function's own CPU wins over the flag's, and the flag's features win over its own.
        let attribute = |name| source.header.ir.attribute(name);
        let spec = TargetSpec {
            triple: options.triple.clone().unwrap_or_default(),
            cpu: attribute("target-cpu").or(options.cpu.as_deref()).unwrap_or_default().to_owned(),
            features: [attribute("target-features").unwrap_or_default(), &options.features].concat(),
        };
        let Parsed { function, machine, source_map, notes, guesses, truncation } =
            file.parse(source, target_for(spec), |function| options.machine(function))?;
        let violations = truncation.into_iter().chain(verify(&function, &machine.always_live(&function))).collect();
        let numbering = file.margins().and_then(|margins| Numbering::new(&function, margins));
        let slots = numbering.as_ref().map(|numbering| numbering.slots(&function));
        Ok(Self {
            function,
            machine,
            source_map,
            notes,
            guesses,
            violations,
            slots,
            reported: Reported::default(),
            numbering,
        })
    }

    /// Fails with the violations, each at its place in the text.
    pub fn verified(self) -> Result<LoadedFunction, Vec<Diagnostic>> {
        let Self { function, machine, source_map, violations, .. } = self;
        if violations.is_empty() {
            return Ok(LoadedFunction { function, machine, source_map });
        }
        Err(violations.into_iter().map(|found| Diagnostic::new(source_map.span(found.place), found.message)).collect())
    }
}
