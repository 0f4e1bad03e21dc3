//! Puts into words why a step was not proved.
//!
//! A failed goal says on which path something goes wrong, and in which bit of which operand. That path is run again from
//! the entry, in both functions and keeping the trail of each value, so that all can be told in terms of instructions.

mod doubts;
mod lanes;
mod origin;
mod replay;

pub use doubts::{failed_goal, unpaired_events, unpaired_stores};
pub use replay::finding;
