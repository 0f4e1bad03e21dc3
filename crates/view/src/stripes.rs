//! Chooses the stripes of a virtual register.
//!
//! Lane masks are finer than anyone wants to see: AArch64's `qqq` has 15 lanes. So a tuple gets one stripe for each
//! element, and a stripe is cut further only where an operand tells its lanes apart. No subrange then splits a stripe.

use lanescope_mir::{Function, VReg};
use lanescope_reports::tuples::position;
use lanescope_target::{LaneMask, SubReg};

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
