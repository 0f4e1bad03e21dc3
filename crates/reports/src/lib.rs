//! What a user takes away from a run.
