//! The registers that spare SVE and SME code a move, as in LLVM's `AArch64RegisterInfo::getRegAllocationHints`.

use lanescope_machine::{Hints, Named};
use lanescope_mir::{Function, Inst, VReg};
use lanescope_target::{PhysReg, SubReg, Target};

/// The fields of an opcode's target flags.
const DESTRUCTIVE_KIND: (u32, u64) = (3, 0xf);
const INACTIVE_LANES: (u32, u64) = (7, 0x3);
const INACTIVE_LANES_UNDEFINED: u64 = 2;

pub fn adjust(function: &Function, vreg: VReg, hints: &mut Hints) {
    let target = &function.target;
    if !target.class_names[function.class(vreg)].starts_with("zpr") {
        return;
    }
    for (id, ..) in
        function.operands_in_order(vreg).into_iter().take_while(|&(id, index)| function[id].reg(index).is_def())
    {
        let inst = &function[id];
        let sources = overwritable_sources(target, inst).iter().filter_map(|&index| inst.reg_at(index));
        let held: Vec<_> = sources.filter_map(|source| (hints.register_of)(source.reg)).collect();
        hints.add_in_order(|reg| held.contains(&reg));
    }
    if super::streaming::is_streaming(function) {
        let copies = std::mem::take(&mut hints.regs);
        add_transposed(function, vreg, hints);
        copies.into_iter().for_each(|reg| hints.add(reg));
    }
}

/// A predicated pseudo becomes an instruction that overwrites a source. With its result in any other register, it
/// needs a `MOVPRFX`.
fn overwritable_sources(target: &Target, inst: &Inst) -> &'static [usize] {
    let field = |opcode, (shift, mask): (u32, u64)| target.opcode(opcode).target_flags >> shift & mask;
    if field(inst.opcode(), INACTIVE_LANES) != INACTIVE_LANES_UNDEFINED {
        return &[];
    }
    let real = target.name_of(inst).trim_end_matches("_UNDEF").replacen("_ZPZ", "_ZPm", 1);
    match target.opcode_names.find(&real).map(|real| field(real, DESTRUCTIVE_KIND)) {
        Some(3 | 5) => &[2],
        Some(6 | 7) => &[2, 3],
        Some(8) => &[2, 3, 4],
        _ => &[],
    }
}

fn transposes(target: &Target, inst: &Inst) -> bool {
    target.name_of(inst).starts_with("FORM_TRANSPOSED_REG_TUPLE")
}

/// A transposition takes one member from each of several strided tuples, and is free if those are neighbours.
fn add_transposed(function: &Function, vreg: VReg, hints: &mut Hints) {
    let target = &function.target;
    let number =
        |reg: PhysReg, part: SubReg| target.sub_reg(reg, part).map(|member| i64::from(target.encoding(member)));
    let zsub0 = target.sub_reg_names.find("zsub0").expect("AArch64 has this index");
    let strided = target.class_names[function.class(vreg)]
        .strip_suffix("orcontiguous")
        .map(|name| target.members(target.class_named(name)));
    for (id, own) in
        function.operands_in_order(vreg).into_iter().rev().filter(|&(id, _)| transposes(target, &function[id]))
    {
        let inst = &function[id];
        let register_at = |index: usize| (hints.register_of)(inst.reg(index).reg);
        if own == 0 {
            let start = register_at(1).and_then(|first| number(first, inst.reg(1).sub));
            hints.add_in_order(|reg| start.is_some() && number(reg, zsub0) == start);
            continue;
        }
        let Some(strided) = strided else { continue };
        if !hints.regs.is_empty() {
            continue;
        }
        let count = inst.operands.len() - 1;
        if let Some((index, placed)) = (1..=count).find_map(|index| Some((index, register_at(index)?))) {
            let start = number(placed, zsub0).map(|start| start + own as i64 - index as i64);
            hints.add_in_order(|reg| strided.contains(reg) && number(reg, zsub0) == start);
            continue;
        }
        // None has a register yet, so this one needs unused neighbours for the others.
        let is_aligned =
            inst.reg(0).reg.virt().is_some_and(|result| target.class_names[function.class(result)].contains("mul"));
        let is_in_use = hints.is_in_use;
        hints.add_in_order(|reg| {
            let has_room = |index: usize| {
                let start = number(reg, zsub0).map(|start| start + index as i64 - own as i64);
                strided.iter().any(|other| number(other, zsub0) == start && !is_in_use(other))
            };
            let lines_up = number(reg, inst.reg(own).sub).is_some_and(|member| member as usize % count == own - 1);
            strided.contains(reg) && (lines_up || !is_aligned) && (1..=count).all(has_room)
        });
    }
}
