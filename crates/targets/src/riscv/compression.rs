//! Many instructions have a 16-bit form if their result is also a source, some only within `x8` to `x15`. The hints are
//! those of LLVM's `RISCVRegisterInfo::getRegAllocationHints`.

use lanescope_machine::{Hints, Named};
use lanescope_mir::{Function, Inst, InstId, VReg};
use lanescope_target::{OpcodeFlags, Target};
use smallvec::SmallVec;

/// If `inst` has such a form, whether that needs the eight registers.
fn needs_low_registers(target: &Target, inst: &Inst) -> Option<bool> {
    let is_small = inst.imm_at(2).is_some_and(|value| (-32..32).contains(&value));
    let with_zcb = |fits: bool| (fits && target.has_feature("zcb")).then_some(true);
    match target.name_of(inst) {
        "AND" | "OR" | "XOR" | "SUB" | "ADDW" | "SUBW" | "SRAI" | "SRLI" => Some(true),
        "ADD" | "SLLI" => Some(false),
        "ANDI" if is_small => Some(true),
        "ADDI" | "ADDIW" => is_small.then_some(false),
        "ANDI" => with_zcb(inst.imm_at(2) == Some(255)),
        "XORI" => with_zcb(inst.imm_at(2) == Some(-1)),
        "ADD_UW" => with_zcb(inst.reg(2).is(target.reg_named("x0"))),
        "MUL" | "SEXT_B" | "SEXT_H" | "ZEXT_H_RV32" | "ZEXT_H_RV64" => with_zcb(true),
        _ => None,
    }
}

/// Whether some CPUs run `id` as one with the instruction before it, provided that both write the same register.
fn fuses_with_previous(function: &Function, id: InstId) -> bool {
    let (target, inst) = (&function.target, &function[id]);
    if !matches!(target.name_of(inst), "ADDI" | "ADDIW") {
        return false;
    }
    let previous = function.preceding(id).map(|id| &function[id]).find(|inst| !inst.is_debug());
    previous.is_some_and(|previous| {
        matches!(target.name_of(previous), "LUI" | "AUIPC")
            && inst.reg_at(1).is_some_and(|source| source.reg == previous.reg(0).reg)
    })
}

pub fn add_hints(function: &Function, vreg: VReg, hints: &mut Hints) {
    let target = &function.target;
    let low = target.members(target.class_named("gprc"));
    let mut wanted = SmallVec::<[_; 4]>::new();
    for (id, own, _) in function.operands_of(vreg).filter(|(_, _, operand)| operand.sub.is_whole()) {
        let inst = &function[id];
        let register_at = |index: usize| (hints.register_of)(inst.reg_at(index)?.reg);
        let partner = |shared: usize| {
            let index = if own == 0 { shared } else { 0 };
            if inst.reg_at(index)?.sub.is_whole() { register_at(index) } else { None }
        };
        if fuses_with_previous(function, id) {
            wanted.extend(partner(1));
        }
        let Some(needs_low) = needs_low_registers(target, inst) else { continue };
        let sources = if inst.has(OpcodeFlags::COMMUTABLE) { &[(1, 2), (2, 1)][..] } else { &[(1, 2)] };
        for &(shared, other) in sources.iter().filter(|&&(shared, _)| own == 0 || own == shared) {
            let is_zero_extension = own == 0 && other == 2 && target.name_of(inst) == "ADD_UW";
            let other_fits = inst.reg_at(other).is_none()
                || is_zero_extension
                || register_at(other).is_some_and(|reg| low.contains(reg));
            wanted.extend(partner(shared).filter(|&reg| !needs_low || (other_fits && low.contains(reg))));
        }
    }
    if !wanted.is_empty() {
        hints.add_in_order(|reg| wanted.contains(&reg));
    }
}
