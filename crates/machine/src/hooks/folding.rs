//! Folding a reload or a store into the instruction that needs it.

pub trait MemoryFolding {}
