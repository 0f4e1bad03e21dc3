//! What the checker must know of a target's instructions. Every other instruction is an uninterpreted function.
//!
//! No pass asks these questions, so a wrong belief in a pass is not repeated here.

use std::ops::Range;

use lanescope_mir::{BlockId, Function, Inst, Operand, Reg, RegOperand, VReg};
use lanescope_target::{Opcode, PhysReg, Target};

pub trait Semantics {
    /// What `inst` puts in its first operand, if that can be said bit by bit.
    fn meaning(&self, _target: &Target, _inst: &Inst) -> Option<Meaning> {
        None
    }

    /// `inst` as if the memory that it accesses were a register. The pack's own spill code needs no answer.
    fn unfolded(&self, _target: &Target, _inst: &Inst) -> Option<Unfolded> {
        None
    }

    /// Other instructions that give the same first operand from the same registers. Instructions that amount to the
    /// same must have the same opcode and immediates in their first answer. The pack's swaps need no answer.
    fn restatements(&self, _target: &Target, _inst: &Inst) -> Vec<Inst> {
        Vec::new()
    }

    /// The position of a source of which only so many low bits are used.
    fn partly_used_source(&self, _target: &Target, _inst: &Inst) -> Option<(usize, u32)> {
        None
    }

    /// Whether a commutable opcode with two untied sources stays as it is when they trade places.
    fn commutes_plainly(&self, _target: &Target, _inst: &Inst) -> bool {
        true
    }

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
    Constant(i64),
}

#[derive(Clone, Debug)]
pub struct Unfolded {
    /// [`Unfolded::memory`] stands for what the original loads or stores.
    pub inst: Inst,
    /// For a plain load or store, in place of whatever the opcode of `inst` means.
    pub meaning: Option<Meaning>,
    /// In bytes, from the start of the stack object if the address is one.
    pub offset: i64,
    pub bits: u32,
    /// The original's operands that make up the address, on a target that folds any load into its user.
    pub address: Option<Range<usize>>,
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

impl Unfolded {
    pub fn memory() -> Reg {
        VReg::from_u32(u32::MAX - 1).into()
    }

    /// A load into `register` or a store from it, as its flags say. A load extends what is narrower than the register.
    pub fn plain(target: &Target, register: RegOperand, bits: u32, signed: bool, offset: i64) -> Self {
        let register = RegOperand { tied: None, ..register };
        let (operands, meaning) = match register.is_def() {
            true => ([register, RegOperand::read(Self::memory())], Meaning::Extension { source: 1, bits, signed }),
            false => ([RegOperand::write(Self::memory()), register], Meaning::Move(1)),
        };
        let inst = Inst::new(target, Opcode::COPY, operands.map(Operand::from));
        Self { inst, meaning: Some(meaning), offset, bits, address: None }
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

/// The byte order, which decides what a narrow load finds in a wide spill slot.
pub fn is_big_endian(target: &Target) -> bool {
    let arch = target.spec.triple.split('-').next().unwrap_or_default();
    match &*target.name {
        "m68k" | "lanai" | "systemz" => true,
        "mips" | "powerpc" | "sparc" => !(arch.ends_with("el") || arch.ends_with("le")),
        _ => arch.ends_with("_be") || arch.contains("eb") && !arch.starts_with("web"),
    }
}

/// `inst` with the operands at `a` and `b` in each other's place.
pub fn with_swapped(inst: &Inst, a: usize, b: usize) -> Inst {
    let mut swapped = inst.clone();
    swapped.operands.swap(a, b);
    swapped
}
