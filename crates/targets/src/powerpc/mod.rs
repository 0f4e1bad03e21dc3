//! PowerPC: its tables, and the one fact without which ordinary functions would not verify.

mod allocation;
mod folding;
mod pipeline;
mod reserved;
mod semantics;

use lanescope_machine::hooks::{Branches, Copies, Hooks, Modes, Spilling, TwoAddress};

pub struct PowerPc;

impl Hooks for PowerPc {}
impl Branches for PowerPc {}
impl Copies for PowerPc {}
impl Modes for PowerPc {}
impl Spilling for PowerPc {}
impl TwoAddress for PowerPc {}
