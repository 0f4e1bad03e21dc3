//! What the descriptor of a vector pseudo-instruction says.

use lanescope_machine::Named;
use lanescope_mir::{Inst, Reg};
use lanescope_target::Target;

use super::config::VectorType;

/// As a length operand, this asks for as many elements as there is room for.
pub const MAXIMUM_LENGTH: i64 = -1;

/// The fields of an opcode's target flags.
const GROUP_SHIFT: u32 = 8;
const HAS_WIDTH: u64 = 1 << 12;
const HAS_LENGTH: u64 = 1 << 13;
const HAS_POLICY: u64 = 1 << 14;
const USES_MASK_POLICY: u64 = 1 << 16;
const PLAIN_FORMAT: u64 = 1 << 27;
const ALTERNATIVE_FORMAT: u64 = 1 << 28;
const IS_MATRIX: u64 = 1 << 29;

/// An instruction whose operands end with a length, an element width and a policy. Only the width is always there.
#[derive(Clone, Copy)]
pub struct Pseudo {
    flags: u64,
    pub length_operand: Option<usize>,
    width_operand: usize,
}

impl Pseudo {
    pub fn of(target: &Target, inst: &Inst) -> Option<Self> {
        let info = target.opcode(inst.opcode());
        let flags = info.target_flags;
        if flags & HAS_WIDTH == 0 {
            return None;
        }
        let width_operand = info.operands.len() - 1 - usize::from(flags & HAS_POLICY != 0);
        Some(Self { flags, length_operand: (flags & HAS_LENGTH != 0).then(|| width_operand - 1), width_operand })
    }

    pub fn uses_mask_policy(self) -> bool {
        self.flags & USES_MASK_POLICY != 0
    }

    pub fn depends_on_format(self) -> bool {
        self.flags & (PLAIN_FORMAT | ALTERNATIVE_FORMAT) != 0
    }

    /// An operation on masks has elements of one bit.
    pub fn works_on_masks(self, inst: &Inst) -> bool {
        inst.imm_at(self.width_operand) == Some(0)
    }

    pub fn vector_type(self, inst: &Inst) -> VectorType {
        let policy = match self.flags & HAS_POLICY {
            _ if keeps_nothing(inst) => 0b11,
            0 => 0,
            _ => inst.imm_at(self.width_operand + 1).unwrap_or(0),
        };
        VectorType {
            width: inst.imm_at(self.width_operand).unwrap_or(0).clamp(3, 6) as i8,
            group: VectorType::decode((self.flags >> GROUP_SHIFT) as i64).group,
            tail_agnostic: policy & 0b01 != 0,
            mask_agnostic: policy & 0b10 != 0 || !self.uses_mask_policy(),
            alternative_format: self.flags & ALTERNATIVE_FORMAT != 0,
        }
    }
}

/// Whether the elements that `inst` does not compute may hold anything at all.
pub fn keeps_nothing(inst: &Inst) -> bool {
    let old = inst.reg_at(0).filter(|result| result.is_def()).and_then(|result| inst.tied_to(result));
    old.is_none_or(|old| old.is_undef() || old.reg == Reg::None)
}

pub fn is_vsetvli(target: &Target, inst: &Inst) -> bool {
    matches!(target.name_of(inst), "PseudoVSETVLI" | "PseudoVSETVLIX0" | "PseudoVSETVLIX0X0" | "PseudoVSETIVLI")
}

/// A move of whole registers works with any type, but needs some valid one.
pub fn is_vector_copy(target: &Target, inst: &Inst) -> bool {
    let class = || target.minimal_class(inst.reg(0).reg.phys()?);
    inst.is_copy() && class().is_some_and(|class| super::super::is_vector_class(target, class))
}

/// A load that stops at the first fault, and gives the length that it reached as a second result.
pub fn shortens_length(target: &Target, inst: &Inst) -> bool {
    target.opcode(inst.opcode()).defs == 2 && target.name_of(inst).contains("FF_V")
}

/// Whether `inst` may leave any length and type behind.
pub fn overwrites_config(target: &Target, inst: &Inst) -> bool {
    let is_config = |reg| matches!(&target.register_names[reg], "vl" | "vtype");
    inst.is_call() || inst.is_inline_asm() || inst.defs().filter_map(|def| def.reg.phys()).any(is_config)
}

pub fn is_matrix_code(target: &Target, inst: &Inst) -> bool {
    target.opcode(inst.opcode()).target_flags & IS_MATRIX != 0 || target.name_of(inst).starts_with("PseudoSF_VSETT")
}
