//! Whether an instruction of the later function is one of the earlier, with its frame index replaced by an address.

use lanescope_machine::Machine;
use lanescope_machine::semantics::{Address, Arithmetic, Sum};
use lanescope_mir::{Function, Inst, InstFlags, Operand, StackRef};

use super::address::{Amount, FrameAddress};
use super::state::State;

#[derive(Default)]
pub struct Match {
    /// Where each object that the earlier instruction names has to be, for the two to do the same.
    pub objects: Vec<(StackRef, FrameAddress)>,
    /// Whether the earlier instruction does nothing but put such an address in a register.
    pub only_takes_address: bool,
}

pub struct Matcher<'a> {
    pub functions: [&'a Function; 2],
    pub machine: &'a Machine,
    pub state: &'a State,
}

impl Matcher<'_> {
    pub fn compare(&self, old: &Inst, new: &Inst) -> Option<Match> {
        if new.flags.intersects(InstFlags::FRAME_CODE) && !old.flags.intersects(InstFlags::FRAME_CODE) {
            return None;
        }
        if old.operands.iter().all(|operand| operand.stack().is_none()) {
            return self.by_operands(old, new);
        }
        self.by_result(old, new).or_else(|| self.by_address(old, new)).or_else(|| self.by_operands(old, new))
    }

    /// `$x0 = ADDXri %stack.0, 0, 0` and `$x0 = SUBXri $fp, 96, 0`.
    fn by_result(&self, old: &Inst, new: &Inst) -> Option<Match> {
        let Arithmetic::Sum(sum) = self.machine.hooks.arithmetic(&self.machine.target, old)? else { return None };
        let [(index, 1)] = *sum.terms else { return None };
        if !self.is_same(&old.operands[0], new.operands.first()?) {
            return None;
        }
        let address = self.state.evaluate(new, self.machine)??.address()?;
        Some(Match {
            objects: vec![(old.operands[index].stack()?, less_offset(address, &sum))],
            only_takes_address: true,
        })
    }

    /// `STRXui $x1, %stack.1, 2` and `STURXi $x1, $fp, -80`.
    fn by_address(&self, old: &Inst, new: &Inst) -> Option<Match> {
        let (hooks, target) = (self.machine.hooks, &self.machine.target);
        let (had, has) = (hooks.address(target, old)?, hooks.address(target, new)?);
        let operation = |inst| {
            hooks.unfolded(target, inst).map(|form| (form.inst.opcode(), form.meaning, form.bits, form.alignment))
        };
        if old.opcode() != new.opcode() && (operation(old).is_none() || operation(old) != operation(new)) {
            return None;
        }
        let rest = |inst: &'_ Inst, address: &Address| -> Vec<Operand> {
            [&inst.operands[..address.operands.start], &inst.operands[address.operands.end..]].concat()
        };
        let (old_rest, new_rest) = (rest(old, &had), rest(new, &has));
        if old_rest.len() != new_rest.len() || !old_rest.iter().zip(&new_rest).all(|(a, b)| self.is_same(a, b)) {
            return None;
        }
        let (mut object, mut remainder) = (None, has.sum);
        for &(index, factor) in &had.sum.terms {
            match old.operands[index].stack() {
                Some(named) if factor == 1 && object.is_none() => object = Some(named),
                _ => {
                    let is_twin = |&(at, own): &(usize, i64)| {
                        own == factor && self.is_same(&old.operands[index], &new.operands[at])
                    };
                    remainder.terms.remove(remainder.terms.iter().rposition(is_twin)?);
                }
            }
        }
        let address = self.state.sum(new, &remainder, self.machine)?.address()?;
        Some(Match { objects: vec![(object?, less_offset(address, &had.sum))], only_takes_address: false })
    }

    /// The same operands, but for a register with the address of each object.
    fn by_operands(&self, old: &Inst, new: &Inst) -> Option<Match> {
        // More implicit sources change nothing.
        let added = new.operands.get(old.operands.len()..)?;
        let is_harmless =
            |operand: &Operand| operand.reg().is_some_and(|source| source.is_implicit() && source.is_use());
        if old.opcode() != new.opcode() || !added.iter().all(is_harmless) {
            return None;
        }
        let mut found = Match::default();
        for (index, (had, has)) in old.operands.iter().zip(&new.operands).enumerate() {
            match had.stack() {
                Some(object) => found.objects.push((object, self.state.operand(new, index, self.machine)?.address()?)),
                None if self.is_same(had, has) => {}
                None => return None,
            }
        }
        Some(found)
    }

    fn is_same(&self, old: &Operand, new: &Operand) -> bool {
        let [before, after] = self.functions;
        match (old, new) {
            // The only virtual registers are those of the normal forms.
            (Operand::Reg(old), Operand::Reg(new)) => {
                (old.reg.phys(), old.reg.is_virt(), old.is_def()) == (new.reg.phys(), new.reg.is_virt(), new.is_def())
                    && (old.is_undef() || !new.is_undef())
            }
            (Operand::Block(old), Operand::Block(new)) => before.block_position(*old) == after.block_position(*new),
            _ => old == new && old.stack().is_none(),
        }
    }
}

fn less_offset(address: FrameAddress, sum: &Sum) -> FrameAddress {
    address + Amount { bytes: sum.constant, scalable: sum.scalable }.times(-1)
}
