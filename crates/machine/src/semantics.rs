//! What the checker must know of a target's instructions. Every other instruction is an uninterpreted function.
//!
//! No pass asks these questions, so a wrong belief in a pass is not repeated here. Each answer must be exactly true of
//! the hardware, since proofs rest on it. No answer is always safe.

use std::ops::{Range, RangeInclusive};

use lanescope_mir::{BlockId, Function, Inst, InstId, Operand, Reg, RegFlags, RegOperand, VReg};
use lanescope_target::{Opcode, PhysReg, SubReg, Target};

pub trait Semantics {
    /// False for a target that is known only by its pack.
    fn has_semantics(&self) -> bool {
        true
    }

    /// How the names of `llc`'s passes for this target start, in lower case. Such a pass may reason about values.
    fn pass_prefixes(&self) -> &'static [&'static str] {
        &[]
    }

    /// For a step of a kind that the target has a proof of its own for, whether that goes through. If it does not, the
    /// instruction of the later function at which it stops, and why.
    fn own_proof(&self, _before: &Function, _after: &Function) -> Option<Result<(), (Option<InstId>, String)>> {
        None
    }

    /// The target's own passes that change no computation but in ways that these semantics describe.
    fn followed_passes(&self) -> &'static [&'static str] {
        &[]
    }

    // Values

    /// What `inst` puts in its first operand, if that can be said bit by bit. Its other results must not matter.
    fn meaning(&self, _target: &Target, _inst: &Inst) -> Option<Meaning> {
        None
    }

    /// What `inst` puts in its first operand, as a number of that operand's width.
    fn arithmetic(&self, _target: &Target, _inst: &Inst) -> Option<Arithmetic> {
        None
    }

    /// Other instructions that give the same first operand from the same registers. Instructions that amount to the
    /// same must have the same opcode and immediates in their first answer. The pack's swaps need no answer.
    fn restatements(&self, _target: &Target, _inst: &Inst) -> Vec<Inst> {
        Vec::new()
    }

    /// Code that does exactly what `inst` does, in the one spelling that is chosen for all that do the same: a pseudo's
    /// expansion, the two halves of a pair, or another encoding. It may use new virtual registers, and need not verify.
    fn normal_form(&self, _target: &Target, _inst: &Inst, _temporary: &mut Temporary) -> Option<Vec<Inst>> {
        None
    }

    /// The positions of the sources of which only so many low bits are used.
    fn partly_used_sources(&self, _target: &Target, _inst: &Inst) -> Vec<(usize, u32)> {
        Vec::new()
    }

    /// Whether a commutable opcode with two untied sources stays as it is when they trade places.
    fn commutes_plainly(&self, _target: &Target, _inst: &Inst) -> bool {
        true
    }

    /// Where the spiller may swap the sources of a comparison: what becomes of that, and of a reader of its outcome.
    fn mirrored(&self, _target: &Target, _inst: &Inst) -> Option<Inst> {
        None
    }

    /// Whether copy propagation may give an instruction a simpler opcode once it knows its sources.
    fn simplifies_after_forwarding(&self) -> bool {
        false
    }

    // Memory

    /// Where `inst` loads or stores.
    fn address(&self, _target: &Target, _inst: &Inst) -> Option<Address> {
        None
    }

    /// `inst` as if the memory at its [`Semantics::address`] were a register. The pack's spill code needs no answer.
    fn unfolded(&self, _target: &Target, _inst: &Inst) -> Option<Unfolded> {
        None
    }

    /// The byte order decides what a narrow load finds in a wide spill slot.
    fn is_big_endian(&self, _target: &Target) -> bool {
        false
    }

    /// Without these, no prologue is followed.
    fn stack_rules(&self, _target: &Target) -> Option<StackRules> {
        None
    }

    /// Whether `inst` only describes the code around it to an unwinder, as a CFI directive does.
    fn is_unwind_directive(&self, target: &Target, inst: &Inst) -> bool {
        target.opcode_names[inst.opcode()].starts_with("SEH_")
    }

    // Registers

    fn reads_as_zero(&self, target: &Target, reg: PhysReg) -> bool {
        target.is_constant(reg)
    }

    /// The wider register whose other bits are cleared when an instruction writes `reg`.
    fn zeroing(&self, _target: &Target, _reg: PhysReg) -> Option<Zeroing> {
        None
    }

    /// Whether `inst` is an exception to [`Semantics::zeroing`] for the register `written`.
    fn keeps_upper_bits(&self, _target: &Target, _inst: &Inst, _written: Zeroing) -> bool {
        false
    }

    /// The wider register whose other bits are lost, and not cleared, when an instruction writes `reg`.
    fn overwritten_with(&self, _target: &Target, _reg: PhysReg) -> Option<PhysReg> {
        None
    }

    /// Whether the subregister `part` at `index` holds no bits, and only tells two registers apart.
    fn is_marker_part(&self, _target: &Target, _index: SubReg, _part: PhysReg) -> bool {
        false
    }

    /// Where a part comes among those whose bit range the pack does not state. The lowest sorts first.
    fn part_order(&self, target: &Target, index: SubReg) -> String {
        target.sub_reg_names[index].to_owned()
    }

    /// The register that holds the vector length, if `function` changes it, and the length at its entry if known.
    fn changing_vector_length(&self, _function: &Function) -> Option<(PhysReg, Option<VectorLength>)> {
        None
    }

    /// Whether `inst` changes the vector length, and to which if known. Older MIR has no operand that says so.
    fn sets_vector_length(&self, _target: &Target, _inst: &Inst) -> Option<Option<VectorLength>> {
        None
    }

    fn needs_vector_length(&self, _target: &Target, _inst: &Inst) -> bool {
        false
    }

    // Control flow

    /// For an instruction that leaves the function if a condition holds: a branch `to` on it, and the plain exit.
    fn conditional_exit(&self, _target: &Target, _inst: &Inst, _to: BlockId) -> Option<(Inst, Inst)> {
        None
    }

    /// Whether threads may take different sides of a branch that the code runs one after the other. A value may then
    /// be `undef` on a path that no one thread takes.
    fn has_divergent_paths(&self, _function: &Function) -> bool {
        false
    }

    /// Whether all the instructions of a bundle read before any of them writes.
    fn bundles_are_packets(&self) -> bool {
        false
    }
}

