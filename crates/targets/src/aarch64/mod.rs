//! AArch64.

mod allocation;
mod branches;
mod copies;
mod define_super_regs;
mod folding;
mod fusion;
mod hints;
mod immediates;
mod moves;
mod pastes;
mod pipeline;
mod reserved;
mod scheduling;
mod semantics;
mod streaming;
mod zeroing;

use lanescope_machine::hooks::{Hooks, Spilling, TwoAddress};

pub struct AArch64;

impl Hooks for AArch64 {}
impl Spilling for AArch64 {}
impl TwoAddress for AArch64 {}
