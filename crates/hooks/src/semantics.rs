//! What the checker must know of a target's instructions.

pub trait Semantics {}