/// Makes a virtual register of the class with this name.
pub type Temporary<'a> = dyn FnMut(&str) -> Reg + 'a;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// The operand at this position, or as much of it as fits.
    Move(usize),
    /// The low `bits` of the operand at `source`, extended to the width of the result.
    Extension {
        source: usize,
        bits: u32,
        signed: bool,
    },
    /// Two operands of equal width, side by side.
    Pair {
        low: usize,
        high: usize,
    },
    /// The operand at `source` in one part of the result, whose other bits are undefined.
    AnyExtension {
        source: usize,
        part: SubReg,
    },
    Constant(i64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Sum(Sum),
    /// `(source & keep) ^ flip`, which covers AND, OR, XOR and the insertion of a constant field.
    Masked {
        source: usize,
        keep: i64,
        flip: i64,
    },
    /// Of the operands at these positions.
    Product(usize, usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sum {
    /// The position of a register, stack object or symbol among the operands, and its factor.
    pub terms: Vec<(usize, i64)>,
    pub constant: i64,
    /// So many times `vscale`.
    pub scalable: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// The operands that say nothing but the address.
    pub operands: Range<usize>,
    pub sum: Sum,
}

#[derive(Clone, Debug)]
pub struct Unfolded {
    /// [`Unfolded::memory`] stands for what the original loads or stores.
    pub inst: Inst,
    /// For a plain load or store, in place of whatever the opcode of `inst` means.
    pub meaning: Option<Meaning>,
    pub bits: u32,
    /// The access traps unless its address is a multiple of this.
    pub alignment: u64,
}

/// What the ABI says of the stack, in bytes.
#[derive(Clone, Debug)]
pub struct StackRules {
    pub pointer: PhysReg,
    /// What a call instruction pushes.
    pub return_address: i64,
    /// Of the stack pointer, at a call.
    pub alignment: i64,
    /// How far below the stack pointer no signal handler writes.
    pub red_zone: i64,
    pub vscale: RangeInclusive<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Zeroing {
    pub wide: PhysReg,
    /// Whether the zeroes outlast every call, copy and spill of the narrow register. A vector's do not.
    pub is_lasting: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorLength {
    Normal,
    Streaming,
}

impl Sum {
    /// The operands of `inst` at these positions, each times its factor. `$noreg` counts as zero.
    pub fn of(inst: &Inst, terms: impl IntoIterator<Item = (usize, i64)>) -> Option<Self> {
        let mut sum = Self::default();
        for (index, factor) in terms {
            match inst.operands.get(index)? {
                Operand::Imm(number) => sum.constant = sum.constant.wrapping_add(number.wrapping_mul(factor)),
                Operand::Reg(source) if source.reg == Reg::None => {}
                _ => sum.terms.push((index, factor)),
            }
        }
        Some(sum)
    }
}

impl Address {
    /// A base and an offset that counts units of `scale` bytes, in two operands side by side.
    pub fn with_offset(inst: &Inst, base: usize, offset: usize, scale: i64) -> Option<Self> {
        // A relocation counts bytes, whatever the instruction's immediates count.
        let scale = if inst.imm_at(offset).is_some() { scale } else { 1 };
        let operands = base.min(offset)..base.max(offset) + 1;
        Some(Self { operands, sum: Sum::of(inst, [(base, 1), (offset, scale)])? })
    }
}

impl Unfolded {
    pub fn memory() -> Reg {
        VReg::from_u32(u32::MAX - 1).into()
    }

    /// A load into `register` or a store from it, as its flags say. A load extends what is narrower than the register.
    pub fn plain(target: &Target, register: RegOperand, bits: u32, signed: bool) -> Self {
        let register = RegOperand { tied: None, ..register };
        let (operands, meaning) = if register.is_def() {
            ([register, RegOperand::read(Self::memory())], Meaning::Extension { source: 1, bits, signed })
        } else {
            ([RegOperand::write(Self::memory()), register], Meaning::Move(1))
        };
        let inst = Inst::new(target, Opcode::COPY, operands.map(Operand::from));
        Self { inst, meaning: Some(meaning), bits, alignment: 1 }
    }
}

impl Meaning {
    pub fn zero_extension(source: usize, bits: u32) -> Self {
        Self::Extension { source, bits, signed: false }
    }

    pub fn sign_extension(source: usize, bits: u32) -> Self {
        Self::Extension { source, bits, signed: true }
    }
}

/// `inst` with the operands at `a` and `b` in each other's place.
pub fn with_swapped(inst: &Inst, a: usize, b: usize) -> Inst {
    let mut swapped = inst.clone();
    swapped.operands.swap(a, b);
    swapped
}

/// Whether the operands at `a` and `b` are one physical register, which then has one value even if it is `undef`.
pub fn are_one_register(inst: &Inst, a: usize, b: usize) -> bool {
    inst.reg_at(a).zip(inst.reg_at(b)).is_some_and(|(a, b)| a.reg.is_phys() && a.reg == b.reg)
}

/// `inst` under another opcode and with other explicit operands. Nothing if the target has no such opcode.
pub fn respelt(target: &Target, inst: &Inst, name: &str, explicit: impl IntoIterator<Item = Operand>) -> Option<Inst> {
    let implicit = inst.operands[inst.explicit_operand_count()..].iter().cloned();
    let mut operands: Vec<_> = explicit.into_iter().chain(implicit).collect();
    operands.iter_mut().filter_map(Operand::reg_mut).for_each(|operand| operand.tied = None);
    let mut new = Inst::new(target, target.opcode_names.find(name)?, operands);
    (new.flags, new.memory) = (inst.flags, inst.memory.clone());
    Some(new)
}

/// One of several instructions that together do what `whole` does. The flags of its registers do not carry over,
/// since a register that one part kills may still be read by the next.
pub fn part_of(target: &Target, whole: &Inst, name: &str, operands: impl IntoIterator<Item = Operand>) -> Option<Inst> {
    let mut operands: Vec<_> = operands.into_iter().collect();
    for operand in operands.iter_mut().filter_map(Operand::reg_mut) {
        operand.flags &= RegFlags::DEF | RegFlags::UNDEF;
        operand.tied = None;
    }
    let mut part = Inst::complete(target, target.opcode_names.find(name)?, operands);
    part.flags = whole.flags;
    if part.may_load() || part.may_store() {
        part.memory = whole.memory.clone();
    }
    Some(part)
}
