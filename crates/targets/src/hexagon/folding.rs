//! The reloads and stores that Hexagon folds into instructions.

use lanescope_machine::hooks::MemoryFolding;

use super::Hexagon;

impl MemoryFolding for Hexagon {}
