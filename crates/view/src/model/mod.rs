//! The plain data of the steps and their code. The page's TypeScript types are generated from it.
//!
//! Offsets count UTF-16 code units, as editors do. Lane masks are hex strings, since a JavaScript number cannot hold
//! 64 bits. Instructions are named by ids, which survive passes.

mod code;
mod frame;
mod lanes;
mod outcome;
mod reading;

pub use code::*;
pub use frame::*;
pub use lanes::*;
pub use outcome::*;
pub use reading::*;
