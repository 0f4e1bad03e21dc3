//! Replaces a copy that has to stay by a second instance of its source's def, where that is as cheap.
//!
//! ```text
//! %1 = MOVi32imm 7
//! $w0 = COPY %1            $w0 = MOVi32imm 7
//! ```

use lanescope_analysis::{CopyEnds, JoinPair};
use lanescope_mir::{Inst, InstId, RegFlags, RegOperand, VReg};
use lanescope_pass::{Halt, Progress};
use lanescope_target::{PhysReg, SubReg};

use super::Coalescer;
use super::reason::Coalescing;

/// With so many copies still to go, the source is not shrunk after each.
const MANY_COPIES: usize = 100;

impl Coalescer<'_, '_> {
    /// The source of the copy `id`, and its def if that can stand where the copy does.
    fn cheap_def(&self, id: InstId, ends: CopyEnds) -> Option<(VReg, Inst)> {
        let (function, source) = (self.code.function(), ends.source.reg.virt()?);
        let def_id = self.source_def(id, ends).filter(|&def| !function.is_bundled(def))?;
        let (def, slots) = (&function[def_id], self.code.slots());
        let is_cheap = !def.is_copy_like() && self.machine.hooks.is_cheap_as_move(function, def);
        let stands_alone = function.target.opcode(def.opcode()).defs == 1
            && def.reg(0).is(source)
            && !def.reg(0).reads()
            && def.is_removable();
        // A partial copy that keeps the other lanes cannot become a def that does not.
        let is_fit =
            is_cheap && stands_alone && !function[id].reg(0).reads() && self.rematerializer.is_candidate(function, def);
        (is_fit && self.rematerializer.sources_reach(&self.code, def_id, slots.of(id))).then(|| (source, def.clone()))
    }

    /// `whole` is the register that all of the source would be in.
    pub(super) fn rematerialize_physical(&mut self, id: InstId, ends: CopyEnds, whole: PhysReg) -> Result<bool, Halt> {
        let target = &self.machine.target;
        let Some(((source, def), asked)) = self.cheap_def(id, ends).zip(ends.destination.reg.phys()) else {
            return Ok(false);
        };
        let fits = |&reg: &PhysReg| {
            target.operand_class(def.opcode(), 0).is_none_or(|class| target.members(class).contains(reg))
        };
        let Some(written) = target.sub_reg(whole, def.reg(0).sub).filter(fits) else { return Ok(false) };
        let slot = self.code.slots().of(id);
        for unit in target.units(written).filter(|&unit| !target.units(asked).any(|own| own == unit)) {
            self.asked_units.push(unit);
            if self.code.units().range(unit).is_live_at(slot) {
                return Ok(false);
            }
        }
        let result = RegOperand::write(written).with_if(written != asked, RegFlags::DEAD);
        let mut inst = self.rematerializer.instance(self.code.function(), &def, result, self.code.function().after(id));
        inst.operands.extend((written != asked).then(|| RegOperand::write(asked).with(RegFlags::IMPLICIT).into()));
        self.replace_copy(id, source, inst)
    }

    pub(super) fn rematerialize_virtual(&mut self, id: InstId, ends: CopyEnds, pair: &JoinPair) -> Result<bool, Halt> {
        let (target, destination) = (&self.machine.target, pair.destination.vreg);
        // The def must not be made to write a register wider than both ends.
        if pair.source.becomes.is_part() && pair.destination.becomes.is_part() {
            return Ok(false);
        }
        let Some((source, def)) = self.cheap_def(id, ends) else { return Ok(false) };
        let demanded = target.operand_class(def.opcode(), 0);
        let (mut class, mut widened_by) = (pair.class, pair.destination.becomes);
        let mut part = target.compose(pair.source.becomes, def.reg(0).sub);
        // If the def writes just the part that is copied, the destination can stay as narrow as it is.
        let narrow =
            demanded.and_then(|demanded| target.common_sub_class(demanded, self.code.function().class(destination)));
        if let Some(narrow) = narrow
            && widened_by.is_part()
            && part == widened_by
        {
            (class, widened_by, part) = (narrow, SubReg::WHOLE, SubReg::WHOLE);
        }
        let Some(class) = demanded.map_or(Some(class), |demanded| target.matching_super_class(class, part, demanded))
        else {
            return Ok(false);
        };

        if widened_by.is_part() {
            self.code.widen_to(destination, class, widened_by);
        } else {
            self.code.set_class(destination, class);
        }
        let result = RegOperand::write(destination).part(part).with_if(part.is_part(), RegFlags::UNDEF);
        let inst = self.rematerializer.instance(self.code.function(), &def, result, self.code.function().after(id));
        self.replace_copy(id, source, inst)
    }

    fn replace_copy(&mut self, id: InstId, source: VReg, mut inst: Inst) -> Result<bool, Halt> {
        let copy = &self.code[id];
        let destination = copy.reg(0).reg;
        inst.operands.extend(
            copy.regs().filter(|operand| operand.is_implicit() && operand.reg.is_phys()).map(|&operand| operand.into()),
        );
        // A whole def in place of a whole copy leaves the destination's interval as it is.
        let is_alike = copy.is_full_copy() && inst.reg(0).sub.is_whole() && !inst.reg(0).is_early_clobber();
        let new = self.code.replace(id, inst.located_at(copy));
        if let Some(destination) = destination.virt().filter(|&vreg| !is_alike || !self.code[vreg].subranges.is_empty())
        {
            self.recompute(destination);
        }
        self.hand_over_debug_values(source, new);
        self.context.decide(new, || Coalescing::CopyRematerialized { source, destination })?;
        self.shrink_source(source)?;
        Ok(true)
    }

    /// If nothing reads the source any more, the new def is where its variables are.
    fn hand_over_debug_values(&mut self, source: VReg, def: InstId) {
        if self.code.function().uses_of(source).next().is_some() {
            return;
        }
        let (result, target) = (self.code[def].reg(0).reg, &self.machine.target);
        for (id, index) in self.code.debug_operands(source) {
            self.code.edit(id, |inst| {
                inst.reg_mut(index).reg = result;
                inst.reg_mut(index).make_physical(target);
            });
            self.code.move_to(id, self.code.function().after(def));
        }
    }

    fn shrink_source(&mut self, source: VReg) -> Progress {
        if self.overlong.contains(&source) {
            return Ok(());
        }
        let function = self.code.function();
        if function.uses_of(source).filter(|&(id, ..)| function[id].is_copy_like()).nth(MANY_COPIES - 1).is_some() {
            self.overlong.push(source);
            return Ok(());
        }
        self.shrink(source)
    }
}
