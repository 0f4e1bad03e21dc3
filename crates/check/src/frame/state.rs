//! How the registers and the stack of the later function stand to those of the earlier, at one point of the code.

use fixedbitset::FixedBitSet;
use lanescope_machine::Machine;
use lanescope_machine::semantics::{Arithmetic, Meaning, Sum};
use lanescope_mir::{Inst, RegMask};
use lanescope_target::{PhysReg, RegUnit};

use super::address::{Amount, FrameAddress};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    Number(Amount),
    Address(FrameAddress),
    /// The stack pointer once the function itself has moved it, as for an `alloca`: `extra` bytes from where the
    /// function left it, which is no higher than `ceiling`.
    Moved {
        ceiling: FrameAddress,
        extra: i64,
    },
}

/// A register that new code has put in the frame.
#[derive(Clone, PartialEq)]
pub struct Save {
    pub address: FrameAddress,
    pub bytes: i64,
    pub reg: PhysReg,
    /// The callee-saved registers, by their position in the list, that it has the caller's value of.
    pub callers_values: FixedBitSet,
    /// Whether it is what the register now holds in the earlier function.
    pub is_current: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct State {
    known: Vec<(PhysReg, Known)>,
    /// The units that do not hold what they do in the earlier function.
    differing: FixedBitSet,
    /// The callee-saved registers, by their position in the list, that do not hold the caller's value.
    pub changed: FixedBitSet,
    pub saves: Vec<Save>,
    /// The bytes that the next call takes from the top of the stack.
    pub call_frame: i64,
    /// Whether some of those may have been stored, so that the stack pointer must stay where it is.
    pub has_arguments: bool,
    /// Whether the address of a local object has been put in a register.
    pub has_escaped: bool,
}

impl Known {
    pub fn plus(self, amount: Amount) -> Option<Self> {
        match self {
            Self::Number(number) => Some(Self::Number(number + amount)),
            Self::Address(address) => Some(Self::Address(address + amount)),
            Self::Moved { .. } if amount.scalable != 0 => None,
            Self::Moved { ceiling, extra } => Some(Self::Moved { ceiling, extra: extra.checked_add(amount.bytes)? }),
        }
    }

    pub fn address(self) -> Option<FrameAddress> {
        if let Self::Address(address) = self { Some(address) } else { None }
    }

    /// The highest address that it can be.
    pub fn at_most(self) -> Option<FrameAddress> {
        if let Self::Moved { ceiling, extra } = self { Some(ceiling.plus(extra)) } else { self.address() }
    }

    fn join(self, other: Self) -> Option<Self> {
        match (self, other) {
            _ if self == other => Some(self),
            (moved @ Self::Moved { ceiling, extra }, Self::Address(address))
            | (Self::Address(address), moved @ Self::Moved { ceiling, extra }) => {
                (ceiling.plus(extra) == address).then_some(moved)
            }
            _ => None,
        }
    }
}

impl State {
    pub fn at_entry(stack_pointer: PhysReg, machine: &Machine) -> Self {
        Self {
            known: vec![(stack_pointer, Known::Address(FrameAddress::ENTRY))],
            differing: FixedBitSet::with_capacity(machine.target.unit_count()),
            changed: FixedBitSet::with_capacity(machine.callee_saved().len()),
            ..Self::default()
        }
    }

    /// Keeps what is true of both, and says whether that is less than before.
    pub fn join(&mut self, other: &Self) -> bool {
        let old = self.clone();
        self.known = old.known.iter().filter_map(|&(reg, known)| Some((reg, known.join(other.value(reg)?)?))).collect();
        self.differing.union_with(&other.differing);
        self.changed.union_with(&other.changed);
        self.saves.retain_mut(|own| {
            let twin = other.saves.iter().find(|save| (save.address, save.reg) == (own.address, own.reg));
            twin.inspect(|twin| {
                own.callers_values.intersect_with(&twin.callers_values);
                own.is_current &= twin.is_current;
            })
            .is_some()
        });
        self.call_frame = self.call_frame.max(other.call_frame);
        self.has_arguments |= other.has_arguments;
        self.has_escaped |= other.has_escaped;
        *self != old
    }

    pub fn value(&self, reg: PhysReg) -> Option<Known> {
        self.known.iter().find(|&&(own, _)| own == reg).map(|&(_, known)| known)
    }

    pub fn set_value(&mut self, reg: PhysReg, value: Option<Known>) {
        self.known.retain(|&(own, _)| own != reg);
        self.known.extend(value.map(|value| (reg, value)));
    }

    pub fn differs(&self, reg: PhysReg, machine: &Machine) -> bool {
        machine.target.units(reg).any(|unit| self.differing.contains(unit.index()))
    }

