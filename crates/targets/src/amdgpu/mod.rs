//! AMDGPU (GCN and later).

mod allocation;
mod branches;
mod copies;
mod folding;
mod pipeline;
mod reserved;
mod semantics;
mod spilling;
mod two_address;

use lanescope_machine::Named;
use lanescope_machine::hooks::{Hooks, Modes};
use lanescope_mir::{Function, RegOperand, VReg};
use lanescope_target::Target;

pub struct Amdgpu;

impl Hooks for Amdgpu {}
impl Modes for Amdgpu {}

/// The bits of a class's target flags that say which register files it draws on.
const HAS_VGPR: u8 = 1 << 2;

const HAS_AGPR: u8 = 1 << 3;

const HAS_SGPR: u8 = 1 << 4;

fn is_scalar(function: &Function, vreg: VReg) -> bool {
    is_scalar_class(&function.target, function.class(vreg))
}

fn is_scalar_class(target: &Target, class: lanescope_target::Class) -> bool {
    target.class(class).target_flags & (HAS_VGPR | HAS_AGPR | HAS_SGPR) == HAS_SGPR
}

fn is_whole_wave(function: &Function, vreg: VReg) -> bool {
    function[vreg].flags.iter().any(|flag| &**flag == "WWM_REG")
}

fn is_exec(target: &Target, operand: &RegOperand) -> bool {
    operand.reg.phys().is_some_and(|reg| target.overlap(reg, target.reg_named("exec")))
}
