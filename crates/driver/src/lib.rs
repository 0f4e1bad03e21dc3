//! From text to steps: what the page and the command line have in common. Nothing here does I/O.
//!
//! [`Options`] are read from flags. [`Input`] finds the functions and the target in a text. A [`Plan`] lists the
//! [`Step`]s for one function, and each step maps a snapshot to the next.

mod input;
pub mod log;
mod options;
pub mod verdicts;

pub use input::{Input, LoadedFunction, Reading};
pub use lanescope_pass::{Listen, Outcome, Step};
pub use lanescope_targets::{PassPoint, Plan};
pub use options::{Flag, Options, split_flags};
