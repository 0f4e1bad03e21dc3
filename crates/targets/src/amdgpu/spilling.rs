//! AMDGPU's spill code.

use lanescope_machine::Named;
use lanescope_machine::hooks::Spilling;
use lanescope_mir::{Function, Inst, Setting, VReg};
use lanescope_target::Target;

use super::{Amdgpu, is_scalar, is_whole_wave, reserved};

impl Spilling for Amdgpu {
    /// A whole-wave spill also writes the inactive lanes, where another slot may hold a value for another path.
    fn needs_own_slot(&self, target: &Target, inst: &Inst) -> bool {
        target.name_of(inst).starts_with("SI_SPILL_WWM")
    }

    fn adjust_spill_code(&self, function: &mut Function, vreg: VReg, code: &mut [Inst]) {
        let target = function.target.clone();
        let usual = target.reg_named("sgpr32");
        let own = reserved::named_stack_pointer(function);
        if own.is_none() {
            function.target_info.set("stackPtrOffsetReg", Setting::Register(usual));
        }
        for inst in code {
            inst.regs_mut()
                .filter(|operand| operand.is(usual))
                .for_each(|operand| operand.reg = own.unwrap_or(usual).into());
            let whole_wave = target.opcode_names.find(&target.name_of(inst).replace("SI_SPILL_", "SI_SPILL_WWM_"));
            if let Some(opcode) = whole_wave.filter(|_| is_whole_wave(function, vreg)) {
                inst.set_opcode(&target, opcode);
            }
        }
        let key = if is_scalar(function, vreg) { "hasSpilledSGPRs" } else { "hasSpilledVGPRs" };
        function.target_info.set(key, Setting::Flag(true));
    }
}
