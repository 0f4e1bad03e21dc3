//! The machine as passes see it.
//!
//! Passes ask a [`Machine`], which answers from the pack, from the function's attributes, and from the target's
//! [`Hooks`]. No pass names a target, and neither does this crate: the targets implement the traits of [`hooks`].

mod branches;
mod bugs;
mod copies;
mod folding;
mod frame;
pub mod hooks;
mod machine;
mod moves;
mod registers;
mod rematerialization;
pub mod repair;
mod saved;
pub mod semantics;
mod shared;
mod spill_code;

pub use branches::{BlockExit, CallFrameEdge};
pub use bugs::{Bug, BugInfo, Bugs};
pub use copies::{PhysicalCopy, in_safe_order};
pub use frame::FrameNeeds;
pub use hooks::{Hints, Hooks, JoinProposal, JoinSide, ModeChange};
pub use machine::{Machine, MachineOptions};
pub use moves::{Move, MoveForm};
pub use saved::SavedRegister;
pub use semantics::Semantics;
pub use shared::{Named, reserve_named, reserve_with_aliases, with_opposite_condition};
