//! Memory operands, such as `(load (s64) from %stack.0)`: what LLVM's `MachineMemOperand` holds.

use std::ops::Range;
use std::sync::Arc;

use crate::{Frame, Inst, Operand, StackRef};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MemoryOperand {
    pub flags: MemoryFlags,
    /// Nothing for `unknown-size`.
    pub ty: Option<MemoryType>,
    pub pointer: Pointer,
    /// In bytes from the pointer.
    pub offset: i64,
    /// Nothing for an access that is not atomic.
    pub ordering: Option<Ordering>,
    /// The ordering of a compare-and-exchange that fails.
    pub failure_ordering: Option<Ordering>,
    pub address_space: u32,
    /// `align`, which is stated only where it is not the size.
    pub(crate) stated_alignment: Option<u64>,
    /// `basealign`, which is stated only where the offset spoils the alignment of the pointer.
    pub(crate) stated_base_alignment: Option<u64>,
    /// The target's own flags with their quotes, such as `"amdgpu-noclobber"`.
    pub target_flags: Option<Arc<str>>,
    /// What stands in `syncscope(…)`.
    pub sync_scope: Option<Arc<str>>,
    /// Such as `!tbaa !3, !range !4`.
    pub metadata: Option<Arc<str>>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct MemoryFlags: u8 {
        const LOAD = 1 << 0;
        const STORE = 1 << 1;
        const VOLATILE = 1 << 2;
        const NON_TEMPORAL = 1 << 3;
        const DEREFERENCEABLE = 1 << 4;
        const INVARIANT = 1 << 5;
    }
}

impl MemoryFlags {
    /// The words before `load` or `store`, in the order in which they are printed.
    pub(crate) const QUALIFIERS: [(&str, Self); 4] = [
        ("volatile", Self::VOLATILE),
        ("non-temporal", Self::NON_TEMPORAL),
        ("dereferenceable", Self::DEREFERENCEABLE),
        ("invariant", Self::INVARIANT),
    ];
}

/// `s32`, `p0`, `<4 x s32>` or `<vscale x 1 x s64>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryType {
    pub element: MemoryElement,
    /// Nothing for a scalar.
    pub elements: Option<u32>,
    pub is_scalable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryElement {
    Bits(u32),
    /// A pointer into this address space. Only the module's data layout knows its size.
    Pointer(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ordering {
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

impl Ordering {
    pub(crate) const WORDS: [(&str, Self); 6] = [
        ("unordered", Self::Unordered),
        ("monotonic", Self::Monotonic),
        ("acquire", Self::Acquire),
        ("release", Self::Release),
        ("acq_rel", Self::AcquireRelease),
        ("seq_cst", Self::SequentiallyConsistent),
    ];
}

/// What is known of the address: LLVM's `MachinePointerInfo`.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Pointer {
    #[default]
    Unknown,
    Object(StackRef),
    /// The area of outgoing arguments.
    Stack,
    ConstantPool,
    GlobalOffsetTable,
    JumpTable,
    /// A value of the IR, as written: `%ir.p`, `@global` or a constant in backquotes.
    Value(Arc<str>),
    /// `call-entry …` or `custom "…"`, as written.
    Other(Arc<str>),
}

impl Pointer {
    pub(crate) const WORDS: [(&str, Self); 5] = [
        ("unknown-address", Self::Unknown),
        ("stack", Self::Stack),
        ("constant-pool", Self::ConstantPool),
        ("got", Self::GlobalOffsetTable),
        ("jump-table", Self::JumpTable),
    ];
}

impl MemoryType {
    pub fn of_bytes(bytes: u64) -> Self {
        let bits = u32::try_from(bytes.saturating_mul(8)).unwrap_or(u32::MAX);
        Self { element: MemoryElement::Bits(bits), elements: None, is_scalable: false }
    }

    /// A scalable type counts with its least size.
    pub fn bytes(self) -> Option<u64> {
        let MemoryElement::Bits(bits) = self.element else { return None };
        Some((u64::from(bits) * u64::from(self.elements.unwrap_or(1))).div_ceil(8))
    }
}

impl MemoryOperand {
    /// An access of `bytes` at the start of a stack object.
    pub fn of_object(frame: &Frame, object: StackRef, flags: MemoryFlags, bytes: u64) -> Self {
        let mut access =
            Self { flags, ty: Some(MemoryType::of_bytes(bytes)), pointer: Pointer::Object(object), ..Self::default() };
        access.set_base_alignment(frame[object].alignment);
        access
    }

    pub fn loads(&self) -> bool {
        self.flags.contains(MemoryFlags::LOAD)
    }

    pub fn stores(&self) -> bool {
        self.flags.contains(MemoryFlags::STORE)
    }

    /// In bytes, if the type tells.
    pub fn size(&self) -> Option<u64> {
        self.ty?.bytes()
    }

    /// Of the address that is accessed. It is 1 for a pointer type that states none.
    pub fn alignment(&self) -> u64 {
        self.stated_alignment.or(self.size()).unwrap_or(1).max(1)
    }

    /// Sets the alignment of the pointer, before the offset is added. The type and the offset must be set already.
    pub fn set_base_alignment(&mut self, base: u64) {
        let alignment = 1 << (base | self.offset.cast_unsigned() | 1 << 63).trailing_zeros();
        let is_implied = self.size().is_some_and(|size| size == alignment || size == 0);
        self.stated_alignment = (!is_implied).then_some(alignment);
        self.stated_base_alignment = (base != alignment).then_some(base);
    }

    /// The bytes accessed, counted from the pointer, if the type tells.
    pub fn byte_range(&self) -> Option<Range<u64>> {
        let start = u64::try_from(self.offset).ok()?;
        Some(start..start.checked_add(self.size()?)?)
    }

    /// Whether the access is volatile or atomic with an ordering.
    pub fn is_ordered(&self) -> bool {
        self.flags.contains(MemoryFlags::VOLATILE) || self.ordering > Some(Ordering::Unordered)
    }

    pub fn stack_object(&self) -> Option<StackRef> {
        if let Pointer::Object(object) = self.pointer { Some(object) } else { None }
    }

    /// Whether this loads the same value wherever in the function it is done.
    pub fn is_constant_load(&self, frame: &Frame) -> bool {
        let constant = match self.pointer {
            Pointer::ConstantPool | Pointer::GlobalOffsetTable | Pointer::JumpTable => true,
            Pointer::Object(object) => frame.is_immutable(object),
            _ => false,
        };
        let invariant = self.flags.contains(MemoryFlags::INVARIANT | MemoryFlags::DEREFERENCEABLE);
        !self.stores() && !self.is_ordered() && (constant || invariant)
    }
}

impl Inst {
    /// Makes the operands and memory operands that name `old` name `new`.
    pub fn replace_stack_object(&mut self, old: StackRef, new: StackRef) {
        self.map_stack_objects(|object| if object == old { new } else { object });
    }

    pub fn map_stack_objects(&mut self, map: impl Fn(StackRef) -> StackRef) {
        for operand in &mut self.operands {
            if let Some(object) = operand.stack() {
                operand.set_plain(Operand::Stack(map(object)));
            }
        }
        for access in &mut self.memory {
            if let Pointer::Object(object) = &mut access.pointer {
                *object = map(*object);
            }
        }
    }
}
