//! Whether two instructions may touch the same bytes. Matches `MachineInstr::mayAlias`.

mod objects;
mod offsets;
mod pointers;

use std::cell::OnceCell;

use lanescope_machine::hooks::{Address, AddressBase};
use lanescope_mir::ir_values::{Value, ValueId};
use lanescope_mir::{Frame, Function, Inst, IrFunction, MemoryOperand, Pointer, StackRef};
use lanescope_target::scheduling::SchedulingTables;
use smallvec::SmallVec;

use crate::Subtarget;
use pointers::{Extent, Location, Pointers};

/// Two instructions with more pairs of memory operands than this are taken to conflict.
const MAX_PAIRS: usize = 16;

pub struct AliasAnalysis<'a> {
    ir: &'a IrFunction,
    tables: &'a SchedulingTables,
    uses_ir: bool,
    /// The IR is read when a memory operand first names a value.
    pointers: OnceCell<Option<Pointers<'a>>>,
}

/// What a memory operand is relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Value(ValueId),
    Slot(StackRef),
    OutgoingArguments,
    ConstantPool,
    GlobalOffsetTable,
    JumpTable,
}

impl Object {
    /// Whether a pointer of the IR may point into it.
    pub fn is_shared(self, frame: &Frame) -> bool {
        match self {
            Self::Value(_) | Self::OutgoingArguments => true,
            Self::Slot(slot) => !frame[slot].is_spill_slot(),
            Self::ConstantPool | Self::GlobalOffsetTable | Self::JumpTable => false,
        }
    }
}

/// What one instruction does to memory.
pub struct Access {
    pub stores: bool,
    /// The distinct objects that it may point into, if all are known.
    pub objects: Option<SmallVec<[Object; 1]>>,
    address: Option<Address>,
    parts: SmallVec<[Part; 1]>,
}

/// One memory operand.
struct Part {
    base: Option<Object>,
    is_shared: bool,
    offset: i64,
    extent: Extent,
    stores: bool,
}

impl<'a> AliasAnalysis<'a> {
    pub fn new(ir: &'a IrFunction, subtarget: &Subtarget<'a>) -> Self {
        let (tables, uses_ir) = (subtarget.tables, subtarget.policy.uses_alias_analysis);
        Self { ir, tables, uses_ir, pointers: OnceCell::new() }
    }

    pub fn describe(&mut self, function: &Function, inst: &Inst) -> Access {
        let parts: SmallVec<_> = inst.memory.iter().map(|operand| self.part(function, operand)).collect();
        let is_atomic = inst.memory.iter().any(|operand| operand.ordering.is_some());
        let objects = if is_atomic { None } else { self.objects(&function.frame, &parts) };
        Access { stores: inst.may_store(), objects, address: address_of(self.tables, inst), parts }
    }

    fn part(&mut self, function: &Function, operand: &MemoryOperand) -> Part {
        let base = match operand.pointer {
            Pointer::Value(_) => self.value(operand).map(Object::Value),
            Pointer::Object(slot) => Some(Object::Slot(slot)),
            Pointer::Stack => Some(Object::OutgoingArguments),
            Pointer::ConstantPool => Some(Object::ConstantPool),
            Pointer::GlobalOffsetTable => Some(Object::GlobalOffsetTable),
            Pointer::JumpTable => Some(Object::JumpTable),
            Pointer::Unknown | Pointer::Other(_) => None,
        };
        let extent = match operand.size() {
            Some(bytes) if operand.ty.is_some_and(|own| own.is_scalable) => Extent::AtLeast(bytes),
            Some(bytes) => Extent::Exactly(bytes),
            None => Extent::Anywhere,
        };
        let is_shared = base.is_none_or(|object| object.is_shared(&function.frame));
        Part { base, is_shared, offset: operand.offset, extent, stores: operand.stores() }
    }

    fn value(&mut self, operand: &MemoryOperand) -> Option<ValueId> {
        let Pointer::Value(text) = &operand.pointer else { return None };
        self.pointers.get_or_init(|| {
            let values = self.ir.values()?;
            Some(Pointers::new(if self.uses_ir { values } else { values.without_offsets() }))
        });
        self.pointers.get_mut()?.as_mut()?.values.of_memory_operand(text)
    }

