//! X86.

mod allocation;
mod branches;
mod copies;
mod folding;
mod lea;
mod moves;
mod reserved;
mod semantics;
mod spilling;
mod two_address;
mod unfolding;

use lanescope_machine::hooks::{Hooks, Modes};

use crate::Backend;

pub struct X86;

impl Hooks for X86 {}
impl Backend for X86 {}
impl Modes for X86 {}
