//! The passes of an `llc` log, and its dumps, each parsed when it is asked for.

pub(crate) mod numbering;
pub mod reported;

use std::sync::Arc;

use lanescope_mir::Diagnostic;
use lanescope_paste::LogIndex;
pub use lanescope_paste::{LogFunction, LogStep, Role};
use lanescope_target::Pack;

use crate::Options;
pub use crate::input::Reading;

/// It does not borrow the text, so a session can own both.
pub struct Log {
    /// In order of first appearance. There is at least one, and each has a step.
    pub functions: Vec<LogFunction>,
    pub options: Options,
    index: LogIndex,
}

impl Log {
    pub(crate) fn new(index: LogIndex, options: Options) -> Self {
        Self { functions: index.functions.clone(), options, index }
    }

    /// `text` is the one that was read, and `dump` that of a step. Fails on syntax errors only.
    pub fn load(&self, text: &str, dump: usize, pack: &Arc<Pack>) -> Result<Reading, Vec<Diagnostic>> {
        let source = self.index.source(text, dump);
        let file = source.documents();
        let Some(function) = file.functions.first() else { return Err(file.diagnostics) };
        let mut reading = Reading::new(&source, function, pack, &self.options)?;
        self.add_reported(text, dump, &mut reading);
        Ok(reading)
    }

    pub(crate) fn add_reported(&self, text: &str, dump: usize, reading: &mut Reading) {
        reported::add(&self.index.surroundings(text, dump), reading);
    }
}
