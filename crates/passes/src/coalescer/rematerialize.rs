//! Replaces a copy that has to stay by a second instance of its source's def, where that is as cheap.
//!
//! ```text
//! %1 = MOVi32imm 7
//! $w0 = COPY %1            $w0 = MOVi32imm 7
//! ```

use lanescope_mir::{Inst, InstId, RegFlags, RegOperand, VReg};
use lanescope_pass::Halt;
use lanescope_target::{PhysReg, SubReg};

use super::Coalescer;
use super::pair::{Move, Pair};
use super::reason::Coalescing;

impl Coalescer<'_, '_> {
    /// The source of the copy `id`, and its def if that can stand where the copy does.
    fn cheap_def(&self, id: InstId, moved: Move) -> Option<(VReg, Inst)> {
        let (function, source) = (&*self.function, moved.source.reg.virt()?);
        let def_id = self.source_def(id, moved).filter(|&def| !function.is_bundled(def))?;
        let (def, slots) = (&function[def_id], &self.liveness.slots);
        let is_cheap = !def.is_copy_like() && self.machine.hooks.is_cheap_as_move(&function.target, def);
        let stands_alone = function.target.opcode(def.opcode()).defs == 1
            && def.reg(0).is(source)
            && !def.reg(0).reads()
            && def.is_removable();
        // A partial copy that keeps the other lanes cannot become a def that does not.
        let is_fit =
            is_cheap && stands_alone && !function[id].reg(0).reads() && self.rematerializer.is_candidate(function, def);
        (is_fit && self.rematerializer.sources_reach(function, self.liveness, def, slots.of(def_id), slots.of(id)))
            .then(|| (source, def.clone()))
    }

    /// `whole` is the register that all of the source would be in.
    pub(super) fn rematerialize_physical(&mut self, id: InstId, moved: Move, whole: PhysReg) -> Result<bool, Halt> {
        let target = &self.machine.target;
        let Some(((source, def), asked)) = self.cheap_def(id, moved).zip(moved.destination.reg.phys()) else {
            return Ok(false);
        };
        let fits = |&reg: &PhysReg| {
            target.operand_class(def.opcode(), 0).is_none_or(|class| target.members(class).contains(reg))
        };
        let Some(written) = target.sub_reg(whole, def.reg(0).sub).filter(fits) else { return Ok(false) };
        let slot = self.liveness.slots.of(id);
        let mut extra = target.units(written).filter(|&unit| !target.units(asked).any(|own| own == unit));
        if extra.any(|unit| self.fixed.range(unit).is_live_at(slot)) {
            return Ok(false);
        }
        let result = RegOperand::write(written).with_if(written != asked, RegFlags::DEAD);
        let mut inst = self.rematerializer.instance(self.function, &def, result, self.function.after(id));
        inst.operands.extend((written != asked).then(|| RegOperand::write(asked).with(RegFlags::IMPLICIT).into()));
        self.replace_copy(id, source, inst)
    }

    pub(super) fn rematerialize_virtual(&mut self, id: InstId, pair: &Pair) -> Result<bool, Halt> {
        let (target, destination) = (&self.machine.target, pair.destination.vreg);
        // The def must not be made to write a register wider than both ends.
        let Some((source, def)) = self
            .cheap_def(id, pair.moved)
            .filter(|_| pair.source.becomes.is_whole() || pair.destination.becomes.is_whole())
        else {
            return Ok(false);
        };
        let demanded = target.operand_class(def.opcode(), 0);
        let (mut class, mut widened_by) = (pair.class, pair.destination.becomes);
        let mut part = target.compose(pair.source.becomes, def.reg(0).sub);
        // If the def writes just the part that is copied, the destination can stay as narrow as it is.
        let narrow = demanded.and_then(|demanded| target.common_sub_class(demanded, self.function.class(destination)));
        if let Some(narrow) = narrow.filter(|_| widened_by.is_part() && part == widened_by) {
            (class, widened_by, part) = (narrow, SubReg::WHOLE, SubReg::WHOLE);
        }
        let Some(class) = demanded.map_or(Some(class), |demanded| target.matching_super_class(class, part, demanded))
        else {
            return Ok(false);
        };

        self.function.set_class(destination, class);
        if widened_by.is_part() {
            self.function.edit_operands_of(destination, |_, operand| {
                *operand = operand.with_if(operand.is_def() && !operand.reads(), RegFlags::UNDEF)
            });
            self.rename(destination, destination, widened_by);
        }
        let result = RegOperand::write(destination).part(part).with_if(part.is_part(), RegFlags::UNDEF);
        let inst = self.rematerializer.instance(self.function, &def, result, self.function.after(id));
        self.replace_copy(id, source, inst)
    }

    fn replace_copy(&mut self, id: InstId, source: VReg, mut inst: Inst) -> Result<bool, Halt> {
        let copy = &self.function[id];
        let destination = copy.reg(0).reg;
        inst.operands.extend(
            copy.regs().filter(|operand| operand.is_implicit() && operand.reg.is_phys()).map(|&operand| operand.into()),
        );
        let named: Vec<_> = inst.regs().filter_map(|operand| operand.reg.virt()).collect();
        self.function.edit(id, |copy| *copy = inst.located_at(copy));
        named.into_iter().for_each(|vreg| self.settle(vreg));
        self.context.decide(id, || Coalescing::CopyRematerialized { source, destination })?;
        self.prune(source)?;
        Ok(true)
    }
}
