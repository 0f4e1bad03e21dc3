//! Decides whether a step kept what a function computes, from the function before it and after it alone.
//!
//! The checker trusts no pass, and shares no liveness code with them. `values` compares two functions in four stages:
//!
//! 1. `product` walks both functions together and pairs their *events*: stores, calls, branches and returns.
//! 2. `model` runs the code between them on symbols, bit range by bit range. Copies, subregister operations, PHIs,
//!    spills and zeroing writes move bits about. Every other opcode is a function of which nothing is known.
//! 3. `proof` shows that each event reads the same in both, working back through the code and around its loops.
//! 4. `explain` replays a path on which that fails, to say what is read instead and how it got there.
//!
//! `frame` proves prologue insertion, and `poison` steps on generic MIR. `constraints` checks what is wrong whatever the
//! values are, and `permissions` says what each pass may do. `docs/checker.md` says what a proof covers.

mod align;
mod constraints;
mod explain;
mod flow;
mod frame;
mod model;
mod permissions;
pub mod poison;
mod product;
mod proof;
mod rewritten;
mod step;
mod values;
mod verdict;

pub use align::{Pairing, common_subsequence, pair_instructions};
pub use step::{Guesses, Health, Judgement, Step, input_warnings};
pub use verdict::{BrokenLanes, Doubt, Finding, FindingKind, Leg, Origin, Verdict, Warning};
