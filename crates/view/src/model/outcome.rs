//! What a step did.

use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct StepOutcome {
    pub changes: Changes,
    pub decisions: usize,
    /// No pass runs after one that failed.
    pub failure: Option<Failure>,
    pub complaints: Vec<Complaint>,
    /// Those of the pass itself, or for the input those of the checker.
    pub warnings: Vec<WarningView>,
}

/// Something that is amiss, while the code's values are right.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct WarningView {
    pub message: String,
    pub instruction: Option<u32>,
}

/// A disagreement between a dump and what LLVM printed with it: an interval, an assignment or its verifier's report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Complaint {
    pub message: String,
    pub instruction: Option<u32>,
    pub register: Option<String>,
}

/// How many lines a step added, removed and edited.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Changes {
    pub added: usize,
    pub removed: usize,
    pub edited: usize,
    /// The instructions that are among both the removed and the added, since they stand elsewhere now.
    pub moved: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Failure {
    pub message: String,
    pub instruction: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct DecisionView {
    pub kind: String,
    pub sentence: String,
    pub instructions: Vec<u32>,
    pub registers: Vec<String>,
}
