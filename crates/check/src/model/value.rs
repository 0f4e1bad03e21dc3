//! Symbolic values, bit range by bit range.

use cranelift_entity::PrimaryMap;
use cranelift_entity::packed_option::PackedOption;
use lanescope_machine::semantics::VectorLength;
use lanescope_mir::{InstId, RegOperand, StackRef, VReg};
use lanescope_target::PhysReg;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Signature;

/// Something that holds bits. No two overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// The bits of a physical register that none of its subregisters has.
    Cell(PhysReg),
    Virtual(VReg),
    /// The rest of the hardware register that a narrow virtual register will be given. Only `SUBREG_TO_REG` can tell.
    Above(VReg),
    Slot(StackRef),
    /// All other memory, as one value that each store and call replaces.
    Memory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub location: Location,
    pub start: u32,
    pub width: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// What the location held at the start of the stretch.
    Entry(Location),
    Undefined(UndefCause),
    /// Zero, from a write to the narrower register below.
    Cleared,
    /// [`Source::Cleared`] if these bits were at the start of the stretch, and otherwise undefined.
    ClearedIf(Span),
    /// Sign-extended without end.
    Number(i64),
    /// A register that always reads the same.
    Fixed(PhysReg),
    VectorLength(VectorLength),
    Result(RunId, Role),
    /// Memory as it is after the event with this number.
    Memory(u32),
    /// A result that does not exist yet at this point, and so equals nothing that does.
    Later,
}

/// Why some bits have no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UndefCause {
    /// By `IMPLICIT_DEF`, or because the instruction that wrote the register had nothing for them.
    Declared,
    UndefFlag,
    Clobbered,
    /// By a write to a narrower register that does not keep the rest.
    Overwritten,
    /// The liveness flags say that nothing needs them.
    Dead,
    /// A copy clears them only if it becomes a move, and it may vanish instead.
    AboveCopy,
}

/// Which of an instruction's inputs or results is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// By position.
    Operand(u16),
    /// An implicit physical register, which may stand anywhere in the list.
    Implicit(u16, PhysReg),
    /// A register that a call or a return passes on without naming it, such as the stack pointer.
    PassedOn(PhysReg),
    /// A cell that the unwinder sets on the way from a call to its landing pad.
    Unwound(PhysReg),
    Memory,
}

/// A proof holds several for each instruction, so it is kept to half a cache line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    pub source: Source,
    /// The first bit of the source.
    pub offset: u32,
    pub width: u32,
    pub(crate) by: PackedOption<InstId>,
    /// The last write on their way here. Only a replay keeps track.
    pub via: PackedOption<WriteId>,
}

/// Pieces from the lowest bit up.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Value(pub SmallVec<[Piece; 2]>);

/// `SmallVec`'s own clone pushes its items one by one.
impl Clone for Value {
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RunId(u32);
cranelift_entity::entity_impl!(RunId);

/// One execution of an uninterpreted instruction.
#[derive(Clone, Debug)]
pub struct Run {
    pub inst: InstId,
    pub signature: Signature,
    pub reads: Vec<Read>,
    /// An event's results are its own, where those of a pure instruction depend only on what it reads. The paired
    /// events of the two functions have the same number.
    pub event: Option<u32>,
    /// How often it has come to depend on further instructions while being restated for an earlier point.
    pub growth: u8,
    /// How many steps, and how many events, came before it in its stretch.
    pub time: u32,
    pub events_before: u32,
    /// A hash of its signature and its inputs, which suggests what to pair it with. Only normalized code has one.
    pub fingerprint: u64,
}

#[derive(Clone, Debug)]
pub struct Read {
    pub role: Role,
    pub operand: RegOperand,
    pub value: Value,
    pub severity: Severity,
    /// The register may be wider than what the opcode takes from it, as `$xmm0` is for a scalar.
    pub may_be_wider: bool,
}

/// What a difference in a read amounts to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Nothing: the operand is there for liveness alone.
    None,
    /// It prevents a proof, but a pass may know better: that a store does not touch what a load reads, say.
    Doubt,
    Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WriteId(u32);
cranelift_entity::entity_impl!(WriteId);

/// A write that some bits went through.
#[derive(Clone, Copy, Debug)]
pub struct Write {
    pub inst: InstId,
    /// How many steps of the replay came before it.
    pub time: usize,
    pub span: Span,
    /// The bit of their source that `span` starts with.
    pub offset: u32,
    /// The register as the instruction names it, if it does.
    pub operand: Option<RegOperand>,
    pub previous: Option<WriteId>,
}

/// The runs of both functions.
#[derive(Default)]
pub struct Terms {
    pub runs: PrimaryMap<RunId, Run>,
    pub writes: PrimaryMap<WriteId, Write>,
    /// For the loads and stores of normalized code whose address is known.
    pub extents: FxHashMap<RunId, Extent>,
}

/// The bytes that an access touches, counted from a value that is the same for equal `base`s within one stretch.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub base: usize,
    pub offset: i64,
    pub bytes: i64,
}

impl Location {
    /// Another for each location, and quicker to hash and compare.
    pub fn key(self) -> u64 {
        let (kind, number): (u64, u32) = match self {
            Self::Cell(reg) => (0, reg.index() as u32),
            Self::Virtual(vreg) => (1, vreg.as_u32()),
            Self::Above(vreg) => (2, vreg.as_u32()),
            Self::Slot(slot) => (3 + u64::from(slot.fixed), slot.id),
            Self::Memory => (5, 0),
        };
        u64::from(number) << 3 | kind
    }
}

