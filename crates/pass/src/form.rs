//! What a pass assumes of its input.

use lanescope_mir::{Function, Inst, InstId, Reg};
use lanescope_target::Opcode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Any function that verifies, generic MIR included.
    Any,
    /// Every virtual register has a class.
    Selected,
    /// Selected, and in SSA form.
    Ssa,
    /// Selected, and without PHIs.
    NoPhis,
    /// Without PHIs, and each tied source is its result's register.
    TwoAddress,
}

impl Form {
    pub fn holds(self, function: &Function) -> bool {
        self.shortfall(function, false).is_none()
    }

    /// The instruction that keeps `function` from being in this form, and what it would take.
    pub(crate) fn shortfall(
        self,
        function: &Function,
        is_known_selected: bool,
    ) -> Option<(Option<InstId>, &'static str)> {
        let of = |weaker: Self| weaker.shortfall(function, is_known_selected);
        match self {
            Self::Any => None,
            Self::Selected if is_known_selected => None,
            Self::Selected => {
                let mut generic = function.vregs().filter(|&vreg| function[vreg].class().is_none());
                let id = generic.find_map(|vreg| function.mentions(vreg).first())?;
                Some((Some(*id), "every register to have a class, and this is generic MIR"))
            }
            Self::Ssa => {
                of(Self::Selected).or((!function.properties.is_ssa).then_some((None, "a function in SSA form")))
            }
            Self::NoPhis => of(Self::Selected).or_else(|| {
                let phi = function.blocks().iter().find_map(|&block| function.phis(block).next())?;
                Some((Some(phi), "phi-node-elimination to have run"))
            }),
            Self::TwoAddress => of(Self::NoPhis).or_else(|| {
                let id = function.all_insts().find(|&id| needs_copies(&function[id]))?;
                Some((Some(id), "twoaddressinstruction to have run"))
            }),
        }
    }
}

fn needs_copies(inst: &Inst) -> bool {
    matches!(inst.opcode(), Opcode::REG_SEQUENCE | Opcode::INSERT_SUBREG)
        || inst.uses().any(|source| {
            source.tied.is_some()
                && source.reg != Reg::None
                && inst.tied_to(source).is_some_and(|result| result.reg != source.reg)
        })
}
