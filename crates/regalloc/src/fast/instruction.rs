//! Allocates one instruction. Going upwards, its results come first, then what a call clobbers, then its sources.

use lanescope_machine::Bug;
use lanescope_mir::{Function, Inst, InstId, RegFlags, RegOperand, VReg};
use lanescope_pass::{Halt, Progress};
use lanescope_target::{Opcode, OpcodeFlags, Pack, PhysReg, RegUnit};
use smallvec::SmallVec;

use super::Fast;
use super::reason::ReloadCause;
use super::register_file::Content;

/// The instruction being allocated.
pub(super) struct Site {
    pub id: InstId,
    /// The end of its bundle, after which its stores and loads go.
    pub last: InstId,
    /// A working copy. For a bundle, a header that has the operands of all its members.
    pub inst: Inst,
    /// The units that its operands have taken.
    pub taken: SmallVec<[RegUnit; 16]>,
    /// The registers given to its operands so far.
    pub given: SmallVec<[(VReg, PhysReg); 4]>,
}

impl Site {
    fn new(function: &Function, id: InstId) -> Self {
        let mut inst = function[id].clone();
        if function.is_bundled(id) {
            if inst.opcode() != Opcode::BUNDLE {
                inst = Inst::new(&function.target, Opcode::BUNDLE, []);
            }
            let listed = inst.clone();
            let members = function.bundle(id).map(|member| &function[member]).filter(|member| !member.is_debug());
            for operand in members.flat_map(Inst::regs) {
                let is_listed = |other: &RegOperand| other.reg == operand.reg && other.is_def() == operand.is_def();
                if !operand.flags.contains(RegFlags::INTERNAL) && !listed.regs().any(is_listed) {
                    // One member may write before another reads.
                    let unlisted =
                        RegOperand { tied: None, ..*operand }.with_if(operand.is_def(), RegFlags::EARLY_CLOBBER);
                    inst.operands.push(unlisted.with(RegFlags::IMPLICIT).into());
                }
            }
        }
        let last = function.bundle(id).last().unwrap_or(id);
        Self { id, last, inst, taken: SmallVec::new(), given: SmallVec::new() }
    }

    pub fn take(&mut self, pack: &Pack, reg: PhysReg) {
        self.taken.extend(pack.units(reg));
    }

    pub fn is_taken(&self, pack: &Pack, reg: PhysReg) -> bool {
        pack.units(reg).any(|unit| self.taken.contains(&unit))
    }

    /// Puts `reg` in place of the virtual register at `index`. A def keeps its subregister index for now, as the sign
    /// that it does not end the whole value.
    pub fn rewrite(&mut self, pack: &Pack, index: usize, vreg: VReg, reg: PhysReg) {
        self.given.push((vreg, reg));
        let old = *self.inst.reg(index);
        let part = pack.sub_reg(reg, old.sub).expect("a verified operand names a part that its class has");
        let sub = if old.is_def() { old.sub } else { Default::default() };
        *self.inst.reg_mut(index) = RegOperand { reg: part.into(), sub, ..old }.with(RegFlags::RENAMABLE);
        if old.sub.is_whole() {
            return;
        }
        if old.is_kill() && old.reads() {
            self.inst.add_kill(pack, reg);
        } else if old.is_def() && old.is_undef() && old.is_dead() {
            self.inst.add_dead(pack, reg);
        } else if old.is_def() && old.is_undef() {
            self.inst.add_def(pack, reg);
        }
    }
}

impl Fast<'_, '_> {
    pub(super) fn allocate_instruction(&mut self, id: InstId) -> Progress {
        let mut site = Site::new(self.function, id);
        let block = self.function.block_of(id);
        let throws = || self.function[block].successors().any(|successor| self.function[successor].is_landing_pad());
        let may_leave = site.inst.opcode() == Opcode::INLINEASM_BR || (site.inst.is_call() && throws());
        if may_leave {
            self.store_again_above();
        }
        self.allocate_defs(&mut site)?;
        self.clear_clobbered(&site)?;
        self.allocate_uses(&mut site)?;
        self.free_early_clobbers(&site);
        if may_leave {
            self.store_again_above();
        }
        self.write_back(site);
        Ok(())
    }

    fn clear_clobbered(&mut self, site: &Site) -> Progress {
        if site.inst.masks().next().is_some() {
            for (vreg, reg) in self.file.residents() {
                if site.inst.masks().any(|mask| mask.clobbers(&self.machine.target, reg)) {
                    self.evict(site, vreg, ReloadCause::CallClobbers)?;
                }
            }
        }
        Ok(())
    }

