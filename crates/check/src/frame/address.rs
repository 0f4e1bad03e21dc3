//! Addresses in the frame, counted from the stack pointer at the function's entry.

use std::ops::Add;

use lanescope_machine::semantics::StackRules;

/// `bytes + scalable * vscale`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Amount {
    pub bytes: i64,
    pub scalable: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameAddress {
    /// As if no realignment had lowered it.
    offset: Amount,
    /// The offset that was rounded down, and to a multiple of what.
    realignment: Option<(Amount, i64)>,
}

impl Amount {
    pub fn bytes(bytes: i64) -> Self {
        Self { bytes, scalable: 0 }
    }

    pub fn times(self, factor: i64) -> Self {
        Self { bytes: self.bytes.wrapping_mul(factor), scalable: self.scalable.wrapping_mul(factor) }
    }

    fn at(self, vscale: i64) -> i128 {
        i128::from(self.bytes) + i128::from(self.scalable) * i128::from(vscale)
    }
}

impl Add for Amount {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { bytes: self.bytes.wrapping_add(other.bytes), scalable: self.scalable.wrapping_add(other.scalable) }
    }
}

impl Add<Amount> for FrameAddress {
    type Output = Self;
    fn add(self, amount: Amount) -> Self {
        Self { offset: self.offset + amount, ..self }
    }
}

impl FrameAddress {
    pub const ENTRY: Self = Self { offset: Amount { bytes: 0, scalable: 0 }, realignment: None };

    pub fn plus(self, bytes: i64) -> Self {
        self + Amount::bytes(bytes)
    }

    /// Rounded down to a multiple of `alignment`. Nothing if it has been realigned before.
    pub fn realigned(self, alignment: i64) -> Option<Self> {
        self.realignment.is_none().then_some(Self { realignment: Some((self.offset, alignment)), ..self })
    }

    /// Whether it is at most `other` for every vector length, and however much a realignment takes off.
    pub fn is_at_most(self, other: Self, rules: &StackRules) -> bool {
        let slack = match other.realignment {
            Some((_, alignment)) if other.realignment != self.realignment => alignment - 1,
            _ => 0,
        };
        let holds = |vscale| self.offset.at(vscale) + i128::from(slack) <= other.offset.at(vscale);
        holds(*rules.vscale.start()) && holds(*rules.vscale.end())
    }

    pub fn is_aligned(self, alignment: i64, rules: &StackRules) -> bool {
        let (origin, known) = self.realignment.unwrap_or((Amount::bytes(rules.return_address), rules.alignment));
        let distance = self.offset + origin.times(-1);
        // Every `vscale` is a multiple of the least.
        let parts = [distance.bytes, distance.scalable.wrapping_mul(*rules.vscale.start())];
        alignment <= known && parts.iter().all(|part| part % alignment == 0)
    }

    /// Puts addresses in their order, if they have one.
    pub fn sort_key(self, rules: &StackRules) -> i128 {
        self.offset.at(*rules.vscale.start())
    }
}
