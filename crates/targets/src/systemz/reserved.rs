//! The registers that SystemZ reserves.

use lanescope_machine::hooks::ReservedRegisters;

use super::SystemZ;

impl ReservedRegisters for SystemZ {}
