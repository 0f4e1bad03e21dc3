//! AMDGPU's names and masks in other releases, and what a dump leaves to be told from its code.

use std::collections::BTreeSet;

use lanescope_machine::Named;
use lanescope_machine::hooks::{Pastes, Renaming, Subtarget};
use lanescope_machine::repair::{Repair, pattern};
use lanescope_mir::{Function, RegFlags, Setting};
use lanescope_target::{PhysReg, Target};

impl Pastes for super::Amdgpu {
    fn subtarget(&self, _: &str, has: &dyn Fn(&str) -> bool) -> Subtarget {
        let has_narrow_exec = has(r"\$exec_lo|S_\w+_(SAVEEXEC_B32|B32_term)") && !has(r"\$exec_hi|S_\w+_B64_term");
        let cpu = if has(r".*_(t16|fake16)") {
            "gfx1100"
        } else if has_narrow_exec || has(r"\$vcc_lo") && !has(r"\$vcc(_hi)?$") {
            "gfx1030"
        } else if has(r":\w+_align2") {
            "gfx90a"
        } else if has(r"\$agpr|:agpr|:areg") {
            "gfx908"
        } else {
            "gfx900"
        };
        Subtarget { cpu, ..Subtarget::default() }
    }

    fn opcode_renamings(&self) -> &'static [Renaming] {
        &[("^S_SETPC_B64_return_gfx$", "S_SETPC_B64_return")]
    }

    fn class_renamings(&self) -> &'static [Renaming] {
        &[("^vgpr_(lo|hi)16$", "vgpr_16")]
    }

    fn mask_renamings(&self) -> &'static [Renaming] {
        &[("_highregs", ""), ("_with_agprs$", "_gfx90ainsts")]
    }

    fn fit_operands(&self, repair: &mut Repair, _: &str) {
        let (name, inst) = (repair.name(), repair.inst());
        if pattern(r"^(V_[A-Z0-9_]+_[FIU]16(_gfx9)?_e64|BUFFER_WBL2|S_ENDPGM)$").is_match(&name) {
            return repair.add_zero();
        }
        // The last immediates were `cpol`, `tfe` and `swz`. With `tfe` set, it is now another opcode.
        let swizzle = (0..inst.explicit_operand_count()).rfind(|&index| inst.imm_at(index).is_some());
        if name.contains("BUFFER_")
            && repair.missing_operands() == -1
            && let Some(tfe) = swizzle.and_then(|index| index.checked_sub(1))
            && inst.imm_at(tfe) == Some(0)
        {
            repair.edit(|inst| inst.remove_operand(tfe));
            repair.set_opcode(repair.inst().opcode());
            (repair.note)(format!("{name} has no 'tfe' operand in LLVM 22"));
        }
    }

    /// In LLVM 14 and 19 a call keeps every scalar from `$sgpr32` on, and in LLVM 22 only every other eight.
    fn once_preserved(&self, target: &Target, mask: &str) -> Vec<PhysReg> {
        if !mask.starts_with("csr_amdgpu") {
            return Vec::new();
        }
        (32..=105).filter_map(|number| target.register_names.find(&format!("sgpr{number}"))).collect()
    }

    /// The registers that `machineFunctionInfo` gives a job are reserved. No allocator chose them, so they are the ones
    /// in such a job that are not `renamable`.
    fn infer_function_info(&self, function: &mut Function) {
        let target = function.target.clone();
        let fixed_in = |opcodes: &'static [&str], file: &'static str| {
            let insts = function
                .all_insts()
                .filter(|&id| opcodes.iter().any(|start| function.opcode_name(id).starts_with(start)));
            let operands = insts
                .flat_map(|id| function[id].regs())
                .filter(|operand| !operand.flags.intersects(RegFlags::RENAMABLE | RegFlags::IMPLICIT));
            let regs = operands.filter_map(|operand| operand.reg.phys());
            regs.filter(|&reg| target.register_names[reg].starts_with(file)).collect::<BTreeSet<_>>()
        };
        let lanes =
            fixed_in(&["SI_SPILL_S32_TO_VGPR", "SI_RESTORE_S32_FROM_VGPR", "V_WRITELANE", "V_READLANE"], "vgpr");
        let scratch = fixed_in(&["BUFFER_"], "sgpr")
            .into_iter()
            .find(|&reg| target.register_names[reg].matches('_').count() == 3);
        let is_entry = function.all_insts().any(|id| function.opcode_name(id).starts_with("S_ENDPGM"));
        let has_frame = !is_entry || function.frame.has_variable_sized_objects();
        let info = &mut function.target_info;
        info.set("isEntryFunction", Setting::Flag(is_entry));
        info.set("stackPtrOffsetReg", Setting::Register(target.reg_named("sgpr32")));
        let has_flat_scratch =
            ["architected-flat-scratch", "enable-flat-scratch"].iter().any(|name| target.has_feature(name));
        let passed_in = (!is_entry && !has_flat_scratch).then(|| target.reg_named("sgpr0_sgpr1_sgpr2_sgpr3"));
        if let Some(scratch) = scratch.or(passed_in) {
            info.set("scratchRSrcReg", Setting::Register(scratch));
        }
        if has_frame {
            info.set("frameOffsetReg", Setting::Register(target.reg_named("sgpr33")));
        }
        if !lanes.is_empty() {
            info.set("wwmReservedRegs", Setting::Registers(lanes.into_iter().collect()));
        }
    }
}
