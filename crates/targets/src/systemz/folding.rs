//! The reloads and stores that SystemZ folds into instructions.

use lanescope_machine::hooks::MemoryFolding;

use super::SystemZ;

impl MemoryFolding for SystemZ {}
