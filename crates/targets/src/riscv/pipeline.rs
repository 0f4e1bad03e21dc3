//! RISC-V's pipeline, which allocates the vector registers first.

use lanescope_pass::{Pass, Round};
use lanescope_passes::{generic_combiner, init_undef};

use super::{RiscV, dead_defs, is_vector, vsetvli};
use crate::{Backend, Pipeline};

const VECTORS: Round =
    Round { name: "vector registers", flag: Some("riscv-rvv-regalloc"), includes: is_vector, ..Round::EVERYTHING };
const OTHERS: Round = Round { name: "the other registers", ..Round::EVERYTHING };

static OWN_PASSES: &[&Pass] = &[&vsetvli::PASS, &dead_defs::PASS];

impl Backend for RiscV {
    fn own_passes(&self) -> &'static [&'static Pass] {
        OWN_PASSES
    }

    fn build_pipeline(&self, pipeline: &mut Pipeline) {
        let is_unoptimized = pipeline.machine.is_unoptimized;
        pipeline.prepare();
        if is_unoptimized {
            pipeline.insert_after(&generic_combiner::PASS, &init_undef::PASS);
        }
        pipeline.allocate_and_rewrite(VECTORS);
        pipeline.add(&vsetvli::PASS);
        pipeline.run_only_if(&vsetvli::PASS, pipeline.function.target.has_feature("zve32x"));
        if !is_unoptimized {
            pipeline.add(&dead_defs::PASS);
        }
        pipeline.allocate_and_rewrite(OTHERS);
        pipeline.clean_up();
    }
}
