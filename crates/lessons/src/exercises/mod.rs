//! The five kinds of exercise. Each answer is read from the run, and explained in the explorer's own sentences.

mod assign;
mod coalesce;
mod evict;
mod guilty;
mod live;

use lanescope_mir::{InstId, Reg};

use super::{Choice, ChoiceGroup, Conflict, Exercise, Grade, Mistake, Question, Viewpoint};
use assign::Assignment;
use lanescope_view::Session;
use lanescope_view::{LaneState, Moment, Scene};

pub struct PosedExercise {
    pub question: Question,
    /// What is shown with the question.
    pub opening: Viewpoint,
    pub reveal: Viewpoint,
    key: Key,
}

enum Key {
    /// The answer must have all the right choices, and no other.
    AllOf(Vec<MarkedChoice>),
    /// Any one right choice will do. The sentences explain the outcome, whatever was chosen.
    OneOf(Vec<MarkedChoice>, Vec<String>),
    Assignment(Assignment),
}

/// Whether a choice is right, and what there is to say about it.
struct MarkedChoice {
    choice: Choice,
    is_right: bool,
    why: Option<String>,
}

/// `moment` is the one that the lesson's step names. An exercise about a decision finds its own.
pub fn pose(session: &mut Session, exercise: &Exercise, moment: Moment) -> Result<PosedExercise, Mistake> {
    match exercise {
        Exercise::Live { registers, after } => live::pose(session, moment, registers, after),
        Exercise::Coalesce { copy } => coalesce::pose(session, copy),
        Exercise::Evict { register } => evict::pose(session, register),
        Exercise::Assign { registers, from } => assign::pose(session, moment, registers, from),
        Exercise::Guilty => Ok(guilty::pose(session, moment)),
    }
}

impl PosedExercise {
    fn one_of(
        prompt: String,
        marked_choices: Vec<MarkedChoice>,
        outcome: Vec<String>,
        opening: Viewpoint,
        reveal: Viewpoint,
    ) -> Self {
        let choices = marked_choices.iter().map(|marked| marked.choice.clone()).collect();
        let groups = vec![ChoiceGroup { label: String::new(), takes_many: false, choices }];
        Self {
            question: Question { prompt, groups, way_out: None },
            opening,
            reveal,
            key: Key::OneOf(marked_choices, outcome),
        }
    }

    pub fn grade(&self, answer: &[String]) -> Grade {
        let is_chosen = |marked: &MarkedChoice| answer.contains(&marked.choice.id);
        let right_ones = |marked_choices: &[MarkedChoice]| -> Vec<_> {
            marked_choices.iter().filter(|marked| marked.is_right).map(|marked| marked.choice.id.clone()).collect()
        };
        let (is_right, solution, explanations) = match &self.key {
            Key::AllOf(marked_choices) => {
                let is_misjudged = |marked: &MarkedChoice| is_chosen(marked) != marked.is_right;
                let is_right = !marked_choices.iter().any(is_misjudged);
                let explained = marked_choices.iter().filter(|marked| is_right || is_misjudged(marked));
                (is_right, right_ones(marked_choices), explained.filter_map(|marked| marked.why.clone()).collect())
            }
            Key::OneOf(marked_choices, outcome) => {
                let solution = right_ones(marked_choices);
                let own =
                    marked_choices.iter().filter(|marked| is_chosen(marked)).filter_map(|marked| marked.why.clone());
                let explanations = own.chain(outcome.iter().cloned()).collect();
                (matches!(answer, [only] if solution.contains(only)), solution, explanations)
            }
            Key::Assignment(assignment) => assignment.grade(answer),
        };
        Grade { is_right, solution, explanations, viewpoint: self.reveal.clone() }
    }

    pub fn conflicts(&self, answer: &[String]) -> Vec<Conflict> {
        if let Key::Assignment(assignment) = &self.key { assignment.conflicts(answer) } else { Vec::new() }
    }
}

/// What the Why tab says of one stripe just after an instruction.
struct Account {
    /// `%3.qsub1`.
    part: String,
    is_live: bool,
    sentence: String,
}

/// One for each stripe of the register.
fn accounts(scene: &Scene, reg: Reg, at: InstId) -> Vec<Account> {
    let stories = scene.explain(reg, Some(at)).into_iter().flat_map(|explanation| explanation.lanes);
    let parts = scene.lane_ranges(reg).into_iter().map(|lane_range| lane_range.text(&scene.function));
    stories
        .zip(parts)
        .map(|(story, part)| {
            let state = match story.state {
                LaneState::Live => "live",
                LaneState::Dead => "dead",
                LaneState::Undefined => "undefined",
            };
            let sentence = format!("`{part}` is {state}. {}", story.why);
            Account { part, is_live: story.state == LaneState::Live, sentence }
        })
        .collect()
}