    fn allocate_uses(&mut self, site: &mut Site) -> Progress {
        let target = &self.machine.target;
        for index in 0..site.inst.operands.len() {
            let Some(operand) = site.inst.reg_at(index).filter(|operand| operand.reads()) else { continue };
            let Some(reg) = operand.reg.phys().filter(|&reg| !self.machine.is_reserved(reg)) else { continue };
            if !self.make_room(site, reg, reg.into())? {
                site.inst.reg_mut(index).flags |= RegFlags::KILL;
            }
            self.file.fix(reg);
            site.take(target, reg);
        }
        // Rewriting an operand can add and remove implicit ones, so each search starts afresh.
        while let Some((index, vreg)) = self.first_due(site, |operand| operand.is_use() && !operand.is_undef()) {
            let reg = self.place_source(site, index, vreg)?;
            site.take(target, reg);
            site.rewrite(target, index, vreg, reg);
        }
        while let Some((index, vreg)) = self.first_due(site, RegOperand::is_use) {
            let as_result = site.given.iter().find(|given| given.0 == vreg && site.inst.reg(index).tied.is_some());
            let known = as_result.map(|given| given.1).or(self.file.home_of(vreg));
            let reg = known.or_else(|| self.order(vreg).next()).ok_or_else(|| self.out_of_registers(site, vreg))?;
            site.rewrite(target, index, vreg, reg);
        }
        Ok(())
    }

    pub(super) fn first_due(&self, site: &Site, test: impl Fn(&RegOperand) -> bool) -> Option<(usize, VReg)> {
        site.inst
            .indexed_regs()
            .filter(|(_, operand)| test(operand))
            .find_map(|(index, operand)| Some((index, self.due(operand)?)))
    }

    fn place_source(&mut self, site: &mut Site, index: usize, vreg: VReg) -> Result<PhysReg, Halt> {
        self.survey.note_read(self.function, site.id, vreg);
        if self.file.value(vreg).is_none() && !site.inst.reg(index).is_kill() {
            let is_live_out = self.survey.may_live_out(self.function, site.id, vreg);
            self.file.value_mut(vreg).is_live_out = is_live_out;
            site.inst.reg_mut(index).flags.set(RegFlags::KILL, !is_live_out);
        }
        self.file.value_mut(vreg).is_read = true;
        if let Some(reg) = self.file.home_of(vreg) {
            return Ok(reg);
        }
        let inst = &site.inst;
        let copied_to = if inst.is_copy() && inst.reg(1).sub.is_whole() { inst.reg(0).reg.phys() } else { None };
        self.place(site, vreg, copied_to, &[])
    }

    fn free_early_clobbers(&mut self, site: &Site) {
        let target = &self.machine.target;
        for reg in site.inst.defs().filter(|def| def.is_early_clobber()).filter_map(|def| def.reg.phys()) {
            let is_read =
                site.inst.uses().filter_map(|operand| operand.reg.phys()).any(|read| target.overlap(read, reg));
            // The other lanes of a tuple still come from above.
            let is_part =
                matches!(self.file.content(reg), Content::Virtual(vreg) if self.file.home_of(vreg) != Some(reg));
            if !is_read && (!is_part || self.machine.replays(Bug::FastLosesLanes)) {
                self.file.free(reg);
            }
        }
    }

    fn write_back(&mut self, site: Site) {
        let (target, is_bundle) = (&self.machine.target, self.function.is_bundled(site.id));
        if !is_bundle || self.function[site.id].opcode() == Opcode::BUNDLE {
            self.function.edit(site.id, |inst| {
                *inst = site.inst;
                unpin(inst);
            });
        }
        if is_bundle {
            for member in self.function.bundle(site.id).collect::<Vec<_>>() {
                self.function.edit(member, |inst| {
                    site.given.iter().for_each(|&(vreg, reg)| substitute(target, inst, vreg, reg, RegFlags::RENAMABLE));
                    unpin(inst);
                });
            }
        }
    }
}

/// An opcode with constraints that its classes do not express has no renamable operands.
fn unpin(inst: &mut Inst) {
    let (defs, sources) =
        (inst.has(OpcodeFlags::EXTRA_DEF_CONSTRAINTS), inst.has(OpcodeFlags::EXTRA_SOURCE_CONSTRAINTS));
    inst.set_flags(RegFlags::RENAMABLE, false, |operand| if operand.is_def() { defs } else { sources });
}

/// Puts `reg` in place of `vreg` throughout `inst`. A def that starts a tuple also defines the whole.
pub(super) fn substitute(pack: &Pack, inst: &mut Inst, vreg: VReg, reg: PhysReg, flags: RegFlags) {
    let starts_tuple = inst.defs().any(|def| def.is(vreg) && def.sub.is_part() && def.is_undef());
    for operand in inst.regs_mut().filter(|operand| operand.is(vreg)) {
        *operand = RegOperand { reg: reg.into(), ..*operand }.with(flags);
        operand.make_physical(pack);
    }
    if starts_tuple {
        inst.add_def(pack, reg);
    }
}
