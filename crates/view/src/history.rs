//! The decisions that concern one value, through the registers that it was joined from and split into.

use lanescope_mir::{Function, Reg, VReg};
use lanescope_pass::Decision;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::DecisionView;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Episode {
    pub step: usize,
    /// Its position among the step's decisions.
    pub index: usize,
    pub decision: DecisionView,
}

/// The decisions, of `all` in order, that name `reg`, a register that it came from, or one that it became.
pub fn concerning<'a, Tag>(
    function: &Function,
    reg: Reg,
    all: impl DoubleEndedIterator<Item = (Tag, &'a Decision)> + Clone,
) -> impl Iterator<Item = (Tag, &'a Decision)> {
    let lineages = all.clone().filter_map(|(_, decision)| decision.reason.lineage());
    let mut ancestors: FxHashSet<VReg> = reg.virt().into_iter().collect();
    let mut descendants = ancestors.clone();
    for (parent, children) in lineages.clone().rev() {
        if children.iter().any(|child| ancestors.contains(child)) {
            ancestors.insert(parent);
        }
    }
    for (parent, children) in lineages {
        if descendants.contains(&parent) {
            descendants.extend(children);
        }
    }
    let is_related = move |other: Reg| match (other, reg) {
        (Reg::Virt(vreg), _) => ancestors.contains(&vreg) || descendants.contains(&vreg),
        (Reg::Phys(other), Reg::Phys(reg)) => function.target.overlap(other, reg),
        _ => false,
    };
    all.filter(move |(_, decision)| decision.reason.regs().into_iter().any(&is_related))
}
