//! What the user asks for.

use serde::Deserialize;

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
