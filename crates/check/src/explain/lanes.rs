//! Names bits of a register by its lanes.

use std::ops::Range;

use lanescope_mir::{Reg, RegOperand};
use lanescope_target::{LaneMask, SubReg};

use crate::model::{Span, Version};

/// The subregisters of an operand, each with the bits of the operand that it takes if they are in one piece.
fn parts(version: &Version, operand: &RegOperand) -> Vec<(SubReg, Range<u32>)> {
    let (function, target) = (version.function, &version.function.target);
    let indices: Vec<_> = match operand.reg {
        Reg::Virt(vreg) => function[vreg].class().into_iter().flat_map(|class| target.sub_reg_indices(class)).collect(),
        Reg::Phys(reg) => target.sub_regs(reg).iter().map(|&(index, _)| index).collect(),
        Reg::None => Vec::new(),
    };
    let whole = version.shape(operand.reg, operand.sub);
    let place = |index| {
        let part = version.shape(operand.reg, index);
        let (start, mut end) = (whole.position_of(*part.spans.first()?)?, 0);
        for &span in &part.spans {
            end = whole.position_of(span)? + span.width;
        }
        (end == start + part.width && end <= whole.width).then_some((index, start..end))
    };
    indices.into_iter().filter_map(place).collect()
}

/// Such as "lane qsub1 of ", to stand before the operand's name. Empty for all its bits.
pub fn prefix(version: &Version, operand: &RegOperand, width: u32, bits: &Range<u32>) -> String {
    let (target, mut parts) = (&version.function.target, parts(version, operand));
    let name = |index: SubReg| &target.sub_reg_names[index];
    // No instruction names `sub_32_hi` or `qsub1_then_dsub`, and no reader thinks in them.
    let is_upper_rest =
        |index| name(index).strip_suffix("_hi").is_some_and(|low| target.sub_reg_names.find(low).is_some());
    parts.retain(|(index, part)| {
        !name(*index).contains("_then_") && !is_upper_rest(*index) && part.len() < width as usize
    });
    parts.sort_by_key(|(index, part)| (part.start, std::cmp::Reverse(part.end), name(*index).len()));
    let (mut chosen, mut next) = (Vec::new(), bits.start);
    for (index, part) in &parts {
        if part.start == next && part.end <= bits.end && name(*index).matches("sub").count() < 2 {
            chosen.push(name(*index));
            next = part.end;
        }
    }
    let within = |whole: &Range<u32>| match (bits.start - whole.start, bits.end - whole.start) {
        (start, end) if 2 * start == end && bits.end == whole.end => "the upper half of ".to_owned(),
        (start, end) => format!("bits {start}-{} of ", end - 1),
    };
    let around = parts.iter().filter(|(_, part)| part.start <= bits.start && bits.end <= part.end && part.len() >= 64);
    match (&*chosen, around.min_by_key(|(_, part)| part.len())) {
        _ if bits.start == 0 && bits.end >= width => String::new(),
        ([only], _) if next == bits.end => format!("lane {only} of "),
        ([_, _, ..], _) if next == bits.end && chosen.len() <= 4 => format!("lanes {} of ", chosen.join("+")),
        (_, Some((index, part))) => format!("{}lane {} of ", within(part), name(*index)),
        _ => within(&(0..width)),
    }
}

/// The lanes of the operand's register that hold any of `bits`.
pub fn mask(version: &Version, operand: &RegOperand, bits: &Range<u32>) -> LaneMask {
    let target = &version.function.target;
    let all = operand.reg.virt().map_or(LaneMask::ALL, |vreg| version.function.lanes_of(vreg, operand.sub));
    let apart =
        parts(version, operand).into_iter().filter(|(_, part)| part.end <= bits.start || bits.end <= part.start);
    let named: LaneMask = parts(version, operand).into_iter().map(|(index, _)| target.lanes(index)).collect();
    let touched = (all & named).without(apart.map(|(index, _)| target.lanes(index)).collect());
    if touched.any() { touched } else { all }
}

/// The lanes of the operand's register that hold `span`.
pub fn mask_of_span(version: &Version, operand: &RegOperand, span: Span) -> LaneMask {
    let whole = RegOperand::read(operand.reg);
    let start = version.shape(whole.reg, whole.sub).position_of(span);
    start.map_or(LaneMask::ALL, |start| mask(version, &whole, &(start..start + span.width)))
}
