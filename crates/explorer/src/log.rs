//! The steps of an `llc` log.