    fn pointers(&mut self) -> &mut Pointers<'a> {
        self.pointers.get_mut().and_then(Option::as_mut).expect("a value comes from the IR")
    }

    fn objects(&mut self, frame: &Frame, parts: &[Part]) -> Option<SmallVec<[Object; 1]>> {
        let mut objects = SmallVec::new();
        for part in parts {
            match part.base? {
                Object::Value(value) => {
                    objects.extend(self.pointers().identified_objects(value)?.into_iter().map(Object::Value));
                }
                // A tail call writes its arguments over the function's own.
                _ if frame.info.has_tail_call => return None,
                Object::Slot(slot) if slot.fixed && frame[slot].is_aliased => return None,
                Object::Slot(slot) if !slot.fixed && !frame[slot].is_spill_slot() => return None,
                object => objects.push(object),
            }
        }
        Some(objects)
    }

    /// Whether both point into the same object of the IR, identified or not.
    pub fn share_object(&mut self, insts: [&Inst; 2]) -> bool {
        let [first, second] = insts.map(|inst| {
            let [operand] = &inst.memory[..] else { return None };
            let value = self.value(operand)?;
            let (pointers, space) = (self.pointers(), operand.address_space);
            let object = pointers.underlying_object(value);
            (!matches!(pointers.values[object].value, Value::Undefined)).then_some((object, space))
        });
        first.is_some() && first == second
    }

    pub fn may_conflict(&mut self, first: &Access, second: &Access) -> bool {
        if let (Some(a), Some(b)) = (first.address, second.address)
            && (a.base, a.is_scalable) == (b.base, b.is_scalable)
            && !overlap((a.offset, a.width), (b.offset, b.width))
        {
            return false;
        }
        first.parts.len() * second.parts.len() > MAX_PAIRS
            || first.parts.iter().any(|a| second.parts.iter().any(|b| (a.stores || b.stores) && self.may_overlap(a, b)))
    }

    fn may_overlap(&mut self, a: &Part, b: &Part) -> bool {
        let is_scalable = |part: &Part| matches!(part.extent, Extent::AtLeast(_));
        match (a.base, b.base) {
            (Some(first), Some(second)) if first == second => match (a.extent, b.extent) {
                (Extent::Exactly(first), Extent::Exactly(second)) => overlap((a.offset, first), (b.offset, second)),
                _ => true,
            },
            (Some(Object::Value(first)), Some(Object::Value(second))) => {
                if !self.uses_ir || [a, b].into_iter().any(|part| is_scalable(part) && part.offset > 0) {
                    return true;
                }
                // Both accesses are shifted down by the lower offset, and each is stretched back to its pointer.
                let lowest = a.offset.min(b.offset);
                let location = |pointer, part: &Part| match part.extent {
                    Extent::Exactly(bytes) => Location {
                        pointer,
                        extent: Extent::Exactly(bytes.saturating_add(part.offset.abs_diff(lowest))),
                    },
                    extent => Location { pointer, extent },
                };
                self.pointers().may_alias(location(first, a), location(second, b))
            }
            (Some(Object::Value(_)), _) | (_, Some(Object::Value(_))) => a.is_shared && b.is_shared,
            _ => true,
        }
    }
}

/// Each is an offset and a width.
fn overlap(a: (i64, u64), b: (i64, u64)) -> bool {
    a.0.abs_diff(b.0) < if a.0 <= b.0 { a.1 } else { b.1 }
}

/// Matches `getMemOperandsWithOffsetWidth`.
pub fn address_of(tables: &SchedulingTables, inst: &Inst) -> Option<Address> {
    let form = tables.address_form(inst.opcode())?;
    let operand = inst.operands.get(form.base)?;
    let base = match operand.reg() {
        Some(register) => AddressBase::Register(register.reg, register.sub),
        None => AddressBase::Object(operand.stack()?),
    };
    let width = match (form.width, &inst.memory[..]) {
        (Some(width), _) => width,
        (None, [access]) => access.size()?,
        (None, _) => return None,
    };
    let offset = inst.imm_at(form.immediate)?.checked_mul(form.scale)?;
    Some(Address { base, offset, width, is_scalable: form.is_scalable })
}
