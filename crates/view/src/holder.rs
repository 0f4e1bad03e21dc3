//! What has lanes: a register, or a spill slot.

use lanescope_mir::{Function, InstId, Reg, StackRef, VReg, VRegName};

use super::Scene;
use super::spill_slots::slot_accessed;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    Register(Reg),
    SpillSlot(StackRef),
}

impl From<Reg> for Holder {
    fn from(reg: Reg) -> Self {
        Self::Register(reg)
    }
}

impl Scene {
    /// Spelt as in MIR.
    pub fn holder_named(&self, name: &str) -> Option<Holder> {
        if !name.contains("stack.") {
            return self.register_named(name).map(Holder::Register);
        }
        self.spill_slots()
            .iter()
            .map(|slot| slot.object)
            .find(|object| object.to_string() == name)
            .map(Holder::SpillSlot)
    }

    /// A physical register, or a virtual one that is in use.
    pub fn register_named(&self, name: &str) -> Option<Reg> {
        let function = &self.function;
        if let Some(physical) = name.strip_prefix('$') {
            return function.target.register_names.find(physical).map(Reg::from);
        }
        vregs_named(function, name).find(|&vreg| !function.is_unused(vreg)).map(Reg::from)
    }

    /// Whether the instruction names any part of it.
    pub fn names(&self, id: InstId, holder: Holder) -> bool {
        let reg = match holder {
            Holder::Register(reg) => reg,
            Holder::SpillSlot(object) => return slot_accessed(&self.function, id) == Some(object),
        };
        self.function[id].regs().any(|operand| match (operand.reg, reg) {
            (Reg::Phys(named), Reg::Phys(reg)) => self.function.target.overlap(named, reg),
            (named, _) => named == reg,
        })
    }
}

/// Whether or not they are still in use.
pub fn vregs_named(function: &Function, name: &str) -> impl Iterator<Item = VReg> {
    let number = name.strip_prefix('%').and_then(|digits| digits.parse().ok());
    function.vregs().filter(move |&vreg| match function[vreg].name {
        VRegName::Number(own) => number == Some(own),
        VRegName::Word(_) => function.reg_text(vreg) == name,
    })
}
