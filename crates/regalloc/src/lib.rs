//! Register allocation: choosing registers, spilling what does not fit, and writing the choices into the code.

mod allocator;
pub mod basic;
mod dead_code;
mod matrix;
mod rematerialize;
pub mod rewriter;
mod spiller;
mod weights;

pub use dead_code::{Cleanup, remove_dead_code};
pub use rematerialize::Rematerializer;
