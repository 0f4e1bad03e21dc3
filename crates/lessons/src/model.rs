//! The plain data of a lesson's step. `docs/workshop.md` describes how a lesson writes it.

use serde::{Deserialize, Serialize};

use lanescope_view::Moment;

/// Some words of a lesson, and their line in its file.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Phrase {
    pub text: String,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Mistake {
    pub line: usize,
    pub message: String,
}

/// What a step of a lesson wants on screen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct StepSpec {
    pub pass: Option<Phrase>,
    /// The pass stops after this one.
    pub decision: Option<Phrase>,
    pub base: Option<Phrase>,
    pub select: Option<Phrase>,
    pub pin: Option<Phrase>,
    pub highlight: Vec<Phrase>,
    pub exercise: Option<Exercise>,
    /// The code that the step's text quotes.
    pub mentions: Vec<Phrase>,
    /// The same for the text that is shown once the exercise is answered.
    pub later_mentions: Vec<Phrase>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Exercise {
    /// Which lanes of the registers are live just after the instruction?
    Live { registers: Phrase, after: Phrase },
    /// Does the coalescer join the two ends of the copy?
    Coalesce { copy: Phrase },
    /// Which register is the first to be evicted for this one?
    Evict {
        #[serde(rename = "for")]
        register: Phrase,
    },
    /// Fit the virtual registers into the physical ones.
    Assign { registers: Phrase, from: Phrase },
    /// Which pass is the first in which the checker finds a fault?
    Guilty,
}

/// A view of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Viewpoint {
    pub step: usize,
    /// How many of the step's decisions have been made, unless all have.
    pub decisions: Option<usize>,
    /// The step that the diff starts from.
    pub base: Option<usize>,
    pub register: Option<String>,
    pub lane: Option<String>,
    pub instructions: Vec<u32>,
    pub pinned: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct StepSetup {
    /// With an exercise, a moment at which its answer has yet to be decided.
    pub viewpoint: Viewpoint,
    pub question: Option<Question>,
    pub mistakes: Vec<Mistake>,
}

/// It holds nothing that tells the right choices from the wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Question {
    /// With code between backticks, as in every sentence here.
    pub prompt: String,
    pub groups: Vec<ChoiceGroup>,
    /// An answer of its own, in place of one choice from each group: that it cannot be done.
    pub way_out: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ChoiceGroup {
    /// Empty for a question's only group.
    pub label: String,
    /// Whether any number may be chosen, and not exactly one.
    pub takes_many: bool,
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Choice {
    /// What an answer calls it. No two choices of a question share one.
    pub id: String,
    pub label: String,
    pub detail: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Grade {
    pub is_right: bool,
    /// The choices of a right answer.
    pub solution: Vec<String>,
    pub explanations: Vec<String>,
    /// Where the answer can be seen.
    pub viewpoint: Viewpoint,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Conflict {
    /// The one or two choices that cannot stand.
    pub choices: Vec<String>,
    pub sentence: String,
    pub instruction: Option<u32>,
}

impl Phrase {
    pub(super) fn mistake(&self, message: String) -> Mistake {
        Mistake { line: self.line, message }
    }
}

impl Viewpoint {
    pub(super) fn at(Moment { step, decisions }: Moment) -> Self {
        Self { step, decisions, ..Self::default() }
    }
}

impl Choice {
    pub(super) fn plain(label: impl Into<String>) -> Self {
        let label = label.into();
        Self { id: label.clone(), label, detail: None }
    }
}
