//! What SystemZ tells the coalescer and the allocators.

use lanescope_machine::hooks::Allocation;

use super::SystemZ;

impl Allocation for SystemZ {}
