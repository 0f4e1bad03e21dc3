//! ARM's names in other releases, and the subtarget that a text's names call for.

use lanescope_machine::hooks::{Pastes, Renaming, Subtarget};
use lanescope_machine::repair::{Repair, pattern};

impl Pastes for super::Arm {
    fn subtarget(&self, _: &str, has: &dyn Fn(&str) -> bool) -> Subtarget {
        let (triple, features) = if has("MVE_|:mq+pr") {
            (Some("thumbv8.1m.main-none-eabi"), "+mve.fp")
        } else if !has("t[2A-Z]") {
            (Some("armv7-linux-gnueabihf"), "+neon")
        } else if has(":tgpr") && !has("t2|V|:[rdsq]pr|:rgpr") {
            (Some("thumbv6m-none-eabi"), "")
        } else {
            (None, "+neon")
        };
        Subtarget { triple, cpu: "", features }
    }

    fn opcode_renamings(&self) -> &'static [Renaming] {
        &[
            ("^(t2)?MOVsra_(flag|glue)$", "${1}ASRs1"),
            ("^(t2)?MOVsrl_(flag|glue)$", "${1}LSRs1"),
            ("^(MVE_VMLAS?_qr)_[su]", "${1}_i"),
        ]
    }

    fn fit_operands(&self, repair: &mut Repair, _: &str) {
        if pattern(r"^(VCVT[BT][SD]H)$").is_match(&repair.name()) {
            repair.add_undefined_source();
        }
    }
}
