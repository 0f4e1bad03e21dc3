//! The reloads and stores that X86 folds into instructions.

use lanescope_machine::hooks::MemoryFolding;

use super::X86;

impl MemoryFolding for X86 {}
