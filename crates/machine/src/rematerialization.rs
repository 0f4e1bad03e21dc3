//! Which instructions can be run again, elsewhere, in place of keeping their result.

use fixedbitset::FixedBitSet;
use lanescope_mir::{Function, Inst, Reg};
use lanescope_target::{OpcodeFlags, PhysReg};

use crate::{Bug, Machine};

impl Machine {
    /// The physical registers that hold one value throughout `function`, as a test.
    pub fn constant_registers<'a>(&'a self, function: &Function) -> impl Fn(PhysReg) -> bool + use<'a> {
        let defs = function.all_insts().flat_map(|id| function[id].defs()).filter_map(|def| def.reg.phys());
        let written: FixedBitSet = defs.flat_map(|reg| self.target.units(reg)).map(usize::from).collect();
        move |reg| {
            let allocatable = || {
                let mut classes = self.target.all_classes().filter(|&class| self.target.class(class).allocatable);
                !self.is_reserved(reg) && classes.any(|class| self.target.members(class).contains(reg))
            };
            self.target.is_constant(reg)
                || !(self.target.units(reg).any(|unit| written.contains(unit.index())) || allocatable())
        }
    }

    /// Whether `inst` must stay where it is, because the function changes a mode that its result depends on.
    pub fn is_held_by_mode(&self, function: &Function, inst: &Inst) -> bool {
        self.changes_mode()
            && !self.replays(Bug::RematAcrossModeChange)
            && inst.has(OpcodeFlags::REMATERIALIZABLE)
            && self.hooks.depends_on_mode(function, inst)
    }

    /// Whether `inst` gives the same result wherever its virtual register sources hold the same values.
    pub fn can_rematerialize(&self, function: &Function, inst: &Inst, is_constant: &dyn Fn(PhysReg) -> bool) -> bool {
        if inst.is_implicit_def() {
            return inst.operands.len() == 1;
        }
        let Some(result) = inst.reg_at(0).filter(|result| result.is_def() && inst.has(OpcodeFlags::REMATERIALIZABLE))
        else {
            return false;
        };
        // Updating part of a register cannot be done into a fresh one.
        if (result.sub.is_part() && inst.access(result.reg).reads) || self.is_held_by_mode(function, inst) {
            return false;
        }
        let is_pure = !inst.has(OpcodeFlags::NOT_DUPLICABLE) && inst.is_movable(&function.frame);
        let has_one_effect = inst.regs().all(|operand| match operand.reg {
            Reg::Phys(reg) => operand.is_use() && is_constant(reg),
            _ => operand.is_use() || operand.reg == result.reg || operand.reg == Reg::None,
        });
        (is_pure && has_one_effect) || self.hooks.can_recompute(function, inst)
    }
}
