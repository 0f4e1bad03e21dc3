//! What depends on the number of lanes in a wave.

use lanescope_machine::Named;
use lanescope_mir::{Function, Inst, Operand, VReg};
use lanescope_target::{PhysReg, Target};

#[derive(Clone, Copy)]
pub struct Wave {
    pub lanes: usize,
    /// The mask of the lanes that run.
    pub exec: PhysReg,
}

impl Wave {
    pub fn of(target: &Target) -> Self {
        let is_narrow = target.has_feature("wavefrontsize32")
            || (target.has_feature("gfx10-insts") && !target.has_feature("wavefrontsize64"));
        let (lanes, exec) = if is_narrow { (32, "exec_lo") } else { (64, "exec") };
        Self { lanes, exec: target.reg_named(exec) }
    }

    pub fn new_mask(self, function: &mut Function) -> VReg {
        function.new_vreg(function.target.class_named(&format!("sreg_{}", self.lanes)))
    }

    /// An instruction on masks. `pattern` has `#` for their width.
    pub fn build(self, target: &Target, pattern: &str, operands: impl IntoIterator<Item = Operand>) -> Inst {
        target.build(&pattern.replace('#', &self.lanes.to_string()), operands)
    }
}
