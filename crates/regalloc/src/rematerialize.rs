//! Decides whether a def can be run again at another point, and builds the second instance.

use lanescope_analysis::{LiveEditor, Slot};
use lanescope_machine::{Bug, Machine};
use lanescope_mir::{Function, Inst, InstId, Position, Reg, RegFlags, RegOperand, VReg};
use lanescope_target::PhysReg;

pub struct Rematerializer<'a> {
    machine: &'a Machine,
    is_constant: Box<dyn Fn(PhysReg) -> bool + 'a>,
    /// Before the fix, no instruction said that it read the mode, so the operand that says so is overlooked.
    overlooked: Option<PhysReg>,
}

impl<'a> Rematerializer<'a> {
    pub fn new(function: &Function, machine: &'a Machine) -> Self {
        let overlooked = if machine.replays(Bug::RematAcrossModeChange) {
            machine.hooks.mode_register(&machine.target)
        } else {
            None
        };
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

    /// Whether `def` can be run again just before the instruction at `to`.
    pub fn can_repeat(&self, code: &LiveEditor, def: InstId, to: Slot) -> bool {
        self.is_candidate(code.function(), &code[def]) && self.sources_reach(code, def, to)
    }

    /// Whether everything that `def` reads is still there, unchanged, at `to`: LLVM's `allUsesAvailableAt`.
    pub fn sources_reach(&self, code: &LiveEditor, def: InstId, to: Slot) -> bool {
        let (function, from, to) = (code.function(), code.slots().of(def).early(), to.max(to.early()));
        function[def].regs().filter(|operand| operand.reads()).all(|operand| match operand.reg {
            Reg::None => true,
            Reg::Phys(reg) => {
                self.may_be_read_anywhere(reg) || self.machine.hooks.is_ignorable_use(function, &function[def], operand)
            }
            Reg::Virt(vreg) => {
                let (interval, lanes) = (&code[vreg], function.lanes_of(vreg, operand.sub));
                let Some(value) = interval.main.value_at(from) else { return true };
                let mut read = interval.subranges.iter().filter(|subrange| subrange.lanes.overlaps(lanes));
                !from.same_instruction(to)
                    && interval.main.value_at(to) == Some(value)
                    && read.all(|subrange| subrange.range.is_live_at(to))
            }
        })
    }

    /// `def` as it must be at `position`, writing the same part of `vreg` as of its own register.
    pub fn instance_into(&self, function: &Function, def: InstId, vreg: VReg, position: Position) -> Inst {
        let own = function[def].reg(0);
        self.instance(
            function,
            &function[def],
            RegOperand::write(vreg).part(own.sub).with(own.flags & RegFlags::UNDEF),
            position,
        )
    }

    /// `def` as it must be at `position`, with `result` for its first operand.
    pub fn instance(&self, function: &Function, def: &Inst, result: RegOperand, position: Position) -> Inst {
        let mut twin = def.duplicate();
        let (old, own_part) = (twin.reg(0).reg, twin.reg(0).sub);
        twin.set_flags(RegFlags::KILL, false, |_| true);
        // An undefined passthru is tied to the result, and is renamed with it.
        twin.regs_mut().filter(|operand| operand.reg == old).for_each(|operand| {
            // An implicit def of the whole register stays one.
            let is_whole = operand.is_implicit() && operand.sub != own_part && result.reg.is_virt();
            (operand.reg, operand.sub) = (result.reg, if is_whole { operand.sub } else { result.sub });
        });
        let first = twin.reg_mut(0);
        first.flags = (first.flags - RegFlags::DEAD - RegFlags::UNDEF) | result.flags;
        self.machine.hooks.recomputed_at(function, twin, position)
    }
}
