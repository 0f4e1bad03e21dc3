//! What a user takes away from a run: a lit test, a link, or a report.

pub mod export;
mod link;

pub use link::{Layout, Link, LinkError, digest};
