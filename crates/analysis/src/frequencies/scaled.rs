//! The arithmetic in which LLVM works out frequencies. Ties between splits are broken by the last bits of the results,
//! so `f64` will not do.

/// A chance, as a fraction of 2³¹: LLVM's `BranchProbability`.
#[derive(Clone, Copy, Debug)]
pub struct Fraction(u64);

impl Fraction {
    const ONE: u64 = 1 << 31;

    /// Rounds to the nearest. `part` must not exceed `whole`.
    pub fn new(part: u32, whole: u32) -> Self {
        Self((u64::from(part) * Self::ONE + u64::from(whole / 2)) / u64::from(whole))
    }

    pub fn of(self, amount: u64) -> u64 {
        (u128::from(amount) * u128::from(self.0) / u128::from(Self::ONE)) as u64
    }

    /// The amount of which `part` is this fraction.
    pub fn whole_of(self, part: u64) -> u64 {
        let whole = (u128::from(part) * u128::from(Self::ONE)).checked_div(self.0.into());
        whole.and_then(|whole| whole.try_into().ok()).unwrap_or(u64::MAX)
    }
}

/// A positive number with 64 significant bits, whose operations round halves up: LLVM's `ScaledNumber`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scaled {
    exponent: i32,
    /// Its top bit is set.
    digits: u64,
}

impl Scaled {
    /// `digits` times two to the `exponent`.
    pub fn new(digits: u128, exponent: i32) -> Self {
        let excess = 64 - digits.leading_zeros() as i32;
        if excess <= 0 {
            return Self { digits: (digits as u64) << -excess, exponent: exponent + excess };
        }
        let rounded = (digits >> excess) + ((digits >> (excess - 1)) & 1);
        Self::new(rounded, exponent + excess)
    }

    /// A share of the whole, where `u64::MAX` is all of it.
    pub fn of_mass(mass: u64) -> Self {
        Self::new(u128::from(mass) + 1, -64)
    }

    pub fn times(self, other: Self) -> Self {
        Self::new(u128::from(self.digits) * u128::from(other.digits), self.exponent + other.exponent)
    }

    pub fn divided_by(self, other: Self) -> Self {
        let (dividend, divisor) = (u128::from(self.digits) << 64, u128::from(other.digits));
        // One bit more than is kept, by which to round.
        let quotient = 2 * (dividend / divisor) + u128::from(2 * (dividend % divisor) >= divisor);
        Self::new(quotient, self.exponent - other.exponent - 65)
    }

    /// Rounds down. The number must be below 2⁶⁴.
    pub fn to_integer(self) -> u64 {
        self.digits.checked_shr(self.exponent.unsigned_abs()).unwrap_or(0)
    }
}
