//! RISC-V.

mod allocation;
mod branches;
mod compression;
mod copies;
mod folding;
mod pipeline;
mod reserved;
mod semantics;
mod two_address;
mod zero;

use lanescope_machine::hooks::{Hooks, Modes, Spilling};
use lanescope_mir::{Function, VReg};

pub struct RiscV;

impl Hooks for RiscV {}
impl Modes for RiscV {}
impl Spilling for RiscV {}

fn is_vector(function: &Function, vreg: VReg) -> bool {
    function.target.class(function.class(vreg)).target_flags & 1 == 1
}
