use crate::Semantics;

impl Semantics for super::X86 {}
