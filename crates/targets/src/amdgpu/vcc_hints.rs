//! The hints that `SIShrinkInstructions` leaves. An instruction has a shorter encoding if its carry or condition is in
//! `$vcc`, so the pass asks for that register. A dump does not show the request, but it follows from the code.

use lanescope_machine::Named;
use lanescope_mir::{Function, InstId, Reg, VReg};

/// Where an instruction has its second source, the modifiers that must be zero, and the masks that belong in `$vcc`.
struct Form {
    second_source: usize,
    modifiers: &'static [usize],
    masks: &'static [usize],
}

pub fn restore(function: &mut Function) {
    for vreg in function.all_insts().flat_map(|id| wanted_in_vcc(function, id)).collect::<Vec<_>>() {
        if let (Reg::None, Some(class)) = (function[vreg].hint, function[vreg].class()) {
            let vcc = function.target.reg_named(if function.target.bits(class) == 32 { "vcc_lo" } else { "vcc" });
            function[vreg].hint = vcc.into();
        }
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
