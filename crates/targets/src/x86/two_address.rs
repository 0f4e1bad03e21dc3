//! X86's ways round a tie.

use lanescope_machine::hooks::TwoAddress;
use lanescope_machine::{Named, with_opposite_condition};
use lanescope_mir::{Function, Inst, InstId, Operand};
use lanescope_target::{Swap, Target};

use super::{X86, lea, unfolding};

impl TwoAddress for X86 {
    /// Equal, unequal, ordered and unordered do not care which side is which.
    fn allows_swap(&self, target: &Target, inst: &Inst, _: Swap) -> bool {
        target.name_of(inst).starts_with("CMP") && inst.imm_at(3).is_some_and(|test| matches!(test & 7, 0 | 3 | 4 | 7))
    }

    fn adjusted_for_swap(&self, target: &Target, inst: &Inst, a: usize, b: usize) -> Option<Inst> {
        let name = target.name_of(inst);
        if name.starts_with("VPTERNLOG") {
            return with_inputs_swapped(name, inst, a, b);
        } else if (a, b) != (1, 2) {
            return None;
        } else if let Some(other) = other_merge(target, inst) {
            return Some(other);
        }
        let immediate = inst.imm_at(3)?;
        let with_immediate = |mut inst: Inst, value: i64| {
            inst.operands[3] = Operand::number(value);
            Some(inst)
        };
        let double_shift = |bits: i64| {
            let opposite = target.counterpart(inst, &[(&format!("SHLD{bits}rri8"), &format!("SHRD{bits}rri8"))])?;
            with_immediate(opposite, bits - Some(immediate).filter(|count| (1..bits).contains(count))?)
        };
        match name {
            "PCLMULQDQrri" => with_immediate(inst.clone(), (immediate & 0x01) << 4 | (immediate & 0x10) >> 4),
            "CMOV16rr" | "CMOV32rr" | "CMOV64rr" => with_opposite_condition(inst, 3),
            "SHLD16rri8" | "SHRD16rri8" => double_shift(16),
            "SHLD32rri8" | "SHRD32rri8" => double_shift(32),
            "SHLD64rri8" | "SHRD64rri8" => double_shift(64),
            "BLENDPDrri" => with_immediate(inst.clone(), !immediate & 0x3),
            "BLENDPSrri" => with_immediate(inst.clone(), !immediate & 0xf),
            "PBLENDWrri" => with_immediate(inst.clone(), (!immediate as i8).into()),
            _ => None,
        }
    }

    /// A later pass folds an addition into the `LEA` that feeds its second source.
    fn prefers_commuting(&self, function: &Function, id: InstId) -> Option<bool> {
        if !matches!(function.opcode_name(id), "ADD32rr" | "ADD64rr") {
            return None;
        }
        let is_plain_sum = |def: InstId| {
            let sum = &function[def];
            matches!(function.opcode_name(def), "LEA32r" | "LEA64r" | "LEA64_32r")
                && (sum.imm_at(2), sum.imm_at(4)) == (Some(1), Some(0))
                && function.block_of(def) == function.block_of(id)
        };
        let def_of = |index| function.only_def(function[id].reg(index).reg.virt()?);
        [1, 2].into_iter().find(|&index| def_of(index).is_some_and(is_plain_sum)).map(|index| index == 1)
    }

    fn three_address_form(&self, function: &mut Function, id: InstId) -> Option<Vec<Inst>> {
        lea::convert(function, id).or_else(|| Some(vec![as_blend(&function.target, &function[id])?]))
    }

    fn unfold_load(&self, function: &mut Function, id: InstId) -> Option<[Inst; 2]> {
        unfolding::unfold_load(function, id)
    }
}

/// A masked move keeps its old elements through a tie, and a blend names them as a source.
fn as_blend(target: &Target, inst: &Inst) -> Option<Inst> {
    let (operation, form) = target.name_of(inst).split_once('Z')?;
    let (blend, form) = match operation {
        "VMOVDQU8" => ("VPBLENDMB", form.to_owned()),
        "VMOVDQU16" => ("VPBLENDMW", form.to_owned()),
        "VMOVDQU32" | "VMOVDQA32" => ("VPBLENDMD", form.to_owned()),
        "VMOVDQU64" | "VMOVDQA64" => ("VPBLENDMQ", form.to_owned()),
        "VMOVUPS" | "VMOVAPS" => ("VBLENDMPS", form.to_owned()),
        "VMOVUPD" | "VMOVAPD" => ("VBLENDMPD", form.to_owned()),
        "VBROADCASTSS" => ("VBLENDMPS", form.strip_suffix("rmk")?.to_owned() + "rmbk"),
        "VBROADCASTSD" => ("VBLENDMPD", form.strip_suffix("rmk")?.to_owned() + "rmbk"),
        "VPBROADCASTD" => ("VPBLENDMD", form.strip_suffix("rmk")?.to_owned() + "rmbk"),
        "VPBROADCASTQ" => ("VPBLENDMQ", form.strip_suffix("rmk")?.to_owned() + "rmbk"),
        _ => return None,
    };
    let opcode = target.opcode_names.find(&format!("{blend}Z{form}"))?;
    let mut operands = inst.operands.clone();
    operands.iter_mut().filter_map(Operand::reg_mut).for_each(|operand| operand.tied = None);
    operands.swap(1, 2);
    let mut blend = Inst::new(target, opcode, operands).located_at(inst);
    blend.memory = inst.memory.clone();
    Some(blend)
}

/// For an instruction that takes its low element from one source and the rest from the other, one that takes them the
/// other way round.
fn other_merge(target: &Target, inst: &Inst) -> Option<Inst> {
    let (name, selector) = match (target.name_of(inst), target.has_feature("sse4.1")) {
        ("MOVSDrr", true) => ("BLENDPDrri", Some(0b10)),
        ("MOVSDrr", false) => ("SHUFPDrri", Some(0b10)),
        ("MOVSSrr", true) => ("BLENDPSrri", Some(0b1110)),
        ("SHUFPDrri", _) if inst.imm_at(3) == Some(0b10) => ("MOVSDrr", None),
        _ => return None,
    };
    let mut other = inst.clone();
    if selector.is_none() {
        other.remove_operand(3);
    }
    other.set_opcode(target, target.opcode_named(name));
    other.operands.insert_many(3, selector.map(Operand::number));
    Some(other)
}

/// `VPTERNLOG` with its truth table rearranged. Under a merging mask the tied source also supplies elements, and stays.
fn with_inputs_swapped(name: &str, inst: &Inst, tied: usize, other: usize) -> Option<Inst> {
    let second = if name.ends_with("kz") { 3 } else { 2 };
    let is_source = other == second || (other == second + 1 && name.contains("rri"));
    if name.ends_with('k') || tied != 1 || !is_source {
        return None;
    }
    let (position, other_bit) = (inst.explicit_operand_count() - 1, if other == second { 0b010 } else { 0b001 });
    let table = inst.imm_at(position)?;
    let swapped_row =
        |row: i64| if (row & 0b100 == 0) == (row & other_bit == 0) { row } else { row ^ 0b100 ^ other_bit };
    let mut swapped = inst.clone();
    swapped.operands[position] = Operand::number((0..8).map(|row| (table >> swapped_row(row) & 1) << row).sum());
    Some(swapped)
}
