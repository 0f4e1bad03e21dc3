//! Goes through a block of both functions in step, and notes what the layout of the frame has to satisfy.

use lanescope_machine::semantics::{Meaning, StackRules};
use lanescope_machine::{CallFrameEdge, Machine};
use lanescope_mir::{BlockId, Function, Inst, InstFlags, InstId, Pointer};
use lanescope_target::{Opcode, OpcodeFlags, PhysReg};

use super::address::{Amount, FrameAddress};
use super::layout::Requirement;
use super::matching::{Match, Matcher};
use super::state::{Known, Save, State, callee_saved_where};
use crate::model::{Geometry, is_for_liveness};
use crate::rewritten::Rewritten;
use crate::verdict::Doubt;

pub struct Walk<'a> {
    pub before: &'a Rewritten<'a>,
    pub after: &'a Rewritten<'a>,
    pub machine: &'a Machine,
    pub geometry: &'a Geometry,
    pub rules: &'a StackRules,
    pub state: State,
    /// As the block's last call leaves it, for the way to a landing pad.
    pub after_call: Option<State>,
    pub requirements: Vec<(InstId, Requirement)>,
}

impl Walk<'_> {
    pub fn block(&mut self, old: BlockId, new: BlockId) -> Result<(), Doubt> {
        let (before, after) = (&*self.before.function, &*self.after.function);
        let (old, new) = (self.code(before, old), self.code(after, new));
        let (mut old, mut has_branched) = (&old[..], false);
        for (position, &id) in new.iter().enumerate() {
            old = self.pass_call_frames(old);
            match self.counterpart(old, &new[position..]) {
                Some(found) => {
                    self.kept(old[0], id, &found, &old[1..])?;
                    has_branched |= after[id].is_terminator();
                    old = &old[1..];
                }
                None if has_branched => return Err(self.doubt(id, "is new, and stands among the block's branches")),
                None => self.added(id, old.first().copied())?,
            }
        }
        match self.pass_call_frames(old).first() {
            Some(&lost) => Err(self.lost(lost)),
            None => Ok(()),
        }
    }

    fn code(&self, function: &Function, block: BlockId) -> Vec<InstId> {
        let is_note = |inst: &Inst| {
            inst.is_debug()
                || inst.opcode() == Opcode::CFI_INSTRUCTION
                || self.machine.hooks.is_unwind_directive(&function.target, inst)
        };
        function.insts(block).filter(|&id| !is_note(&function[id])).collect()
    }

    fn doubt(&self, id: InstId, what: &str) -> Doubt {
        Doubt::at(self.after.whole(id), format!("{} {what}", self.after.mention(id)))
    }

    fn lost(&self, old: InstId) -> Doubt {
        let reason =
            format!("the checker finds nothing in the place of {} that does the same", self.before.mention(old));
        Doubt { reason, before: Some(self.before.whole(old)), after: None }
    }

    fn pass_call_frames<'i>(&mut self, mut old: &'i [InstId]) -> &'i [InstId] {
        while let [first, rest @ ..] = old
            && let Some(edge) = self.machine.call_frame_edge(&self.before.function[*first])
        {
            let size = self.before.function[*first].imm_at(0).unwrap_or(0);
            self.state.call_frame = if edge == CallFrameEdge::Opens { size } else { 0 };
            self.state.has_arguments = false;
            old = rest;
        }
        old
    }

    /// Whether the first of `new` is the first of `old`. A wrong answer can only lead to a doubt.
    fn counterpart(&self, old: &[InstId], new: &[InstId]) -> Option<Match> {
        let functions @ [before, after] = [&*self.before.function, &*self.after.function];
        let matcher = Matcher { functions, machine: self.machine, state: &self.state };
        let found = matcher.compare(&before[*old.first()?], &after[new[0]])?;
        if found.only_takes_address
            && let Some(next) = new.get(1).map(|&next| &after[next])
        {
            // A distant address takes several additions, and only the last completes it.
            let result = after[new[0]].reg(0).reg;
            let goes_on = next.reg_at(0).is_some_and(|def| def.is_def() && def.reg == result)
                && next.uses().any(|source| source.reg == result)
                && self.state.evaluate(next, self.machine).is_some();
            let is_old_code = old.get(1).is_some_and(|&second| matcher.compare(&before[second], next).is_some());
            if goes_on && !is_old_code {
                return None;
            }
        }
        Some(found)
    }

    fn stack_pointer(&self, id: InstId) -> Result<Known, Doubt> {
        let known = self.state.value(self.rules.pointer).filter(|known| known.at_most().is_some());
        known.ok_or_else(|| self.doubt(id, "needs the stack pointer, of which the checker has lost track"))
    }

    /// The lowest address that no signal handler overwrites.
    fn floor(&self, id: InstId) -> Result<FrameAddress, Doubt> {
        Ok(self.top(id)?.plus(-self.rules.red_zone))
    }

    fn top(&self, id: InstId) -> Result<FrameAddress, Doubt> {
        Ok(self.stack_pointer(id)?.at_most().expect("it is an address"))
    }

    /// An instruction that both functions have. `rest` is what follows it in the earlier.
    fn kept(&mut self, old: InstId, id: InstId, found: &Match, rest: &[InstId]) -> Result<(), Doubt> {
        let (machine, pointer) = (self.machine, self.rules.pointer);
        let (function, new) = (&*self.before.function, &self.after.function[id]);
        let inst = &function[old];
        for source in inst.uses().filter(|source| source.reads() && !is_for_liveness(machine, inst, source)) {
            if source.reg.phys().is_some_and(|reg| self.state.differs(reg, machine)) {
                let name = function.reg_text(source.reg);
                return Err(self.doubt(id, &format!("reads {name}, which new code has overwritten")));
            }
        }

        let accesses_memory =
            (inst.may_load() || inst.may_store()) && !inst.has(OpcodeFlags::CALL | OpcodeFlags::RETURN);
        for &(object, address) in &found.objects {
            let floor = if accesses_memory { Some(self.floor(id)?) } else { None };
            self.requirements.push((id, Requirement::Object { object, address, floor }));
            self.state.has_escaped |= !accesses_memory && !object.fixed;
        }
        let is_elsewhere = |pointer: &Pointer| match pointer {
            Pointer::Value(name) => name.contains('@'),
            other => matches!(other, Pointer::ConstantPool | Pointer::GlobalOffsetTable | Pointer::JumpTable),
        };
        let may_reach_frame = inst.memory.is_empty() || !inst.memory.iter().all(|access| is_elsewhere(&access.pointer));
        if accesses_memory && found.objects.is_empty() && self.state.has_escaped && may_reach_frame {
            self.requirements.push((id, Requirement::FrameAbove(self.floor(id)?)));
        }
        if inst.uses().any(|source| source.is(pointer) && !source.is_implicit()) {
            self.requirements.push((id, Requirement::FrameAbove(self.top(id)?)));
            self.state.has_arguments = true;
        }
        if inst.has(OpcodeFlags::CALL | OpcodeFlags::RETURN) {
            self.leave(id, inst, rest)?;
        }

        let stack = self.state.value(pointer);
        let moved = self.state.evaluate(inst, machine).flatten().filter(|known| known.at_most().is_some());
        inst.masks().for_each(|mask| self.state.clobber(mask, machine));
        // The additions that stand for a frame index may write more than it did.
        for reg in new.defs().filter(|def| inst.defs().all(|own| own.reg != def.reg)).filter_map(|def| def.reg.phys()) {
            self.state.write(reg, false, machine);
        }
        for def in inst.defs().filter(|def| !is_for_liveness(machine, inst, def)) {
            let Some(reg) = def.reg.phys().filter(|&reg| !function.target.is_constant(reg)) else { continue };
            if !function.target.overlap(reg, pointer) {
                self.state.write(reg, true, machine);
            } else if reg == pointer && !def.is_implicit() {
                let ceiling = match stack {
                    Some(Known::Moved { ceiling, .. }) => ceiling,
                    _ => self.top(id)?,
                };
                self.state.set_value(pointer, moved.or(Some(Known::Moved { ceiling, extra: 0 })));
            } else if !inst.is_call() && !inst.is_inline_asm() {
                return Err(self.doubt(id, "moves the stack pointer, and the checker does not know how far"));
            }
        }
        if inst.is_call() {
            self.after_call = Some(self.state.clone());
        }
        Ok(())
    }

    /// At a call or a return.
    fn leave(&mut self, id: InstId, inst: &Inst, rest: &[InstId]) -> Result<(), Doubt> {
        let (machine, rules, target) = (self.machine, self.rules, &self.machine.target);
        let mut overwritten = self.state.differing_units().into_iter().flat_map(|unit| target.unit_roots(unit));
        if let Some(&reg) = overwritten
            .find(|&&reg| machine.is_reserved(reg) && !target.is_artificial(reg) && !machine.is_callee_saved(reg))
        {
            let name = self.after.function.reg_text(reg);
            return Err(self.doubt(id, &format!("is reached after new code has overwritten the reserved {name}")));
        }
        let (stack, top) = (self.stack_pointer(id)?, self.top(id)?);
        if inst.has(OpcodeFlags::RETURN) {
            let is_result =
                |reg| inst.uses().any(|source| source.reg.phys().is_some_and(|own| target.overlap(own, reg)));
            let changed =
                self.state.changed.ones().filter(|&at| inst.is_call() || !is_result(machine.callee_saved()[at]));
            self.requirements.push((id, Requirement::Return { stack: stack.address(), changed: changed.collect() }));
            return Ok(());
        }

        let has_room = !matches!(stack, Known::Moved { extra, .. } if extra.saturating_add(self.state.call_frame) > 0);
        if !has_room || !top.is_aligned(rules.alignment, rules) {
            return Err(
                self.doubt(id, "is reached with a stack pointer that is misaligned, or leaves its arguments no room")
            );
        }
        let end_of_arguments = top.plus(self.state.call_frame);
        self.requirements.push((id, Requirement::FrameAbove(end_of_arguments)));
        self.state.saves.retain(|save| end_of_arguments.is_at_most(save.address, rules));
        self.state.has_arguments = false;
        // The end of the call frame says how much of it the callee pops.
        let mut following = rest.iter().map(|&later| &self.before.function[later]);
        let end = following.find(|later| later.is_call() || machine.call_frame_edge(later).is_some());
        if let Some(popped) =
            end.filter(|end| machine.call_frame_edge(end) == Some(CallFrameEdge::Closes)).and_then(|end| end.imm_at(1))
        {
            self.state.set_value(rules.pointer, stack.plus(Amount::bytes(popped)));
        }
        Ok(())
    }

    /// An instruction that only the later function has. `awaited` is the next of the earlier.
    fn added(&mut self, id: InstId, awaited: Option<InstId>) -> Result<(), Doubt> {
        let (machine, inst) = (self.machine, &self.after.function[id]);
        let unknown = |walk: &Self| match awaited {
            Some(old) if !inst.flags.intersects(InstFlags::FRAME_CODE) => walk.lost(old),
            _ => walk.doubt(id, "is new, and the checker does not know what it does"),
        };
        if inst.may_load() || inst.may_store() {
            return self.save_or_restore(id, inst)?.ok_or_else(|| unknown(self));
        }
        let value = self.state.evaluate(inst, machine).ok_or_else(|| unknown(self))?;
        for (index, reg) in inst
            .indexed_regs()
            .filter(|(_, def)| def.is_def())
            .filter_map(|(index, def)| Some((index, def.reg.phys()?)))
        {
            if reg == self.rules.pointer {
                self.move_stack_pointer(id, value)?;
            } else if !machine.target.is_constant(reg) {
                self.state.write(reg, false, machine);
                if index == 0 && self.bytes(reg) == self.bytes(self.rules.pointer) {
                    self.state.set_value(reg, value);
                }
            }
        }
        Ok(())
    }

    fn move_stack_pointer(&mut self, id: InstId, value: Option<Known>) -> Result<(), Doubt> {
        if self.state.has_arguments {
            return Err(self.doubt(id, "moves the stack pointer while a call's arguments are being stored"));
        }
        if matches!(value, Some(Known::Moved { extra: 1.., .. })) {
            return Err(self.doubt(id, "frees stack that the function has allocated for itself"));
        }
        self.state.set_value(self.rules.pointer, value);
        let (floor, rules) = (self.floor(id)?, self.rules);
        self.state.saves.retain(|save| floor.is_at_most(save.address, rules));
        Ok(())
    }

    fn bytes(&self, reg: PhysReg) -> i64 {
        (self.geometry.physical(reg).width / 8).into()
    }

    /// Nothing unless `inst` is a plain load or store of a whole register, in the frame.
    fn save_or_restore(&mut self, id: InstId, inst: &Inst) -> Result<Option<()>, Doubt> {
        let (machine, rules) = (self.machine, self.rules);
        let Some((reg, address, bytes)) = self.whole_access(inst) else { return Ok(None) };
        if !self.floor(id)?.is_at_most(address, rules) || !address.plus(bytes).is_at_most(FrameAddress::ENTRY, rules) {
            return Err(self.doubt(id, "is new, and reaches outside the frame"));
        }
        if inst.may_load() {
            self.state.write(reg, false, machine);
            if let Some(save) = self.state.saves.iter().find(|save| (save.address, save.reg) == (address, reg)).cloned()
            {
                self.state.changed.difference_with(&save.callers_values);
                self.state.set_differing(reg, !save.is_current, machine);
            }
            return Ok(Some(()));
        }

        if self.state.has_arguments && !self.top(id)?.plus(self.state.call_frame).is_at_most(address, rules) {
            return Err(self.doubt(id, "is new, and may overwrite a call's arguments"));
        }
        let held = callee_saved_where(machine, |saved| machine.target.includes(reg, saved));
        let callers_values = held.filter(|&position| !self.state.changed.contains(position)).collect();
        let save = Save { address, bytes, reg, callers_values, is_current: !self.state.differs(reg, machine) };
        self.state.saves.retain(|old| {
            old.address.plus(old.bytes).is_at_most(address, rules) || address.plus(bytes).is_at_most(old.address, rules)
        });
        self.state.saves.push(save.clone());
        self.requirements.push((id, Requirement::Save(save)));
        Ok(Some(()))
    }

    fn whole_access(&self, inst: &Inst) -> Option<(PhysReg, FrameAddress, i64)> {
        let (hooks, target) = (self.machine.hooks, &self.machine.target);
        let unfolded = hooks.unfolded(target, inst)?;
        let meaning = unfolded.meaning.or_else(|| hooks.meaning(target, &unfolded.inst))?;
        let reg = unfolded.inst.reg_at(usize::from(inst.may_store()))?.reg.phys()?;
        let address = self.state.sum(inst, &hooks.address(target, inst)?.sum, self.machine)?.address()?;
        let is_plain = match meaning {
            Meaning::Extension { bits, .. } => bits == unfolded.bits,
            other => other == Meaning::Move(1),
        };
        let bytes = i64::from(unfolded.bits / 8);
        let is_sound =
            is_plain && reg != self.rules.pointer && address.is_aligned(unfolded.alignment as i64, self.rules);
        (is_sound && bytes == self.bytes(reg)).then_some((reg, address, bytes))
    }
}
