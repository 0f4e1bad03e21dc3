//! The PowerPC subtarget that a text's names call for.

use lanescope_machine::hooks::{Pastes, Subtarget};

impl Pastes for super::PowerPc {
    fn subtarget(&self, _: &str, has: &dyn Fn(&str) -> bool) -> Subtarget {
        let is_narrow = has(r"\$r1$|BLR$") && !has(r"\$x\d|:g8rc|BLR8");
        Subtarget { triple: is_narrow.then_some("powerpc-linux-gnu"), ..Subtarget::default() }
    }
}
