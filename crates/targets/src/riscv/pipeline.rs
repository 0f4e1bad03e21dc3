//! RISC-V's pipeline, which allocates the vector registers first.

use lanescope_pass::Round;

use super::{RiscV, is_vector};
use crate::{Backend, Pipeline};

const VECTORS: Round = Round { name: "vector registers", flag: Some("riscv-rvv-regalloc"), includes: is_vector };
const OTHERS: Round = Round { name: "the other registers", ..Round::EVERYTHING };

impl Backend for RiscV {
    fn build_pipeline(&self, pipeline: &mut Pipeline) {
        pipeline.prepare();
        pipeline.allocate_and_rewrite(VECTORS);
        pipeline.allocate_and_rewrite(OTHERS);
        pipeline.clean_up();

        let function = pipeline.function;
        let mut used = function.vregs().filter(|&vreg| function[vreg].class().is_some() && !function.is_unused(vreg));
        if used.any(|vreg| is_vector(function, vreg)) {
            pipeline.warn_of(
                pipeline.allocator(OTHERS),
                "llc inserts vsetvli between the two rounds and Lanescope does not, so llc can resume only after the first.",
            );
        }
    }
}
