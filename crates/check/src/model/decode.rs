//! Works out once, for each instruction of a function, what running it does.

use lanescope_machine::semantics::{Arithmetic, Meaning, Sum, Unfolded};
use lanescope_mir::{Function, Inst, InstFlags, InstId, MemoryOperand, Operand, StackRef};
use lanescope_target::{Opcode, OpcodeFlags};

use super::signature::ObjectNames;
use super::spill_code::WholeAccess;
use super::{Decoder, Signature, Span};

/// There is one for each instruction, so what few have is boxed.
pub struct Decoded {
    /// The instruction with its memory operand as a register. `memory` says what that stands for.
    pub unfolded: Option<Box<Inst>>,
    pub action: Action,
    pub memory: Option<Memory>,
    /// Only in normalized code.
    pub arithmetic: Option<Box<Arithmetic>>,
    pub signature: Signature,
    pub effect: Effect,
    /// What its counterpart must share with it, if it is an event.
    pub event_signature: Signature,
    /// Whether it is a store that may trade places with others that touch other memory.
    pub is_movable: bool,
}

/// What makes an instruction an event: something that both functions must run, and in the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    /// The instruction as a whole. The others are told apart only in normalized code.
    Uninterpreted,
    Store,
    OrderedLoad,
    MovesStackPointer,
}

pub enum Memory {
    Slot(Span),
    /// An access that is a term of its own, so that it need not matter which instruction it is part of.
    Addressed(Box<Access>),
}

pub struct Access {
    pub address: Sum,
    pub bits: u32,
    /// The instruction traps unless the address is a multiple of this.
    pub alignment: u64,
    /// Of the operands that give the address.
    pub signature: Signature,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// Only its flags matter.
    Nothing,
    Undefine,
    Phi,
    Copy,
    /// `REG_SEQUENCE` and its kin.
    Assemble,
    Means(Meaning),
    Spill(StackRef, Box<WholeAccess>),
    Compute,
}

impl Decoded {
    pub fn is_event(&self) -> bool {
        self.effect != Effect::None
    }

    pub fn access(&self) -> Option<&Access> {
        if let Some(Memory::Addressed(access)) = &self.memory { Some(access) } else { None }
    }
}

