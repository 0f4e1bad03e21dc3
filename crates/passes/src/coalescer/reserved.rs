//! Joins a virtual register with a reserved one, such as the stack pointer or a zero register.

use lanescope_mir::{InstId, VReg};
use lanescope_pass::Halt;
use lanescope_target::PhysReg;

use super::Coalescer;
use super::reason::Coalescing;

impl Coalescer<'_, '_> {
    /// `vreg` has one value, which the copy `id` takes from `reg` or gives to it.
    pub(super) fn join_reserved(&mut self, id: InstId, vreg: VReg, reg: PhysReg) -> Result<bool, Halt> {
        let (target, range) = (&self.machine.target, &self.code[vreg].main);
        let is_constant = self.rematerializer.is_constant(reg);
        let changes = || {
            let is_written = |unit| {
                !self.machine.is_reserved_unit(unit) || range.overlaps(self.code.units().range(unit)).next().is_some()
            };
            target.units(reg).any(is_written)
                || self.code.units().masks_within(range).any(|(_, mask)| mask.clobbers(target, reg))
        };
        let writes_reserved = self.code[id].reg(0).reg.is_phys();
        if (!is_constant && changes()) || (writes_reserved && !self.can_write_early(id, vreg, reg)) {
            return Ok(false);
        }

        self.code.remove(id);
        for (id, index) in
            self.code.function().operands_in_order(vreg).into_iter().chain(self.code.debug_operands(vreg))
        {
            self.code.edit(id, |inst| {
                inst.reg_mut(index).reg = reg.into();
                inst.reg_mut(index).make_physical(target);
            });
        }
        self.code.forget(vreg);
        if writes_reserved {
            self.code.forget_units();
        }
        self.context.decide(id, || Coalescing::JoinedReserved { vreg, reg })?;
        Ok(true)
    }

    /// Whether the def of `vreg` may write `reg` itself: the copy is its only reader, and nothing between needs `reg`.
    fn can_write_early(&self, copy: InstId, vreg: VReg, reg: PhysReg) -> bool {
        let function = self.code.function();
        let reads_reserved = |id: InstId| {
            function[id].uses().filter_map(|operand| operand.reg.phys()).any(|read| function.target.overlap(read, reg))
        };
        let mut between = function.preceding(copy).take_while(|&id| !function[id].access(vreg).writes);
        function.uses_of(vreg).count() == 1 && self.code.is_local(vreg) && !between.any(reads_reserved)
    }
}
