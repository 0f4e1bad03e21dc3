//! Checks that a function is well formed, so that passes can trust it.
//!
//! The rules are a subset of those of LLVM's machine verifier: the target-independent ones that register allocation
//! depends on. What `llc` accepts should pass here too.

mod control_flow;
mod liveness;
mod operands;

use fixedbitset::FixedBitSet;

use crate::{BlockId, Function, InstId};

const MAX_VIOLATIONS: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub place: Place,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Function,
    Block(BlockId),
    Inst(InstId),
}

/// The first few violations. `always_live` has the number of each physical register that may be read without a def.
pub fn verify(function: &Function, always_live: &FixedBitSet) -> Vec<Violation> {
    let at_inst = |id: InstId, message: String| Violation { place: Place::Inst(id), message };
    let malformed = function.all_insts().filter_map(|id| Some(at_inst(id, operands::check(function, id).err()?)));
    let mut violations: Vec<_> = malformed.take(MAX_VIOLATIONS).collect();
    // Each stage relies on the one before it.
    if violations.is_empty() {
        violations.extend(control_flow::check(function).take(MAX_VIOLATIONS));
    }
    if violations.is_empty() && function.properties.tracks_liveness {
        violations.extend(liveness::check(function, always_live).into_iter().take(MAX_VIOLATIONS));
    }
    violations
}

impl Function {
    /// The first instruction that lacks the operands that its opcode needs, or stands where it may not. Without one,
    /// the function can be analysed, even if its classes or its liveness are wrong.
    pub fn malformation(&self) -> Option<Violation> {
        let malformed = |id| Some(Violation { place: Place::Inst(id), message: operands::check_form(self, id).err()? });
        self.all_insts().find_map(malformed).or_else(|| control_flow::check(self).next())
    }

    /// Whether each register operand is of the class that its instruction demands.
    pub fn fits_its_classes(&self) -> bool {
        self.all_insts().all(|id| operands::check(self, id).is_ok())
    }

    /// Whether all but its liveness passes verification.
    pub fn is_well_formed(&self) -> bool {
        self.fits_its_classes() && control_flow::check(self).next().is_none()
    }
}

/// Fails with the formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($format:tt)*) => {
        if !$condition {
            return Err(format!($($format)*));
        }
    };
}
use require;
