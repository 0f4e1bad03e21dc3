//! Hexagon.

mod allocation;
mod branches;
mod condsets;
mod copies;
mod copy_hoisting;
mod empty_copies;
mod folding;
mod pastes;
mod pipeline;
mod predicates;
mod reserved;
mod semantics;
mod transfer_cleanup;

use lanescope_machine::hooks::{Hooks, Modes, Scheduling, Spilling, TwoAddress};

pub struct Hexagon;

impl Hooks for Hexagon {}
impl Scheduling for Hexagon {}
impl Modes for Hexagon {}
impl Spilling for Hexagon {}
impl TwoAddress for Hexagon {}
