//! From text and flags to steps and their verdicts. Nothing here does I/O.
//!
//! [`flags`] has the one table of flags, and [`Options`] are what they say. A [`Document`] finds the functions and the
//! target in a text. A [`Run`] takes one function through its steps, and is what everything else consumes.

mod document;
pub mod flags;
mod input;
pub mod log;
mod options;
mod recent;
mod run;
pub mod verdicts;

pub use document::{Document, Remark, RemarkKind, Request};
pub use input::{Input, LoadedFunction, Reading};
pub use lanescope_pass::{Listen, Outcome, Step};
pub use lanescope_targets::{PassPoint, Plan};
pub use options::{Options, unsupported_in};
pub use recent::Recent;
pub use run::{Checked, Keep, Lineage, Moment, Needs, Record, Run, RunError, Source, Stage, Version};
