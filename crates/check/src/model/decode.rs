//! Works out once, for each instruction of a function, what running it does.

use std::cell::RefCell;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use lanescope_machine::Machine;
use lanescope_machine::semantics::{Meaning, Unfolded, VectorLength, is_big_endian};
use lanescope_mir::{BlockId, Function, Inst, InstFlags, InstId, Operand, Reg, StackRef};
use lanescope_target::{Opcode, OpcodeFlags, PhysReg};

use super::signature::ObjectNames;
use super::spill_code::{SpillCode, WholeAccess};
use super::{Geometry, Location, Signature, Signatures, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Promises as little as its flags allow.
    Before,
    /// Does what the hardware will do.
    After,
}

/// What the two functions of a step have in common.
pub struct Decoder<'a> {
    pub machine: &'a Machine,
    pub geometry: Geometry,
    pub signatures: RefCell<Signatures>,
    /// The register that holds the vector length if that changes, and the length at the entry if known.
    pub vector_length: Option<(PhysReg, Option<VectorLength>)>,
    /// The cells of the reserved registers, which no call or flag takes away.
    pub reserved: FixedBitSet,
    /// Whether the step gave registers to all the virtual ones.
    pub is_allocation: bool,
    spill_code: RefCell<SpillCode>,
    is_big_endian: bool,
}

pub struct Decoded {
    /// The instruction with its memory operand as a register. `memory` says what that stands for.
    pub unfolded: Option<Box<Inst>>,
    pub action: Action,
    pub memory: Option<Memory>,
    pub signature: Signature,
    /// Whether it has an effect beyond its results, so that both functions must run it, and in the same order.
    pub is_event: bool,
}

pub enum Memory {
    Slot(Span),
    /// A load that is a term of its own, so that it need not matter which instruction it is part of.
    Load {
        address: std::ops::Range<usize>,
        bits: u32,
        signature: Signature,
    },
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
    Spill(StackRef, WholeAccess),
    Compute,
}

impl Decoded {
    /// That of its load, if that is a term of its own.
    pub fn folded_load(&self) -> Option<Signature> {
        if let Some(Memory::Load { signature, .. }) = self.memory { Some(signature) } else { None }
    }
}

impl<'a> Decoder<'a> {
    pub fn new(machine: &'a Machine, before: &Function, after: &Function) -> Self {
        let target = &machine.target;
        // AArch64 reserves the nameless upper parts of all its registers, only so that they are never allocated.
        let is_reserved = |&reg: &PhysReg| {
            machine.is_reserved(reg)
                && (!target.is_artificial(reg) || target.units(reg).all(|unit| machine.is_reserved_unit(unit)))
        };
        Self {
            machine,
            geometry: Geometry::new(target.clone(), machine.hooks),
            signatures: RefCell::default(),
            vector_length: machine.hooks.changing_vector_length(before),
            reserved: target.all_registers().filter(is_reserved).map(PhysReg::index).collect(),
            is_allocation: before.has_vregs() && !after.has_vregs(),
            spill_code: RefCell::new(SpillCode::new(target.clone())),
            is_big_endian: is_big_endian(target),
        }
    }

    pub fn signature(&self, inst: &Inst, objects: &ObjectNames) -> Signature {
        self.signatures.borrow_mut().of(inst, objects)
    }

    pub fn operation(&self, name: &'static str, operands: &[Operand], objects: &ObjectNames) -> Signature {
        self.signatures.borrow_mut().of_operation(name, operands, objects)
    }

