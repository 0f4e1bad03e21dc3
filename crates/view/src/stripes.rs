//! Chooses the stripes of a virtual register.
//!
//! Lane masks are finer than anyone wants to see: AArch64's `qqq` has 15 lanes. So a tuple gets one stripe for each
//! element, and a stripe is cut further only where an operand tells its lanes apart. No subrange then splits a stripe.

use std::collections::BTreeMap;

use lanescope_mir::{Function, VReg};
use lanescope_target::{Class, LaneMask, SubReg, Target};

/// Narrower parts, such as `$al` and `$ah` or the halves of a VGPR, are seldom used apart.
pub const NARROWEST_ELEMENT_BITS: u32 = 32;

/// The name and lanes of each stripe. `elements` are those of the register's class.
pub fn stripes(function: &Function, vreg: VReg, elements: &[SubReg]) -> Vec<(String, LaneMask)> {
    let all = function.all_lanes(vreg);
    let Some(class) = function[vreg].class() else { return vec![(String::new(), all)] };
    let target = &function.target;

    let mut cuts: Vec<_> =
        function.operands_of(vreg).map(|(.., operand)| function.lanes_of(vreg, operand.sub)).collect();
    cuts.sort_unstable();
    cuts.dedup();

    let mut stripes = Vec::new();
    for &element in if elements.is_empty() { &[SubReg::WHOLE] } else { elements } {
        let mut parts = vec![function.lanes_of(vreg, element) & all];
        for &cut in &cuts {
            parts = parts.iter().flat_map(|&part| [part & cut, part.without(cut)]).filter(|part| part.any()).collect();
        }
        let index_of = |lanes| target.sub_reg_indices(class).find(|&index| target.lanes(index) & all == lanes);
        let mut parts: Vec<_> = parts.into_iter().map(|lanes| (index_of(lanes), lanes)).collect();
        parts.sort_by_key(|&(index, _)| (index.is_none(), index.map(|index| position(target, class, index))));
        stripes.extend(parts.into_iter().map(|(index, lanes)| {
            let name = match index {
                _ if lanes == all => String::new(),
                Some(index) => target.sub_reg_names[index].to_owned(),
                None if element.is_whole() => "rest".to_owned(),
                None => format!("{} rest", &target.sub_reg_names[element]),
            };
            (name, lanes)
        }));
    }
    stripes
}

/// The smallest like registers that the members of `class` are made of, first to last. None if it is no tuple.
pub fn elements(target: &Target, class: Class) -> Vec<SubReg> {
    let all = target.class(class).lanes;
    let mut by_shape: BTreeMap<(u32, u32), Vec<SubReg>> = BTreeMap::new();
    for index in target.sub_reg_indices(class) {
        let part = target.class_of_part(class, index).and_then(|part| target.allocatable_sub_class(part));
        if let Some(bits) = part.map(|part| target.bits(part)).filter(|&bits| bits >= NARROWEST_ELEMENT_BITS) {
            by_shape.entry((bits, target.lanes(index).count())).or_default().push(index);
        }
    }
    let tiles = |indices: &Vec<SubReg>| {
        let masks = indices.iter().map(|&index| target.lanes(index));
        let is_disjoint = masks.clone().map(LaneMask::count).sum::<u32>() == all.count();
        indices.len() > 1 && is_disjoint && masks.collect::<LaneMask>() == all
    };
    let mut elements = by_shape.into_values().find(tiles).unwrap_or_default();
    elements.sort_by_key(|&index| position(target, class, index));
    elements
}

/// Sorts the parts of a register from low to high. Where LLVM does not know their bits, `$v0` comes before `$v1`.
fn position(target: &Target, class: Class, index: SubReg) -> impl Ord + use<> {
    let offset = target.bit_range(index).map_or(u32::MAX, |bits| bits.start);
    let part = target.members(class).iter().next().and_then(|member| target.sub_reg(member, index));
    (offset, part.map(|part| (target.is_artificial(part), target.units(part).next())))
}
