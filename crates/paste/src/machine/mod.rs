//! The clues in a text to the machine that it is for.

mod command;
mod vocabulary;

pub use command::{Command, Tool, current_triple};
pub use vocabulary::Vocabulary;
