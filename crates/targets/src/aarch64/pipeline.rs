//! AArch64's pipeline.

use lanescope_pass::{Pass, Round};

use super::{AArch64, define_super_regs};
use crate::{Backend, Pipeline};

static OWN_PASSES: &[&Pass] = &[&define_super_regs::PASS];

impl Backend for AArch64 {
    fn own_passes(&self) -> &'static [&'static Pass] {
        OWN_PASSES
    }

    fn sub_reg_liveness_switch(&self) -> Option<&'static str> {
        Some("aarch64-enable-subreg-liveness-tracking")
    }

    fn build_pipeline(&self, pipeline: &mut Pipeline) {
        pipeline.prepare();
        pipeline.allocate_and_rewrite(Round::EVERYTHING);
        pipeline.add(&define_super_regs::PASS);
        pipeline.run_only_if(&define_super_regs::PASS, pipeline.machine.sub_reg_liveness);
        pipeline.clean_up();
    }
}
