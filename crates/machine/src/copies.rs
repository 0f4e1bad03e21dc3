//! What the targets share in turning a copy between physical registers into instructions.

use lanescope_mir::{Operand, RegFlags, RegOperand};
use lanescope_target::{PhysReg, SubReg, Target};

use crate::Named;

#[derive(Clone, Copy, Debug)]
pub struct PhysicalCopy {
    pub to: PhysReg,
    pub from: PhysReg,
    /// Whether this is the last read of the source.
    pub kills: bool,
}

impl PhysicalCopy {
    pub fn result(self) -> Operand {
        RegOperand::write(self.to).into()
    }

    pub fn source(self) -> Operand {
        RegOperand::read(self.from).with_if(self.kills, RegFlags::KILL).into()
    }

    pub fn implicit_result(self) -> Operand {
        RegOperand::write(self.to).with(RegFlags::IMPLICIT).into()
    }

    pub fn implicit_source(self) -> Operand {
        RegOperand::read(self.from).with(RegFlags::IMPLICIT).with_if(self.kills, RegFlags::KILL).into()
    }

    pub fn without_kill(self) -> Self {
        Self { kills: false, ..self }
    }

    /// Whether the destination is in the class named `to`, and the source in the class named `from`.
    pub fn is(self, target: &Target, to: &str, from: &str) -> bool {
        let is_in = |reg, class| target.members(target.class_named(class)).contains(reg);
        is_in(self.to, to) && is_in(self.from, from)
    }

    /// The opcode in the first row of `(to, from, opcode)` whose classes fit.
    pub fn look_up<'a>(self, target: &Target, rows: &[(&str, &str, &'a str)]) -> Option<&'a str> {
        rows.iter().find(|(to, from, _)| self.is(target, to, from)).map(|&(.., opcode)| opcode)
    }

    /// The copy of the part `index`, if both ends have one.
    pub fn part(self, target: &Target, index: &str) -> Option<Self> {
        let index = target.sub_reg_names.find(index)?;
        Some(Self { to: target.sub_reg(self.to, index)?, from: target.sub_reg(self.from, index)?, ..self })
    }

    /// This copy with each end that is the part `index` of a register of `class` replaced by that register.
    pub fn widened(self, target: &Target, index: &str, class: &str) -> Self {
        let (index, class) = (target.sub_reg_named(index), target.class_named(class));
        let widen = |reg| target.matching_super_reg(reg, index, class).unwrap_or(reg);
        Self { to: widen(self.to), from: widen(self.from), ..self }
    }

    /// The copies of the members `{prefix}0`, `{prefix}1` and so on, if both ends are tuples with equally many.
    pub fn members(self, target: &Target, prefix: &str) -> Option<Vec<Self>> {
        let members = |reg| {
            let number = |index: SubReg| target.sub_reg_names[index].strip_prefix(prefix)?.parse::<u32>().ok();
            let mut parts: Vec<_> =
                target.sub_regs(reg).iter().filter_map(|&(index, part)| Some((number(index)?, part))).collect();
            parts.sort_unstable();
            parts
        };
        let (to, from) = (members(self.to), members(self.from));
        (to.len() > 1 && to.len() == from.len())
            .then(|| to.into_iter().zip(from).map(|((_, to), (_, from))| Self { to, from, ..self }).collect())
    }
}

/// `pieces` as they are, or backwards if that is what it takes to read each source before it is overwritten.
pub fn in_safe_order(target: &Target, mut pieces: Vec<PhysicalCopy>) -> Option<Vec<PhysicalCopy>> {
    let is_safe = |pieces: &[PhysicalCopy]| {
        (1..pieces.len()).all(|at| !pieces[..at].iter().any(|earlier| target.overlap(earlier.to, pieces[at].from)))
    };
    if !is_safe(&pieces) {
        pieces.reverse();
    }
    is_safe(&pieces).then_some(pieces)
}
