//! The reloads and stores that AMDGPU folds into instructions.

use lanescope_machine::hooks::MemoryFolding;

use super::Amdgpu;

impl MemoryFolding for Amdgpu {}
