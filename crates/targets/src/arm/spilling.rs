//! ARM's spill code.

use lanescope_machine::Named;
use lanescope_machine::hooks::Spilling;
use lanescope_mir::{Inst, RegFlags};
use lanescope_target::{PhysReg, Target};

use super::Arm;

impl Spilling for Arm {
    /// The members of a tuple that is loaded are `undef`, although that means nothing on a physical def. The whole
    /// is written too.
    fn adjust_physical_spill_code(&self, target: &Target, inst: &mut Inst, reg: PhysReg) {
        if matches!(target.name_of(inst), "VLDMDIA" | "LDMIA" | "LDRD" | "t2LDRDi8") {
            inst.set_flags(RegFlags::UNDEF, true, |operand| operand.is_def() && !operand.is_implicit());
            inst.add_def(target, reg);
        }
    }
}
