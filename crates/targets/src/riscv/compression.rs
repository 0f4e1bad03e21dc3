//! Many instructions have a 16-bit form if their result is also a source, some only within `x8` to `x15`.

use lanescope_machine::Named;
use lanescope_mir::{Function, Inst, Reg, VReg};
use lanescope_target::{OpcodeFlags, PhysReg};

/// If `inst` has such a form, whether that needs the eight registers.
fn needs_low_registers(name: &str, inst: &Inst) -> Option<bool> {
    let is_small = inst.imm_at(2).is_some_and(|value| (-32..32).contains(&value));
    match name {
        "AND" | "OR" | "XOR" | "SUB" | "ADDW" | "SUBW" | "SRAI" | "SRLI" => Some(true),
        "ADD" | "SLLI" => Some(false),
        "ANDI" => is_small.then_some(true),
        "ADDI" | "ADDIW" => is_small.then_some(false),
        _ => None,
    }
}

/// The registers that would let an instruction of `vreg` be compressed.
pub fn hints(function: &Function, vreg: VReg, register_of: &dyn Fn(Reg) -> Option<PhysReg>) -> Vec<PhysReg> {
    let target = &function.target;
    let low = target.members(target.class_named("gprc"));
    let mut hints = Vec::new();
    for (id, own, _) in function.operands_of(vreg) {
        let inst = &function[id];
        let Some(needs_low) = needs_low_registers(target.name_of(inst), inst) else { continue };
        let register_at =
            |index: usize| register_of(inst.reg_at(index)?.reg).filter(|&reg| !needs_low || low.contains(reg));
        let sources = if inst.has(OpcodeFlags::COMMUTABLE) { &[(1, 2), (2, 1)][..] } else { &[(1, 2)] };
        for &(shared, other) in sources.iter().filter(|&&(shared, _)| own == 0 || own == shared) {
            if !needs_low || inst.reg_at(other).is_none() || register_at(other).is_some() {
                hints.extend(register_at(if own == 0 { shared } else { 0 }));
            }
        }
    }
    hints
}
