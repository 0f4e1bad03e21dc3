//! PowerPC's extensions, for the checker.

use lanescope_machine::semantics::Meaning;
use lanescope_machine::{Named, Semantics};
use lanescope_mir::Inst;
use lanescope_target::Target;

impl Semantics for super::PowerPc {
    fn meaning(&self, target: &Target, inst: &Inst) -> Option<Meaning> {
        matches!(target.name_of(inst), "EXTSW" | "EXTSW_32_64").then_some(Meaning::sign_extension(1, 32))
    }
}
