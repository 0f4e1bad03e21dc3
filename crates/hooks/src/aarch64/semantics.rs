use crate::Semantics;

impl Semantics for super::AArch64 {}
