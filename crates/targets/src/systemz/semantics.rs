//! What SystemZ's instructions do, for the checker.

use lanescope_machine::Semantics;

impl Semantics for super::SystemZ {}
