//! The plain data of the steps and their code. The page's TypeScript types are generated from it.
//!
//! Offsets count UTF-16 code units, as editors do. Lane masks are hex strings, since a JavaScript number cannot hold
//! 64 bits. Instructions are named by ids, which survive passes.

use serde::{Deserialize, Serialize};

/// What the user chose. Whatever is left out comes from the text, or is the target's default.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub triple: Option<String>,
    pub cpu: Option<String>,
    /// As for `-mattr`: `+v,+zvl256b`.
    pub features: Option<String>,
    pub subreg_liveness: Option<bool>,
    /// As for `-regalloc`: `greedy`, `basic` or `fast`.
    pub allocator: Option<String>,
    /// As for `-stress-regalloc`: how many registers to leave in each class.
    pub registers: Option<usize>,
}

/// What to make of a text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default)]
pub struct Request {
    /// The words of a command line.
    pub flags: Vec<String>,
    /// The first function is taken if the text has none of this name.
    pub function: Option<String>,
    /// The steps that are switched off.
    pub skip: Vec<String>,
    /// A second text. Its function is then the only step, made by some other compiler.
    pub after: Option<String>,
    /// The dump of a log from which our own passes go on.
    pub resume: Option<String>,
    /// The flags of a second run, to compare with.
    pub compare: Option<Vec<String>>,
}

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
    /// False for a pass that only Lanescope has.
    pub is_in_llc: bool,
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

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct StepOutcome {
    pub changes: Changes,
    pub decisions: usize,
    /// No pass runs after one that failed.
    pub failure: Option<Failure>,
    pub complaints: Vec<Complaint>,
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

/// One step's code, laid out in rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct ListingKey {
    pub step: usize,
    pub layout: Layout,
}

/// A point in time: the end of a step, or so many decisions into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Moment {
    pub step: usize,
    #[serde(default)]
    pub decisions: Option<usize>,
}

impl From<usize> for Moment {
    fn from(step: usize) -> Self {
        Self { step, decisions: None }
    }
}

/// A [`ListingKey`], and the further choices of what to list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Frame {
    pub step: usize,
    pub layout: Layout,
    /// Stops the step after so many decisions.
    #[serde(default)]
    pub decisions: Option<usize>,
    /// The step to compare with, in place of the one before.
    #[serde(default)]
    pub base: Option<usize>,
    /// The step of the second run to compare with.
    #[serde(default)]
    pub rival: Option<usize>,
    /// Leaves out the instructions that do not name this register.
    #[serde(default)]
    pub focus: Option<String>,
    /// Which of the step's findings to draw.
    #[serde(default)]
    pub finding: Option<usize>,
}

impl Frame {
    pub fn moment(&self) -> Moment {
        Moment { step: self.step, decisions: self.decisions }
    }
}

impl From<ListingKey> for Frame {
    fn from(ListingKey { step, layout }: ListingKey) -> Self {
        Self { step, layout, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Layout {
    /// One pane, with an edited instruction's old line above its new one.
    #[default]
    Unified,
    /// The code before the step beside the code after it.
    SideBySide,
    /// One pane, without the old lines.
    Result,
    /// The code after the step, compared with nothing.
    Plain,
}

/// Some consecutive rows of a listing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct CodeWindow {
    pub first_row: usize,
    /// The number of rows in the whole listing.
    pub total_rows: usize,
    /// Present in the side-by-side layout.
    pub before: Option<Pane>,
    pub after: Pane,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Pane {
    /// One for each row, absent where only the other pane has a line.
    pub lines: Vec<Option<Line>>,
    /// The registers that are live or named in these rows.
    pub ribbons: Vec<Ribbon>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Line {
    /// Absent for a line of a block's header.
    pub instruction: Option<u32>,
    /// 0 for a block's label, 2 inside a bundle, and otherwise 1.
    pub depth: u8,
    /// The slot index, such as `48B`.
    pub slot: Option<String>,
    pub change: Change,
    pub pieces: Vec<Piece>,
    /// What an allocator has picked for the registers that the line writes: `%7 → $q0`.
    pub assignments: Vec<String>,
    pub remarks: Vec<Remark>,
    /// Whether it runs in another streaming mode than the function's entry.
    pub in_other_mode: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Remark {
    pub text: String,
    pub is_finding: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum Change {
    None,
    Added,
    Removed,
    /// The old line of an edited instruction.
    EditedFrom,
    /// The new line of an edited instruction.
    EditedTo,
}

/// A run of a line's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Piece {
    pub text: String,
    /// Whether the instruction's other version lacks this text.
    pub changed: bool,
}

/// The liveness of one register.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Ribbon {
    pub register: String,
    /// The register's number, which keeps its colour the same from step to step.
    pub number: u32,
    /// The names under which the code mentions any part of it: `$w0` and `$x0` are one ribbon.
    pub aliases: Vec<String>,
    pub class: Option<String>,
    /// The physical register that an allocator has picked, until the rewriter puts it in the code.
    pub assignment: Option<String>,
    pub stripes: Vec<Stripe>,
}

/// The liveness of one subregister.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Stripe {
    /// Empty where the stripe is the whole register.
    pub name: String,
    pub lanes: String,
    /// The register units behind a stripe of a physical register.
    pub units: Vec<String>,
    pub segments: Vec<SegmentView>,
    pub marks: Vec<Mark>,
    pub overlays: Vec<Overlay>,
}

/// Something drawn along a stripe, whether or not it is live there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Overlay {
    pub kind: OverlayKind,
    pub start: Point,
    pub end: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum OverlayKind {
    /// It holds the wrong value of a finding.
    Broken,
    /// It is live in the interval that LLVM printed.
    Reported,
    OnlyLlvm,
    OnlyOurs,
    /// It is live, and is not in the version that the diff starts from.
    Gained,
    Lost,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct SegmentView {
    pub start: Point,
    pub end: Point,
    /// The lanes are live, but their value comes from an `IMPLICIT_DEF` or an `undef` operand.
    pub undefined: bool,
    /// As LLVM prints it: `[16r,48r:0)`.
    pub notation: String,
}

/// A slot index, by the row of its instruction or block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Point {
    pub row: usize,
    pub slot: SlotName,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum SlotName {
    Block,
    EarlyClobber,
    Register,
    Dead,
}

/// What an instruction does to a stripe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Mark {
    pub row: usize,
    pub kind: MarkKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub enum MarkKind {
    Use,
    /// A read marked `undef`, or of lanes that are not live.
    UndefinedUse,
    /// An `undef` write to another subregister, which leaves this one without a value.
    LeftUndefined,
    Def,
    DeadDef,
    EarlyClobber,
    DeadEarlyClobber,
}

/// Where an instruction is in a listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Location {
    pub instruction: u32,
    pub row: usize,
}

/// A register's live interval, in LLVM's notation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct IntervalView {
    pub register: String,
    pub class: Option<String>,
    pub assignment: Option<String>,
    /// The spill weight, once an allocator has worked it out.
    pub weight: Option<String>,
    /// The main range and then each subrange; for a physical register, the range of each unit.
    pub ranges: Vec<RangeView>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct RangeView {
    /// The subregisters or the unit that the range is about. Empty for a main range.
    pub name: String,
    pub lanes: Option<String>,
    pub notation: String,
}
