//! Sets of lanes.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

use serde::{Deserialize, Serialize};

/// The parts of a register that can be live independently.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LaneMask(pub u64);

impl LaneMask {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn any(self) -> bool {
        self != Self::NONE
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn overlaps(self, other: Self) -> bool {
        (self & other).any()
    }

    pub fn covers(self, other: Self) -> bool {
        other.without(self).is_empty()
    }

    /// The lanes still holding their old value after a partial write.
    pub fn without(self, written: Self) -> Self {
        self & !written
    }
}

impl BitAnd for LaneMask {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for LaneMask {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for LaneMask {
    type Output = Self;
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl BitAndAssign for LaneMask {
    fn bitand_assign(&mut self, other: Self) {
        self.0 &= other.0;
    }
}

impl BitOrAssign for LaneMask {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FromIterator<LaneMask> for LaneMask {
    fn from_iter<I: IntoIterator<Item = LaneMask>>(masks: I) -> Self {
        masks.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}

/// Sixteen hexadecimal digits, as LLVM prints a mask.
impl fmt::Display for LaneMask {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:016X}", self.0)
    }
}
