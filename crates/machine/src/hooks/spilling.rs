//! Spill code, beyond the recipes in the pack.

use lanescope_mir::{Function, Inst, Reg};
use lanescope_target::{Class, PhysReg, SpillRecipe, Target};

pub trait Spilling {
    /// Whether a spill or reload touches more of its slot than the liveness of slots can account for.
    fn needs_own_slot(&self, _target: &Target, _inst: &Inst) -> bool {
        false
    }

    /// Whether `inst` does nothing but copy its second stack object to its first.
    fn copies_slot(&self, _target: &Target, _inst: &Inst) -> bool {
        false
    }

    /// For a class that the pack has none for, since its spill code needs a second register.
    fn own_spill_recipe(&self, _target: &Target, _class: Class) -> Option<&'static SpillRecipe> {
        None
    }

    /// Fits spill code from a recipe to this function. It may add instructions that use new virtual registers.
    fn adjust_spill_code(&self, _function: &mut Function, _class: Class, _reg: Reg, _code: &mut Vec<Inst>) {}

    /// Makes the further changes that `llc` makes when the register is physical from the start.
    fn adjust_physical_spill_code(&self, _target: &Target, _inst: &mut Inst, _reg: PhysReg) {}
}
