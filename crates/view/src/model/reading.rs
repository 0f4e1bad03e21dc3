//! What was made of a text, before any pass has run.

use serde::Serialize;

/// A target that the user can pick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct TargetChoice {
    pub title: String,
    pub triple: String,
}

/// A bug of LLVM's that `-replay-bug` brings back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Switch {
    pub name: String,
    pub title: String,
    pub summary: String,
}

/// The pack that a text needs, or why that cannot be told.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct PackChoice {
    pub pack: Option<String>,
    pub problems: Vec<Problem>,
    /// The targets that fit, if several do.
    pub candidates: Vec<TargetChoice>,
}

/// Something wrong with the input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub is_error: bool,
    pub message: String,
    /// Absent for a problem with the settings or with the text as a whole.
    pub place: Option<Place>,
    /// The instruction of the input that fails verification.
    pub instruction: Option<u32>,
}

/// Something that was recognised, assumed or repaired in the input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Note {
    pub kind: String,
    pub message: String,
    pub place: Option<Place>,
}

/// A stretch of the input. Lines and columns count from one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub from: usize,
    pub to: usize,
    pub line: usize,
    pub column: usize,
    /// Whether it is in the second text of a pair.
    pub is_in_after: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub triple: String,
    pub functions: Vec<String>,
    /// The function that was read. The bodies of the others were not.
    pub function_name: Option<String>,
    pub problems: Vec<Problem>,
    pub notes: Vec<Note>,
    /// Absent if the function cannot be read.
    pub plan: Option<Plan>,
}

/// The steps that a function goes through. The first is the input itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub steps: Vec<PlannedStep>,
    pub subreg_liveness: bool,
    /// Whether the input is generic MIR.
    pub is_generic: bool,
    /// The steps are those of the second text, a log, and the first is an older log to compare them with.
    pub compares_logs: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct PlannedStep {
    /// As for `-stop-after`: a pass's second run is `virtregrewriter,1`.
    pub name: String,
    pub summary: String,
    pub caveat: Option<String>,
    /// The paragraphs of the pass's section in `docs/passes.md`, with code between backticks.
    pub manual: Vec<String>,
    pub origin: Origin,
    /// Absent unless Lanescope has a pass of this name.
    pub role: Option<StepRole>,
    /// False for a pass that only Lanescope has.
    pub is_in_llc: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum StepRole {
    Allocator,
    Rewriter,
    Analysis,
    Transform,
}

/// Where a step's code comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    Input,
    /// One of our passes.
    Pass,
    /// One of our passes, switched off.
    Off,
    /// A dump in a log.
    Llc,
    /// The second text of a pair.
    Given,
}
