//! The elements of a register tuple.

use std::collections::BTreeMap;

use lanescope_target::{Class, LaneMask, SubReg, Target};

/// Narrower parts, such as `$al` and `$ah` or the halves of a VGPR, are seldom used apart.
pub const NARROWEST_ELEMENT_BITS: u32 = 32;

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
pub fn position(target: &Target, class: Class, index: SubReg) -> impl Ord + use<> {
    let offset = target.bit_range(index).map_or(u32::MAX, |bits| bits.start);
    let part = target.members(class).iter().next().and_then(|member| target.sub_reg(member, index));
    (offset, part.map(|part| (target.is_artificial(part), target.units(part).next())))
}
