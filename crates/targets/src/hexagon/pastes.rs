//! The Hexagon subtarget that a text's names call for.

use lanescope_machine::hooks::{Pastes, Subtarget};

impl Pastes for super::Hexagon {
    fn subtarget(&self, _: &str, has: &dyn Fn(&str) -> bool) -> Subtarget {
        if !has(r"V6_|:hvx|\$[vwq]\d") {
            return Subtarget::default();
        }
        let features =
            if has("V6_|:hvx") && has(r"\(512$") { "+hvxv68,+hvx-length64b" } else { "+hvxv68,+hvx-length128b" };
        Subtarget { triple: None, cpu: "hexagonv68", features }
    }
}
