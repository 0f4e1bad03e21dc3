//! SME's streaming mode, in which scalable vectors may have another length.

use lanescope_machine::hooks::Modes;
use lanescope_machine::{ModeChange, Named};
use lanescope_mir::{Function, Inst, Reg, RegOperand};
use lanescope_target::{Class, PhysReg, Target};

use super::AArch64;

impl Modes for AArch64 {
    fn mode_change(&self, target: &Target, inst: &Inst) -> Option<ModeChange> {
        mode_change(target, inst)
    }

    fn changes_mode(&self, function: &Function) -> bool {
        function.target_info.flag("hasStreamingModeChanges")
            || function.all_insts().any(|id| mode_change(&function.target, &function[id]).is_some())
    }

    fn depends_on_mode(&self, function: &Function, inst: &Inst) -> bool {
        depends_on_vector_length(function, inst)
    }

    fn mode_register(&self, target: &Target) -> Option<PhysReg> {
        Some(target.reg_named("vg"))
    }
}

/// The bit for streaming mode in the first operand of `smstart` and `smstop`. The other bit is for the ZA array.
const STREAMING_MODE: i64 = 1;

/// They return a multiple of the vector length, and have no vector operand to show for it.
const MEASURING: [&str; 7] = ["RDVLI_XI", "ADDVL_XXI", "ADDPL_XXI", "CNTB_XPiI", "CNTH_XPiI", "CNTW_XPiI", "CNTD_XPiI"];

pub fn is_streaming(function: &Function) -> bool {
    ["aarch64_pstate_sm_enabled", "aarch64_pstate_sm_body"]
        .iter()
        .any(|key| function.header.ir.attribute(key).is_some())
}

pub fn mode_change(target: &Target, inst: &Inst) -> Option<ModeChange> {
    match target.name_of(inst) {
        "MSRpstatesvcrImm1" | "MSRpstatePseudo" => {
            let change = if inst.imm_at(1)? == 0 { ModeChange::Stop } else { ModeChange::Start };
            (inst.imm_at(0)? & STREAMING_MODE != 0).then_some(change)
        }
        _ => {
            let mut written = inst.defs().filter_map(|def| def.reg.phys());
            written.any(|reg| &target.register_names[reg] == "vg").then_some(ModeChange::Unknown)
        }
    }
}

pub fn depends_on_vector_length(function: &Function, inst: &Inst) -> bool {
    let target = &function.target;
    let scalable: [Class; 2] = ["zpr", "pprorpnr"].map(|name| target.class_named(name));
    // By its registers, so that tuples and every subclass count.
    let is_scalable = |operand: &RegOperand| {
        let reg = match operand.reg {
            Reg::Virt(vreg) => function[vreg].class().and_then(|class| target.members(class).iter().next()),
            other => other.phys(),
        };
        reg.and_then(|reg| target.sub_reg(reg, operand.sub)).is_some_and(|reg| {
            let mut parts = target.sub_regs(reg).iter().map(|&(_, part)| part).chain([reg]);
            parts.any(|part| scalable.iter().any(|&class| target.members(class).contains(part)))
        })
    };
    MEASURING.contains(&target.name_of(inst)) || inst.regs().filter(|operand| !operand.is_implicit()).any(is_scalable)
}
