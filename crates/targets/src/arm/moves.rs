//! The moves between core and floating-point registers that build and take apart doubles.

use lanescope_machine::Named;
use lanescope_mir::{Inst, Operand, Reg, RegOperand, VReg};
use lanescope_target::{Opcode, OpcodeFlags, Target};

pub fn generic_form(target: &Target, inst: &Inst, result: VReg) -> Option<Inst> {
    if !inst.has(OpcodeFlags::LIKE_REG_SEQUENCE | OpcodeFlags::LIKE_INSERT_SUBREG | OpcodeFlags::LIKE_EXTRACT_SUBREG)
        || inst.uses().any(|operand| operand.reg != Reg::None && !operand.reg.is_virt())
    {
        return None;
    }
    let word = |number: i64| Some(Operand::number(target.sub_reg_names.find(&format!("ssub_{number}"))?.0.into()));
    let source = |index: usize| Some(RegOperand { tied: None, ..*inst.reg_at(index)? }.into());
    let (opcode, sources) = match target.name_of(inst) {
        "VMOVDRR" => (Opcode::REG_SEQUENCE, vec![source(1)?, word(0)?, source(2)?, word(1)?]),
        "VMOVRRD" => (Opcode::EXTRACT_SUBREG, vec![source(2)?, word(inst.reg(1).is(result).into())?]),
        "VSETLNi32" | "MVE_VMOV_to_lane_32" => {
            (Opcode::INSERT_SUBREG, vec![source(1)?, source(2)?, word(inst.imm_at(3)?)?])
        }
        _ => return None,
    };
    Some(Inst::new(target, opcode, [RegOperand::write(result).into()].into_iter().chain(sources)))
}
