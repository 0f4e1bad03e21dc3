//! The walk down a block.
//!
//! ```text
//! $x1 = COPY $x0
//! $x2 = ADDXri $x1, 1, 0      reads $x0
//! $x0 = COPY $x1              is redundant, and the first copy goes too unless $x1 is read later
//! ```

use lanescope_machine::{Bug, Move};
use lanescope_mir::{BlockId, Function, InstFlags, InstId, Reg, RegFlags, RegOperand};
use lanescope_pass::{Context, Progress, Removal};
use lanescope_target::PhysReg;

use super::reason::{CopyPropagation, ValueEnd};
use super::rules::Rules;
use super::tracker::{CopyNumber, Tracker};

pub fn propagate(function: &mut Function, block: BlockId, rules: &Rules, context: &mut Context) -> Progress {
    let heads: Vec<_> = function.insts(block).filter(|&id| !function[id].is_bundled_with_previous()).collect();
    let mut walk = Walk { function, rules, context, tracker: Tracker::new(&rules.machine.target) };
    heads.into_iter().try_for_each(|id| walk.visit(id))?;
    walk.finish(block)
}

struct Walk<'a, 'machine> {
    function: &'a mut Function,
    rules: &'a Rules<'a>,
    context: &'a mut Context<'machine>,
    tracker: Tracker<'a>,
}

impl Walk<'_, '_> {
    fn decide(&mut self, id: InstId, decision: CopyPropagation) -> Progress {
        self.context.decide(id, || decision)
    }

    fn visit(&mut self, id: InstId) -> Progress {
        if self.function[id].is_debug() && !self.function.is_bundled(id) {
            self.note_debug_reads(id);
            return Ok(());
        }
        if let Some(copy) = self.rules.copy(self.function, id)
            && let Some(earlier) = self.equalizer(id, copy)
        {
            match self.rules.reader_of_zeroes(self.function, id, copy) {
                Some(wider) => self.decide(id, CopyPropagation::KeptForZeroing { to: copy.to, wider })?,
                None => return self.remove_redundant(id, copy, earlier),
            }
        }
        if let Some(copy) = self.rules.self_move(self.function, id)
            && !self.is_frame_code(id)
        {
            match self.rules.reader_of_zeroes(self.function, id, copy) {
                Some(wider) => self.decide(id, CopyPropagation::KeptForZeroing { to: copy.to, wider })?,
                None => {
                    self.function.remove(id);
                    return self
                        .context
                        .decide(id, || Removal::IdentityCopy { reg: copy.to.into(), kept_as_kill: false });
                }
            }
        }

        // An early-clobber result is written while the sources are still being read, so none may move to it.
        for (reg, operand) in self.operands(id, RegOperand::is_early_clobber) {
            if operand.tied.is_some() {
                self.tracker.read(self.function.target.units(reg));
            }
            self.tracker.write(reg);
        }
        if !self.function.is_bundled(id) {
            (0..self.function[id].operands.len()).try_for_each(|index| self.forward(id, index))?;
            self.simplify(id)?;
        }
        self.apply_effects(id)
    }

    /// The physical registers of the bundle at `id` whose operands pass `test`.
    fn operands(&self, id: InstId, test: impl Fn(&RegOperand) -> bool) -> Vec<(PhysReg, RegOperand)> {
        let operands = self.function.bundle(id).flat_map(|id| self.function[id].regs()).filter(|operand| test(operand));
        operands.filter_map(|operand| Some((operand.reg.phys()?, *operand))).collect()
    }

    fn note_debug_reads(&mut self, id: InstId) {
        for (reg, _) in self.operands(id, RegOperand::is_use) {
            if let Some(number) = self.tracker.writer_of(reg) {
                let tracked = &mut self.tracker[number];
                tracked.debug_readers.push((id, tracked.holds));
            }
        }
    }

    /// The earlier copy, in either direction, that has made the two registers of `copy` equal.
    fn equalizer(&self, id: InstId, copy: Move) -> Option<CopyNumber> {
        let made =
            |reg, original| self.tracker.origin(reg).filter(|&(_, from)| from == original).map(|(number, _)| number);
        let source =
            |number: CopyNumber| self.function[self.tracker[number].id].reg(self.tracker[number].copy.form.source);
        // Copying back is what defines a register that the first copy read as undef.
        let is_defined =
            |&number: &CopyNumber| !source(number).is_undef() || self.rules.machine.replays(Bug::DropCopyToUndefSource);
        let earlier = made(copy.to, copy.from).or(made(copy.from, copy.to).filter(is_defined))?;
        let is_dead = self.function[self.tracker[earlier].id].reg(0).is_dead();
        let must_stay = self.rules.involves_reserved(copy)
            || self.is_frame_code(id)
            || self.rules.defines_other_register(self.function, id, copy);
        (!is_dead && !must_stay).then_some(earlier)
    }

    /// Unwind information describes the moves of a prologue, so they must stay.
    fn is_frame_code(&self, id: InstId) -> bool {
        self.function[id].flags.intersects(InstFlags::FRAME_CODE)
    }

    fn remove_redundant(&mut self, id: InstId, copy: Move, earlier: CopyNumber) -> Progress {
        let (first, source) = (self.tracker[earlier].id, self.tracker[earlier].copy.form.source);
        self.clear_kills(copy.to, first, id);
        if !self.function[id].reg(copy.form.source).is_undef() {
            self.function.edit(first, |inst| inst.reg_mut(source).flags.remove(RegFlags::UNDEF));
        }
        self.function.remove(id);
        self.decide(id, CopyPropagation::Redundant { to: copy.to, from: copy.from })
    }

