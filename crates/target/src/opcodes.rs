//! Opcode descriptors.

use serde::{Deserialize, Serialize};

use crate::{Class, Opcode, Pack, PhysReg, Target};

/// The properties of an opcode, at the bit positions of LLVM's `MCID::Flag`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpcodeFlags(u64);

bitflags::bitflags! {
    impl OpcodeFlags: u64 {
        const GENERIC = 1 << 0;
        const VARIADIC = 1 << 1;
        const HAS_OPTIONAL_DEF = 1 << 2;
        const PSEUDO = 1 << 3;
        const META = 1 << 4;
        const RETURN = 1 << 5;
        const EH_SCOPE_RETURN = 1 << 6;
        const CALL = 1 << 7;
        const BARRIER = 1 << 8;
        const TERMINATOR = 1 << 9;
        const BRANCH = 1 << 10;
        const INDIRECT_BRANCH = 1 << 11;
        const COMPARE = 1 << 12;
        const MOVE_IMMEDIATE = 1 << 13;
        const MOVE_REGISTER = 1 << 14;
        const BITCAST = 1 << 15;
        const SELECT = 1 << 16;
        const DELAY_SLOT = 1 << 17;
        const FOLDABLE_AS_LOAD = 1 << 18;
        const MAY_LOAD = 1 << 19;
        const MAY_STORE = 1 << 20;
        const MAY_RAISE_FP_EXCEPTION = 1 << 21;
        const PREDICABLE = 1 << 22;
        const NOT_DUPLICABLE = 1 << 23;
        const SIDE_EFFECTS = 1 << 24;
        const COMMUTABLE = 1 << 25;
        const CONVERTIBLE_TO_THREE_ADDRESS = 1 << 26;
        const REMATERIALIZABLE = 1 << 29;
        const CHEAP_AS_A_MOVE = 1 << 30;
        const EXTRA_SOURCE_CONSTRAINTS = 1 << 31;
        const EXTRA_DEF_CONSTRAINTS = 1 << 32;
        const LIKE_REG_SEQUENCE = 1 << 33;
        const LIKE_EXTRACT_SUBREG = 1 << 34;
        const LIKE_INSERT_SUBREG = 1 << 35;
        const CONVERGENT = 1 << 36;
        const VARIADIC_OPERANDS_ARE_DEFS = 1 << 39;
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct OpcodeInfo {
    pub flags: OpcodeFlags,
    /// LLVM's `TSFlags`, whose meaning is the target's own.
    pub target_flags: u64,
    /// How many of the operands, from the first, are results.
    pub defs: usize,
    pub operands: Vec<OperandInfo>,
    pub implicit_defs: Vec<PhysReg>,
    pub implicit_uses: Vec<PhysReg>,
    pub swaps: Vec<Swap>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct OperandInfo {
    pub(crate) class: OperandClass,
    kind: u8,
    /// On a source, the result that must be given the same register.
    pub tied_to: Option<usize>,
    pub early_clobber: bool,
    pub predicate: bool,
    pub optional_def: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum OperandClass {
    Any,
    Fixed(Class),
    ByMode(usize),
}

/// A tied source that can trade places with another source, leaving every other operand as it is.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Swap {
    pub tied: usize,
    pub other: usize,
    /// The opcode after the swap.
    pub opcode: Opcode,
    /// LLVM allowed the swap for some values of the immediates only, so the target's hooks must agree to it.
    pub depends_on_immediates: bool,
}

impl OperandInfo {
    pub fn must_be_immediate(&self) -> bool {
        self.kind == 1
    }

    pub fn must_be_register(&self) -> bool {
        self.kind == 2
    }

    /// On a generic opcode, operands with the same number here have the same type.
    pub fn type_index(&self) -> Option<u8> {
        (6..=11).contains(&self.kind).then(|| self.kind - 6)
    }
}

/// The opcodes that LLVM numbers alike on every target.
macro_rules! common_opcodes {
    ($($name:ident = $number:literal),* $(,)?) => {
        impl Opcode {
            $(pub const $name: Self = Self($number);)*
            pub const COMMON: &[(Self, &str)] = &[$((Self::$name, stringify!($name))),*];
        }
    };
}

common_opcodes! {
    PHI = 0, INLINEASM = 1, INLINEASM_BR = 2, CFI_INSTRUCTION = 3, EH_LABEL = 4, GC_LABEL = 5, ANNOTATION_LABEL = 6,
    KILL = 7, EXTRACT_SUBREG = 8, INSERT_SUBREG = 9, IMPLICIT_DEF = 10, INIT_UNDEF = 11, SUBREG_TO_REG = 12,
    DBG_VALUE = 14, DBG_VALUE_LIST = 15, DBG_INSTR_REF = 16, DBG_PHI = 17, DBG_LABEL = 18, REG_SEQUENCE = 19,
    COPY = 20, BUNDLE = 22, LIFETIME_START = 23, LIFETIME_END = 24, PSEUDO_PROBE = 25, STACKMAP = 27,
    PATCHPOINT = 29, STATEPOINT = 33, LOCAL_ESCAPE = 34, FAKE_USE = 44, G_PHI = 74,
}

impl Pack {
    pub fn opcode(&self, opcode: Opcode) -> &OpcodeInfo {
        match self.opcodes.get(opcode.index()) {
            Some(&signature) => &self.signatures[signature as usize],
            None => crate::opaque::descriptor(opcode),
        }
    }
}

impl Target {
    /// The class that the descriptor demands of an explicit operand.
    pub fn operand_class(&self, opcode: Opcode, operand: usize) -> Option<Class> {
        let described = match self.opcode(opcode).operands.get(operand)?.class {
            OperandClass::Any => None,
            OperandClass::Fixed(class) => Some(class),
            OperandClass::ByMode(key) => self.variant().mode_classes[key],
        };
        Some(self.narrowed(opcode, described?))
    }
}

impl crate::table::Row for OpcodeInfo {}
