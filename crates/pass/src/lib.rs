//! What a pass is, and what it takes.
//!
//! A pass changes a [`Snapshot`], deterministically, and tells its [`Context`] of each [`Decision`] once it has acted
//! on it. The context may answer that the budget is spent, and the pass then stops where it is. So the state after
//! decision *k* is just the pass run again with a budget of *k*.

mod context;
mod control_flow;
mod decision;
mod form;
mod pass;
mod removal;
mod slot_ranges;
mod snapshot;
mod step;
pub mod words;

pub use context::{Context, Failure, Halt, Listen, Progress};
pub use control_flow::ControlFlow;
pub use decision::{Decision, LaneReport, Reason};
pub use form::Form;
pub use pass::{Pass, Preserves, Role};
pub use removal::Removal;
pub use slot_ranges::SlotRanges;
pub use snapshot::{Allocation, Snapshot};
pub use step::{Outcome, Round, Step};