impl Role {
    /// Whether this operand of the earlier function is `after` in the later. Allocation turns an implicit virtual
    /// register into a physical one in the same place.
    pub fn continues_as(self, after: Self) -> bool {
        match (self, after) {
            (Self::Implicit(_, old), Self::Implicit(_, new)) => old == new,
            (Self::Operand(old), Self::Operand(new) | Self::Implicit(new, _)) => old == new,
            _ => self == after,
        }
    }

    pub fn position(self) -> Option<usize> {
        match self {
            Self::Operand(index) | Self::Implicit(index, _) => Some(index.into()),
            Self::PassedOn(_) | Self::Unwound(_) | Self::Memory => None,
        }
    }
}

impl Source {
    /// Whether all its bits are alike, so that an offset means nothing.
    fn is_uniform(self) -> bool {
        matches!(self, Self::Undefined(_) | Self::Cleared | Self::ClearedIf(_) | Self::Number(0 | -1) | Self::Later)
    }

    pub fn depends_on_entry(self) -> bool {
        matches!(self, Self::Entry(_) | Self::ClearedIf(_))
    }
}

impl Piece {
    pub fn new(source: Source, width: u32, by: Option<InstId>) -> Self {
        Self { source, offset: 0, width, by: by.into(), via: None.into() }
    }

    /// The instruction that made these bits.
    pub fn by(self) -> Option<InstId> {
        self.by.expand()
    }

    pub fn slice(self, start: u32, width: u32) -> Self {
        Self { offset: if self.source.is_uniform() { 0 } else { self.offset + start }, width, ..self }
    }

    fn is_continued_by(&self, next: &Self) -> bool {
        self.by == next.by && *next == self.slice(self.width, next.width)
    }

    /// The low 128 of its bits, if they are known. Any further ones repeat the last.
    pub fn number(self) -> Option<i128> {
        let number = match self.source {
            Source::Cleared => 0,
            Source::Number(number) => i128::from(number) >> self.offset.min(127),
            _ => return None,
        };
        Some(if self.width < 127 { number & ((1 << self.width) - 1) } else { number })
    }
}

impl Value {
    pub fn of(source: Source, width: u32, by: InstId) -> Self {
        Piece::new(source, width, Some(by)).into()
    }

    pub fn width(&self) -> u32 {
        self.0.iter().map(|piece| piece.width).sum()
    }

    /// Sign-extended from its width, if all its bits are known and there are at most 64.
    pub fn number(&self) -> Option<i64> {
        let width = self.width();
        if !(1..=64).contains(&width) {
            return None;
        }
        let bits = self.placed().try_fold(0, |bits, (start, piece)| Some(bits | piece.number()? << start))?;
        Some(wrapped(bits as i64, width))
    }

    #[inline]
    pub fn push(&mut self, piece: Piece) {
        match self.0.last_mut() {
            _ if piece.width == 0 => {}
            Some(last) if last.is_continued_by(&piece) => last.width += piece.width,
            _ => self.0.push(piece),
        }
    }

    pub fn extend(&mut self, other: &Self) {
        other.0.iter().for_each(|&piece| self.push(piece));
    }

    /// Each piece with the position of its first bit.
    pub fn placed(&self) -> impl Iterator<Item = (u32, Piece)> + '_ {
        self.0.iter().scan(0, |next, &piece| Some((std::mem::replace(next, *next + piece.width), piece)))
    }

    /// As many of these bits as it has.
    pub fn slice(&self, start: u32, width: u32) -> Self {
        let mut slice = Self::default();
        slice.extend_with_slice(&self.0, start, width);
        slice
    }

    /// Adds as many of these bits as `pieces` have, and says how many that is.
    pub fn extend_with_slice(&mut self, pieces: &[Piece], start: u32, width: u32) -> u32 {
        let (end, mut at, mut added) = (start + width, 0, 0);
        for piece in pieces {
            let (from, to) = (start.max(at), end.min(at + piece.width));
            if from < to {
                self.push(piece.slice(from - at, to - from));
                added += to - from;
            }
            at += piece.width;
            if at >= end {
                break;
            }
        }
        added
    }

    /// Cut to `width`, or filled up to it with `filler`.
    pub fn resized(&self, width: u32, filler: Source, by: InstId) -> Self {
        let mut resized = self.slice(0, width);
        resized.push(Piece::new(filler, width - resized.width(), Some(by)));
        resized
    }
}

impl From<Piece> for Value {
    fn from(piece: Piece) -> Self {
        let mut value = Self::default();
        value.push(piece);
        value
    }
}

/// `number` as a signed integer of `width` bits.
pub fn wrapped(number: i64, width: u32) -> i64 {
    let unused = 64 - width.clamp(1, 64);
    (number << unused) >> unused
}

/// The two values cut at the same bits, as far as the narrower goes, each pair with the position of its first bit.
pub fn overlay<'a>(a: &'a Value, b: &'a Value) -> impl Iterator<Item = (u32, Piece, Piece)> + 'a {
    let (mut first, mut second, mut bit) = (a.placed().peekable(), b.placed().peekable(), 0);
    std::iter::from_fn(move || {
        let (&(a_start, a), &(b_start, b)) = (first.peek()?, second.peek()?);
        let (start, end) = (bit, (a_start + a.width).min(b_start + b.width));
        first.next_if(|_| a_start + a.width == end);
        second.next_if(|_| b_start + b.width == end);
        bit = end;
        Some((start, a.slice(start - a_start, end - start), b.slice(start - b_start, end - start)))
    })
}

impl Read {
    pub fn new(role: Role, operand: RegOperand, value: Value, severity: Severity) -> Self {
        Self { role, operand, value, severity, may_be_wider: false }
    }
}

const _: () = assert!(size_of::<Piece>() == 32);
