//! The types and operands of generic MIR, which are kept as text and read on demand.

use crate::{Function, InstFlags, Operand, VReg};

/// A low-level type: `s32`, `p0`, `<4 x s32>` or `<vscale x 4 x s32>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GenericType {
    /// The width of a scalar, or of one element. A pointer is taken to have 64.
    pub bits: u32,
    /// 1 for a scalar, and the least number for a scalable vector.
    pub elements: usize,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar,
    Vector,
    Scalable,
}

/// The `intpred` of a `G_ICMP`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntPredicate {
    pub is_signed: bool,
    /// Whether it holds when the first operand is less than, equal to, and greater than the second.
    pub holds: [bool; 3],
}

impl GenericType {
    const MAX_ELEMENTS: usize = 4096;

    /// Nothing for an element wider than 128 bits.
    fn parse(text: &str) -> Option<Self> {
        let words: Vec<_> = text.trim_matches(['<', '>', ' ']).split_whitespace().collect();
        let (shape, elements, element) = match words[..] {
            [element] => (Shape::Scalar, 1, element),
            [count, "x", element] => (Shape::Vector, count.parse().ok()?, element),
            ["vscale", "x", count, "x", element] => (Shape::Scalable, count.parse().ok()?, element),
            _ => return None,
        };
        let bits = if element.starts_with('p') { 64 } else { element.strip_prefix(['s', 'i'])?.parse().ok()? };
        ((1..=u128::BITS).contains(&bits) && (1..=Self::MAX_ELEMENTS).contains(&elements)).then_some(Self {
            bits,
            elements,
            shape,
        })
    }

    /// An element with every bit set.
    pub fn ones(self) -> u128 {
        u128::MAX >> (u128::BITS - self.bits)
    }
}

impl Function {
    pub fn generic_type(&self, vreg: VReg) -> Option<GenericType> {
        GenericType::parse(self[vreg].ty.as_deref()?)
    }
}

impl InstFlags {
    /// `nnan` and `ninf`.
    pub const FINITE: Self = Self::from_bits_retain(0b11 << 2);
    pub const NO_UNSIGNED_WRAP: Self = Self::from_bits_retain(1 << 9);
    pub const NO_SIGNED_WRAP: Self = Self::from_bits_retain(1 << 10);
    pub const EXACT: Self = Self::from_bits_retain(1 << 11);
    pub const NOT_NEGATIVE: Self = Self::from_bits_retain(1 << 16);
    pub const DISJOINT: Self = Self::from_bits_retain(1 << 17);
    pub const SAME_SIGN: Self = Self::from_bits_retain(1 << 19);
}

impl Operand {
    /// The value of a constant such as `i32 -1`, extended with its sign.
    pub fn integer(&self) -> Option<u128> {
        let Self::Symbol(symbol) = self else { return None };
        match symbol.text.strip_prefix(['i', 's', 'p'])?.split_once(' ')?.1.trim() {
            "true" => Some(1),
            "false" => Some(0),
            digits => digits.parse().or_else(|_| digits.parse().map(i128::cast_unsigned)).ok(),
        }
    }

    /// For each element of a `shufflemask`, its position among those of both sources, unless it is `undef`.
    pub fn shuffle_mask(&self) -> Option<Vec<Option<usize>>> {
        let element = |text: &str| match text.trim() {
            "undef" | "-1" => Some(None),
            digits => digits.parse().ok().map(Some),
        };
        self.arguments_of("shufflemask")?.split(',').map(element).collect()
    }

    pub fn int_predicate(&self) -> Option<IntPredicate> {
        let name = self.arguments_of("intpred")?.trim();
        let holds = match name.trim_start_matches(['s', 'u']) {
            "eq" => [false, true, false],
            "ne" => [true, false, true],
            "lt" => [true, false, false],
            "le" => [true, true, false],
            "gt" => [false, false, true],
            "ge" => [false, true, true],
            _ => return None,
        };
        Some(IntPredicate { is_signed: name.starts_with('s'), holds })
    }

    fn arguments_of(&self, keyword: &str) -> Option<&str> {
        let Self::Symbol(symbol) = self else { return None };
        symbol.text.strip_prefix(keyword)?.trim().strip_prefix('(')?.strip_suffix(')')
    }
}