impl Decoder<'_> {
    pub fn decode(&self, function: &Function, id: InstId, objects: &ObjectNames) -> Decoded {
        let written = &function[id];
        let slot = written.operands.iter().filter_map(Operand::stack).find(|&object| objects.is_slot(object));
        let (unfolded, meaning, memory) = match self.unfold(function, written, slot, objects) {
            Some((Unfolded { inst, meaning, .. }, memory)) => (Some(Box::new(inst)), meaning, Some(memory)),
            None => (None, None, None),
        };
        let inst = unfolded.as_deref().unwrap_or(written);

        let mut action = meaning.map(Action::Means).or_else(|| self.interpreted(inst));
        if let (None, None, Some(slot)) = (&action, &memory, slot) {
            action = self.spill_code.borrow_mut().recognise(inst).map(|access| Action::Spill(slot, access.into()));
        }
        let action = action.unwrap_or(Action::Compute);
        let signature = match action {
            Action::Means(Meaning::Constant(number)) => self.operation("constant", &[Operand::number(number)], objects),
            Action::Means(Meaning::Extension { bits, signed, .. }) => {
                self.operation("extension", &[bits.into(), signed.into()].map(Operand::number), objects)
            }
            _ => self.signature(inst, objects),
        };

        let is_addressed = matches!(memory, Some(Memory::Addressed(_)));
        let effect = if is_addressed && stores_at_address(written, inst) {
            Effect::Store
        } else if is_addressed && is_ordered(written) {
            Effect::OrderedLoad
        } else if matches!(action, Action::Compute) && self.has_effects(inst, objects) {
            Effect::Uninterpreted
        } else if self.normalizes && self.stack_pointer.is_some_and(|pointer| inst.defs().any(|def| def.is(pointer))) {
            Effect::MovesStackPointer
        } else {
            Effect::None
        };
        let event_signature = match effect {
            Effect::None | Effect::Uninterpreted => signature,
            other => self.operation("event", &[Operand::number(other as i64)], objects),
        };
        let is_movable =
            self.normalizes && effect != Effect::None && is_plain_store(written) && !function.is_bundled(id);
        let mut arithmetic = None;
        if self.normalizes && effect != Effect::Uninterpreted && (slot.is_none() || memory.is_some()) {
            arithmetic = self.machine.hooks.arithmetic(&self.machine.target, inst).map(Box::new);
        }
        Decoded { unfolded, action, memory, arithmetic, signature, effect, event_signature, is_movable }
    }

    fn unfold(
        &self,
        function: &Function,
        inst: &Inst,
        slot: Option<StackRef>,
        objects: &ObjectNames,
    ) -> Option<(Unfolded, Memory)> {
        let (hooks, target) = (self.machine.hooks, &self.machine.target);
        if !inst.may_load() && !inst.may_store() {
            return None;
        }
        let address = hooks.address(target, inst).filter(|address| address.sum.scalable == 0)?;
        let unfolded = hooks.unfolded(target, inst)?;
        if let Some(slot) = slot {
            let [(_, 1)] = *address.sum.terms else { return None };
            let span = self.slot_span(function, slot, address.sum.constant, unfolded.bits)?;
            return Some((unfolded, Memory::Slot(span)));
        }
        // An instruction is one event at most.
        let events = [inst.may_store(), inst.may_load() && is_ordered(inst), steers(inst) || inst.has_side_effects()];
        let count = events.into_iter().filter(|&is_event| is_event).count();
        if inst.is_call()
            || count > 1
            || !self.normalizes && (stores_at_address(inst, &unfolded.inst) || is_ordered(inst))
        {
            return None;
        }
        let signature = self.operation("load", &inst.operands[address.operands], objects);
        let access = Access { address: address.sum, bits: unfolded.bits, alignment: unfolded.alignment, signature };
        Some((unfolded, Memory::Addressed(access.into())))
    }

    fn has_effects(&self, inst: &Inst, objects: &ObjectNames) -> bool {
        steers(inst)
            || inst.may_store() && objects.reaches_beyond_slots(inst, MemoryOperand::stores)
            || is_ordered(inst)
            || inst.is_call()
            || inst.is_inline_asm()
            || inst.has_side_effects()
            // In normalized code, the stack pointer and the registers that a return passes on tell all that matters.
            || inst.flags.intersects(InstFlags::FRAME_CODE) && !(self.normalizes && self.stack_pointer.is_some())
            // Which calls lie between two labels decides where each unwinds to.
            || matches!(inst.opcode(), Opcode::FAKE_USE | Opcode::EH_LABEL)
    }

    fn interpreted(&self, inst: &Inst) -> Option<Action> {
        let (hooks, target) = (self.machine.hooks, &self.machine.target);
        let is_zero = |index| {
            inst.reg_at(index).and_then(|source| source.reg.phys()).is_some_and(|reg| hooks.reads_as_zero(target, reg))
        };
        Some(match inst.opcode() {
            Opcode::EH_LABEL => return None,
            _ if inst.is_debug() || inst.is_position() || hooks.is_unwind_directive(target, inst) => Action::Nothing,
            Opcode::KILL | Opcode::BUNDLE | Opcode::LIFETIME_START | Opcode::LIFETIME_END => Action::Nothing,
            Opcode::IMPLICIT_DEF | Opcode::INIT_UNDEF => Action::Undefine,
            Opcode::PHI => Action::Phi,
            Opcode::COPY if is_zero(1) && !inst.reg(1).is_undef() => Action::Means(Meaning::Constant(0)),
            Opcode::COPY => Action::Copy,
            Opcode::SUBREG_TO_REG if !inst.is_copy_like() => return None,
            Opcode::REG_SEQUENCE | Opcode::INSERT_SUBREG | Opcode::EXTRACT_SUBREG | Opcode::SUBREG_TO_REG => {
                Action::Assemble
            }
            _ if !inst.reg_at(0)?.is_def() => return None,
            _ => match hooks.meaning(target, inst)? {
                Meaning::Move(source) if is_zero(source) => Action::Means(Meaning::Constant(0)),
                meaning => Action::Means(meaning),
            },
        })
    }
}

/// A push of what is in memory only loads from its address, and is still a store once that load is taken out.
fn stores_at_address(inst: &Inst, unfolded: &Inst) -> bool {
    inst.may_store() && !unfolded.may_store()
}

fn is_ordered(inst: &Inst) -> bool {
    inst.memory.iter().any(MemoryOperand::is_ordered)
}

fn steers(inst: &Inst) -> bool {
    inst.has(OpcodeFlags::BRANCH | OpcodeFlags::INDIRECT_BRANCH | OpcodeFlags::RETURN | OpcodeFlags::BARRIER)
        || inst.is_terminator() && inst.operands.iter().any(|operand| operand.block().is_some())
}

fn is_plain_store(inst: &Inst) -> bool {
    let does_more = steers(inst) || inst.is_call() || inst.is_inline_asm() || inst.has_side_effects();
    inst.may_store() && !does_more && !is_ordered(inst)
}
