//! The SystemZ subtarget that a text's names call for.

use lanescope_machine::hooks::{Pastes, Subtarget};

impl Pastes for super::SystemZ {
    fn subtarget(&self, _: &str, has: &dyn Fn(&str) -> bool) -> Subtarget {
        Subtarget { cpu: if has(r":vr\d|\$v\d") { "z13" } else { "" }, ..Subtarget::default() }
    }
}
