//! Rows of code.

use serde::Serialize;

use super::Ribbon;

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
    /// What a reader should see first, wherever it is in the listing: the cause and the effect of the frame's finding,
    /// or else the first line in which two runs differ.
    pub evidence: Vec<EvidenceRow>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct EvidenceRow {
    pub row: usize,
    pub line: Line,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Pane {
    /// One for each row, absent where only the other pane has a line.
    pub lines: Vec<Option<Line>>,
    /// The registers that are live or named in these rows.
    pub ribbons: Vec<Ribbon>,
    pub calls: Vec<Call>,
}

/// An instruction with a register mask.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Call {
    pub row: usize,
    /// Which registers it preserves.
    pub description: String,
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
    /// Where an instruction stood before it moved.
    MovedFrom,
    /// Where it stands now.
    MovedUp,
    MovedDown,
}

/// A run of a line's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Piece {
    pub text: String,
    /// Whether the instruction's other version lacks this text.
    pub changed: bool,
}

/// Where an instruction is in a listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Location {
    pub instruction: u32,
    pub row: usize,
}
