//! What the hooks of several targets are written with.

use fixedbitset::FixedBitSet;
use lanescope_mir::{Inst, Operand};
use lanescope_target::{Class, Opcode, PhysReg, SubReg, Target};

/// Lookups by name, for things that the target's pack is known to have.
pub trait Named {
    fn name_of(&self, inst: &Inst) -> &str;
    fn opcode_named(&self, name: &str) -> Opcode;
    fn reg_named(&self, name: &str) -> PhysReg;
    fn class_named(&self, name: &str) -> Class;
    fn sub_reg_named(&self, name: &str) -> SubReg;
    fn build(&self, name: &str, operands: impl IntoIterator<Item = Operand>) -> Inst;
    /// `inst` with the opcode that is paired with its own in `pairs`.
    fn counterpart(&self, inst: &Inst, pairs: &[(&str, &str)]) -> Option<Inst>;
}

impl Named for Target {
    fn name_of(&self, inst: &Inst) -> &str {
        &self.opcode_names[inst.opcode()]
    }

    fn opcode_named(&self, name: &str) -> Opcode {
        self.opcode_names.find(name).unwrap_or_else(|| panic!("the {} pack has the opcode {name}", self.name))
    }

    fn reg_named(&self, name: &str) -> PhysReg {
        self.register_names.find(name).unwrap_or_else(|| panic!("the {} pack has the register {name}", self.name))
    }

    fn class_named(&self, name: &str) -> Class {
        self.class_names.find(name).unwrap_or_else(|| panic!("the {} pack has the class {name}", self.name))
    }

    fn sub_reg_named(&self, name: &str) -> SubReg {
        self.sub_reg_names.find(name).unwrap_or_else(|| panic!("the {} pack has the index {name}", self.name))
    }

    fn build(&self, name: &str, operands: impl IntoIterator<Item = Operand>) -> Inst {
        Inst::complete(self, self.opcode_named(name), operands)
    }

    fn counterpart(&self, inst: &Inst, pairs: &[(&str, &str)]) -> Option<Inst> {
        let name = self.name_of(inst);
        let (_, other) = pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).find(|&(own, _)| own == name)?;
        let mut changed = inst.clone();
        changed.set_opcode(self, self.opcode_named(other));
        Some(changed)
    }
}

/// `inst` with the opposite condition code at `index`, on targets where opposites differ in the lowest bit.
pub fn with_opposite_condition(inst: &Inst, index: usize) -> Option<Inst> {
    let mut changed = inst.clone();
    changed.operands[index] = Operand::number(inst.imm_at(index)? ^ 1);
    Some(changed)
}

/// Reserves `regs` and every register that overlaps one of them.
pub fn reserve_with_aliases(target: &Target, regs: impl IntoIterator<Item = PhysReg>, reserved: &mut FixedBitSet) {
    let mut units: Vec<_> = regs.into_iter().flat_map(|reg| target.units(reg)).collect();
    if !units.is_empty() {
        units.sort_unstable();
        reserved.extend(target.holders(&units).map(PhysReg::index));
    }
}

pub fn reserve_named(target: &Target, names: &[&str], reserved: &mut FixedBitSet) {
    reserve_with_aliases(target, names.iter().map(|name| target.reg_named(name)), reserved);
}
