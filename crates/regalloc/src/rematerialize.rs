//! Decides whether a def can be run again at another point, and builds the second instance.

use lanescope_analysis::{Liveness, Slot};
use lanescope_machine::{Bug, Machine};
use lanescope_mir::{Function, Inst, Position, Reg, RegFlags, RegOperand};
use lanescope_target::PhysReg;

pub struct Rematerializer<'a> {
    machine: &'a Machine,
    is_constant: Box<dyn Fn(PhysReg) -> bool + 'a>,
    /// Before the fix, no instruction said that it read the mode, so the operand that says so is overlooked.
    overlooked: Option<PhysReg>,
}

impl<'a> Rematerializer<'a> {
    pub fn new(function: &Function, machine: &'a Machine) -> Self {
        let overlooked =
            machine.hooks.mode_register(&machine.target).filter(|_| machine.replays(Bug::RematAcrossModeChange));
        Self { machine, is_constant: Box::new(machine.constant_registers(function)), overlooked }
    }

    /// Whether `reg` holds one value throughout the function.
    pub fn is_constant(&self, reg: PhysReg) -> bool {
        (self.is_constant)(reg)
    }

    fn may_be_read_anywhere(&self, reg: PhysReg) -> bool {
        self.is_constant(reg) || self.overlooked == Some(reg)
    }

    pub fn is_candidate(&self, function: &Function, def: &Inst) -> bool {
        self.machine.can_rematerialize(function, def, &|reg| self.may_be_read_anywhere(reg))
    }

    /// Whether everything that `def` read at `from` is still there, unchanged, at the instruction at `to`.
    pub fn sources_reach(&self, function: &Function, liveness: &Liveness, def: &Inst, from: Slot, to: Slot) -> bool {
        def.regs().filter(|operand| operand.reads()).all(|operand| match operand.reg {
            Reg::None => true,
            Reg::Phys(reg) => {
                self.may_be_read_anywhere(reg) || self.machine.hooks.is_ignorable_use(&function.target, def, operand)
            }
            Reg::Virt(vreg) => {
                let (interval, lanes) = (&liveness[vreg], function.lanes_of(vreg, operand.sub));
                let value = interval.main.value_at(from.base());
                let mut read = interval.subranges.iter().filter(|subrange| subrange.lanes.overlaps(lanes));
                value.is_some()
                    && value == interval.main.value_at(to.base())
                    && read.all(|subrange| subrange.range.is_live_at(to.base()))
            }
        })
    }

    /// `def` as it must be at `position`, with `result` for its first operand.
    pub fn instance(&self, function: &Function, def: &Inst, result: RegOperand, position: Position) -> Inst {
        let mut twin = def.duplicate();
        let old = twin.reg(0).reg;
        twin.set_flags(RegFlags::KILL, false, |_| true);
        // An undefined passthru is tied to the result, and is renamed with it.
        twin.regs_mut()
            .filter(|operand| operand.reg == old)
            .for_each(|operand| (operand.reg, operand.sub) = (result.reg, result.sub));
        let first = twin.reg_mut(0);
        first.flags = (first.flags - RegFlags::DEAD - RegFlags::UNDEF) | result.flags;
        self.machine.hooks.recomputed_at(function, twin, position)
    }
}
