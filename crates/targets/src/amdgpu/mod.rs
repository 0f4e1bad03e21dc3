//! AMDGPU (GCN and later).

mod allocation;
mod branches;
mod budget;
mod control_flow;
mod copies;
mod divergent_ranges;
mod folding;
mod partial_registers;
mod pastes;
mod pipeline;
mod reserved;
mod scalar_spills;
mod semantics;
mod shrink_hints;
mod spilling;
mod two_address;
mod wave;
mod whole_wave;
mod whole_wave_mode;
mod whole_wave_values;

use lanescope_machine::Named;
use lanescope_machine::hooks::{Hooks, Modes, Scheduling};
use lanescope_mir::{Function, Inst, Reg, RegOperand, VReg};
use lanescope_target::{Class, OpcodeFlags, Target};

pub struct Amdgpu;

impl Hooks for Amdgpu {}
impl Scheduling for Amdgpu {}
impl Modes for Amdgpu {}

/// The bits of a class's target flags that say which register files it draws on.
const HAS_VGPR: u8 = 1 << 2;
const HAS_AGPR: u8 = 1 << 3;
const HAS_SGPR: u8 = 1 << 4;

/// The bits of an opcode's target flags for the scalar and the vector ALU.
const SALU: u64 = 1 << 0;
const VALU: u64 = 1 << 1;

const WHOLE_WAVE_FLAG: &str = "WWM_REG";

fn is_scalar(function: &Function, vreg: VReg) -> bool {
    is_scalar_class(&function.target, function.class(vreg))
}

fn is_scalar_class(target: &Target, class: Class) -> bool {
    target.class(class).target_flags & (HAS_VGPR | HAS_AGPR | HAS_SGPR) == HAS_SGPR
}

fn is_vgpr_class(target: &Target, class: Class) -> bool {
    target.class(class).target_flags & (HAS_VGPR | HAS_AGPR | HAS_SGPR) == HAS_VGPR
}

fn is_whole_wave(function: &Function, vreg: VReg) -> bool {
    function[vreg].flags.iter().any(|flag| &**flag == WHOLE_WAVE_FLAG)
}

fn is_exec(target: &Target, operand: &RegOperand) -> bool {
    operand.reg.phys().is_some_and(|reg| target.overlap(reg, target.reg_named("exec")))
}

fn is_vector_alu(target: &Target, inst: &Inst) -> bool {
    target.opcode(inst.opcode()).target_flags & VALU != 0
}

/// Whether the opcode switches lanes off for good.
fn kills_lanes(name: &str) -> bool {
    name.starts_with("SI_KILL_") || name == "SI_DEMOTE_I1"
}

/// Matches `SIInstrInfo::mayReadEXEC`.
fn may_read_exec(function: &Function, inst: &Inst) -> bool {
    let target = &function.target;
    let is_scalar = if inst.is_copy_like() {
        match inst.reg(0).reg {
            Reg::Virt(vreg) => is_scalar(function, vreg),
            reg => {
                reg.phys().and_then(|reg| target.minimal_class(reg)).is_some_and(|class| is_scalar_class(target, class))
            }
        }
    } else {
        target.opcode(inst.opcode()).target_flags & SALU != 0 && !inst.is_call()
    };
    !inst.has(OpcodeFlags::META) && (!is_scalar || inst.uses().any(|operand| is_exec(target, operand)))
}
