//! X86's memory forms: what `foldMemoryOperand` makes of each opcode when it is asked to fold each operand.

use serde::{Deserialize, Serialize};

use crate::pack::Feature;
use crate::{Opcode, Pack};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Folds {
    /// Sorted by opcode.
    pub rules: Vec<FoldRule>,
    pub forms: Vec<FoldForm>,
    /// What each value of an immediate becomes. Nothing where the rule does not apply to that value.
    pub immediates: Vec<Vec<Option<i16>>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FoldRule {
    pub opcode: Opcode,
    pub folded: Opcode,
    pub form: u32,
}

/// When a rule applies, and how it arranges the operands.
#[derive(Debug, Serialize, Deserialize)]
pub struct FoldForm {
    pub operand: usize,
    /// Whether operands 0 and 1 are one register without a tie, and both are folded.
    pub is_pair: bool,
    /// The width of the element, for a rule that folds a broadcast. Otherwise 0.
    pub broadcast_bits: u8,
    /// The sum of the sizes of slot, and of the alignments, that it takes. Each is a power of two up to 64.
    pub sizes: u8,
    pub alignments: u8,
    /// The sum of the widths of the scalar loads that it takes, although they fill only part of the register.
    pub scalar_bits: u8,
    /// Whether it applies in a function that is optimized for size, and in one that is not.
    pub for_size: bool,
    pub for_speed: bool,
    /// Whether the memory form would wait for an undefined operand 1, which the register form need not.
    pub stalls_on_undef: bool,
    /// A tuning feature with which the memory form is slow.
    pub stalls_with: Option<Feature>,
    pub(crate) immediates: Option<usize>,
    pub operands: Vec<FoldedOperand>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum FoldedOperand {
    /// The operand that was at this position.
    Kept(usize),
    /// The address, this many bytes further.
    Address(i64),
    Zero,
    /// Whatever followed the operands of the descriptor.
    Rest,
}

impl Pack {
    /// Each memory form of the opcode.
    pub fn folds(&self, opcode: Opcode) -> impl Iterator<Item = (Opcode, &FoldForm)> {
        let Folds { rules, forms, .. } = &self.supplement.folds;
        let own = rules[rules.partition_point(|rule| rule.opcode < opcode)..].iter();
        own.take_while(move |rule| rule.opcode == opcode).map(|rule| (rule.folded, &forms[rule.form as usize]))
    }

    /// What each value of the last immediate becomes, if the form depends on it.
    pub fn folded_immediates(&self, form: &FoldForm) -> Option<&[Option<i16>]> {
        Some(&self.supplement.folds.immediates[form.immediates?])
    }
}
