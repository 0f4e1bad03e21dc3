//! Register allocation: choosing registers, spilling what does not fit, and writing the choices into the code.

mod allocator;
pub mod basic;
mod dead_code;
pub mod fast;
pub mod greedy;
mod interference;
mod matrix;
mod origins;
mod reason;
mod rematerialize;
pub mod rewriter;
mod spiller;
mod stores;
mod timeline;
mod weights;

pub use dead_code::{Cleanup, remove_dead_code};
pub use reason::{AllocationReason, Choice, Interference, Obstacle, SplitKind};
pub use rematerialize::Rematerializer;