    pub fn decode(&self, function: &Function, id: InstId, objects: &ObjectNames) -> Decoded {
        let (inst, hooks, target) = (&function[id], self.machine.hooks, &self.machine.target);
        let slot = inst.operands.iter().filter_map(Operand::stack).find(|&object| objects.is_slot(object));
        let is_ordered = inst.memory.iter().any(|access| access.is_ordered());
        let unfolded = (inst.may_load() || inst.may_store()).then(|| hooks.unfolded(target, inst)).flatten();
        let unfolded = unfolded.and_then(|unfolded| {
            let memory = match slot {
                Some(slot) => Memory::Slot(self.slot_span(function, slot, unfolded.offset, unfolded.bits)?),
                None if is_ordered || inst.may_store() || inst.is_call() => return None,
                None => {
                    let address = unfolded.address.clone()?;
                    let signature = self.operation("load", &inst.operands[address.clone()], objects);
                    Memory::Load { address, bits: unfolded.bits, signature }
                }
            };
            Some((unfolded, memory))
        });
        let (unfolded, meaning, memory) = match unfolded {
            Some((Unfolded { inst, meaning, .. }, memory)) => (Some(Box::new(inst)), meaning, Some(memory)),
            None => (None, None, None),
        };
        let inst = unfolded.as_deref().unwrap_or(inst);

        let spill = || Some(Action::Spill(slot?, self.spill_code.borrow_mut().recognise(inst)?));
        let action = (meaning.map(Action::Means))
            .or_else(|| self.interpreted(inst))
            .or_else(|| memory.is_none().then(spill)?)
            .unwrap_or(Action::Compute);
        let signature = match action {
            Action::Means(Meaning::Constant(number)) => self.operation("constant", &[Operand::number(number)], objects),
            Action::Means(Meaning::Extension { bits, signed, .. }) => {
                self.operation("extension", &[bits.into(), signed.into()].map(Operand::number), objects)
            }
            _ => self.signature(inst, objects),
        };
        let steers = inst
            .has(OpcodeFlags::BRANCH | OpcodeFlags::INDIRECT_BRANCH | OpcodeFlags::RETURN | OpcodeFlags::BARRIER)
            || inst.is_terminator() && inst.operands.iter().any(|operand| operand.block().is_some());
        let stores = inst.may_store() && (slot.is_none() || memory.is_some());
        let is_event = matches!(action, Action::Compute)
            && (steers
                || stores
                || is_ordered
                || inst.is_call()
                || inst.is_inline_asm()
                || inst.has_side_effects()
                || inst.flags.intersects(InstFlags::FRAME_CODE)
                || inst.opcode() == Opcode::FAKE_USE);
        Decoded { unfolded, action, memory, signature, is_event }
    }

    fn interpreted(&self, inst: &Inst) -> Option<Action> {
        let (hooks, target) = (self.machine.hooks, &self.machine.target);
        let is_zero = |index| {
            inst.reg_at(index).and_then(|source| source.reg.phys()).is_some_and(|reg| hooks.reads_as_zero(target, reg))
        };
        Some(match inst.opcode() {
            _ if inst.is_debug() || inst.is_position() => Action::Nothing,
            Opcode::KILL | Opcode::BUNDLE | Opcode::LIFETIME_START | Opcode::LIFETIME_END => Action::Nothing,
            Opcode::IMPLICIT_DEF | Opcode::INIT_UNDEF => Action::Undefine,
            Opcode::PHI => Action::Phi,
            Opcode::COPY if is_zero(1) && !inst.reg(1).is_undef() => Action::Means(Meaning::Constant(0)),
            Opcode::COPY => Action::Copy,
            Opcode::SUBREG_TO_REG if !inst.is_copy_like() => return None,
            Opcode::REG_SEQUENCE | Opcode::INSERT_SUBREG | Opcode::EXTRACT_SUBREG | Opcode::SUBREG_TO_REG => {
                Action::Assemble
            }
            _ => match hooks.meaning(target, inst).filter(|_| inst.reg_at(0).is_some_and(|result| result.is_def()))? {
                Meaning::Move(source) if is_zero(source) => Action::Means(Meaning::Constant(0)),
                meaning => Action::Means(meaning),
            },
        })
    }

    /// Bit 0 of a slot is the least significant bit of a register that fills it.
    pub fn slot_span(&self, function: &Function, slot: StackRef, offset: i64, width: u32) -> Option<Span> {
        let from_start = u32::try_from(offset).ok()?.checked_mul(8).filter(|&bits| bits < 1 << 24)?;
        let size = || u32::try_from(function.frame.get(slot)?.size.checked_mul(8)?).ok().filter(|&bits| bits < 1 << 24);
        let start = if self.is_big_endian { size()?.checked_sub(from_start + width)? } else { from_start };
        Some(Span { location: Location::Slot(slot), start, width })
    }

    /// The cells that are live into `block`, and those above them.
    pub fn live_cells(&self, function: &Function, block: BlockId) -> [Rc<FixedBitSet>; 2] {
        let target = &self.machine.target;
        let (mut live, mut above) = (self.reserved.clone(), FixedBitSet::new());
        let cell = |span: &Span| if let Location::Cell(reg) = span.location { Some(reg) } else { None };
        for &(reg, lanes) in &function[block].live_ins {
            let shape = self.geometry.physical(reg);
            let is_dead = |part| {
                target
                    .index_of_part(reg, part)
                    .is_some_and(|index| index.is_part() && !target.lanes(index).overlaps(lanes))
            };
            let (dead, alive): (Vec<_>, Vec<_>) = shape.spans.iter().filter_map(cell).partition(|&part| is_dead(part));
            live.extend(alive.into_iter().map(PhysReg::index));
            let may_hold_zeroes = dead.into_iter().filter(|&part| target.is_artificial(part));
            above.extend(shape.above.iter().filter_map(cell).chain(may_hold_zeroes).map(PhysReg::index));
        }
        [live, above].map(Rc::new)
    }

    pub fn is_reserved(&self, reg: Reg) -> bool {
        reg.phys().is_some_and(|reg| self.machine.is_reserved(reg))
    }
}
