//! What a log has beside its dumps.

pub(crate) mod numbering;
pub mod reported;

pub use lanescope_paste::{LogFunction, LogStep, Role};

pub use crate::input::Reading;
