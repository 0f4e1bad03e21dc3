//! Phrases that the sentences of several passes share.

use lanescope_machine::Bug;
use lanescope_mir::{BlockId, Function};

pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

pub fn label(function: &Function, block: BlockId) -> String {
    format!("bb.{}", function[block].number)
}

/// The sentence of a decision that `-replay-bug` has changed.
pub fn under(bug: Bug, consequence: String) -> String {
    format!("Under {}, {consequence}.", bug.info().name)
}
