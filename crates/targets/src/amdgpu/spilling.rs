//! AMDGPU's spill code.

use lanescope_machine::Named;
use lanescope_machine::hooks::Spilling;
use lanescope_mir::{Function, Inst, Reg, Setting};
use lanescope_target::{Class, Target};

use super::{Amdgpu, is_scalar_class, is_whole_wave, reserved};

impl Spilling for Amdgpu {
    /// A whole-wave spill also writes the inactive lanes, where another slot may hold a value for another path.
    fn needs_own_slot(&self, target: &Target, inst: &Inst) -> bool {
        target.name_of(inst).starts_with("SI_SPILL_WWM")
    }

    /// The pack's code has the stack pointer of an ordinary function. For one that names none, `llc` writes its
    /// placeholder `$sp_reg`, which its own verifier refuses, so we give such a function the ordinary one.
    fn adjust_spill_code(&self, function: &mut Function, class: Class, reg: Reg, code: &mut Vec<Inst>) {
        let target = function.target.clone();
        let usual = target.reg_named("sgpr32");
        let own = reserved::named_stack_pointer(function).unwrap_or(usual);
        function.target_info.set("stackPtrOffsetReg", Setting::Register(own));
        for inst in code {
            // The register that is spilled comes first.
            inst.regs_mut().skip(1).filter(|operand| operand.is(usual)).for_each(|operand| operand.reg = own.into());
            if reg.virt().is_some_and(|vreg| is_whole_wave(function, vreg))
                && let Some(opcode) =
                    target.opcode_names.find(&target.name_of(inst).replace("SI_SPILL_", "SI_SPILL_WWM_"))
            {
                inst.set_opcode(&target, opcode);
            }
        }
        let key = if is_scalar_class(&target, class) { "hasSpilledSGPRs" } else { "hasSpilledVGPRs" };
        function.target_info.set(key, Setting::Flag(true));
    }
}
