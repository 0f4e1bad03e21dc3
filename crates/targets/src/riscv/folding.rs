//! The reloads and stores that RISC-V folds into instructions.

use lanescope_machine::hooks::MemoryFolding;

use super::RiscV;

impl MemoryFolding for RiscV {}
