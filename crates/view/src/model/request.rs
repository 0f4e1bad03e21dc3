//! What the user asks for.

use serde::Deserialize;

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
