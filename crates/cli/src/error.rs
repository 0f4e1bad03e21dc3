//! Why the command, or its work on one function, did not finish.

use std::collections::HashSet;

use crate::files::note;

/// Each is ready to print.
#[derive(PartialEq, Eq, Hash)]
pub enum Error {
    /// The input or the usage.
    Refused(String),
    /// A pass broke the function.
    Finding(String),
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::Refused(format!("error: {message}"))
    }
}

impl Error {
    /// Writes it to standard error, and returns the exit status that it calls for.
    pub fn print(&self) -> u8 {
        let (status, message) = match self {
            Self::Finding(message) => (1, message),
            Self::Refused(message) => (2, message),
        };
        note(&format!("{message}\n"));
        status
    }
}

/// The status of a whole: a finding comes before a refusal, and that before a step that was not proved.
pub fn worst(statuses: impl IntoIterator<Item = u8>) -> u8 {
    statuses.into_iter().filter(|&status| status > 0).min().unwrap_or(0)
}

/// The errors of single functions, none of which stops the others.
#[derive(Default)]
pub struct Errors {
    /// A mistake in the flags gives every function the same.
    printed: HashSet<Error>,
    pub status: u8,
}

impl Errors {
    /// Prints the error, unless the same has been printed.
    pub fn take<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        let error = match result {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        if !self.printed.contains(&error) {
            self.status = worst([self.status, error.print()]);
            self.printed.insert(error);
        }
        None
    }
}
