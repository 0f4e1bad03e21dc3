//! The stripes of one register, virtual or physical, in a form that questions about it can share.

use lanescope_analysis::LiveRange;
use lanescope_mir::{Function, Reg, RegOperand, VReg};
use lanescope_target::{LaneMask, RegUnit};

use super::Scene;
use super::stripes::stripes;

pub struct LaneRange<'a> {
    /// Empty where it is a whole virtual register.
    pub name: String,
    pub lanes: LaneMask,
    pub range: &'a LiveRange,
    pub owner: Owner<'a>,
}

#[derive(Clone, Copy)]
pub enum Owner<'a> {
    Virtual(VReg),
    Units(&'a [RegUnit]),
}

impl LaneRange<'_> {
    pub fn is_named_by(&self, function: &Function, operand: &RegOperand) -> bool {
        match self.owner {
            Owner::Virtual(vreg) => operand.is(vreg) && function.lanes_of(vreg, operand.sub).overlaps(self.lanes),
            Owner::Units(units) => {
                operand.reg.phys().is_some_and(|reg| function.target.units(reg).any(|unit| units.contains(&unit)))
            }
        }
    }

    /// `%7.qsub1`, `$w0`.
    pub fn text(&self, function: &Function) -> String {
        match self.owner {
            Owner::Virtual(vreg) if self.name.is_empty() => function.reg_text(vreg),
            Owner::Virtual(vreg) => format!("{}.{}", function.reg_text(vreg), self.name),
            Owner::Units(_) => self.name.clone(),
        }
    }
}

impl Scene {
    pub fn lane_ranges(&self, reg: Reg) -> Vec<LaneRange<'_>> {
        let (function, target) = (&self.function, &self.function.target);
        match reg {
            Reg::None => Vec::new(),
            Reg::Virt(vreg) => {
                let lane_range = |(name, lanes)| LaneRange {
                    name,
                    lanes,
                    range: self.range_of(vreg, lanes),
                    owner: Owner::Virtual(vreg),
                };
                stripes(function, vreg, &self.elements(reg)).into_iter().map(lane_range).collect()
            }
            Reg::Phys(reg) => {
                let ribbons = self.physical.iter().filter(|ribbon| target.overlap(ribbon.reg, reg));
                let stripes = ribbons.flat_map(|ribbon| ribbon.stripes.iter().map(|stripe| (ribbon.reg, stripe)));
                stripes
                    .map(|(whole, stripe)| LaneRange {
                        name: match stripe.name.as_str() {
                            "" => function.reg_text(whole),
                            "rest" => format!("the rest of {}", function.reg_text(whole)),
                            part => part.to_owned(),
                        },
                        lanes: stripe.lanes,
                        range: self.units.range(stripe.units[0]),
                        owner: Owner::Units(&stripe.units),
                    })
                    .collect()
            }
        }
    }
}
