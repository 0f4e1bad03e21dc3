//! What a function pays for its allocation, by counting instructions.

use fixedbitset::FixedBitSet;
use lanescope_machine::Machine;
use lanescope_mir::{Function, Inst, Operand, VReg};
use lanescope_target::PhysReg;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Costs {
    /// `COPY` instructions, so none after `postrapseudos`.
    pub copies: usize,
    pub spills: usize,
    pub reloads: usize,
    /// The allocatable registers that the code writes, as the smallest that an instruction can name. So `$w0` and `$x0`
    /// are one, and a tuple counts as its members.
    pub registers: usize,
}

impl Costs {
    pub fn of(function: &Function, machine: &Machine) -> Self {
        Self::with_assignments(function, machine, |_| None)
    }

    /// For code between an allocator and its rewriter.
    pub fn with_assignments(
        function: &Function,
        machine: &Machine,
        assigned: impl Fn(VReg) -> Option<PhysReg>,
    ) -> Self {
        let target = &machine.target;
        let insts = || function.all_insts().map(|id| &function[id]).filter(|inst| !inst.is_debug());
        let uses_spill_slot = |inst: &&Inst| {
            let accessed = inst.memory.iter().filter_map(|access| access.stack_object());
            let mut objects = inst.operands.iter().filter_map(Operand::stack).chain(accessed);
            objects.any(|object| function.frame.get(object).is_some_and(|object| object.is_spill_slot()))
        };
        let results = insts().flat_map(Inst::defs).filter(|def| !def.is_implicit());
        let results =
            results.filter_map(|def| def.reg.phys().or_else(|| target.sub_reg(assigned(def.reg.virt()?)?, def.sub)));
        let written: FixedBitSet = results.filter(|&reg| !machine.is_reserved(reg)).map(usize::from).collect();
        let smallest: FixedBitSet = (written.ones().flat_map(|reg| target.units(reg.into())))
            .map(|unit| target.unit_roots(unit)[0])
            .filter(|&root| !target.is_artificial(root))
            .map(usize::from)
            .collect();
        Self {
            copies: insts().filter(|inst| inst.is_copy()).count(),
            spills: insts().filter(|inst| inst.may_store()).filter(uses_spill_slot).count(),
            reloads: insts().filter(|inst| inst.may_load()).filter(uses_spill_slot).count(),
            registers: smallest.count_ones(..),
        }
    }
}
