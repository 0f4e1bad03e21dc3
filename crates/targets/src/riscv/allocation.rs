//! What RISC-V tells the coalescer and the allocators.

use lanescope_machine::Hints;
use lanescope_machine::Named;
use lanescope_machine::hooks::Allocation;
use lanescope_mir::{Function, Inst, VReg};
use lanescope_target::OpcodeFlags;

use super::{RiscV, compression};

impl Allocation for RiscV {
    fn adjust_hints(&self, function: &Function, vreg: VReg, hints: &mut Hints) {
        compression::add_hints(function, vreg, hints);
    }

    fn is_cheap_as_move(&self, function: &Function, inst: &Inst) -> bool {
        let target = &function.target;
        match target.name_of(inst) {
            "ADDI" | "ORI" | "XORI" => {
                inst.reg_at(1).is_some_and(|source| source.is(target.reg_named("x0"))) || inst.imm_at(2) == Some(0)
            }
            name if name.starts_with("FSGNJ_") => {
                inst.reg_at(1).zip(inst.reg_at(2)).is_some_and(|(a, b)| a.reg == b.reg)
            }
            _ => inst.has(OpcodeFlags::CHEAP_AS_A_MOVE),
        }
    }
}
