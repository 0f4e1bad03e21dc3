//! From text to steps: what the page and the command line have in common. Nothing here does I/O.
//!
//! [`Options`] are read from flags. [`Input`] finds the functions and the target in a text. A [`Plan`] lists the
//! [`Step`]s for one function, and each step maps a snapshot to the next. A [`Session`] does all that for the page,
//! and answers with the plain data of [`view`]. A [`Link`] holds all that is needed to show the same thing elsewhere.

mod input;
mod link;
pub mod log;
mod options;
mod pipeline;
pub mod reduce;
mod session;
pub mod verdicts;
pub mod view;

pub use input::{Input, LoadedFunction, Reading};
pub use link::{Link, LinkError};
pub use options::{Flag, Options, PassPoint, split_flags};
pub use pipeline::{Outcome, Plan, Step};
pub use session::lesson;
pub use session::{
    ComparedStep, Comparison, CostsView, Document, Fact, FindingView, ReductionView, Reproduction, Session,
    SessionError, VerdictKind, VerdictView,
};
