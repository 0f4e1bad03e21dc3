//! PowerPC.

mod allocation;
mod branches;
mod copies;
mod folding;
mod fusion;
mod pastes;
mod reserved;
mod scheduling;
mod semantics;
mod two_address;

use lanescope_machine::hooks::{Hooks, Modes, Spilling};

use crate::Backend;

pub struct PowerPc;

impl Hooks for PowerPc {}
impl Backend for PowerPc {}
impl Modes for PowerPc {}
impl Spilling for PowerPc {}

fn is_64_bit(triple: &str) -> bool {
    triple.starts_with("powerpc64") || triple.starts_with("ppc64")
}
