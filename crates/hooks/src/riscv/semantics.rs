use crate::Semantics;

impl Semantics for super::RiscV {}
