//! RISC-V.

mod allocation;
mod branches;
mod compression;
mod copies;
mod dead_defs;
mod folding;
mod older_vectors;
mod pastes;
mod pipeline;
mod reserved;
mod scheduling;
mod semantics;
mod two_address;
mod vector_config_proof;
mod vsetvli;
mod zero;

use lanescope_machine::hooks::{Hooks, Modes, Spilling};
use lanescope_mir::{Function, VReg};
use lanescope_target::{Class, Target};

pub struct RiscV;

impl Hooks for RiscV {}
impl Modes for RiscV {}
impl Spilling for RiscV {}

fn is_vector(function: &Function, vreg: VReg) -> bool {
    is_vector_class(&function.target, function.class(vreg))
}

fn is_vector_class(target: &Target, class: Class) -> bool {
    target.class(class).target_flags & 1 == 1
}
