//! What the checker answers, for those who consume a run.

pub use lanescope_check::{
    BrokenLanes, Doubt, Finding, FindingKind, Guesses, Judgement, Leg, Origin, Step, Verdict, Warning,
};
