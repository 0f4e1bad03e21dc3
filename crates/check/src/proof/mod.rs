//! Shows that each event reads the same bits in both functions, or finds where one does not.
//!
//! A *goal* says that two pieces are equal at a cut point. It is reduced to others by these rules:
//!
//! - Anything may stand for what the earlier function leaves undefined.
//! - The results of paired events are equal, and so are equal constants and the same incoming bits.
//! - Two results of pure instructions are equal if the signatures are, and all that they read, perhaps after a swap.
//! - What a location holds at a cut point is what each stretch that ends there has left in it.
//!
//! A goal that comes up again, as it does around a loop, is taken to hold: that is induction on the length of a run.
//!
//! The strict search can prove the step. If it fails, a lenient one assumes each goal that a new or deleted
//! computation might explain. What still fails is a wrong value.

mod alias;
mod changed_code;
mod forms;
mod loads;
mod rebase;
mod rules;
mod search;
mod shortcuts;
mod solver;
mod stretches;

pub use changed_code::ChangedCode;
pub use rules::{Goal, Link, Rules};
pub use search::{Failure, event_results, first_failure, wrong_values};
pub use solver::Exhausted;
pub use stretches::{StoreMismatch, Stretches};
