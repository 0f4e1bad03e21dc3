//! A write to the low part of an integer or vector register zeroes the rest of it.

use lanescope_machine::Named;
use lanescope_mir::Function;
use lanescope_target::{PhysReg, RegUnit};

use super::streaming::is_streaming;

/// The bits above a register belong to artificial registers. A wider register with any other bits is a tuple.
pub fn widest_written(function: &Function, reg: PhysReg) -> Option<PhysReg> {
    let target = &function.target;
    let has_sve = target.has_feature("sve") || (target.has_feature("sme") && is_streaming(function));
    let scalable = target.members(target.class_named("zpr"));
    let exists = |wider: PhysReg| {
        has_sve
            || !(scalable.contains(wider) || target.sub_regs(wider).iter().any(|&(_, part)| scalable.contains(part)))
    };
    let is_own_or_above = |unit: RegUnit| {
        target.units(reg).any(|own| own == unit)
            || target.unit_roots(unit).iter().any(|&root| target.is_artificial(root))
    };
    let size = |reg: PhysReg| target.units(reg).count();
    let wider = target.all_registers().filter(|&wider| size(wider) > size(reg) && target.includes(wider, reg));
    wider
        .filter(|&wider| !target.is_constant(wider) && exists(wider) && target.units(wider).all(is_own_or_above))
        .max_by_key(|&wider| size(wider))
}
