//! The hints that `SIShrinkInstructions` leaves. A vector instruction has a shorter encoding if its carry or condition is
//! in `$vcc`, and a scalar one if its result is in the register of its first source, so the pass asks for those. A dump
//! does not show the requests, but they follow from the code that the pass saw.

use lanescope_machine::Named;
use lanescope_mir::{Function, InstId, Reg, VReg};

/// Where an instruction has its second source, the modifiers that must be zero, and the masks that belong in `$vcc`.
struct Form {
    second_source: usize,
    modifiers: &'static [usize],
    masks: &'static [usize],
}

/// The bits of the floating-point constants that need no literal: 0.5, 1, 2 and 4 with either sign, and 1/(2π).
const INLINE_FLOATS: [u32; 9] = [
    0x3f00_0000,
    0xbf00_0000,
    0x3f80_0000,
    0xbf80_0000,
    0x4000_0000,
    0xc000_0000,
    0x4080_0000,
    0xc080_0000,
    0x3e22_f983,
];

/// A later request for a register replaces an earlier one.
pub fn hints(function: &Function) -> Vec<(VReg, Reg)> {
    let mut hints = Vec::new();
    for id in function.all_insts() {
        for vreg in wanted_in_vcc(function, id) {
            let is_narrow = function[vreg].class().is_some_and(|class| function.target.bits(class) == 32);
            hints.push((vreg, function.target.reg_named(if is_narrow { "vcc_lo" } else { "vcc" }).into()));
        }
        if is_shorter_in_place(function, id)
            && let Some(result) = function[id].reg(0).reg.virt()
            && let Some(source) = function[id].reg_at(1)
        {
            hints.push((result, source.reg));
            hints.extend(source.reg.virt().map(|source| (source, result.into())));
        }
    }
    hints
}

/// Sums and products have forms with a short constant. A logical operation on a literal may become one that sets or
/// clears a bit, or that takes the inverse as an inline constant.
fn is_shorter_in_place(function: &Function, id: InstId) -> bool {
    let is_inline = |bits: u32| (-16..=64).contains(&(bits as i32)) || INLINE_FLOATS.contains(&bits);
    let literal = function[id].imm_at(2).map(|value| value as u32).filter(|&bits| !is_inline(bits));
    match (function.opcode_name(id), literal) {
        ("S_ADD_I32" | "S_MUL_I32", _) => true,
        ("S_AND_B32", Some(bits)) => bits.count_zeros() == 1 || is_inline(!bits),
        ("S_OR_B32", Some(bits)) => bits.count_ones() == 1 || is_inline(!bits),
        ("S_XOR_B32", Some(bits)) => is_inline(!bits),
        _ => false,
    }
}

fn wanted_in_vcc(function: &Function, id: InstId) -> Vec<VReg> {
    let inst = &function[id];
    let Some(name) = function.opcode_name(id).strip_suffix("_e64") else { return Vec::new() };
    let form = match name {
        "V_CNDMASK_B32" => Form { second_source: 4, modifiers: &[1, 3], masks: &[5] },
        "V_ADD_CO_U32" | "V_SUB_CO_U32" | "V_SUBREV_CO_U32" => Form { second_source: 3, modifiers: &[4], masks: &[1] },
        "V_ADDC_U32" | "V_SUBB_U32" | "V_SUBBREV_U32" => Form { second_source: 3, modifiers: &[5], masks: &[1, 4] },
        _ if !name.starts_with("V_CMP_") => return Vec::new(),
        _ if inst.explicit_operand_count() == 3 => Form { second_source: 2, modifiers: &[], masks: &[0] },
        _ if name.starts_with("V_CMP_CLASS_") && inst.explicit_operand_count() == 4 => {
            Form { second_source: 3, modifiers: &[1], masks: &[0] }
        }
        _ => Form { second_source: 4, modifiers: &[1, 3, 5], masks: &[0] },
    };
    let is_vector = match inst.reg_at(form.second_source).map(|source| source.reg) {
        Some(Reg::Virt(vreg)) => function.kind_text(vreg).starts_with('v'),
        Some(reg) => function.reg_text(reg).starts_with("$vgpr"),
        None => false,
    };
    if !is_vector || form.modifiers.iter().any(|&index| inst.imm_at(index) != Some(0)) {
        return Vec::new();
    }
    form.masks.iter().filter_map(|&index| inst.reg_at(index)?.reg.virt()).collect()
}
