//! The reloads and stores that AArch64 folds into instructions.

use lanescope_machine::hooks::MemoryFolding;

use super::AArch64;

impl MemoryFolding for AArch64 {}
