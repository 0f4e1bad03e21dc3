//! Checks each step of a run.
