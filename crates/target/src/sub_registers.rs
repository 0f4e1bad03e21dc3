//! Subregister indices: their lanes, and how they nest.

use serde::{Deserialize, Serialize};

use crate::{Class, LaneMask, Pack, SubReg, Target};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SubRegInfo {
    lanes: LaneMask,
    pub compose: Vec<SubReg>,
    lanes_outward: Vec<LaneRotation>,
    lanes_inward: Vec<LaneRotation>,
}

/// These lanes move left by so many bits.
type LaneRotation = (LaneMask, u32);

fn rotate(rotations: &[LaneRotation], lanes: LaneMask) -> LaneMask {
    rotations.iter().map(|&(moved, by)| LaneMask((lanes & moved).0.rotate_left(by))).collect()
}

impl Pack {
    /// Whether an immediate is the number of a subregister index.
    pub fn is_sub_reg_index(&self, number: i64) -> bool {
        (1..self.sub_reg_indices.len() as i64).contains(&number)
    }

    /// The lanes that `index` selects; all of them for [`SubReg::WHOLE`].
    pub fn lanes(&self, index: SubReg) -> LaneMask {
        self.sub_reg_indices[index.index()].lanes
    }

    /// The index of part `inner` of part `outer`.
    pub fn compose(&self, outer: SubReg, inner: SubReg) -> SubReg {
        self.sub_reg_indices[outer.index()].compose[inner.index()]
    }

    /// Lanes of the part `index`, renamed as lanes of the register around it.
    pub fn lanes_outward(&self, index: SubReg, lanes: LaneMask) -> LaneMask {
        rotate(&self.sub_reg_indices[index.index()].lanes_outward, lanes)
    }

    /// Those lanes of a register that fall in its part `index`, renamed as lanes of that part.
    pub fn lanes_inward(&self, index: SubReg, lanes: LaneMask) -> LaneMask {
        rotate(&self.sub_reg_indices[index.index()].lanes_inward, lanes)
    }
}

impl Target {
    /// The bits that `index` selects, unless they are scattered or LLVM does not know them.
    pub fn bit_range(&self, index: SubReg) -> Option<std::ops::Range<u32>> {
        let (offset, size) = self.variant().bit_ranges[index.index()];
        let unknown = u32::from(u16::MAX);
        (index.is_part() && offset < unknown && size < unknown).then(|| offset..offset + size)
    }

    /// The indices that every register of `class` has.
    pub fn sub_reg_indices(&self, class: Class) -> impl Iterator<Item = SubReg> + '_ {
        self.projections(class).iter().filter(move |found| found.sub_class_having_it == class).map(|found| found.index)
    }

    /// Few disjoint indices of `class` that together select exactly `lanes`, the widest first.
    pub fn covering_indices(&self, class: Class, lanes: LaneMask) -> Option<Vec<SubReg>> {
        let mut chosen = Vec::new();
        let mut missing = lanes;
        while missing.any() {
            let fitting = self.sub_reg_indices(class).filter(|&index| missing.covers(self.lanes(index)));
            let widest = fitting.min_by_key(|&index| std::cmp::Reverse(self.lanes(index).count()))?;
            if self.lanes(widest).is_empty() {
                return None;
            }
            missing = missing.without(self.lanes(widest));
            chosen.push(widest);
        }
        Some(chosen)
    }

    /// `lanes` of a register of `class` in words, such as `qsub0+qsub2`; a mask where no indices fit.
    pub fn describe_lanes(&self, class: Class, lanes: LaneMask) -> String {
        let all = self.class(class).lanes;
        if lanes.covers(all) {
            return "all lanes".to_owned();
        }
        match self.covering_indices(class, lanes & all) {
            Some(indices) if indices.is_empty() => "no lanes".to_owned(),
            Some(indices) => indices.iter().map(|&index| &self.sub_reg_names[index]).collect::<Vec<_>>().join("+"),
            None => format!("lanes {:#x}", (lanes & all).0),
        }
    }
}
