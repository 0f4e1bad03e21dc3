//! Chooses the ribbons of the physical registers.
//!
//! Tuples overlap one another (`$q0_q1`, `$q1_q2`), so each is shown as its elements, and a register that lies within
//! another (`$w0` in `$x0`) as a stripe of that one. Reserved registers have no liveness, so they are drawn
//! only on request, with their reads and writes.

use std::collections::BTreeSet;

use lanescope_analysis::UnitLiveness;
use lanescope_mir::Function;
use lanescope_target::{LaneMask, PhysReg, RegUnit, Target};

use lanescope_reports::tuples::elements;

pub struct PhysicalRibbon {
    pub reg: PhysReg,
    /// The registers in the code that overlap it.
    pub aliases: Vec<PhysReg>,
    pub stripes: Vec<UnitStripe>,
}

/// Units that have the same live range.
pub struct UnitStripe {
    pub name: String,
    pub lanes: LaneMask,
    pub units: Vec<RegUnit>,
}

/// Of the registers that the code names, and that are `wanted`.
pub fn physical_ribbons(
    function: &Function,
    liveness: &UnitLiveness,
    wanted: impl Fn(PhysReg) -> bool,
) -> Vec<PhysicalRibbon> {
    let target = &function.target;
    let operands = function.all_insts().flat_map(|id| function[id].regs()).filter_map(|operand| operand.reg.phys());
    let live_ins = function.blocks().iter().flat_map(|&block| &function[block].live_ins).map(|&(reg, _)| reg);
    let mut named = BTreeSet::new();
    named.extend(operands.chain(live_ins));
    named.retain(|&reg| wanted(reg));

    let parts: BTreeSet<PhysReg> = named.iter().flat_map(|&reg| split_tuple(target, reg)).collect();
    let inner: BTreeSet<PhysReg> = parts.iter().flat_map(|&reg| target.sub_regs(reg)).map(|&(_, part)| part).collect();
    let ribbon = |&reg: &PhysReg| PhysicalRibbon {
        reg,
        aliases: named.iter().copied().filter(|&other| target.overlap(reg, other)).collect(),
        stripes: unit_stripes(function, reg, liveness),
    };
    let mut ribbons: Vec<_> = parts.difference(&inner).map(ribbon).collect();
    // Units are in the order of the register file, where `$w1` lies between `$x0` and `$x2`.
    ribbons.sort_by_key(|ribbon| target.units(ribbon.reg).next());
    ribbons
}

fn split_tuple(target: &Target, reg: PhysReg) -> Vec<PhysReg> {
    let indices = target.minimal_class(reg).map(|class| elements(target, class)).unwrap_or_default();
    if indices.is_empty() {
        vec![reg]
    } else {
        indices.iter().filter_map(|&index| target.sub_reg(reg, index)).collect()
    }
}

fn unit_stripes(function: &Function, reg: PhysReg, liveness: &UnitLiveness) -> Vec<UnitStripe> {
    let target = &function.target;
    let mut stripes: Vec<UnitStripe> = Vec::new();
    for &(unit, lanes) in target.unit_lanes(reg) {
        match stripes.iter_mut().find(|stripe| liveness.range(stripe.units[0]) == liveness.range(unit)) {
            Some(stripe) => {
                stripe.lanes |= lanes;
                stripe.units.push(unit);
            }
            None => stripes.push(UnitStripe { name: String::new(), lanes, units: vec![unit] }),
        }
    }
    if stripes.len() > 1 {
        for stripe in &mut stripes {
            let mut parts = target.sub_regs(reg).iter().map(|&(_, part)| part);
            let exact = parts.find(|&part| target.units(part).eq(stripe.units.iter().copied()));
            stripe.name = exact.map_or("rest".to_owned(), |part| function.reg_text(part));
        }
    }
    stripes
}
