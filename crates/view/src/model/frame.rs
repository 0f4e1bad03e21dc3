//! Which code to show, and how.

use lanescope_driver::Moment;
use lanescope_reports::Layout;
use serde::Deserialize;

/// One step's code, laid out in rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct ListingKey {
    pub step: usize,
    pub layout: Layout,
}

/// A [`ListingKey`], and the further choices of what to list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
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
    pub other_step: Option<usize>,
    /// Leaves out the instructions that do not name this register.
    #[serde(default)]
    pub focus: Option<String>,
    /// Which of the step's findings to draw.
    #[serde(default)]
    pub finding: Option<usize>,
    /// The instruction that is opened into a row for each of its slots.
    #[serde(default)]
    pub opened: Option<u32>,
    /// Whether the reserved registers that the code names get ribbons too.
    #[serde(default)]
    pub reserved: bool,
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
