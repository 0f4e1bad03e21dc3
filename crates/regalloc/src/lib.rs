//! Register allocation: choosing registers, spilling what does not fit, and writing the choices into the code.
//!
//! Every choice is meant to be that of `llc-22`, so each module names the part of LLVM whose behaviour it has.

mod allocator;
pub mod basic;
mod candidates;
mod dead_code;
mod debug_values;
pub mod fast;
pub mod greedy;
mod insert_points;
mod interference;
mod matrix;
mod obstacles;
mod queue;
mod reason;
mod rematerialize;
pub mod rewriter;
mod spill;
mod split;
mod taken_blocks;
mod timeline;
mod weights;

pub use dead_code::{DeadCodeOwner, remove_dead_code};
pub use reason::{AllocationReason, Choice, EvictionBar, Interference, Obstacle, Obstacles, SplitKind, figure};
pub use rematerialize::Rematerializer;
