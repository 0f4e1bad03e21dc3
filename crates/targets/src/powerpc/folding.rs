//! The reloads and stores that PowerPC folds into instructions.

use lanescope_machine::hooks::MemoryFolding;

use super::PowerPc;

impl MemoryFolding for PowerPc {}
