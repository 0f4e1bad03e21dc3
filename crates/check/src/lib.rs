//! Decides whether a step kept what a function computes.

pub mod poison;
