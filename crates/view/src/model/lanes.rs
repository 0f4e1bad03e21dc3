//! The lanes beside the rows.

use serde::Serialize;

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
    /// It is part of a reserved register, which has no liveness.
    Reserved,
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
    /// A call's register mask overwrites it.
    Clobbered,
}
