//! AArch64's names in other releases, and the subtarget that a text's names call for.

use lanescope_machine::hooks::{Pastes, Renaming, Subtarget};
use lanescope_machine::repair::{Repair, pattern};
use lanescope_target::Target;

impl Pastes for super::AArch64 {
    fn subtarget(&self, _: &str, has: &dyn Fn(&str) -> bool) -> Subtarget {
        let features = if has(r"\$za|:mpr|:zpr[24](mul|strided)") {
            "+sve2,+sme2"
        } else if has(r"\$[zp]\d|:[zp]pr") {
            "+sve2"
        } else {
            ""
        };
        Subtarget { features, ..Subtarget::default() }
    }

    fn opcode_renamings(&self) -> &'static [Renaming] {
        &[
            ("_(UNDEF|ZERO)_([BHSD])$", "_${2}_$1"),
            ("_(NAME|REAL)$", ""),
            ("^([SU]DOT_ZZZI?)_S$", "${1}_BtoS"),
            ("^([SU]DOT_ZZZI?)_D$", "${1}_HtoD"),
            ("^AUT$", "AUTx16x17"),
        ]
    }

    fn class_renamings(&self) -> &'static [Renaming] {
        &[("^rtcgpr64$", "tcgprx16x17")]
    }

    fn fit_operands(&self, repair: &mut Repair, _: &str) {
        if pattern(r"^(\w+_MPPZZ?_[SD]|EXTRACT_ZPMXI\w+|INSERT_MXIPZ\w+)$").is_match(&repair.name()) {
            repair.add_undefined_source();
        }
    }

    fn vector_convention(&self, target: &Target) -> Option<&'static str> {
        if target.spec.triple.contains("apple") { None } else { Some("aarch64_sve_vector_pcs") }
    }
}
