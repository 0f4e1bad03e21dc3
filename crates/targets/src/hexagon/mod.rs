//! Hexagon.

mod allocation;
mod branches;
mod copies;
mod folding;
mod pastes;
mod reserved;
mod semantics;

use lanescope_machine::hooks::{Hooks, Modes, Scheduling, Spilling, TwoAddress};

use crate::Backend;

pub struct Hexagon;

impl Hooks for Hexagon {}
impl Scheduling for Hexagon {}
impl Backend for Hexagon {}
impl Modes for Hexagon {}
impl Spilling for Hexagon {}
impl TwoAddress for Hexagon {}
