//! The reloads and stores that ARM folds into instructions.

use lanescope_machine::hooks::MemoryFolding;

use super::Arm;

impl MemoryFolding for Arm {}
