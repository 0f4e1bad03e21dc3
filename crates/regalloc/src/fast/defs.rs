//! The results of one instruction.

use lanescope_machine::Bug;
use lanescope_mir::{Inst, RegFlags, RegOperand, VReg};
use lanescope_pass::Progress;
use lanescope_target::{PhysReg, SubReg};
use smallvec::SmallVec;

use super::Fast;
use super::instruction::Site;
use super::reason::FastChoice;

fn is_tied_to_value(inst: &Inst, def: &RegOperand) -> bool {
    inst.tied_to(def).is_some_and(|source| !source.is_undef())
}

/// Whether the register of `def` is also taken while the sources are read.
fn lives_through(inst: &Inst, def: &RegOperand) -> bool {
    def.is_early_clobber() || is_tied_to_value(inst, def) || (def.sub.is_part() && !def.is_undef())
}

impl Fast<'_, '_> {
    pub(super) fn allocate_defs(&mut self, site: &mut Site) -> Progress {
        for index in 0..site.inst.operands.len() {
            let Some(def) = site.inst.reg_at(index).filter(|operand| operand.is_def()) else { continue };
            let Some(reg) = def.reg.phys().filter(|&reg| !self.machine.is_reserved(reg)) else { continue };
            if !self.make_room(site, reg, reg.into())? {
                site.inst.reg_mut(index).flags |= RegFlags::DEAD;
            }
            self.file.fix(reg);
        }

        let inst = &site.inst;
        if inst.defs().any(|def| self.due(def).is_some() && lives_through(inst, def)) {
            let read = inst.regs().filter(|operand| operand.reads()).filter_map(|operand| operand.reg.phys());
            let read: SmallVec<[_; 4]> = read.collect();
            let order = self.hardest_first(inst);
            for (vreg, sub) in order {
                let is_it = |def: &RegOperand| def.is_def() && def.is(vreg) && def.sub == sub;
                let (index, _) = self.first_due(site, is_it).expect("each def is rewritten once");
                if lives_through(&site.inst, site.inst.reg(index)) {
                    self.define_through(site, index, vreg, &read)?;
                } else {
                    self.define(site, index, vreg, None)?;
                }
            }
        }
        while let Some((index, vreg)) = self.first_due(site, RegOperand::is_def) {
            self.define(site, index, vreg, None)?;
        }
        self.free_results(site);
        Ok(())
    }

    /// The virtual results: first those of a class that this instruction could use up, then whole registers.
    fn hardest_first(&self, inst: &Inst) -> SmallVec<[(VReg, SubReg); 2]> {
        let target = &self.machine.target;
        let mut defs: SmallVec<[_; 2]> = inst.defs().filter_map(|def| Some((self.due(def)?, def))).collect();
        defs.sort_by_key(|&(vreg, def)| {
            let class = self.function.class(vreg);
            let competes = |other: &&RegOperand| match other.reg.phys() {
                Some(reg) => target.members(class).iter().any(|member| target.overlap(member, reg)),
                None => self.due(other).is_some_and(|other| target.is_sub_class(class, self.function.class(other))),
            };
            let is_scarce = self.machine.allocation_order(class).len() < inst.defs().filter(competes).count();
            let is_demanding = def.is_early_clobber() || def.tied.is_some() || (def.sub.is_whole() && !def.is_undef());
            (!is_scarce, !is_demanding)
        });
        defs.into_iter().map(|(vreg, def)| (vreg, def.sub)).collect()
    }

    /// Defines a result that must keep off the physical registers that are `read`, and off those that a call clobbers.
    fn define_through(&mut self, site: &mut Site, index: usize, vreg: VReg, read: &[PhysReg]) -> Progress {
        let target = &self.machine.target;
        let is_placed_here = site.given.iter().any(|given| given.0 == vreg);
        if let Some(below) = self.file.home_of(vreg)
            && !is_placed_here
            && (site.is_taken(target, below) || self.is_unfit_throughout(site, below, read))
        {
            self.file.leave(vreg);
            let reg = self.place_throughout(site, vreg, read)?;
            let copy = Inst::copy(target, RegOperand::write(below), RegOperand::read(reg).with(RegFlags::KILL));
            let copy = self.function.insert(self.function.after(site.last), copy.located_at(&site.inst));
            self.note(copy, FastChoice::Moved { vreg, reg, to: below });
        }
        let def = site.inst.reg(index);
        if self.file.value(vreg).is_some() && def.sub.is_part() && !def.is_undef() {
            self.file.value_mut(vreg).is_read = true;
        }
        self.define(site, index, vreg, Some(read))
    }

    /// `throughout` has the physical registers that are read, if the result must keep off them.
    fn define(&mut self, site: &mut Site, index: usize, vreg: VReg, throughout: Option<&[PhysReg]>) -> Progress {
        let target = &self.machine.target;
        if self.file.value(vreg).is_none() && !site.inst.reg(index).is_dead() {
            let is_live_out = self.survey.may_live_out(self.function, site.id, vreg);
            self.file.value_mut(vreg).is_live_out = is_live_out;
            site.inst.reg_mut(index).flags.set(RegFlags::DEAD, !is_live_out);
        }
        let reg = match (self.file.home_of(vreg), throughout) {
            (Some(reg), _) => reg,
            (None, Some(read)) => self.place_throughout(site, vreg, read)?,
            (None, None) => self.place(site, vreg, None, &self.written_by_later_terminators(site))?,
        };
        let value = *self.file.value_mut(vreg);
        // An `IMPLICIT_DEF` of one part leaves the other lanes their values.
        let is_undefined =
            site.inst.is_implicit_def() && (!site.inst.reg(index).reads() || self.machine.replays(Bug::FastLosesLanes));
        if (value.is_reloaded || value.is_live_out) && !is_undefined {
            self.store_result(site, vreg, reg, value)?;
            self.file.value_mut(vreg).is_read = false;
        }
        if value.is_live_out {
            self.survey.stored_for_later_blocks.push(vreg);
        }
        let value = self.file.value_mut(vreg);
        (value.is_live_out, value.is_reloaded) = (false, false);
        site.take(target, reg);
        site.rewrite(target, index, vreg, reg);
        Ok(())
    }

    /// Above the instruction, the registers of its plain results hold nothing.
    fn free_results(&mut self, site: &mut Site) {
        let target = &self.machine.target;
        for index in (0..site.inst.operands.len()).rev() {
            let Some(&def) = site.inst.reg_at(index).filter(|operand| operand.is_def()) else { continue };
            let Some(reg) = def.reg.phys() else { continue };
            site.inst.reg_mut(index).sub = SubReg::WHOLE;
            // The implicit def of a whole tuple must not free the part that a tied source is to be in.
            let is_tied_part = |part: &RegOperand| {
                is_tied_to_value(&site.inst, part) && part.reg.phys().is_some_and(|part| target.includes(reg, part))
            };
            let holds_tied = !self.machine.replays(Bug::FastLosesLanes) && site.inst.defs().any(is_tied_part);
            let is_held =
                def.sub.is_part() || def.is_early_clobber() || is_tied_to_value(&site.inst, &def) || holds_tied;
            if !is_held && !self.machine.is_reserved(reg) {
                self.file.free(reg);
                site.taken.retain(|unit| !target.units(reg).any(|own| own == *unit));
            }
        }
        // The implicit def of a whole tuple has just freed its early-clobber part too.
        if !self.machine.replays(Bug::FastLosesLanes) {
            let early = site.inst.defs().filter(|def| def.is_early_clobber());
            site.taken.extend(early.filter_map(|def| def.reg.phys()).flat_map(|reg| target.units(reg)));
        }
    }
}
