//! What PowerPC tells the coalescer and the allocators.

use lanescope_machine::hooks::Allocation;

use super::PowerPc;

impl Allocation for PowerPc {}