    /// Keeps `reg` alive from `first` to `last`, both included.
    fn clear_kills(&mut self, reg: PhysReg, first: InstId, last: InstId) {
        let (function, rules) = (&*self.function, self.rules);
        let kills = |operand: &RegOperand| operand.is_kill() && rules.touches(operand, reg);
        let span = function.following(first).take_while(|&id| id != last).chain([first, last]);
        for id in span.filter(|&id| function[id].uses().any(kills)).collect::<Vec<_>>() {
            self.function.edit(id, |inst| inst.set_flags(RegFlags::KILL, false, kills));
        }
    }

    fn forward(&mut self, id: InstId, index: usize) -> Progress {
        let Some((reg, earlier, original)) = self.better_source(id, index) else { return Ok(()) };
        let (first, copy) = (self.tracker[earlier].id, self.tracker[earlier].copy);
        let source = *self.function[first].reg(copy.form.source);
        self.function.edit(id, |inst| {
            let operand = inst.reg_mut(index);
            operand.reg = original.into();
            // As in llc, an operand is forwarded once: it does not keep its flag.
            operand.flags.remove(RegFlags::RENAMABLE);
            operand.flags.set(RegFlags::UNDEF, source.is_undef());
        });
        self.clear_kills(copy.from, first, id);
        self.decide(id, CopyPropagation::Forwarded { reader: self.function[id].opcode(), copy: reg, original })
    }

    /// The register that an operand reads, the copy that made it, and the register that it could read instead.
    fn better_source(&self, id: InstId, index: usize) -> Option<(PhysReg, CopyNumber, PhysReg)> {
        let (inst, rules) = (&self.function[id], self.rules);
        let operand = inst.reg_at(index).filter(|operand| operand.is_use() && !operand.is_undef())?;
        let reg = operand.reg.phys()?;
        let (earlier, original) = self.tracker.origin(reg)?;
        let copy = self.tracker[earlier].copy;
        let is_steady = !rules.machine.is_reserved(copy.from) || rules.is_constant(copy.from);
        if !is_steady || !rules.is_free(inst, operand) || rules.machine.target.is_artificial(original) {
            return None;
        }

        let reader = rules.machine.as_move(inst);
        // As in llc, the class must have the whole source, even if only a part of it is read.
        let admits = |from| match rules.class_admits(inst, index, from) {
            Some(answer) => answer,
            None => reader.is_some_and(|reader| rules.may_copy_directly(reader.to, Move { from, ..copy })),
        };
        let overwrites_part =
            inst.defs().any(|def| rules.touches(def, copy.from)) && !inst.defs().any(|def| def.is(copy.from));
        let is_sound = admits(copy.from)
            && (original == copy.from || admits(original))
            && rules.can_encode_with(inst, index, original);
        (is_sound && !(reader.is_some() && overwrites_part)).then_some((reg, earlier, original))
    }

    fn simplify(&mut self, id: InstId) -> Progress {
        let machine = self.rules.machine;
        let Some(simpler) = machine.hooks.simplified(&machine.target, &self.function[id]) else { return Ok(()) };
        let from = self.function.edit(id, |inst| std::mem::replace(inst, simpler)).opcode();
        self.decide(id, CopyPropagation::Simplified { from })
    }

    fn apply_effects(&mut self, id: InstId) -> Progress {
        let target = &self.rules.machine.target;
        for (reg, _) in self.operands(id, RegOperand::reads) {
            self.tracker.read(target.units(reg));
        }
        for mask in self.function.bundle(id).flat_map(|id| self.function[id].masks()).cloned().collect::<Vec<_>>() {
            self.tracker.clobber(&mask).into_iter().try_for_each(|lost| self.remove_idle(lost, ValueEnd::Call))?;
        }
        for (reg, _) in self.operands(id, RegOperand::is_def).into_iter().filter(|&(reg, _)| !target.is_constant(reg)) {
            self.tracker.write(reg);
        }
        if let Some(copy) = self.rules.copy(self.function, id) {
            let is_idle = !self.rules.machine.is_reserved(copy.to) && !self.is_frame_code(id);
            let inst = &self.function[id];
            let fresh = inst.defs().filter(|def| !inst.access(def.reg).reads).filter_map(|def| def.reg.phys());
            self.tracker.add(id, copy, is_idle, fresh);
        }
        Ok(())
    }

    fn finish(&mut self, block: BlockId) -> Progress {
        let function = &*self.function;
        if !function.properties.tracks_liveness && function[block].successors().len() > 0 {
            return Ok(());
        }
        for &(reg, lanes) in function[block].successors().flat_map(|to| &function[to].live_ins) {
            let live = function.target.unit_lanes(reg).iter().filter(|(_, held)| held.overlaps(lanes));
            self.tracker.read(live.map(|&(unit, _)| unit));
        }
        self.tracker.idle().into_iter().try_for_each(|idle| self.remove_idle(idle, ValueEnd::BlockEnd))
    }

    fn remove_idle(&mut self, number: CopyNumber, end: ValueEnd) -> Progress {
        let (id, Move { to, from, .. }) = (self.tracker[number].id, self.tracker[number].copy);
        for &(reader, held) in &self.tracker[number].debug_readers {
            self.function.edit(reader, |inst| {
                for operand in inst.regs_mut().filter(|operand| self.rules.touches(operand, to)) {
                    operand.reg = if held && operand.is(to) { from.into() } else { Reg::None };
                }
            });
        }
        self.function.remove(id);
        self.decide(id, CopyPropagation::Unread { to, end })
    }
}
