//! What the checker answers.

use lanescope_mir::{BlockId, InstId, Reg, StackRef};
use lanescope_target::LaneMask;

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Proved,
    /// At least one. The earliest in the code comes first.
    Findings(Vec<Finding>),
    Undecided(Doubt),
}

/// Bookkeeping that is off although the values are right, such as a stale live-in list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// Whole sentences.
    pub message: String,
    /// In the function after the step.
    pub inst: Option<InstId>,
}

/// Why a step could be neither proved nor faulted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    /// Such as "the step made a CSELWr, which the checker cannot relate to the code before it".
    pub reason: String,
    pub before: Option<InstId>,
    pub after: Option<InstId>,
}

/// Instructions and blocks are those of the function after the step, unless a field says otherwise.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub kind: FindingKind,
    /// Whole sentences.
    pub message: String,
    pub inst: Option<InstId>,
    pub operand: Option<usize>,
    /// Present for a wrong value.
    pub lanes: Option<BrokenLanes>,
    /// The blocks from the cause to the effect. Empty where no path is to blame.
    pub path: Vec<BlockId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingKind {
    WrongValue,
    /// The function fails verification.
    Invalid,
    BrokenTie,
    EarlyClobberOverlap,
    /// A register is read, and listed as live, although nothing has written it on some path.
    NeverWritten,
    /// A spill or a reload reaches outside its slot.
    OutsideSlot,
    /// A pass that only moves values has changed a store, a call or a branch.
    ForbiddenChange,
    /// A return leaves the stack pointer or a callee-saved register changed.
    NotRestored,
    /// Generic MIR that yields poison, or another value, for some input.
    Poison,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BrokenLanes {
    /// [`Reg::None`] where the instruction reads a spill slot directly.
    pub register: Reg,
    /// All of them where no lane stands for the bits, as for the upper half of `$rdi`.
    pub lanes: LaneMask,
    /// Such as "lane qsub1 of %4" or "the upper half of $x0".
    pub name: String,
    /// Its instruction is in the function before the step.
    pub expected: Origin,
    pub found: Origin,
    /// The copy, spill or reload that last moved what was found, if any did.
    pub placed_by: Option<InstId>,
    /// Where the wrong bits are held, from their origin to the read.
    pub trail: Vec<Leg>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// Such as "the result of the LDRDui in bb.0".
    pub description: String,
    pub inst: Option<InstId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leg {
    /// [`Reg::None`] while the bits are in `slot`.
    pub register: Reg,
    pub lanes: LaneMask,
    pub slot: Option<StackRef>,
    /// Nothing for the function's entry.
    pub from: Option<InstId>,
    pub to: InstId,
}

impl Doubt {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), before: None, after: None }
    }

    /// About an instruction of the function after the step.
    pub(crate) fn at(id: InstId, reason: String) -> Self {
        Self { reason, before: None, after: Some(id) }
    }
}

impl Finding {
    pub fn new(kind: FindingKind, message: String, inst: Option<InstId>) -> Self {
        Self { kind, message, inst, operand: None, lanes: None, path: Vec::new() }
    }
}
