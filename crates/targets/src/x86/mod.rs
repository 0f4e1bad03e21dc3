//! X86.

mod allocation;
mod branches;
mod copies;
mod folding;
mod lea;
mod moves;
mod pastes;
mod pipeline;
mod reserved;
mod scheduling;
mod semantics;
mod spilling;
mod tiles;
mod two_address;
mod unfolding;

use lanescope_machine::hooks::{Hooks, Modes};

pub struct X86;

impl Hooks for X86 {}
impl Modes for X86 {}
