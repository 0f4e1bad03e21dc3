//! What a user takes away from a run: a lit test, a link, or a report on its spills, its replay or a second run.

pub mod banks;
pub mod comparison;
pub mod costs;
mod difference;
pub mod export;
mod link;
pub mod moves;
mod parallel;
pub mod replay;
pub mod spills;
pub mod survey;
pub mod tuples;

pub use difference::{Difference, all_real_insts, correspondence};
pub use link::{Layout, Link, LinkError, digest};