    pub fn differing_units(&self) -> Vec<RegUnit> {
        self.differing.ones().map(RegUnit::from).collect()
    }

    pub fn set_differing(&mut self, reg: PhysReg, differs: bool, machine: &Machine) {
        machine.target.units(reg).for_each(|unit| self.differing.set(unit.index(), differs));
    }

    /// Notes a write to `reg` in both functions, or else in the later alone.
    pub fn write(&mut self, reg: PhysReg, is_in_both: bool, machine: &Machine) {
        let target = &machine.target;
        self.known.retain(|&(own, _)| !target.overlap(own, reg));
        let widest = machine.hooks.zeroing(target, reg).map_or(reg, |zeroing| zeroing.wide);
        self.set_differing(widest, !is_in_both, machine);
        self.changed.extend(callee_saved_where(machine, |saved| target.overlap(saved, reg)));
        if is_in_both {
            self.saves.iter_mut().for_each(|save| save.is_current &= !target.overlap(save.reg, reg));
        }
    }

    pub fn clobber(&mut self, mask: &RegMask, machine: &Machine) {
        let target = &machine.target;
        let is_lost = |reg: PhysReg| mask.clobbers(target, reg) && !machine.is_reserved(reg);
        self.known.retain(|&(reg, _)| !is_lost(reg));
        self.changed.extend(callee_saved_where(machine, is_lost));
        // Neither function has a value there now.
        for unit in self.differing_units() {
            if target.unit_roots(unit).iter().all(|&root| is_lost(root)) {
                self.differing.remove(unit.index());
            }
        }
    }

    /// What `inst` puts in its first operand. The outer `None` is for an instruction that may do more than compute.
    pub fn evaluate(&self, inst: &Inst, machine: &Machine) -> Option<Option<Known>> {
        let (hooks, target) = (machine.hooks, &machine.target);
        let operand = |index| self.operand(inst, index, machine);
        let meaning = if inst.is_copy() { Some(Meaning::Move(1)) } else { hooks.meaning(target, inst) };
        Some(match meaning {
            Some(Meaning::Move(source)) => operand(source),
            Some(Meaning::Constant(number)) => Some(Known::Number(Amount::bytes(number))),
            Some(_) => None,
            None => match hooks.arithmetic(target, inst)? {
                Arithmetic::Sum(sum) => self.sum(inst, &sum, machine),
                Arithmetic::Masked { source, keep, flip } => masked(operand(source), keep, flip),
                Arithmetic::Product(a, b) => product(operand(a), operand(b)),
            },
        })
    }

    pub fn operand(&self, inst: &Inst, index: usize, machine: &Machine) -> Option<Known> {
        let reg = inst.reg_at(index)?.reg.phys()?;
        if machine.hooks.reads_as_zero(&machine.target, reg) {
            Some(Known::Number(Amount::default()))
        } else {
            self.value(reg)
        }
    }

    pub fn sum(&self, inst: &Inst, sum: &Sum, machine: &Machine) -> Option<Known> {
        let (mut total, mut base) = (Amount { bytes: sum.constant, scalable: sum.scalable }, None);
        for &(index, factor) in &sum.terms {
            match self.operand(inst, index, machine)? {
                Known::Number(number) => total = total + number.times(factor),
                address if factor == 1 && base.is_none() => base = Some(address),
                _ => return None,
            }
        }
        base.unwrap_or(Known::Number(Amount::default())).plus(total)
    }
}

/// Positions in the list of callee-saved registers.
pub fn callee_saved_where(machine: &Machine, test: impl Fn(PhysReg) -> bool) -> impl Iterator<Item = usize> {
    machine.callee_saved().iter().enumerate().filter(move |&(_, &reg)| test(reg)).map(|(position, _)| position)
}

fn masked(source: Option<Known>, keep: i64, flip: i64) -> Option<Known> {
    match source? {
        Known::Number(Amount { bytes, scalable: 0 }) => Some(Known::Number(Amount::bytes(bytes & keep ^ flip))),
        Known::Address(address) if flip == 0 && keep < 0 && keep.unsigned_abs().is_power_of_two() => {
            address.realigned(keep.checked_neg()?).map(Known::Address)
        }
        _ => None,
    }
}

fn product(a: Option<Known>, b: Option<Known>) -> Option<Known> {
    match (a?, b?) {
        (Known::Number(any), Known::Number(Amount { bytes, scalable: 0 }))
        | (Known::Number(Amount { bytes, scalable: 0 }), Known::Number(any)) => Some(Known::Number(any.times(bytes))),
        _ => None,
    }
}
