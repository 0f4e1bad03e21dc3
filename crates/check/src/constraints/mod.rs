//! What is wrong with a function, or doubtful about a step, whatever the values are. Only what the step brought counts.

pub mod early_clobber;
pub mod guessed_masks;
pub mod live_ins;
pub mod objects;
pub mod returns_twice;
pub mod slots;
pub mod subreg_to_reg;
pub mod ties;
